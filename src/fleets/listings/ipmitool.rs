//! `ipmitool sensor`, `sdr` and `sdr elist`: fields divided by bars, commas under `-c`, or blocks under `-v`.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::sensor::{Controller, Reading, Sensor};
use crate::fleets::text::regex;

pub fn parse(lines: &[&str]) -> Result<Vec<Sensor>> {
    static SENSOR_ID: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)^[0-9a-f]{2}h$"));
    let mut controller = Controller::default();
    for line in lines {
        let Some(delimiter) = ['|', '\t', ';', ','].into_iter().find(|&delimiter| line.contains(delimiter))
        else {
            continue;
        };
        let fields: Vec<_> = line
            .trim_start_matches('|')
            .split(delimiter)
            .map(|field| field.trim_matches([' ', '\t', '"']))
            .collect();
        let (name, reading) = match fields[..] {
            [name, id, _, _, reading, ..] if SENSOR_ID.is_match(id) => (name, reading),
            [name, reading, ..] => (name, reading),
            _ => continue,
        };
        let Some(mut sensor) = Sensor::named(name, reading)? else { continue };
        // A line cut after its name is no evidence of silence.
        if reading.is_empty() && fields.len() < 4 {
            sensor.reading = Reading::Unclear;
        }
        controller.add(sensor, line);
    }
    Ok(controller.thermometers())
}

pub fn parse_verbose(lines: &[&str]) -> Result<Vec<Sensor>> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)^Sensor ID\s*:\s*(.*?)\s*(?:\(0x\w+\))?$"));
    static READING: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i)^Sensor Reading\s*:\s*(?:Unable to read sensor: Device )?(.+)$"));
    static TOLERANCE: LazyLock<Regex> = LazyLock::new(|| regex(r"\s*\(\+/-[^)]*\)"));
    let mut controller = Controller::default();
    for block in lines.chunk_by(|_, next| !NAME.is_match(next)) {
        let Some(name) = NAME.captures(block[0]) else { continue };
        let reading = block.iter().find_map(|line| READING.captures(line));
        let reading = reading.as_ref().map(|reading| TOLERANCE.replace(&reading[1], ""));
        let Some(mut sensor) = Sensor::named(&name[1], reading.as_deref().unwrap_or_default())? else {
            continue;
        };
        if reading.is_none() {
            sensor.reading = Reading::Unclear;
        }
        // The events that a sensor could raise follow those that it has raised.
        let states = block.iter().take_while(|line| !line.contains("Enabled"));
        controller.add(sensor, &states.copied().collect::<Vec<_>>().join(" "));
    }
    Ok(controller.thermometers())
}
