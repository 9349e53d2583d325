//! A listing typed into a spreadsheet: the columns `sensor` and `reading`, and perhaps the node.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::sensor::Sensor;
use crate::telemetry::columns::{NODE, SENSOR, TIMESTAMP, VALUE};
use crate::telemetry::saved::{SavedTable, Spelling, Value};

pub fn parse(lines: &[String]) -> Result<Vec<Sensor>> {
    let has = |line: &str, names: &[&str]| {
        let mut cells = line.split([',', ';', '\t']).map(|cell| cell.trim_matches([' ', '"']));
        cells.any(|cell| names.iter().any(|name| name.eq_ignore_ascii_case(cell)))
    };
    let Some(header) = lines.iter().take(20).find(|line| has(line, SENSOR) && has(line, VALUE)) else {
        return Ok(Vec::new());
    };
    ensure!(!has(header, TIMESTAMP), "it is a table of readings over time; read it with harvest_readings");
    let text = Arc::new(lines.join("\n").into_bytes());
    let mut table = SavedTable::default();
    table.add("", text.clone(), Spelling::default(), &|| Ok(()))?;
    let values = table.read(0, text)?.next_columns(usize::MAX)?;
    let column = |names: &[&str]| {
        let place =
            |name: &&str| table.columns.iter().position(|(column, _)| column.eq_ignore_ascii_case(name));
        names.iter().find_map(place).map(|index| &values[index])
    };
    let (Some(names), Some(readings)) = (column(SENSOR), column(VALUE)) else { return Ok(Vec::new()) };
    let nodes = column(NODE);
    let mut sensors = Vec::new();
    for (row, (name, reading)) in names.iter().zip(readings).enumerate() {
        let node = nodes.map(|nodes| text_of(&nodes[row]));
        let sensor = Sensor::named(&text_of(name), &text_of(reading))?;
        sensors.extend(sensor.map(|sensor| Sensor { node, chip: sensor.chip.or(Some(0)), ..sensor }));
    }
    Ok(sensors)
}

fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Whole(number) => number.to_string(),
        Value::Real(number) => number.to_string(),
        Value::Moment(_) => "a date".to_owned(),
        Value::Text(text) => text.clone(),
    }
}
