//! `disable_map(source, ...)`: one map a socket.

use anyhow::Result;
use harvest_kernels::maps::{Sensor, Shape, Verdict, map_of_history, map_of_listing};

use super::options::{Options, with_shape};
use super::{histories, to_list};
use crate::ffi::{Blob, Context, Literal, Registry, Signature, sql_struct};

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, input| Signature::internal(name, "").required(&["options", "socket", input]);
    registry.scalar(&internal("_harvest_map_of_history", "history"), of_history)?;
    registry.scalar(&internal("_harvest_map_of_listing", "sensors"), of_listing)?;
    let signature = Signature::public(
        "disable_map",
        "One row a socket: its disabled cores and slices, from daily counts (node, socket, core, day, n) or from \
         the rows of harvest_sensors. rule is 'modal', 'first', 'last' or 'strict', which use clean days, or \
         'any', for which one sample makes a core present. A socket without a map has the reason in status.",
        "WITH presence AS (FROM harvest_presence('exadata/')) FROM disable_map('presence')",
    );
    let signature = with_shape(signature.required(&["source"]).optional("rule", Literal::Text("modal")));
    registry.table_macro(&signature, include_str!("disable_map.sql"))
}

sql_struct! {
    struct MapRow {
        disabled_slices: Option<Vec<i32>>,
        disabled_cores: Option<Vec<i32>>,
        pattern: Option<String>,
        clean_days: Option<i64>,
        supporting_days: Option<i64>,
        status: String,
        unobserved_cores: Option<Vec<i32>>,
    }
}

sql_struct! {
    struct SensorRow {
        core: Option<i32>,
        state: String,
        numbering: String,
    }
}

impl MapRow {
    fn new(Verdict { map, clean_days, supporting_days, status }: Verdict, shape: &Shape) -> Self {
        Self {
            disabled_slices: map.map(|map| to_list(map.disabled_slices(shape.slice_cores))),
            disabled_cores: map.map(|map| to_list(map.disabled)),
            pattern: map.map(|map| map.pattern()),
            clean_days: clean_days.map(|days| days as i64),
            supporting_days: supporting_days.map(|days| days as i64),
            status,
            unobserved_cores: map.map(|map| to_list(map.unobserved)),
        }
    }
}

fn of_history(_: &Context, (options, socket, history): (Blob, String, Blob)) -> Result<MapRow> {
    Options::for_socket(&options, &socket, |Options { shape, rule, .. }| {
        Ok(MapRow::new(map_of_history(&histories::unpack(&history)?, shape, *rule)?, shape))
    })
}

fn of_listing(_: &Context, (options, socket, rows): (Blob, String, Vec<SensorRow>)) -> Result<MapRow> {
    let sensors: Vec<_> = rows
        .into_iter()
        .map(|SensorRow { core, state, numbering }| Sensor { core, state, numbering })
        .collect();
    Options::for_socket(&options, &socket, |Options { shape, .. }| {
        Ok(MapRow::new(map_of_listing(&sensors, shape)?, shape))
    })
}
