//! What DuckDB's `read_csv` must be told about files as people save them, judged from a sample of each.
//!
//! Its own guesses will not do: it reads `01/02/2022` as February without asking, makes one number of the
//! nodes `1.1` and `1.10`, and may pass over the rows above a damaged one.

pub mod column;
mod header;
mod numbers;
mod sample;

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

pub use csv::StringRecord;

use self::column::{COMMA, Cell, Conventions, Kind, MARKS, POINT};
pub use self::header::Header;
pub use self::numbers::plain_integer;
pub use self::sample::{Dialect, Row, Sample, records};
use super::columns::{NODE, TIMESTAMP, VALUE, is_among};
use super::sensor_names::SensorNames;
use super::text::is_missing;

/// What the user says about the files.
pub struct Hints<'a> {
    pub conventions: Conventions,
    pub node_column: Option<&'a str>,
    pub text_columns: Vec<&'a str>,
}

pub struct Field {
    /// Its place in a row.
    pub index: usize,
    pub name: String,
    pub kind: Kind,
    pub conventions: Conventions,
    pub time_format: Option<String>,
}

/// The fields of a file, less those with neither name nor values.
///
/// Before a column is refused as ambiguous, `search` offers its other cells until one settles it.
pub fn fields(
    sample: &Sample,
    hints: &Hints,
    names_are_text: bool,
    sensors: &SensorNames,
    search: impl Fn(usize, &mut dyn FnMut(&str) -> bool) -> Result<()>,
) -> Result<Vec<Field>> {
    let names = &sample.header.names;
    let columns: Vec<_> = (0..names.len()).map(|index| distinct_cells(sample, index)).collect();
    refuse_units(sample, &columns)?;
    let is_name = |name: &str| {
        [NODE, &["rack", "mask"], hints.node_column.as_slice()].iter().any(|names| is_among(name, names))
    };
    let is_text = |name: &str| {
        is_among(name, &hints.text_columns) || is_among(name, &["pattern"]) || names_are_text && is_name(name)
    };
    let own_conventions = |(name, cells): (&String, &Vec<Cell>)| {
        let is_typed = is_name(name) || is_text(name);
        let checked = cells.iter().filter(|_| !is_text(name)).try_for_each(Cell::refuse_spreadsheet_error);
        checked
            .and_then(|()| if is_typed { Ok(0) } else { column::conventions_of(cells, hints.conventions) })
            .with_context(|| format!("column {name}"))
    };
    let own: Vec<_> = names.iter().zip(&columns).map(own_conventions).collect::<Result<_>>()?;
    let is_needed = |mark| own.iter().any(|conventions| conventions & MARKS == mark);
    let is_telemetry = names.iter().any(|name| is_among(name, TIMESTAMP));

    let mut fields = Vec::new();
    for (index, (name, cells)) in names.iter().zip(&columns).enumerate() {
        // A column that shows no decimal mark takes that of the others, or a point where commas divide the fields.
        let ruled_out = match (is_needed(POINT), is_needed(COMMA)) {
            _ if own[index] & MARKS != MARKS => 0,
            (true, false) => COMMA,
            (false, true) => POINT,
            _ if sample.dialect.delimiter == b',' && !cells.iter().any(|cell| cell.text.contains(',')) => {
                COMMA
            }
            _ => 0,
        };
        let mut conventions = own[index] & !ruled_out;
        let mut least = Kind::Empty;
        if column::kind_of(cells, conventions).is_err() {
            search(index, &mut |text| {
                let (before, witness) = (conventions, [Cell::new(text, None)]);
                conventions = witness[0].narrowing(before);
                conventions != before && {
                    least = column::kind_of(&witness, conventions).unwrap_or(least);
                    column::kind_of(cells, conventions).is_ok()
                }
            })?;
        }
        let kind = column::kind_of(cells, conventions).with_context(|| format!("column {name}"))?;
        // A measurement that is whole in the sample may have a fraction anywhere else.
        let is_measured = is_among(name, VALUE)
            || sensors.position(name).is_ok_and(|position| position.is_some())
            || is_telemetry && !is_among(name, TIMESTAMP) && !is_among(name, &["socket", "core", "n"]);
        let kind = match kind.join(least) {
            Kind::Empty if name.is_empty() => continue,
            _ if is_text(name) => Kind::Text,
            Kind::Whole if conventions != 0 && is_measured && !sample.is_whole => Kind::Real,
            kind => kind,
        };
        let name = if name.is_empty() { format!("column{index}") } else { name.clone() };
        fields.push(Field {
            index,
            name,
            kind,
            conventions,
            time_format: column::time_format(cells, conventions),
        });
    }
    Ok(fields)
}

/// In the order in which they first appear.
fn distinct_cells(sample: &Sample, index: usize) -> Vec<Cell<'_>> {
    let (mut cells, mut places) = (Vec::<Cell>::new(), HashMap::new());
    for row in &sample.rows {
        let Some(text) = row.cells.get(index).filter(|text| !is_missing(text)) else { continue };
        let place = *places.entry(text).or_insert(cells.len());
        match cells.get_mut(place) {
            Some(cell) => cell.count += 1,
            None => cells.push(Cell::new(text, row.line)),
        }
    }
    cells
}

/// A first row that holds only words, each the only one in a column of numbers or dates.
fn refuse_units(sample: &Sample, columns: &[Vec<Cell>]) -> Result<()> {
    let Some(line) = sample.rows.first().and_then(|row| row.line) else { return Ok(()) };
    let is_unit = |cells: &Vec<Cell>| {
        let below: usize = cells[1..].iter().map(|cell| cell.count).sum();
        below > 1 && cells[0].count == 1 && cells[0].is_word() && !cells[1..].iter().any(Cell::is_word)
    };
    let mut filled = columns.iter().filter(|cells| cells.first().is_some_and(|cell| cell.line == Some(line)));
    ensure!(
        columns.len() == 1 || !filled.all(is_unit),
        "line {line} holds units or a second header, not data; delete it"
    );
    Ok(())
}
