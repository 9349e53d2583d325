//! One column chunk, from its physical type to the [`Values`] of its own [`Kind`].

use std::ops::Range;

use parquet::basic::{ConvertedType, Type};
use parquet::schema::types::ColumnDescriptor;

use super::footer::{StoredColumn, micros};
use super::{Kind, Texts, Values};
use crate::archive::{Problem, Slice};
use crate::calendar::TimeUnit;
use crate::parquet::Chunk;
use crate::parquet::Run;
use crate::scan::rows::column::{Column, take_text, unknown_code};
use crate::scan::rows::library::{Cells, unexpected_type};
use crate::scan::rows::numbers::{self, Numbers};

/// A double tells apart all decimals of this many digits.
const EXACT_DIGITS: i32 = f64::DIGITS as i32;

#[derive(Default)]
pub(super) struct ChunkReader {
    column: Column,
    is_text: bool,
    /// Where the entries of a text column's dictionary lie in it.
    entries: Vec<Range<usize>>,
    runs: Vec<Run>,
}

impl ChunkReader {
    pub fn start(&mut self, chunk: &Chunk, stored: &StoredColumn) {
        let is_text =
            stored.kind == Some(Kind::Text) && stored.descriptor.physical_type() == Type::BYTE_ARRAY;
        if is_text != self.is_text {
            self.column = if is_text { Column::keeping_codes() } else { Column::default() };
            self.is_text = is_text;
        }
        self.column.start(chunk, &stored.descriptor, None);
        self.entries.clear();
    }

    /// How many of the row group's `rows_left` can be read now.
    pub fn ready(&mut self, file: &Slice, rows_left: u64) -> Result<usize, Problem> {
        self.column.ready(file, rows_left)
    }

    pub fn read(&mut self, rows: usize, stored: &StoredColumn) -> Result<Values, Problem> {
        if self.is_text && self.column.is_coded() {
            return self.read_coded_text(rows).map(Values::Text);
        }
        if self.column.has_plain_text() {
            let mut texts = Vec::with_capacity(rows);
            self.column.read_plain_text(rows, |text| {
                texts.push(text);
                Ok(())
            })?;
            return Texts::from_runs(texts.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())))
                .map(Values::Text);
        }
        let (cells, levels) = self.column.read(rows)?;
        let mut values = convert(cells, stored.kind.ok_or_else(unexpected_type)?, &stored.descriptor)?;
        if let Some(levels) = levels {
            values.insert_nulls(levels);
        }
        Ok(values)
    }

    fn read_coded_text(&mut self, rows: usize) -> Result<Texts, Problem> {
        let coded = self.column.read_coded(rows).ok_or_else(unknown_code)?;
        let (dictionary, count) = coded.dictionary;
        while self.entries.len() < count {
            let at = self.entries.last().map_or(0, |entry| entry.end);
            let mut rest = &dictionary[at..];
            let text = take_text(&mut rest).ok_or_else(unknown_code)?;
            let end = dictionary.len() - rest.len();
            self.entries.push(end - text.len()..end);
        }
        coded.codes.read_runs(coded.bytes, rows as u32, &mut self.runs)?;
        if self.runs.iter().any(|run| run.id as usize >= count) {
            return Err(unknown_code());
        }
        let entry = |run: &Run| &dictionary[self.entries[run.id as usize].clone()];
        Texts::from_runs(self.runs.iter().map(|run| (entry(run), run.rows as usize)))
    }
}

fn convert(cells: Cells, kind: Kind, column: &ColumnDescriptor) -> Result<Values, Problem> {
    fn each<T: Copy, U>(cells: &[T], convert: impl Fn(T) -> U) -> Vec<Option<U>> {
        cells.iter().map(|&cell| Some(convert(cell))).collect()
    }
    Ok(match (kind, cells) {
        (Kind::Boolean, Cells::Bool(cells)) => Values::Boolean(each(cells, bool::from)),
        (Kind::Integer, Cells::Int32(cells)) => Values::Integer(each(cells, i32::from)),
        (Kind::Date, Cells::Int32(cells)) => Values::Date(each(cells, i32::from)),
        (Kind::Bigint, Cells::Int32(cells)) => {
            Values::Bigint(each(cells, |cell| cell.cast_unsigned().into()))
        }
        (Kind::Bigint, Cells::Int64(cells)) => Values::Bigint(each(cells, i64::from)),
        (Kind::Ubigint, Cells::Int64(cells)) => Values::Ubigint(each(cells, i64::cast_unsigned)),
        (Kind::Float, Cells::Float(cells)) => Values::Float(each(cells, f32::from)),
        (Kind::Double, cells) => {
            let mut numbers = Numbers::default();
            let crate::scan::Values::Floats(doubles) = numbers.convert(cells, column)? else {
                return Err(unexpected_type());
            };
            if column.converted_type() == ConvertedType::DECIMAL {
                check_digits(doubles, column)?;
            }
            Values::Double(each(doubles, f64::from))
        }
        (Kind::Timestamp, cells) => timestamps(cells, TimeUnit::of(column).ok_or_else(unexpected_type)?)?,
        (Kind::Text, Cells::Bytes(cells)) => {
            let runs = cells.chunk_by(|a, b| a.data() == b.data());
            Values::Text(Texts::from_runs(runs.map(|run| (run[0].data(), run.len())))?)
        }
        _ => return Err(unexpected_type()),
    })
}

fn timestamps(cells: Cells, unit: TimeUnit) -> Result<Values, Problem> {
    let mut scratch = Vec::new();
    let ticks = numbers::times(cells, &mut scratch)?;
    // INT96 saturates, and the two ends are DuckDB's infinities.
    let times: Vec<_> = ticks
        .iter()
        .map(|&tick| micros(tick, unit).filter(|_| tick.unsigned_abs() < i64::MAX as u64))
        .collect();
    if times.contains(&None) {
        return Err(Problem::damaged("it has a timestamp out of range"));
    }
    Ok(Values::Timestamp(times))
}

fn check_digits(decimals: &[f64], column: &ColumnDescriptor) -> Result<(), Problem> {
    let limit = 10_f64.powi(EXACT_DIGITS - column.type_scale());
    if decimals.iter().any(|decimal| decimal.abs() >= limit) {
        return Err(Problem::Content(format!(
            "has a decimal of more than {EXACT_DIGITS} digits in '{}', which DOUBLE would round; read it with \
             read_parquet",
            column.name()
        )));
    }
    Ok(())
}
