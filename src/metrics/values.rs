//! Consecutive rows of one column, and their conversion to a wider kind.

use std::ops::Range;

use chrono::DateTime;

use super::Kind;
use crate::archive::Problem;
use crate::calendar::date;

/// A variant for each [`Kind`].
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    Boolean(Vec<Option<bool>>),
    Integer(Vec<Option<i32>>),
    Bigint(Vec<Option<i64>>),
    Ubigint(Vec<Option<u64>>),
    Float(Vec<Option<f32>>),
    Double(Vec<Option<f64>>),
    /// Days since 1970.
    Date(Vec<Option<i32>>),
    /// Microseconds since 1970, UTC.
    Timestamp(Vec<Option<i64>>),
    Text(Texts),
}

/// Runs `$body` on the vector that has an element for each row.
macro_rules! on_rows {
    ($values:expr, $rows:ident => $body:expr) => {
        match $values {
            Values::Boolean($rows) => $body,
            Values::Integer($rows) | Values::Date($rows) => $body,
            Values::Bigint($rows) | Values::Timestamp($rows) => $body,
            Values::Ubigint($rows) => $body,
            Values::Float($rows) => $body,
            Values::Double($rows) => $body,
            Values::Text(Texts { spans: $rows, .. }) => $body,
        }
    };
}

impl Values {
    pub(super) fn nulls(kind: Kind, rows: usize) -> Self {
        match kind {
            Kind::Boolean => Self::Boolean(vec![None; rows]),
            Kind::Integer => Self::Integer(vec![None; rows]),
            Kind::Bigint => Self::Bigint(vec![None; rows]),
            Kind::Ubigint => Self::Ubigint(vec![None; rows]),
            Kind::Float => Self::Float(vec![None; rows]),
            Kind::Double => Self::Double(vec![None; rows]),
            Kind::Date => Self::Date(vec![None; rows]),
            Kind::Timestamp => Self::Timestamp(vec![None; rows]),
            Kind::Text => Self::Text(Texts { buffer: String::new(), spans: vec![None; rows] }),
        }
    }

    pub fn rows(&self) -> usize {
        on_rows!(self, rows => rows.len())
    }

    pub(super) fn retain(&mut self, keep: &[bool]) {
        let mut keep = keep.iter();
        on_rows!(self, rows => rows.retain(|_| keep.next() == Some(&true)));
    }

    /// Moves the values apart, so that a NULL stands wherever the definition level is zero.
    pub(super) fn insert_nulls(&mut self, levels: &[i16]) {
        on_rows!(self, rows => {
            let mut defined = std::mem::take(rows).into_iter();
            rows.extend(levels.iter().map(|&level| if level == 0 { None } else { defined.next().flatten() }));
        });
    }

    /// The same values as `kind`, which [`Kind::widen`] gave.
    pub(super) fn widen(self, kind: Kind) -> Result<Self, Problem> {
        Ok(match (self, kind) {
            (Self::Integer(rows), Kind::Bigint) => Self::Bigint(map(rows, i64::from)),
            (Self::Integer(rows), Kind::Double) => Self::Double(map(rows, f64::from)),
            (Self::Float(rows), Kind::Double) => Self::Double(map(rows, f64::from)),
            (Self::Bigint(rows), Kind::Double) => exact_doubles(rows)?,
            (Self::Ubigint(rows), Kind::Double) => exact_doubles(rows)?,
            (values, Kind::Text) => Self::Text(values.into_texts()),
            (values, _) => values,
        })
    }

    /// A float takes the shortest digits that read back as it: 22.6, not 22.600000381.
    pub(super) fn into_texts(self) -> Texts {
        let timestamp = |micros| match DateTime::from_timestamp_micros(micros) {
            Some(time) => format!("{}+00", time.naive_utc()),
            None => micros.to_string(),
        };
        let strings = match self {
            Self::Text(texts) => return texts,
            Self::Boolean(rows) => map(rows, |value| value.to_string()),
            Self::Integer(rows) => map(rows, |value| value.to_string()),
            Self::Bigint(rows) => map(rows, |value| value.to_string()),
            Self::Ubigint(rows) => map(rows, |value| value.to_string()),
            Self::Float(rows) => map(rows, |value| value.to_string()),
            Self::Double(rows) => map(rows, |value| value.to_string()),
            Self::Date(rows) => map(rows, date),
            Self::Timestamp(rows) => map(rows, timestamp),
        };
        let mut texts = Texts::default();
        texts.spans = map(strings, |text| texts.store(&text));
        texts
    }
}

fn map<T, U>(rows: Vec<Option<T>>, mut convert: impl FnMut(T) -> U) -> Vec<Option<U>> {
    rows.into_iter().map(|row| row.map(&mut convert)).collect()
}

fn exact_doubles<T: Into<i128>>(rows: Vec<Option<T>>) -> Result<Values, Problem> {
    let exact = |number: T| match number.into() {
        number if (number as f64) as i128 == number => Ok(number as f64),
        number => Err(Problem::Content(format!(
            "has the value {number}, which DOUBLE would round; read this metric in a call of its own"
        ))),
    };
    rows.into_iter().map(|row| row.map(exact).transpose()).collect::<Result<_, _>>().map(Values::Double)
}

/// Strings in one buffer, where a run of equal ones shares its bytes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    buffer: String,
    spans: Vec<Option<Range<usize>>>,
}

impl Texts {
    /// Takes each string with the number of rows over which it repeats.
    pub(super) fn from_runs<'a>(runs: impl Iterator<Item = (&'a [u8], usize)>) -> Result<Self, Problem> {
        let mut texts = Self::default();
        for (bytes, rows) in runs {
            let text = str::from_utf8(bytes).map_err(|_| {
                Problem::Content(
                    "has text that is not UTF-8; name the other columns in columns := [...]".into(),
                )
            })?;
            let span = texts.store(text);
            texts.spans.extend(std::iter::repeat_n(Some(span), rows));
        }
        Ok(texts)
    }

    fn store(&mut self, text: &str) -> Range<usize> {
        self.buffer.push_str(text);
        self.buffer.len() - text.len()..self.buffer.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<&str>> {
        self.spans.iter().map(|span| span.clone().map(|span| &self.buffer[span]))
    }

    /// Converts each run once.
    pub(super) fn try_map<T: Copy>(
        &self,
        mut convert: impl FnMut(&str) -> Result<T, Problem>,
    ) -> Result<Vec<Option<T>>, Problem> {
        let mut rows = Vec::with_capacity(self.spans.len());
        for run in self.spans.chunk_by(|a, b| a == b) {
            let value = run[0].clone().map(|span| convert(&self.buffer[span])).transpose()?;
            rows.extend(std::iter::repeat_n(value, run.len()));
        }
        Ok(rows)
    }
}
