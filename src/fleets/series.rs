//! The name of a series in Grafana's export, which may hold its node and metric beside its sensor.

use std::sync::LazyLock;

use regex::Regex;

use super::columns::{NODE, SENSOR};
use super::text::regex;

#[derive(Debug, PartialEq)]
pub struct Series<'a> {
    pub metric: Option<&'a str>,
    pub node: Option<&'a str>,
    pub sensor: &'a str,
}

impl<'a> Series<'a> {
    /// Reads `metric{label="value", ...}`, InfluxDB's `metric {tag: value, ...}` and `node sensor`.
    pub fn parse(name: &'a str) -> Self {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| regex(r#"(\w+)\s*[=:]\s*(?:"([^"]*)"|([^,}]*))"#));
        static LEGEND: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)^(\S+?)[ :/-]+(p\d+[ _]core.*)$"));
        let Some((metric, labels)) = name.split_once('{') else {
            let parts = LEGEND.captures(name).map(|found| found.extract().1);
            return Self {
                metric: None,
                node: parts.map(|[node, _]| node),
                sensor: parts.map_or(name, |[_, sensor]| sensor),
            };
        };
        let labels: Vec<[&str; 2]> = LABEL.captures_iter(labels).map(|found| found.extract().1).collect();
        let label = |keys: &[&str]| {
            keys.iter()
                .find_map(|key| labels.iter().find(|[own, _]| own == key))
                .map(|[_, value]| value.trim())
        };
        let metric = label(&["__name__", "_field"]).unwrap_or(metric.trim());
        Self {
            metric: Some(metric),
            node: label(&["server"]).or(label(NODE)),
            sensor: label(SENSOR).unwrap_or(metric),
        }
    }
}
