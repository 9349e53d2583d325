//! xCAT `rvitals`: `node: P0 Core12 Temp: 38 C`, with no line for an absent core.

use anyhow::Result;

use super::sensor::{Numbering, Sensor};

pub fn parse(lines: &[&str]) -> Result<Vec<Sensor>> {
    let mut sensors = Vec::new();
    for line in lines {
        let mut fields = line.rsplitn(3, ':').map(str::trim);
        let (Some(reading), Some(name)) = (fields.next(), fields.next()) else { continue };
        let Some(sensor) = Sensor::named(name, reading)? else { continue };
        if sensor.numbering == Numbering::Physical {
            // Other tools print the controller's own `p0_core12_temp` this way, and promise nothing of the rest.
            let omits_absent = name.starts_with(['P', 'p']) && name.contains(' ');
            sensors.push(Sensor { node: fields.next().map(str::to_owned), omits_absent, ..sensor });
        }
    }
    Ok(sensors)
}
