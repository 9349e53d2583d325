//! FreeIPMI's `ipmi-sensors`: `ID | Name | Type | Reading | Units | Event`, with optional columns between.

use anyhow::Result;

use super::sensor::{Controller, Reading, Sensor};
use crate::fleets::text::is_missing;

pub fn parse(lines: &[&str]) -> Result<Vec<Sensor>> {
    const UNITS: [&str; 4] = ["C", "F", "degrees C", "degrees F"];
    let mut controller = Controller::default();
    for line in lines {
        let delimiter = if line.contains('|') { '|' } else { ',' };
        let fields: Vec<_> = line.split(delimiter).map(str::trim).collect();
        let [id, name, rest @ ..] = &fields[..] else { continue };
        let Some(mut sensor) = id.parse::<u32>().ok().map_or(Ok(None), |_| Sensor::named(name, ""))? else {
            continue;
        };
        let measured =
            rest.windows(2).find(|pair| UNITS.iter().any(|unit| unit.eq_ignore_ascii_case(pair[1])));
        sensor.reading = match measured {
            Some(pair) if is_missing(pair[0]) => Reading::Silent,
            Some(pair) => Reading::parse(&pair.join(" ")),
            // A sensor that cannot be read may lose its unit. A line that is cut short has lost more.
            None if rest.len() >= 3 && rest[1..].iter().all(|field| is_missing(field)) => Reading::Silent,
            None => Reading::Unclear,
        };
        controller.add(sensor, line);
    }
    Ok(controller.thermometers())
}
