//! Tables as people save them: any delimiter, encoding, decimal mark and date spelling, under any title.
//!
//! A file is read twice. The first pass looks at every cell, since one `13/01/2022` on the last line
//! settles what `01/02/2022` on the first one meant. The second streams typed rows.

mod dates;
mod numbers;
mod records;
mod survey;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

pub use self::dates::{DateOrder, MICROS_PER_DAY};
pub use self::numbers::DecimalMark;
use self::numbers::Number;
use self::records::{Layout, Records};
pub use self::survey::Kind;
use self::survey::Survey;
use super::text::is_missing;
use crate::storage::ReadAt;

const ROWS_BETWEEN_POLLS: u64 = 4096;

/// What the user says about a file that is ambiguous by itself.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    pub decimal_mark: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Whole(i64),
    Real(f64),
    /// Microseconds since 1970.
    Moment(i64),
    Text(String),
}

/// How one field of a file is read, and which column of the table it fills.
#[derive(Clone)]
struct Field {
    column: usize,
    kind: Kind,
    mark: DecimalMark,
    order: DateOrder,
    is_mostly_numbers: bool,
}

struct File {
    path: String,
    layout: Layout,
    /// `None` for a field with neither name nor values.
    fields: Vec<Option<Field>>,
}

/// One or more files, with their columns matched by name.
#[derive(Default)]
pub struct SavedTable {
    pub columns: Vec<(String, Kind)>,
    pub rows: u64,
    files: Vec<File>,
}

impl SavedTable {
    /// Surveys one more file. `poll` is called now and then, and stops the work by failing.
    pub fn add(
        &mut self,
        path: &str,
        file: Arc<dyn ReadAt>,
        spelling: Spelling,
        poll: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let layout = Layout::find(file.clone())?;
        let mut surveys = vec![Survey::default(); layout.names.len()];
        let mut records = Records::new(file, &layout)?;
        let mut first_row = None;
        while records.advance()? {
            first_row.get_or_insert_with(|| {
                (records.line(), records.cells().filter(|cell| !is_missing(cell)).count())
            });
            surveys
                .iter_mut()
                .zip(records.cells())
                .for_each(|(survey, cell)| survey.add(&cell, records.line()));
            self.rows += 1;
            if self.rows.is_multiple_of(ROWS_BETWEEN_POLLS) {
                poll()?;
            }
        }
        if let Some((line, filled @ 1..)) = first_row {
            let units = surveys.iter().filter(|survey| survey.has_unit_on(line)).count();
            ensure!(units < filled, "line {line} holds units or a second header, not data; delete it");
        }
        let shown = |mark| surveys.iter().any(|survey| survey.shows(mark));
        let likely = match (shown(DecimalMark::Point), shown(DecimalMark::Comma)) {
            (true, false) => Some(DecimalMark::Point),
            (false, true) => Some(DecimalMark::Comma),
            _ => None,
        };
        let mut fields = Vec::new();
        for (index, (name, survey)) in layout.names.iter().zip(&surveys).enumerate() {
            // Where commas divide the fields, a point is a decimal point.
            let likely = likely
                .or((layout.delimiter == b',' && survey.doubts_points_only()).then_some(DecimalMark::Point));
            let place = || format!("column {name}");
            survey.refuse_spreadsheet_errors().with_context(place)?;
            let mark = survey.decimal_mark(spelling.decimal_mark, likely).with_context(place)?;
            let order = survey.date_order(spelling.date_order).with_context(place)?;
            let kind = survey.kind(mark);
            fields.push((!name.is_empty() || kind != Kind::Empty).then(|| {
                let name = if name.is_empty() { format!("column{index}") } else { name.clone() };
                Field {
                    column: self.column(name, kind),
                    kind,
                    mark,
                    order,
                    is_mostly_numbers: survey.is_mostly_numbers(),
                }
            }));
        }
        self.files.push(File { path: path.to_owned(), layout, fields });
        Ok(())
    }

    fn column(&mut self, name: String, kind: Kind) -> usize {
        let known = self.columns.iter().position(|(known, _)| known.eq_ignore_ascii_case(&name));
        let index = known.unwrap_or_else(|| {
            self.columns.push((name, kind));
            self.columns.len() - 1
        });
        self.columns[index].1 = self.columns[index].1.join(kind);
        index
    }

    /// The path of the file that was added at this place.
    pub fn path(&self, index: usize) -> &str {
        &self.files[index].path
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Starts the second pass over the file at `index`.
    pub fn read(&self, index: usize, file: Arc<dyn ReadAt>) -> Result<Rows> {
        let File { layout, fields, .. } = &self.files[index];
        let kinds = self.columns.iter().map(|(_, kind)| *kind).collect();
        Ok(Rows { records: Records::new(file, layout)?, fields: fields.clone(), kinds })
    }
}

pub struct Rows {
    records: Records,
    fields: Vec<Option<Field>>,
    kinds: Vec<Kind>,
}

impl Rows {
    /// Up to `limit` rows, as a list of values for each column of the table. They are empty at the end.
    pub fn next_columns(&mut self, limit: usize) -> Result<Vec<Vec<Value>>> {
        let mut columns = vec![Vec::new(); self.kinds.len()];
        for row in 0..limit {
            if !self.records.advance()? {
                break;
            }
            columns.iter_mut().for_each(|column| column.push(Value::Null));
            for (field, cell) in self.fields.iter().zip(self.records.cells()) {
                let Some(field) = field else { continue };
                columns[field.column][row] =
                    field.read(&cell, self.kinds[field.column]).with_context(|| {
                        format!("line {} changed while it was read; run the query again", self.records.line())
                    })?;
            }
        }
        Ok(columns)
    }
}

impl Field {
    fn read(&self, cell: &str, kind: Kind) -> Option<Value> {
        let holds_words = self.kind == Kind::Text && !self.is_mostly_numbers;
        if cell.is_empty() || !holds_words && is_missing(cell) {
            return Some(Value::Null);
        }
        let number = || numbers::parse(cell, self.mark);
        Some(match kind {
            Kind::Empty => return None,
            Kind::Whole => match number()? {
                Number::Whole(number) => Value::Whole(number),
                Number::Real(_) => return None,
            },
            Kind::Real => Value::Real(number()?.as_f64()),
            Kind::Date | Kind::Timestamp | Kind::Instant => {
                Value::Moment(dates::parse(cell)?.micros[self.order as usize]?)
            }
            Kind::Text => Value::Text(
                match number().filter(|_| self.is_mostly_numbers && cell.contains([',', '.', ' '])) {
                    Some(number) => number.as_f64().to_string(),
                    None => cell.to_owned(),
                },
            ),
        })
    }
}

/// A time written as text outside a saved table, in microseconds since 1970. Without a zone it is UTC.
pub fn parse_instant(text: &str) -> Option<i64> {
    let mut readings = dates::parse(text)?.micros.into_iter().flatten();
    readings.next().filter(|first| readings.all(|other| other == *first))
}
