//! `harvest_readings(source, ...)`: core temperatures from a wide or a long table of sensors.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::{Context as _, Result, ensure};
use harvest_kernels::MAX_CORES;
use harvest_kernels::fleets::columns::{Columns, Named, Shape, among};
use harvest_kernels::fleets::sensor_names::{Position, SensorNames};
use harvest_kernels::fleets::text::{clean, is_missing};

use super::sensor_rows::completed;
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
    registry.scalar(&internal("_harvest_sensor_number", &["sensor", "pattern"]), sensor_number)?;
    registry.scalar(&internal("_harvest_degrees", &["text"]), degrees)?;
    registry.scalar_macro(
        &internal("_harvest_temperature", &["cell"]),
        "CASE WHEN typeof(cell) = 'VARCHAR' THEN _harvest_degrees(cell::VARCHAR) ELSE cell::DOUBLE END",
    )?;
    let signature = Signature::public(
        NAME,
        "One row per core and time: node, socket, core, timestamp, value, from a table with a column for each sensor or \
         with sensor and value columns. It knows names such as p0_core3_temp; pattern is a regular expression for \
         others, with groups for socket and core. NULL and NaN are left out, unless keep_silent.",
        "WITH wide AS (SELECT 7 AS node, now() AS timestamp, 38 AS p0_core3_temp, 51 AS gpu0_core_temp) FROM harvest_readings('wide')",
    );
    let signature =
        with_columns(signature.required(&["source"])).optional("keep_silent", Literal::Boolean(false));
    registry.table_macro(&signature, &completed(include_str!("readings.sql")))
}

sql_struct! {
    pub struct Options {
        source: String,
        pattern: Option<String>,
        pub node: Option<String>,
        pub time: Option<String>,
        sensor: Option<String>,
        value: Option<String>,
    }
}

/// The columns that have a role, as a list for `COLUMNS`. Without `options`, the role is that of a tag.
///
/// Runs while the macro binds, so a source that does not fit is refused before any row is read.
fn columns_for(
    _: &Context,
    (names, role, options): (Vec<String>, String, Option<Options>),
) -> Result<Vec<String>> {
    let names: Vec<_> =
        names.iter().map(String::as_str).filter(|name| !name.starts_with("_harvest_")).collect();
    let Some(options) = options else {
        let usual: &[&str] = match role.as_str() {
            "field" => &["_field", "__name__"],
            "measurement" => &["_measurement"],
            "status" => &["status_code", "status"],
            "value" => &["value", "_value"],
            other => &[other],
        };
        return Ok(vec![among(&names, usual).unwrap_or(NO_COLUMN).to_owned()]);
    };
    let named = Named {
        node: options.node.as_deref(),
        timestamp: options.time.as_deref(),
        sensor: options.sensor.as_deref(),
        value: options.value.as_deref(),
    };
    let sensors = SensorNames::new(options.pattern.as_deref())?;
    let columns = Columns::choose(&names, &sensors, &named).context(options.source.clone())?;
    let is_kept = |name: &&str| {
        ![columns.node, columns.timestamp].contains(&Some(name))
            && !["source_file", "node", "timestamp", "sensor"].contains(&name.to_ascii_lowercase().as_str())
    };
    let chosen = match (role.as_str(), &columns.shape) {
        ("node", _) => vec![columns.node.unwrap_or(NODE_BY_NAME)],
        ("timestamp", _) => vec![columns.require_timestamp().context(options.source)?],
        ("wide" | "readings", Some(Shape::Wide(cores))) => cores.clone(),
        ("sensor", Some(Shape::Long { sensor, .. })) if sensor.eq_ignore_ascii_case("series") => {
            vec![SERIES_SENSOR]
        }
        ("sensor", Some(Shape::Long { sensor: column, .. }))
        | ("socket", Some(Shape::Placed { socket: column, .. }))
        | ("core", Some(Shape::Placed { core: column, .. }))
        | ("others", Some(Shape::Long { value: column, .. }))
        | ("readings", Some(Shape::Long { value: column, .. } | Shape::Placed { value: column, .. })) => {
            vec![*column]
        }
        ("others", _) => {
            let others: Vec<_> = names.iter().copied().filter(is_kept).collect();
            ensure!(!others.is_empty(), "{} has no column beside its node and its time", options.source);
            others
        }
        ("sensor", _) => vec![NO_COLUMN],
        _ => columns.require_shape().map(|_| vec![NO_COLUMN]).context(options.source)?,
    };
    Ok(chosen.into_iter().map(str::to_owned).collect())
}

/// A long table repeats a few names millions of times, so each thread remembers its last answers.
struct KnownNames {
    pattern: Option<String>,
    sensors: SensorNames,
    positions: HashMap<String, Option<Position>>,
}

/// `socket * MAX_CORES + core`, if the name is that of a core's sensor.
fn sensor_number(_: &Context, (name, pattern): (String, Option<String>)) -> Result<Option<i32>> {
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
            None if name.starts_with("_harvest_") => None,
            None => {
                let position = known.sensors.position(&name)?;
                *known.positions.entry(name).or_insert(position)
            }
        };
        Ok(position
            .map(|Position { socket, core }| i32::from(socket) * i32::from(MAX_CORES) + i32::from(core)))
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
