//! Prometheus text from ipmi_exporter and node_exporter.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::sensor::{Numbering, Reading, Sensor};
use crate::fleets::text::regex;

struct Sample<'a> {
    metric: &'a str,
    labels: HashMap<&'a str, &'a str>,
    value: &'a str,
}

impl<'a> Sample<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| regex(r#"(\w+)\s*=\s*"((?:[^"\\]|\\.)*)""#));
        let (metric, rest) =
            line.split_once('{').filter(|_| line.starts_with("ipmi_") || line.starts_with("node_hwmon_"))?;
        let (labels, rest) = rest.rsplit_once('}')?;
        let labels =
            LABEL.captures_iter(labels).map(|pair| pair.extract().1).map(|[key, value]| (key, value));
        Some(Self { metric: metric.trim(), labels: labels.collect(), value: rest.split_whitespace().next()? })
    }

    fn label(&self, key: &str) -> &'a str {
        self.labels.get(key).copied().unwrap_or_default()
    }

    fn ipmi_key(&self) -> [&'a str; 3] {
        ["instance", "id", "name"].map(|key| self.label(key))
    }

    fn hwmon_key(&self) -> [&'a str; 3] {
        ["instance", "chip", "sensor"].map(|key| self.label(key))
    }
}

pub fn parse(lines: &[&str]) -> Result<Vec<Sensor>> {
    let samples: Vec<_> = lines.iter().filter_map(|line| Sample::parse(line)).collect();
    let labels = samples.iter().filter(|sample| sample.metric == "node_hwmon_sensor_label");
    let labels: HashMap<_, _> = labels.map(|sample| (sample.hwmon_key(), sample.label("label"))).collect();
    // With `--native-ipmi` an unavailable sensor still has a number, and only its state tells.
    let states = samples
        .iter()
        .filter(|sample| ["ipmi_temperature_state", "ipmi_sensor_state"].contains(&sample.metric));
    let unavailable: HashSet<_> =
        states.filter(|sample| sample.value.eq_ignore_ascii_case("nan")).map(Sample::ipmi_key).collect();
    let mut sensors = Vec::new();
    for sample in &samples {
        let sensor = match sample.metric {
            "ipmi_temperature_celsius" => Sensor::named(sample.label("name"), sample.value)?,
            // An unreadable sensor has no unit, so it is filed here, among presence flags.
            "ipmi_sensor_value" => Sensor::named(sample.label("name"), sample.value)?
                .filter(|sensor| sensor.name.to_ascii_lowercase().contains("temp")),
            "node_hwmon_temp_celsius" => {
                let label = labels.get(&sample.hwmon_key()).copied().unwrap_or_default();
                Sensor::named(label, sample.value)?.map(|sensor| on_chip(sensor, sample.label("chip")))
            }
            _ => None,
        };
        let node = sample.labels.get("instance").map(|&instance| instance.to_owned());
        let Some(sensor) = sensor else { continue };
        let reading = if unavailable.contains(&sample.ipmi_key()) { Reading::Silent } else { sensor.reading };
        sensors.push(Sensor { node, reading, ..sensor });
    }
    Ok(sensors)
}

/// `platform_coretemp_1` is the second package.
fn on_chip(sensor: Sensor, chip: &str) -> Sensor {
    if chip.contains("opal") || chip.contains("powernv") {
        return Sensor { numbering: Numbering::Logical, ..sensor };
    }
    let package = chip.rsplit_once("coretemp_").and_then(|(_, package)| package.parse().ok());
    Sensor { chip: sensor.chip.or(package), ..sensor }
}
