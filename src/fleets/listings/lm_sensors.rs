//! lm-sensors' `sensors`, plain or with `-u` or `-j`, for the `coretemp` and `ibmpowernv` drivers.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::sensor::{Numbering, Reading, Sensor};
use crate::fleets::text::regex;

/// No JSON parser would do: `ibmpowernv` uses one key for a core's temperature and its power.
pub fn parse_json(lines: &[&str]) -> Result<Vec<Sensor>> {
    static KEY: LazyLock<Regex> =
        LazyLock::new(|| regex(r#""([^"]+)"\s*:\s*\{(?:[^{}]*?"temp\d+_input"\s*:\s*([^,}\s]+))?"#));
    if !lines.iter().any(|line| line.contains("_input\"")) {
        return Ok(Vec::new());
    }
    let plain = |found: regex::Captures| match found.get(2) {
        Some(reading) => format!("{}: {}", &found[1], reading.as_str()),
        None => found[1].to_owned(),
    };
    let plain: Vec<_> = KEY.captures_iter(&lines.join("\n")).map(plain).collect();
    parse(&plain.iter().map(String::as_str).collect::<Vec<_>>())
}

pub fn parse(lines: &[&str]) -> Result<Vec<Sensor>> {
    let mut sensors = Vec::new();
    let mut is_powernv = false;
    let mut package = 0;
    let mut cores_of_package = HashSet::new();
    for (index, line) in lines.iter().enumerate() {
        if line.contains("-isa-") {
            is_powernv = line.starts_with("ibmpowernv");
            package += u16::from(!cores_of_package.is_empty());
            cores_of_package.clear();
        }
        let Some((name, reading)) = line.split_once(':') else { continue };
        let raw =
            || lines.get(index + 1)?.strip_prefix("temp")?.split_once("_input:").map(|(_, reading)| reading);
        let Some(reading) = (if reading.is_empty() { raw() } else { Some(reading) }) else { continue };
        let Some(mut sensor) = Sensor::named(name.trim(), reading)? else { continue };
        // A core's power or voltage has the same label as its temperature.
        if sensor.reading == Reading::Unclear
            && reading.split_whitespace().nth(1).is_some_and(|unit| unit.ends_with(['W', 'V', 'J', 'A']))
        {
            continue;
        }
        if is_powernv {
            sensor.numbering = Numbering::Logical;
        } else if sensor.chip.is_none() {
            // `sensors | grep Core` loses the headings, but ids start again on each package.
            if !cores_of_package.insert(sensor.core) {
                package += 1;
                cores_of_package = HashSet::from([sensor.core]);
            }
            sensor.chip = Some(package);
        }
        if package > crate::MAX_SOCKETS {
            anyhow::bail!(
                "it repeats {name} for more than {} sockets; keep one listing in a file",
                crate::MAX_SOCKETS
            );
        }
        sensors.push(sensor);
    }
    // Other tools print `core2: ...` too.
    if sensors.iter().all(|sensor| sensor.reading == Reading::Unclear) {
        sensors.clear();
    }
    Ok(sensors)
}
