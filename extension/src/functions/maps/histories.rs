//! `_harvest_histories(source, ...)`: a row a socket, with its counts folded into days.
//!
//! Grouping by socket alone keeps DuckDB's hash table tiny; the days are kept apart in Rust.

use anyhow::{Result, bail};
use harvest_kernels::MAX_SOCKETS;
use harvest_kernels::calendar::MICROS_PER_DAY;
use harvest_kernels::maps::{Count, History};
use serde::{Deserialize, Serialize};

use crate::ffi::{Aggregate, Blob, FromSql, GroupedRows, Registry, Signature};
use crate::host::blobs;

/// Stands for NULL. It lies before the first timestamp that DuckDB has.
const NO_TIME: i64 = i64::MIN;

pub fn register(registry: &Registry) -> Result<()> {
    let parameters = ["core", "day_micros", "n", "complete", "unobserved"];
    registry.aggregate::<Folded>(&Signature::internal("_harvest_history", "").required(&parameters))?;
    registry.table_macro(
        &Signature::internal("_harvest_counts", "").required(&["source"]),
        include_str!("counts.sql"),
    )?;
    let whole = Signature::internal("_harvest_whole_number", "").required(&["number"]);
    registry.scalar_macro(&whole, include_str!("whole_number.sql"))?;
    let socket_number =
        Signature::internal("_harvest_socket_number", "").required(&["caller", "node", "socket"]);
    let body = include_str!("socket_number.sql").replace("{last_socket}", &(MAX_SOCKETS - 1).to_string());
    registry.scalar_macro(&socket_number, &body)?;
    let parameters = ["source", "by_day"];
    registry.table_macro(
        &Signature::internal("_harvest_histories", "").required(&parameters),
        include_str!("histories.sql"),
    )
}

/// A column with a value that is no count. It is reported later, when the socket's name is at hand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum BadColumn {
    Core,
    Day,
    Samples,
}

#[derive(Default, Serialize, Deserialize)]
struct Folded {
    history: History,
    bad_column: Option<BadColumn>,
}

pub fn unpack(folded: &Blob) -> Result<History> {
    let Folded { history, bad_column } = blobs::unpack(folded)?;
    match bad_column {
        None => Ok(history),
        Some(BadColumn::Core) => {
            bail!("column core must hold whole numbers from 0 to 255; fix or filter out the others")
        }
        Some(BadColumn::Day) => {
            bail!("column day must hold dates, such as 2022-08-31; fix or filter out the others")
        }
        Some(BadColumn::Samples) => {
            bail!("column n must hold whole counts of samples; fix or filter out the others")
        }
    }
}

#[inline]
fn count(core: i32, micros: i64, n: i32, complete: bool) -> Result<Count, BadColumn> {
    let core = u8::try_from(core).map_err(|_| BadColumn::Core)?;
    let day = (micros != NO_TIME).then(|| micros.div_euclid(MICROS_PER_DAY) as i32).ok_or(BadColumn::Day)?;
    let samples = u32::try_from(n).map_err(|_| BadColumn::Samples)?;
    Ok(Count { core, day, samples, complete })
}

impl Aggregate for Folded {
    const SERVES: &str = "_harvest_history";
    type Arguments = (Option<i32>, Option<i64>, Option<i32>, bool, Option<Vec<i32>>);
    type Result = Blob;

    /// Reads whole columns, as converting each row would cost more than folding it.
    fn update(rows: GroupedRows<Self>) -> Result<()> {
        let [core, micros, n, complete, unobserved] = rows.columns else {
            bail!("the arguments do not fit the signature")
        };
        let (core, micros, n) = (core.values_or(-1), micros.values_or(NO_TIME), n.values_or(-1));
        let complete = complete.values_or(1_u8);
        let has_unobserved = !unobserved.is_all_null();
        rows.try_for_each_run(|folded, rows| {
            for row in rows {
                if has_unobserved && let Some(positions) = Vec::<i32>::read(unobserved, row)? {
                    let positions = positions.into_iter().filter_map(|position| u8::try_from(position).ok());
                    folded.history.unobserved = folded.history.unobserved.union(positions.collect());
                }
                match count(core[row], micros[row], n[row], complete[row] != 0) {
                    Ok(count) => folded.history.add(count),
                    Err(column) => folded.bad_column = folded.bad_column.max(Some(column)),
                }
            }
            Ok(())
        })
    }

    fn combine(&mut self, other: &Self) -> Result<()> {
        self.history.merge(&other.history);
        self.bad_column = self.bad_column.max(other.bad_column);
        Ok(())
    }

    fn finish(&self) -> Result<Blob> {
        blobs::pack(self)
    }
}
