//! Redfish `Thermal`, `ThermalMetrics` and `Sensors` JSON.
//!
//! OpenBMC keeps the names of IPMI, and has no sensor for an absent core. Nobody has shown that the indexes
//! of other services are positions, so they stay unproven.

use anyhow::{Context, Result};
use serde_json::Value;

use super::sensor::{Numbering, Reading, Sensor};
use crate::marconi100;

const COLLECTIONS: [&str; 3] = ["Temperatures", "TemperatureReadingsCelsius", "Members"];

pub fn parse(lines: &[&str]) -> Result<Vec<Sensor>> {
    let Some(start) = lines.iter().position(|line| line.starts_with('{')) else { return Ok(Vec::new()) };
    // Blank lines stand in for a prompt above the JSON, so that an error names the right line.
    let text = "\n".repeat(start) + &lines[start..].join("\n");
    if !COLLECTIONS.iter().any(|key| text.contains(&format!("\"{key}\""))) {
        return Ok(Vec::new());
    }
    let mut sensors = Vec::new();
    for (index, response) in serde_json::Deserializer::from_str(&text).into_iter::<Value>().enumerate() {
        // A prompt may follow the last response.
        if index > 0 && response.as_ref().is_err_and(|error| !error.is_eof()) {
            break;
        }
        let response = response.context("it is not whole JSON; save the response again")?;
        for key in COLLECTIONS {
            let members = response[key].as_array().map_or(&[][..], Vec::as_slice);
            let count = response[format!("{key}@odata.count")].as_u64().unwrap_or(0);
            let is_whole =
                response[format!("{key}@odata.nextLink")].is_null() && count <= members.len() as u64;
            for member in members {
                sensors.extend(sensor_of(member, is_whole)?);
            }
        }
    }
    Ok(sensors)
}

fn sensor_of(member: &Value, is_whole: bool) -> Result<Option<Sensor>> {
    if member["ReadingUnits"].as_str().is_some_and(|unit| !unit.eq_ignore_ascii_case("cel")) {
        return Ok(None);
    }
    let state = member["Status"]["State"].as_str().unwrap_or("enabled").to_ascii_lowercase();
    let value = member.get("ReadingCelsius").or(member.get("Reading"));
    // Some controllers report 0 for a sensor that they call absent.
    let reading = match value.filter(|_| state == "enabled") {
        Some(Value::Number(number)) => number.to_string(),
        Some(Value::String(text)) => text.clone(),
        _ => String::new(),
    };
    let names = ["Name", "MemberId", "Id", "DataSourceUri", "@odata.id"].map(|key| member[key].as_str());
    for name in names.into_iter().flatten() {
        let name = name.rsplit('/').next().unwrap_or(name).trim().trim_start_matches("temperature_");
        let Some(sensor) = Sensor::named(name, &reading)? else { continue };
        if sensor.positions != marconi100::CORES {
            return Ok(Some(Sensor { numbering: Numbering::Unproven, ..sensor }));
        }
        // A sensor that OpenBMC lists without a value belongs to a core that may well be there.
        let is_unread = reading.is_empty() && state != "absent";
        let reading = if is_unread { Reading::Unclear } else { sensor.reading };
        return Ok(Some(Sensor { omits_absent: is_whole, reading, ..sensor }));
    }
    Ok(None)
}
