//! `harvest_socket_days(source, ...)`: what each socket showed on each day.

use anyhow::Result;
use harvest_kernels::maps::{self, Flaw, JudgedDays, Map};

use super::options::with_shape;
use super::{slice_width, to_list};
use crate::ffi::{Blob, Context, Date, Registry, Signature, sql_struct};
use crate::host::blobs::unpack;

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, "").required(parameters);
    registry.scalar(&internal("_harvest_judged_days", &["judged"]), days)?;
    registry.scalar(&internal("_harvest_cutoff", &["threshold", "samples"]), cutoff)?;
    // The lists follow from the pattern, so a query that leaves them out does not pay for them.
    registry.scalar(&internal("_harvest_active_cores", &["pattern"]), |_, (pattern,): (String,)| {
        Ok(to_list(Map::from_pattern(&pattern).active()))
    })?;
    registry.scalar(&internal("_harvest_disabled_slices", &["pattern", "slice_cores"]), disabled_slices)?;
    let parameters =
        ["caller", "source", "threshold", "cores", "active", "slice_cores", "samples_per_day", "unobserved"];
    registry.table_macro(&internal("_harvest_socket_days", &parameters), include_str!("socket_days.sql"))?;

    let signature = Signature::public(
        "harvest_socket_days",
        "One row per socket and UTC day of a table of counts (node, socket, core, day, n): the cores that report, \
         whether the day is clean or why not, and the cores and samples that were expected. Only a \
         clean day has disabled_slices.",
        "WITH presence AS (FROM harvest_presence('exadata/')) FROM harvest_socket_days('presence')",
    );
    registry.table_macro(&with_shape(signature.required(&["source"])), include_str!("full_cores.sql"))
}

sql_struct! {
    struct DayRow {
        day: Date,
        n_cores: i32,
        min_n: i64,
        max_n: i64,
        pattern: String,
        reason: Option<String>,
        complete: bool,
        expected_cores: i32,
        expected_n: i64,
        missing_cores: Option<Vec<i32>>,
    }
}

fn days(_: &Context, (judged,): (Blob,)) -> Result<Vec<DayRow>> {
    let judged: JudgedDays = unpack(&judged)?;
    let rows = judged.iter().map(|day| DayRow {
        day: Date(day.day),
        n_cores: day.map.active().count().into(),
        min_n: day.fewest_samples.into(),
        max_n: day.most_samples.into(),
        pattern: day.map.pattern(),
        reason: day.flaw.map(Flaw::name).map(str::to_owned),
        complete: day.complete,
        expected_cores: day.expected_cores.into(),
        expected_n: day.expected_samples.into(),
        missing_cores: day.missing_cores.map(to_list),
    });
    Ok(rows.collect())
}

fn disabled_slices(_: &Context, (pattern, slice_cores): (String, i32)) -> Result<Vec<i32>> {
    Ok(to_list(Map::from_pattern(&pattern).disabled_slices(slice_width(slice_cores)?)))
}

fn cutoff(_: &Context, (threshold, samples): (f64, i64)) -> Result<i64> {
    Ok(maps::cutoff(threshold, u32::try_from(samples)?).into())
}
