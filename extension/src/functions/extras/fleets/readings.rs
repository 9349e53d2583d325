//! `harvest_readings(source, ...)`: core temperatures from a wide or a long table of sensors.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::{Context as _, Result, bail, ensure};
use harvest_kernels::fleets::columns::{Columns, Named, Shape};
use harvest_kernels::fleets::dates::{parse_instant, parse_packed};
use harvest_kernels::fleets::sensor_names::{Position, SensorNames};
use harvest_kernels::fleets::text::{clean, is_missing};

use super::sensor_table::{NO_COLUMN, NODE_BY_NAME, SERIES_SENSOR};
use crate::ffi::{Context, Literal, Registry, Signature, sql_struct};

const NAME: &str = "harvest_readings";

/// Adds the parameters that say where a source keeps its readings.
pub fn with_columns(signature: Signature) -> Signature {
    let names = ["pattern", "node_column", "timestamp_column", "sensor_column", "value_column"];
    names.into_iter().fold(signature, |signature, name| signature.optional(name, Literal::Null))
}

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, NAME).required(parameters);
    registry.scalar(&internal("_harvest_reading_columns", &["names", "role", "options"]), columns_for)?;
    registry.scalar(&internal("_harvest_position", &["sensor", "pattern"]), position)?;
    registry.scalar(&internal("_harvest_degrees", &["text"]), degrees)?;
    registry.scalar(&internal("_harvest_micros_of_text", &["text"]), micros_of_text)?;
    registry.scalar(&internal("_harvest_micros_of_epoch", &["epoch"]), micros_of_epoch)?;
    registry.scalar_macro(
        &internal("_harvest_temperature", &["cell"]),
        "CASE WHEN typeof(cell) = 'VARCHAR' THEN _harvest_degrees(cell::VARCHAR) ELSE cell::DOUBLE END",
    )?;
    let signature = Signature::public(
        NAME,
        "One row a core and time: node, socket, core, timestamp, value, from a table with a column for each sensor or \
         with sensor and value columns. It knows names such as p0_core3_temp; pattern is a regular expression for \
         others, with groups for socket and core. NULL and NaN are left out, unless keep_silent.",
        "WITH wide AS (SELECT 7 AS node, now() AS timestamp, 38 AS p0_core3_temp, 51 AS gpu0_core_temp) FROM harvest_readings('wide')",
    );
    let signature =
        with_columns(signature.required(&["source"])).optional("keep_silent", Literal::Boolean(false));
    registry.table_macro(&signature, include_str!("readings.sql"))
}

sql_struct! {
    struct Options {
        source: String,
        pattern: Option<String>,
        node: Option<String>,
        time: Option<String>,
        sensor: Option<String>,
        value: Option<String>,
    }
}

sql_struct! {
    pub struct Place {
        pub socket: i32,
        pub core: i32,
    }
}

/// Runs while the macro binds, so a source that does not fit is refused before any row is read.
fn columns_for(_: &Context, (names, role, options): (Vec<String>, String, Options)) -> Result<Vec<String>> {
    let names: Vec<_> =
        names.iter().map(String::as_str).filter(|name| !name.starts_with("_harvest_")).collect();
    let named = Named {
        node: options.node.as_deref(),
        timestamp: options.time.as_deref(),
        sensor: options.sensor.as_deref(),
        value: options.value.as_deref(),
    };
    let sensors = SensorNames::new(options.pattern.as_deref())?;
    let columns = Columns::choose(&names, &sensors, &named).context(options.source.clone())?;
    let chosen = match (role.as_str(), columns.shape) {
        ("node", _) => vec![columns.node.unwrap_or(NODE_BY_NAME)],
        ("timestamp", _) => vec![columns.timestamp],
        ("wide" | "readings", Shape::Wide(cores)) => cores,
        ("sensor", Shape::Long { sensor, .. }) if sensor.eq_ignore_ascii_case("series") => {
            vec![SERIES_SENSOR]
        }
        ("sensor", Shape::Long { sensor: column, .. })
        | ("socket", Shape::Placed { socket: column, .. })
        | ("core", Shape::Placed { core: column, .. })
        | ("readings", Shape::Long { value: column, .. } | Shape::Placed { value: column, .. }) => {
            vec![column]
        }
        _ => vec![NO_COLUMN],
    };
    Ok(chosen.into_iter().map(str::to_owned).collect())
}

/// A long table repeats a few names millions of times, so each thread remembers its last answers.
struct KnownNames {
    pattern: Option<String>,
    sensors: SensorNames,
    positions: HashMap<String, Option<Position>>,
}

pub fn position(_: &Context, (name, pattern): (String, Option<String>)) -> Result<Option<Place>> {
    const MOST_NAMES: usize = 10_000;
    thread_local!(static KNOWN: RefCell<Option<KnownNames>> = const { RefCell::new(None) });
    KNOWN.with_borrow_mut(|slot| {
        let known = match slot {
            Some(known) if known.pattern == pattern && known.positions.len() < MOST_NAMES => known,
            _ => slot.insert(KnownNames {
                sensors: SensorNames::new(pattern.as_deref())?,
                pattern,
                positions: HashMap::new(),
            }),
        };
        let position = match known.positions.get(&name) {
            Some(&position) => position,
            None if name == NO_COLUMN => None,
            None => {
                let position = known.sensors.position(&name)?;
                *known.positions.entry(name).or_insert(position)
            }
        };
        Ok(position.map(|Position { socket, core }| Place { socket: socket.into(), core: core.into() }))
    })
}

fn degrees(_: &Context, (text,): (String,)) -> Result<Option<f64>> {
    let text = clean(&text);
    if is_missing(&text) {
        return Ok(None);
    }
    let number = text.trim_end_matches(['C', '°', ' ']).parse().ok();
    number.map(Some).with_context(|| {
        format!("a core's reading is '{text}', which is no number; retype or empty that cell")
    })
}

fn micros_of_text(context: &Context, (text,): (String,)) -> Result<i64> {
    match (parse_instant(text.trim()), text.trim().parse()) {
        (Some(micros), _) => Ok(micros),
        (None, Ok(epoch)) => micros_of_epoch(context, (epoch,)),
        _ => bail!(
            "the time '{text}' is unknown or ambiguous; write it as YYYY-MM-DD HH:MM:SS, with an offset unless it is UTC"
        ),
    }
}

/// Between 1973 and 5138 the size of a Unix time tells its unit.
fn micros_of_epoch(_: &Context, (epoch,): (f64,)) -> Result<i64> {
    if let Some(micros) = parse_packed(epoch) {
        return Ok(micros);
    }
    ensure!(
        (1e8..1e20).contains(&epoch),
        "the time {epoch} is no Unix time, and may be a spreadsheet's day number; write it as YYYY-MM-DD HH:MM:SS"
    );
    let micros = match epoch {
        ..1e11 => epoch * 1e6,
        ..1e14 => epoch * 1e3,
        ..1e17 => epoch,
        _ => epoch / 1e3,
    };
    Ok(micros.round() as i64)
}
