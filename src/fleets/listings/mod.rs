//! Text listings of sensors: a file for each format, and one judgement of what they prove.

mod cpuinfo;
mod device_tree;
mod freeipmi;
mod ipmitool;
mod judgement;
mod lm_sensors;
mod prometheus;
mod redfish;
mod rvitals;
mod sections;
mod sensor;
mod table;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, bail, ensure};

pub use self::judgement::{Core, Expected, State};
use self::sections::Section;
pub use self::sensor::Numbering;
use self::sensor::{Reading, Sensor};
use super::text::{clean, lines, regex};

struct Format {
    name: &'static str,
    /// Gives the core sensors among the lines, and none if the format is another.
    parse: fn(&[&str]) -> Result<Vec<Sensor>>,
    /// Matches a line that shows the format, even in a listing without core sensors.
    sign: Option<&'static str>,
}

/// The most distinctive come first.
const FORMATS: [Format; 12] = [
    Format { name: "Redfish", parse: redfish::parse, sign: Some(r#""@odata\.id"|"Temperatures""#) },
    Format { name: "lm-sensors", parse: lm_sensors::parse_json, sign: Some(r#""Adapter"\s*:"#) },
    Format { name: "Prometheus", parse: prometheus::parse, sign: Some(r"^(# TYPE )?(ipmi|node)_\w+[ {]") },
    Format { name: "table", parse: table::parse, sign: None },
    Format { name: "FreeIPMI", parse: freeipmi::parse, sign: Some(r"^ID\s*[|,]\s*Name") },
    Format { name: "ipmitool", parse: ipmitool::parse_verbose, sign: Some(r"^Sensor ID\s*:") },
    Format { name: "ipmitool", parse: ipmitool::parse, sign: Some(r"\|.*degrees C") },
    Format { name: "OPAL log", parse: device_tree::parse_opal_log, sign: None },
    Format { name: "device tree", parse: device_tree::parse, sign: None },
    Format { name: "cpuinfo", parse: cpuinfo::parse, sign: Some(r"^processor\s*: \d") },
    Format { name: "rvitals", parse: rvitals::parse, sign: None },
    Format { name: "lm-sensors", parse: lm_sensors::parse, sign: Some(r"^Adapter: ") },
];

/// About the most memory that [`read`] takes. Parsed JSON is the costliest for its length.
pub fn working_bytes(text: &str) -> usize {
    let per_byte = if text.contains('{') { 20 } else { 4 };
    per_byte * text.len() + 2 * size_of::<Sensor>() * lines(text).count()
}

/// What a listing shows of each core of each node that it names.
pub fn read(text: &str, expected: Expected) -> Result<Vec<Core>> {
    let cleaned: Vec<_> = lines(text).map(clean).collect();
    let lines: Vec<&str> = cleaned.iter().map(AsRef::as_ref).collect();
    ensure!(lines.iter().any(|line| !line.is_empty()), "it is empty; save the listing again");
    // `Tctl: +40.0°C` looks like a line of the node Tctl, so a division counts only if its nodes have sensors.
    let mut sensors = sensors_by_node(&sections::by_prefix(&lines))?;
    if sensors.is_empty() {
        sensors = sensors_by_node(&sections::under_headings(&lines)?)?;
    }
    if sensors.is_empty() {
        sensors = sensors_of(&sections::whole(&lines))?;
    }
    if !sensors.is_empty() {
        return judgement::judge(sensors, expected);
    }
    let shows = |sign| {
        let sign = regex(sign);
        lines.iter().any(|line| sign.is_match(line))
    };
    match FORMATS.iter().find(|format| format.sign.is_some_and(shows)) {
        Some(Format { name, .. }) => {
            bail!("it is {name} output, but lists no sensor of a single core, so it can give no map")
        }
        None => bail!(
            "its format is not recognised, or it names no core. Known listings are ipmitool sensor and sdr, FreeIPMI, \
             xCAT rvitals, lm-sensors, ipmi_exporter, node_exporter, Redfish, POWER device-tree names, the OPAL log \
             and /proc/cpuinfo; for a table of readings over time use harvest_readings"
        ),
    }
}

/// Empty unless a named node has a core sensor.
fn sensors_by_node(sections: &[Section]) -> Result<Vec<Sensor>> {
    for section in sections.iter().filter(|section| section.node.is_some()) {
        if !sensors_of(std::slice::from_ref(section))?.is_empty() {
            return sensors_of(sections);
        }
    }
    Ok(Vec::new())
}

fn sensors_of(sections: &[Section]) -> Result<Vec<Sensor>> {
    let (mut sensors, mut failed) = (Vec::new(), Vec::new());
    for section in sections {
        let mut found = match &section.node {
            Some(node) => parse(&section.lines).with_context(|| format!("node {node}"))?,
            None => parse(&section.lines)?,
        };
        for sensor in &mut found {
            sensor.node = sensor.node.take().or_else(|| section.node.clone());
            if section.has_failed {
                sensor.doubt_silence();
            }
        }
        if found.is_empty() && section.has_failed {
            failed.extend(section.node.clone());
        }
        sensors.append(&mut found);
    }
    // A node that answered with an error alone is unknown, not missing from the result.
    if let Some(model) = sensors.first().cloned() {
        let unknown = Sensor { name: String::new(), reading: Reading::Unclear, omits_absent: false, ..model };
        sensors.extend(failed.into_iter().map(|node| Sensor { node: Some(node), ..unknown.clone() }));
    }
    Ok(sensors)
}

fn parse(lines: &[&str]) -> Result<Vec<Sensor>> {
    for format in &FORMATS {
        let mut sensors = (format.parse)(lines)?;
        if !sensors.is_empty() {
            sensors.iter_mut().for_each(|sensor| sensor.format = format.name);
            return Ok(sensors);
        }
    }
    Ok(Vec::new())
}
