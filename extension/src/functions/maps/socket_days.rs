//! `harvest_socket_days(source, ...)`: what each socket showed on each day.

use anyhow::{Result, ensure};
use harvest_kernels::maps::{Flaw, Map};

use super::options::{Options, with_shape};
use super::{histories, to_list};
use crate::ffi::{Blob, Context, Date, Registry, Signature, sql_struct};

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, "").required(parameters);
    registry.scalar(&internal("_harvest_days_of_history", &["options", "socket", "history"]), days)?;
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
        "One row a socket and UTC day of a table of counts (node, socket, core, day, n): the cores that report, \
         and whether the day is clean or why not. Only a clean day has disabled_slices.",
        "WITH presence AS (FROM harvest_presence('exadata/')) FROM harvest_socket_days('presence')",
    );
    let body = format!("FROM _harvest_socket_days('harvest_socket_days', {})", parameters[1..].join(", "));
    registry.table_macro(&with_shape(signature.required(&["source"])), &body)
}

sql_struct! {
    struct DayRow {
        day: Date,
        n_cores: i32,
        n_full: i32,
        min_n: i64,
        max_n: i64,
        pattern: String,
        reason: Option<String>,
        complete: bool,
    }
}

fn days(_: &Context, (options, socket, history): (Blob, String, Blob)) -> Result<Vec<DayRow>> {
    Options::for_socket(&options, &socket, |Options { shape, .. }| {
        let history = histories::unpack(&history)?;
        let shape = shape.for_history(&history)?;
        let rows = history.days()?.into_iter().map(|day| DayRow {
            day: Date(day.tally.day),
            n_cores: day.reporting.count().into(),
            n_full: day.tally.full_cores.into(),
            min_n: day.tally.fewest_samples.into(),
            max_n: day.tally.most_samples.into(),
            pattern: shape.map(day.reporting).pattern(),
            reason: shape.flaw(&day).map(Flaw::name).map(str::to_owned),
            complete: day.tally.complete,
        });
        Ok(rows.collect())
    })
}

fn disabled_slices(_: &Context, (pattern, slice_cores): (String, i32)) -> Result<Vec<i32>> {
    let slice_cores = u16::try_from(slice_cores)?;
    ensure!(slice_cores > 0, "slice_cores must be at least 1");
    Ok(to_list(Map::from_pattern(&pattern).disabled_slices(slice_cores)))
}
