//! Text listings of one node's sensors: a file a format, and one judgement of what they prove.

mod cpuinfo;
mod device_tree;
mod ipmitool;
mod judgement;
mod lm_sensors;
mod prometheus;
mod redfish;
mod rvitals;
mod sensor;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

pub use self::judgement::{Core, Expected, State};
pub use self::sensor::Numbering;
use self::sensor::Sensor;
use super::text::read_lines;
use crate::storage::ReadAt;

const MAX_MEBIBYTES: u64 = 64;

/// Gives the core sensors among the lines, and none if the format is another.
type Parser = fn(&[String]) -> Result<Vec<Sensor>>;

/// The most distinctive come first.
const FORMATS: [(&str, Parser); 8] = [
    ("Redfish", redfish::parse),
    ("Prometheus", prometheus::parse),
    ("table", table::parse),
    ("ipmitool", ipmitool::parse),
    ("device tree", device_tree::parse),
    ("cpuinfo", cpuinfo::parse),
    ("rvitals", rvitals::parse),
    ("lm-sensors", lm_sensors::parse),
];

/// The name of a listing's format, and what it shows of each core.
pub fn read(file: Arc<dyn ReadAt>, expected: Expected) -> Result<(&'static str, Vec<Core>)> {
    let lines = read_lines(file, MAX_MEBIBYTES)?;
    ensure!(lines.iter().any(|line| !line.is_empty()), "it is empty; save the listing again");
    for (format, parse) in FORMATS {
        let sensors = parse(&lines)?;
        if !sensors.is_empty() {
            return Ok((format, judgement::judge(sensors, expected)?));
        }
    }
    bail!(
        "it lists no sensor of a single core, so it can give no map. Known listings are ipmitool sensor and sdr, \
         xCAT rvitals, lm-sensors, ipmi_exporter, node_exporter, Redfish Thermal, POWER9 device-tree names and \
         /proc/cpuinfo; for a table of readings over time use harvest_readings"
    )
}
