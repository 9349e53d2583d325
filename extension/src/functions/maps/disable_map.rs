//! `disable_map(source, ...)`: one map a socket.

use anyhow::{Context as _, Result};
use harvest_kernels::maps::{Sensor, Verdict, map_of_listing};

use super::options::{Options, with_shape};
use super::{slice_width, to_list};
use crate::ffi::{Blob, Context, Literal, Registry, Signature, sql_struct};
use crate::host::blobs::unpack;

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, "").required(parameters);
    registry.scalar(&internal("_harvest_map_of_verdict", &["verdict", "slice_cores"]), of_verdict)?;
    registry.scalar(&internal("_harvest_map_of_listing", &["options", "socket", "sensors"]), of_listing)?;
    let signature = Signature::public(
        "disable_map",
        "One row per socket: its disabled cores and slices, from daily counts (node, socket, core, day, n) or from \
         the rows of harvest_sensors. rule is 'modal', 'first', 'last' or 'strict', which use clean days, or \
         'any', for which one sample makes a core present. active is a number, a list or 'auto', and \
         samples_per_day a number or 'auto'. A socket whose map the record does not settle has the reason in \
         status, and a short form of it in status_code.",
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
        status_code: String,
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
    fn new(Verdict { map, clean_days, supporting_days, status, code }: Verdict, slice_cores: u16) -> Self {
        Self {
            disabled_slices: map.map(|map| to_list(map.disabled_slices(slice_cores))),
            disabled_cores: map.map(|map| to_list(map.disabled)),
            pattern: map.map(|map| map.pattern()),
            clean_days: clean_days.map(|days| days as i64),
            supporting_days: supporting_days.map(|days| days as i64),
            status,
            unobserved_cores: map.map(|map| to_list(map.unobserved)),
            status_code: code.name().to_owned(),
        }
    }
}

fn of_verdict(_: &Context, (verdict, slice_cores): (Blob, i32)) -> Result<MapRow> {
    Ok(MapRow::new(unpack(&verdict)?, slice_width(slice_cores)?))
}

fn of_listing(_: &Context, (options, socket, rows): (Blob, String, Vec<SensorRow>)) -> Result<MapRow> {
    let sensors: Vec<_> = rows
        .into_iter()
        .map(|SensorRow { core, state, numbering }| Sensor { core, state, numbering })
        .collect();
    let Options { function, shape, .. } = unpack(&options)?;
    let verdict = map_of_listing(&sensors, &shape).with_context(|| format!("{function}: {socket}"))?;
    Ok(MapRow::new(verdict.held_to_active(&shape), shape.slice_cores))
}
