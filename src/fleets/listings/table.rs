//! A listing typed into a spreadsheet: the columns `sensor` and `reading`, and perhaps the node.

use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

use super::sensor::Sensor;
use crate::fleets::columns::{NODE, SENSOR, TIMESTAMP, VALUE};

const HEADER_WITHIN_LINES: usize = 20;

pub fn parse(lines: &[&str]) -> Result<Vec<Sensor>> {
    let mut starts =
        (0..lines.len().min(HEADER_WITHIN_LINES)).flat_map(|start| b",;\t".map(|mark| (start, mark)));
    let table = starts.find_map(|(start, delimiter)| {
        let header: Vec<_> =
            lines[start].split(char::from(delimiter)).map(|cell| cell.trim_matches([' ', '"'])).collect();
        Some((start, delimiter, place(&header, SENSOR)?, place(&header, VALUE)?, header))
    });
    let Some((start, delimiter, name, reading, header)) = table else { return Ok(Vec::new()) };
    ensure!(
        place(&header, TIMESTAMP).is_none(),
        "it is a table of readings over time; read it with harvest_readings"
    );
    let (text, node) = (lines[start..].join("\n"), place(&header, NODE));
    let mut reader =
        ReaderBuilder::new().delimiter(delimiter).flexible(true).trim(Trim::All).from_reader(text.as_bytes());
    let mut sensors = Vec::new();
    for row in reader.records() {
        let row = row?;
        let Some(sensor) = Sensor::named(cell(&row, name), cell(&row, reading))? else { continue };
        // Tabs at the end of a line went with its padding.
        ensure!(
            (row.len() > reading || delimiter == b'\t') && row.iter().skip(header.len()).all(str::is_empty),
            "the row of {} has {} fields where the header has {}; look there for a cut line or an unquoted '{}'",
            sensor.name,
            row.len(),
            header.len(),
            char::from(delimiter).escape_default()
        );
        let node = node.map(|node| cell(&row, node).to_owned());
        sensors.push(Sensor { node, chip: sensor.chip.or(Some(0)), ..sensor });
    }
    Ok(sensors)
}

fn place(header: &[&str], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| header.iter().position(|cell| cell.eq_ignore_ascii_case(name)))
}

/// After a space the CSV reader takes quotes for text.
fn cell(row: &StringRecord, index: usize) -> &str {
    row.get(index).unwrap_or_default().trim_matches('"')
}
