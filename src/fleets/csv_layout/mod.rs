//! What DuckDB's `read_csv` must be told about files as people save them, judged from a sample of each.
//!
//! Its own guesses will not do: it reads `01/02/2022` as February without asking, makes one number of the
//! nodes `1.1` and `1.10`, and may pass over the rows above a damaged one.

mod header;
mod sample;
pub mod spelling;

use anyhow::{Context, Result, ensure};

pub use self::header::Header;
pub use self::sample::{Row, Sample, records};
use self::spelling::{Cell, Kind, Spelling};
use super::columns::{NODE, TIMESTAMP, VALUE, is_among};
use super::dates::DateOrder;
use super::numbers::DecimalMark;
use super::sensor_names::SensorNames;
use super::text::is_missing;

/// What the user says about the files.
#[derive(Default)]
pub struct Hints<'a> {
    pub decimal_mark: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    pub node_column: Option<&'a str>,
    pub text_columns: Vec<&'a str>,
}

pub struct Field {
    /// Its place in a row.
    pub index: usize,
    pub name: String,
    pub spelling: Spelling,
}

/// The fields of a file, less those with neither name nor values.
pub fn fields(sample: &Sample, hints: &Hints, sensors: &SensorNames) -> Result<Vec<Field>> {
    let names = &sample.header.names;
    let columns: Vec<Vec<Cell>> = (0..names.len()).map(|index| cells(sample, index)).collect();
    refuse_units(sample, &columns)?;
    let mark = spelling::usual_mark(&columns);
    let is_telemetry = names.iter().any(|name| is_among(name, TIMESTAMP));
    let mut fields = Vec::new();
    for (index, (name, cells)) in names.iter().zip(&columns).enumerate() {
        if name.is_empty() && cells.is_empty() {
            continue;
        }
        let spelling = if is_among(name, &hints.text_columns) {
            Ok(Spelling::WORDS)
        } else if is_among(name, NODE)
            || is_among(name, &["rack"])
            || is_among(name, hints.node_column.as_slice())
        {
            Spelling::of_names(cells)
        } else {
            Spelling::of_values(cells, hints, mark, sample.delimiter)
        };
        let mut spelling = spelling.with_context(|| format!("column {name}"))?;
        // A measurement that is whole in the sample may have a fraction anywhere else.
        let is_measured = is_among(name, VALUE)
            || sensors.position(name).is_ok_and(|position| position.is_some())
            || is_telemetry && !is_among(name, TIMESTAMP) && !is_among(name, &["socket", "core", "n"]);
        if spelling.kind == Kind::Whole && !spelling.is_name && is_measured && !sample.is_whole {
            spelling.kind = Kind::Real;
        }
        let name = if name.is_empty() { format!("column{index}") } else { name.clone() };
        fields.push(Field { index, name, spelling });
    }
    Ok(fields)
}

fn cells(sample: &Sample, index: usize) -> Vec<Cell<'_>> {
    let cells = sample.rows.iter().filter_map(|row| Some((row.cells.get(index)?, row.line)));
    cells.filter(|(text, _)| !is_missing(text)).map(|(text, line)| Cell::new(text, line)).collect()
}

/// A first row that holds only words, each the only one in a column of numbers or dates.
fn refuse_units(sample: &Sample, columns: &[Vec<Cell>]) -> Result<()> {
    let Some(line) = sample.rows.first().and_then(|row| row.line) else { return Ok(()) };
    let is_unit =
        |cells: &Vec<Cell>| cells.len() > 2 && cells[0].is_word() && !cells[1..].iter().any(Cell::is_word);
    let mut filled = columns.iter().filter(|cells| cells.first().is_some_and(|cell| cell.line == Some(line)));
    ensure!(
        columns.len() == 1 || !filled.all(is_unit),
        "line {line} holds units or a second header, not data; delete it"
    );
    Ok(())
}
