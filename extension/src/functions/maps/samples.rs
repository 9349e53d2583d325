//! `_harvest_samples(...)`: folds one socket's counts, or its rows of `harvest_socket_days`.
//!
//! Grouping by socket alone keeps DuckDB's hash table tiny; the days are kept apart in Rust.

use anyhow::{Result, bail};
use harvest_kernels::maps::{Count, Day, Map, Tally, Width};

use super::evidence::{BAD_DAY, Evidence, day_of};
use crate::ffi::{Aggregate, Blob, FromSql, GroupedRows, Registry, Signature};
use crate::host::blobs;
use crate::host::memory::Reservation;

/// Stands for NULL. It lies before the first timestamp that DuckDB has.
const NO_TIME: i64 = i64::MIN;

pub fn register(registry: &Registry) -> Result<()> {
    // A count has `core`. A socket-day has `pattern` and `max_n`, and its `n` is the smallest count.
    let row = ["day_micros", "core", "n", "pattern", "max_n", "complete", "unobserved", "stated"];
    let signature = Signature::internal("_harvest_samples", "").required(&row);
    registry.aggregate::<Samples>(&signature.required(&["keeps_lags", "memory_limit", "caller"]))
}

#[derive(Default)]
struct Samples {
    evidence: Evidence,
    reservation: Reservation,
}

#[inline]
fn count(core: i32, micros: i64, n: i32, complete: bool) -> Result<Count, &'static str> {
    let core = u8::try_from(core)
        .or(Err("column core must hold whole numbers from 0 to 255; fix or filter out the others"))?;
    let day = (micros != NO_TIME).then(|| day_of(micros)).ok_or(BAD_DAY)?;
    let samples = u32::try_from(n)
        .or(Err("column n must hold whole counts of samples; fix or filter out the others"))?;
    Ok(Count { core, day, samples, complete })
}

fn socket_day(pattern: &[u8], micros: i64, [min_n, max_n]: [i32; 2], complete: bool) -> Result<(Day, Width)> {
    let map = Map::parse(pattern)?;
    if micros == NO_TIME {
        bail!(BAD_DAY);
    } else if !(1..=max_n).contains(&min_n) {
        bail!(
            "columns min_n and max_n must be those of harvest_socket_days: whole counts from 1, in that order"
        );
    }
    let tally =
        Tally { day: day_of(micros), fewest_samples: min_n as u32, most_samples: max_n as u32, complete };
    Ok((Day { reporting: map.active(), tally }, Width::of_pattern(map.cores)))
}

impl Aggregate for Samples {
    const SERVES: &str = "";
    type Arguments = (i64, i32, i32, String, i32, bool, Vec<i32>, bool, bool, u64, String);
    type Result = Blob;

    /// Reads whole columns, as converting each row would cost more than folding it.
    fn update(rows: GroupedRows<Self>) -> Result<()> {
        let [micros, core, n, pattern, max_n, complete, unobserved, stated, keeps_lags, limit, caller] =
            rows.columns
        else {
            bail!("the arguments do not fit the signature")
        };
        let (core, micros, n) = (core.values_or(-1), micros.values_or(NO_TIME), n.values_or(-1));
        if micros.is_empty() {
            return Ok(());
        }
        let complete = complete.values_or(1_u8);
        let has_samples = stated.values_or(0_u8).contains(&0);
        let (has_unobserved, has_patterns) = (!unobserved.is_all_null(), !pattern.is_all_null());
        let keeps_lags = bool::read(keeps_lags, 0)?.unwrap_or_default();
        let (limit, caller) =
            (u64::read(limit, 0)?.unwrap_or_default(), String::read(caller, 0)?.unwrap_or_default());
        rows.try_for_each_run(|Self { evidence, reservation }, rows| {
            let Evidence { summary, fault, history, .. } = evidence;
            summary.has_samples |= has_samples;
            history.keeps_lags = keeps_lags;
            for row in rows {
                if has_unobserved && let Some(positions) = Vec::<i32>::read(unobserved, row)? {
                    let positions = positions.into_iter().filter_map(|position| u8::try_from(position).ok());
                    history.unobserved = history.unobserved.union(positions.collect());
                }
                if has_patterns {
                    let range = [n[row], i32::read(max_n, row)?.unwrap_or(-1)];
                    match socket_day(
                        pattern.bytes(row).unwrap_or_default(),
                        micros[row],
                        range,
                        complete[row] != 0,
                    ) {
                        Ok((day, width)) => {
                            history.add_day(day);
                            summary.width = summary.width.join(width);
                        }
                        Err(error) => fault.note(&error.to_string()),
                    }
                } else {
                    match count(core[row], micros[row], n[row], complete[row] != 0) {
                        Ok(count) => history.add(count),
                        Err(message) => fault.note(message),
                    }
                }
            }
            reservation.resize(history.bytes(), limit).map_err(|error| error.context(caller.clone()))
        })
    }

    fn combine(&mut self, Self { evidence: other, .. }: &Self) -> Result<()> {
        let Evidence { summary, fault, history, .. } = &mut self.evidence;
        *summary = summary.join(other.summary);
        fault.merge(&other.fault);
        history.merge(&other.history);
        self.reservation.record(history.bytes());
        Ok(())
    }

    fn finish(&self) -> Result<Blob> {
        blobs::pack(&self.evidence)
    }
}
