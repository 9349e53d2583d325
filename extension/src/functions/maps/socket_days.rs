//! `harvest_socket_days(source, ...)`: what each socket showed on each day.

use std::borrow::Cow;
use std::num::NonZero;

use anyhow::Result;
use harvest_kernels::maps::{CoreSet, Flaw, History, JudgedDay, Map, Record};
use serde::{Deserialize, Serialize};

use super::evidence::Summary;
use super::judge::{Judgement, macro_body};
use super::options::{Function, with_shape};
use super::to_list;
use crate::ffi::{Blob, Context, Date, Registry, Signature, sql_struct};
use crate::host::blobs::{pack, unpack};

const NAME: &str = Function::Days.name();
/// DuckDB unpacks 2,048 pieces at a time, so this bounds the rows that are in memory at once.
const PIECE_DAYS: usize = 8;

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, NAME).required(parameters);
    registry.scalar(&internal("_harvest_days", &["piece"]), rows)?;
    registry.scalar(&internal("_harvest_positions", &["pattern", "slice_cores"]), positions)?;
    let signature = Signature::public(
        NAME,
        "One row per socket and UTC day, from any source of disable_map: the cores that report, whether the day is \
         clean or why not, and the cores and samples that were expected. Only a clean day has disabled_slices. A \
         table of these rows is itself a source, so a large one need be read only once.",
        "FROM harvest_socket_days('exadata/')",
    );
    registry.table_macro(
        &with_shape(signature.required(&["source"])),
        &macro_body(Function::Days, include_str!("socket_days.sql")),
    )
}

#[derive(Serialize, Deserialize)]
struct Piece<'a> {
    summary: Summary,
    slice_cores: u16,
    unobserved: CoreSet,
    days: Cow<'a, [JudgedDay]>,
}

pub fn pieces(judgement: &Judgement, record: &Record, history: &History) -> Result<Vec<Blob>> {
    let (summary, slice_cores) = (judgement.summary, judgement.shape.slice_cores);
    let piece =
        |days: &[_]| pack(&Piece { summary, slice_cores, unobserved: record.unobserved, days: days.into() });
    judgement.fleet.days(record, history).chunks(PIECE_DAYS).map(piece).collect()
}

sql_struct! {
    struct DayRow {
        day: Option<Date>,
        n_cores: i32,
        n_full: Option<i32>,
        min_n: i64,
        max_n: i64,
        pattern: String,
        slice_cores: i32,
        reason: Option<String>,
        complete: bool,
        expected_cores: i32,
        expected_n: i64,
        missing_cores: Option<Vec<i32>>,
        threshold_n: i64,
        unobserved: Vec<i32>,
        stated: bool,
    }
}

fn rows(_: &Context, (piece,): (Blob,)) -> Result<Vec<DayRow>> {
    let Piece { summary, slice_cores, unobserved, days } = unpack(&piece)?;
    let row = |day: &JudgedDay| DayRow {
        day: (!summary.is_undated).then_some(Date(day.day)),
        n_cores: day.map.active().count().into(),
        n_full: day.full_cores.map(i32::from),
        min_n: day.fewest_samples.into(),
        max_n: day.most_samples.into(),
        pattern: day.map.pattern(),
        slice_cores: slice_cores.into(),
        reason: day.flaw.map(Flaw::name).map(str::to_owned),
        complete: day.complete,
        expected_cores: day.expected_cores.into(),
        expected_n: day.expected_samples.into(),
        missing_cores: day.missing_cores.map(to_list),
        threshold_n: day.cutoff.into(),
        unobserved: to_list(unobserved),
        stated: !summary.has_samples,
    };
    Ok(days.iter().map(row).collect())
}

/// The disabled slices of a pattern, or without `slice_cores` its active cores.
fn positions(_: &Context, (pattern, slice_cores): (String, Option<i32>)) -> Result<Vec<i32>> {
    let map = Map::parse(pattern.as_bytes())?;
    Ok(to_list(match slice_cores {
        Some(width) => map.disabled_slices(NonZero::try_from(u16::try_from(width)?)?.get()),
        None => map.active(),
    }))
}
