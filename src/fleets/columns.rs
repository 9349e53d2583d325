//! Which columns of a table of sensors hold the node, the time and the readings.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};

use super::sensor_names::SensorNames;

/// Each list starts with the name that wins.
pub const NODE: &[&str] = &[
    "node",
    "hostname",
    "host",
    "node_id",
    "node_name",
    "nodename",
    "machine",
    "server",
    "instance",
    "compid",
];
pub const TIMESTAMP: &[&str] =
    &["timestamp", "time", "datetime", "date_time", "ts", "_time", "#time", "date"];
pub(super) const SENSOR: &[&str] =
    &["sensor", "sensor_name", "name", "metric", "label", "variable", "series", "_field", "__name__"];
pub(super) const VALUE: &[&str] = &["value", "reading", "temperature", "temp", "_value"];

/// The columns that the user has named.
#[derive(Default)]
pub struct Named<'a> {
    pub node: Option<&'a str>,
    pub timestamp: Option<&'a str>,
    pub sensor: Option<&'a str>,
    pub value: Option<&'a str>,
}

#[derive(Debug, PartialEq)]
pub enum Shape<'a> {
    /// One column per sensor.
    Wide(Vec<&'a str>),
    Long {
        sensor: &'a str,
        value: &'a str,
    },
    /// With the socket and the core in columns of their own.
    Placed {
        socket: &'a str,
        core: &'a str,
        value: &'a str,
    },
}

#[derive(Debug, PartialEq)]
pub struct Columns<'a> {
    pub node: Option<&'a str>,
    pub timestamp: Option<&'a str>,
    pub shape: Option<Shape<'a>>,
    all: Vec<&'a str>,
}

impl<'a> Columns<'a> {
    pub fn choose(columns: &[&'a str], sensors: &SensorNames, named: &Named) -> Result<Self> {
        let wide = core_columns(columns, sensors)?;
        let placed =
            among(columns, &["socket"]).zip(among(columns, &["core"])).filter(|_| named.sensor.is_none());
        let (sensor, value) = (find(columns, named.sensor, SENSOR)?, find(columns, named.value, VALUE)?);
        let shape = match (placed, sensor, value) {
            _ if !wide.is_empty() && named.sensor.is_none() => Some(Shape::Wide(wide)),
            (Some((socket, core)), _, Some(value)) => Some(Shape::Placed { socket, core, value }),
            (_, Some(sensor), Some(value)) => Some(Shape::Long { sensor, value }),
            _ => None,
        };
        let mut node = find(columns, named.node, NODE)?;
        // Telegraf's `host` is the collector wherever `server` names the controller that it asked.
        if named.node.is_none()
            && node == among(columns, &["host"])
            && matches!(shape, Some(Shape::Long { .. }))
        {
            node = among(columns, &["server"]).or(node);
        }
        Ok(Self { node, timestamp: find(columns, named.timestamp, TIMESTAMP)?, shape, all: columns.to_vec() })
    }

    pub fn require_shape(&self) -> Result<&Shape<'a>> {
        self.shape.as_ref().with_context(|| {
            format!(
                "no column is a core's temperature such as p0_core3_temp, and there is no pair of sensor and value \
                 columns; {}. Give pattern for other sensor names, or sensor_column and value_column. Without a \
                 sensor for each core, telemetry holds no map",
                list(&self.all)
            )
        })
    }

    pub fn require_timestamp(&self) -> Result<&'a str> {
        self.timestamp.with_context(|| {
            format!("no column is called timestamp or time; {}. Give timestamp_column", list(&self.all))
        })
    }
}

/// The column that has the first of the `names` to be there.
pub fn among<'a>(columns: &[&'a str], names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| columns.iter().copied().find(|column| is_among(column, &[name])))
}

fn find<'a>(columns: &[&'a str], given: Option<&str>, usual: &[&str]) -> Result<Option<&'a str>> {
    let Some(name) = given else { return Ok(among(columns, usual)) };
    among(columns, &[name])
        .map(Some)
        .with_context(|| format!("no column is called {name}; {}", list(columns)))
}

/// Letter case does not matter, and a space may stand for an underscore.
pub(super) fn is_among(column: &str, names: &[&str]) -> bool {
    let plain = |byte: u8| if byte == b' ' { b'_' } else { byte.to_ascii_lowercase() };
    names.iter().any(|name| column.trim().bytes().map(plain).eq(name.bytes().map(plain)))
}

fn core_columns<'a>(columns: &[&'a str], sensors: &SensorNames) -> Result<Vec<&'a str>> {
    let (mut seen, mut found) = (HashMap::new(), Vec::new());
    for &column in columns {
        let Some(position) = sensors.position(column)? else { continue };
        if let Some(other) = seen.insert(position, column) {
            bail!("columns {other} and {column} are the same core; give a pattern that matches one");
        }
        found.push(column);
    }
    Ok(found)
}

/// The start of a list of columns, for a message.
fn list(columns: &[&str]) -> String {
    const SHOWN: usize = 12;
    let more = if columns.len() > SHOWN { ", ..." } else { "" };
    format!("the columns are {}{more}", columns[..columns.len().min(SHOWN)].join(", "))
}
