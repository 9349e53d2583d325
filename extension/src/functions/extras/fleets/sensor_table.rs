//! `harvest_sensor_table(source, ...)`: any table of sensors, with its node and its time found.

use anyhow::Result;
use harvest_kernels::fleets::series::Series;

use super::readings::with_columns;
use super::sensor_rows::completed;
use crate::ffi::{Registry, Signature, sql_struct};

/// Columns that `tagged_rows.sql` adds to the source.
pub const NO_COLUMN: &str = "_harvest_nothing";
pub const NODE_BY_NAME: &str = "_harvest_node";
pub const SERIES_SENSOR: &str = "_harvest_series_sensor";

sql_struct! { struct SeriesParts { metric: Option<String>, node: Option<String>, sensor: String } }

pub fn register(registry: &Registry) -> Result<()> {
    let series = Signature::internal("_harvest_series", "harvest_readings").required(&["name"]);
    registry.scalar(&series, |_, (name,): (String,)| {
        let Series { metric, node, sensor } = Series::parse(&name);
        Ok(SeriesParts {
            metric: metric.map(str::to_owned),
            node: node.map(str::to_owned),
            sensor: sensor.to_owned(),
        })
    })?;
    let signature = Signature::public(
        "harvest_sensor_table",
        "One row per row of a table of any sensors, whose columns are found as by harvest_readings: source_file, node, \
         timestamp (in UTC), sensor (its name in a long table, and NULL in a wide one), and then the column of values \
         of a long table or all other columns of a wide one.",
        "WITH wide AS (SELECT 'cn1' AS host, 1660000000 AS time, 21.5 AS ambient) FROM harvest_sensor_table('wide')",
    );
    let body = completed(include_str!("sensor_table.sql"));
    registry.table_macro(&with_columns(signature.required(&["source"])), &body)
}
