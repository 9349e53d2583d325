//! `disable_map(source, ...)`: one map per socket.

use anyhow::Result;
use harvest_kernels::maps::{Code, Record, Rule, Verdict};

use super::evidence::Evidence;
use super::judge::{Judgement, macro_body};
use super::options::{Function, with_shape};
use super::to_list;
use crate::ffi::{Blob, Context, Literal, Registry, Signature, sql_struct};
use crate::host::blobs::{pack, unpack};

const NAME: &str = Function::Maps.name();

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar(&Signature::internal("_harvest_map", NAME).required(&["piece"]), row)?;
    let signature = Signature::public(
        NAME,
        "One row per socket: its disabled cores and slices. The source is a raw archive, a folder of count tables, daily \
         counts (node, socket, core, day, n), core temperatures, a listing of sensors, a table with a column mask or \
         pattern, or the rows of harvest_socket_days. rule is 'modal', 'first', 'last' or 'strict', which use clean days, or 'any', for \
         which one sample makes a core present. cores, slice_cores and samples_per_day are numbers, and active a \
         number or a list; 'auto' takes them from the source. A socket whose map the record does not settle has \
         the reason in status, and a short form of it in status_code.",
        "FROM disable_map('exadata/')",
    );
    let signature = with_shape(signature.required(&["source"]).optional("rule", Literal::Text("modal")));
    registry.table_macro(&signature, &macro_body(Function::Maps, include_str!("disable_map.sql")))
}

pub fn piece(
    judgement: &Judgement,
    record: &Record,
    evidence: impl Fn() -> Result<Evidence>,
) -> Result<Blob> {
    let mut verdict = judgement.fleet.map(record);
    if verdict.code == Code::Unknown {
        verdict.status = evidence()?.unknown.unwrap_or(verdict.status);
    }
    if judgement.summary.is_undated || judgement.rule == Rule::Any {
        (verdict.clean_days, verdict.supporting_days) = (None, None);
    }
    pack(&(verdict, judgement.shape.slice_cores))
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

fn row(_: &Context, (piece,): (Blob,)) -> Result<MapRow> {
    let (Verdict { map, clean_days, supporting_days, status, code }, slice_cores) = unpack(&piece)?;
    Ok(MapRow {
        disabled_slices: map.map(|map| to_list(map.disabled_slices(slice_cores))),
        disabled_cores: map.map(|map| to_list(map.disabled)),
        pattern: map.map(|map| map.pattern()),
        clean_days: clean_days.map(|days| days as i64),
        supporting_days: supporting_days.map(|days| days as i64),
        status,
        unobserved_cores: map.map(|map| to_list(map.unobserved)),
        status_code: code.name().to_owned(),
    })
}
