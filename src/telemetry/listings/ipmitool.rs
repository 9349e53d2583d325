//! `ipmitool sensor`, `sdr` and `sdr elist`: fields divided by bars, or by commas under `-c`.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::sensor::{Reading, Sensor};
use crate::telemetry::text::regex;

pub fn parse(lines: &[String]) -> Result<Vec<Sensor>> {
    static SENSOR_ID: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)^[0-9a-f]{2}h$"));
    let (mut sensors, mut detected) = (Vec::new(), HashSet::new());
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
        // `cpu0_core0` tells whether a core is there, and is no thermometer.
        if reading.to_ascii_lowercase().contains("presence detected") {
            detected.insert((sensor.chip, sensor.core));
        } else if !fields.contains(&"discrete") {
            // A line cut after its name is no evidence of silence.
            if reading.is_empty() && fields.len() < 4 {
                sensor.reading = Reading::Unclear;
            }
            sensors.push(sensor);
        }
    }
    for sensor in &mut sensors {
        if sensor.reading == Reading::Silent && detected.contains(&(sensor.chip, sensor.core)) {
            sensor.reading = Reading::Unclear;
        }
    }
    Ok(sensors)
}
