//! Redfish `Thermal` JSON. Nobody has shown that its indexes are positions, so they stay unproven.

use anyhow::{Context, Result};
use serde_json::Value;

use super::sensor::{Numbering, Sensor};

pub fn parse(lines: &[String]) -> Result<Vec<Sensor>> {
    let Some(start) = lines.iter().position(|line| line.starts_with('{')) else { return Ok(Vec::new()) };
    // Blank lines stand in for a prompt above the JSON, so that an error names the right line.
    let text = "\n".repeat(start) + &lines[start..].join("\n");
    if !text.contains("\"Temperatures\"") {
        return Ok(Vec::new());
    }
    let thermal = serde_json::Deserializer::from_str(&text).into_iter::<Value>().next().transpose();
    let thermal = thermal.context("it is not whole JSON; save the response again")?.unwrap_or_default();
    let mut sensors = Vec::new();
    for member in thermal["Temperatures"].as_array().into_iter().flatten() {
        // Some controllers report 0 for a sensor that they call absent.
        let is_enabled =
            member["Status"]["State"].as_str().is_none_or(|state| state.eq_ignore_ascii_case("enabled"));
        let reading = match &member["ReadingCelsius"] {
            Value::Number(number) if is_enabled => number.to_string(),
            Value::String(text) if is_enabled => text.clone(),
            _ => String::new(),
        };
        for name in ["Name", "MemberId"].iter().filter_map(|key| member[key].as_str()) {
            if let Some(sensor) = Sensor::named(name.trim(), &reading)? {
                sensors.push(Sensor { numbering: Numbering::Unproven, ..sensor });
                break;
            }
        }
    }
    Ok(sensors)
}
