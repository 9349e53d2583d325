//! `_harvest_sensor_table(source, node_column)`: a table, files or a monitoring tool's export, as one relation.

use anyhow::{Context as _, Result, ensure};
use harvest_kernels::fleets::series::Series;
use harvest_kernels::fleets::text::{expand, node_of_file};
use harvest_kernels::storage::Storage;

use crate::ffi::{Context, Literal, Registry, Signature, sql_struct};

/// Columns that `sensor_table.sql` adds to the source.
pub const NO_COLUMN: &str = "_harvest_nothing";
pub const NODE_BY_NAME: &str = "_harvest_node";
pub const SERIES_SENSOR: &str = "_harvest_series_sensor";
/// Those that it needs only for itself.
const WORKING_PREFIX: &str = "_harvest_tag_";

sql_struct! { struct SeriesParts { metric: Option<String>, node: Option<String>, sensor: String } }

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, "harvest_readings").required(parameters);
    registry
        .scalar(&internal("_harvest_column_among", &["names", "wanted"]), |_, (names, wanted): Choice| {
            Ok(vec![first_wanted(&names, &wanted).unwrap_or(NO_COLUMN).to_owned()])
        })?;
    registry.scalar(
        &internal("_harvest_columns_but", &["names", "wanted"]),
        |_, (names, wanted): Choice| {
            let found = first_wanted(&names, &wanted);
            let is_kept = |name: &&String| Some(name.as_str()) != found && !name.starts_with(WORKING_PREFIX);
            Ok(names.iter().filter(is_kept).cloned().collect::<Vec<_>>())
        },
    )?;
    registry.scalar(&internal("_harvest_node_of_file", &["path"]), |_, (path,): (String,)| {
        Ok(node_of_file(&path).to_owned())
    })?;
    registry.scalar(&internal("_harvest_series", &["name"]), |_, (name,): (String,)| {
        let Series { metric, node, sensor } = Series::parse(&name);
        Ok(SeriesParts {
            metric: metric.map(str::to_owned),
            node: node.map(str::to_owned),
            sensor: sensor.to_owned(),
        })
    })?;
    registry.scalar(&internal("_harvest_prometheus_bytes", &["paths"]), prometheus_bytes)?;
    let table = internal("_harvest_sensor_table", &["source"]).optional("node_column", Literal::Null);
    registry.table_macro(&table, include_str!("sensor_table.sql"))
}

/// A source's columns, and the names to look for, best first.
type Choice = (Vec<String>, Vec<String>);

fn first_wanted<'a>(names: &'a [String], wanted: &[String]) -> Option<&'a str> {
    wanted
        .iter()
        .find_map(|wanted| names.iter().find(|name| name.eq_ignore_ascii_case(wanted)))
        .map(String::as_str)
}

/// The size of the largest file, if they are answers of Prometheus's HTTP API. Each is one JSON value.
fn prometheus_bytes(context: &Context, (patterns,): (Vec<String>,)) -> Result<Option<i64>> {
    let mut largest = None;
    for path in expand(context, &patterns)? {
        let start = context.read_start(&path, 4096).with_context(|| path.clone())?;
        let start: String = String::from_utf8_lossy(&start).split_whitespace().collect();
        if start.contains(r#""resultType":"#)
            || start.contains(r#""result":[{"metric":"#)
            || start.contains(r#""errorType":"#)
        {
            ensure!(
                start.contains(r#""metric":"#) && !start.contains(r#""resultType":"vector""#),
                "{path} holds no series over time; save the answer of a query_range that finds some"
            );
            largest = largest.max(Some(context.open(&path)?.size() as i64));
        }
    }
    Ok(largest)
}
