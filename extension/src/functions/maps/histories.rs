//! `_harvest_histories(source, ...)`: a row a socket, with its counts folded into days.
//!
//! Grouping by socket alone keeps DuckDB's hash table tiny; the days are kept apart in Rust.

use anyhow::{Result, bail};
use harvest_kernels::MAX_SOCKETS;
use harvest_kernels::maps::{Count, History};
use serde::{Deserialize, Serialize};

use crate::ffi::{Aggregate, Blob, Registry, Signature};
use crate::functions::support::blobs;

const MICROS_PER_DAY: i64 = 86_400_000_000;

pub fn register(registry: &Registry) -> Result<()> {
    let parameters = ["core", "day_micros", "n", "enough", "complete", "unobserved"];
    registry.aggregate::<Folded>(&Signature::internal("_harvest_history", "").required(&parameters))?;
    registry.table_macro(
        &Signature::internal("_harvest_counts", "").required(&["source"]),
        include_str!("counts.sql"),
    )?;
    let whole = Signature::internal("_harvest_whole_number", "").required(&["number"]);
    registry.scalar_macro(&whole, include_str!("whole_number.sql"))?;
    let socket_name = Signature::internal("_harvest_socket_name", "").required(&["caller", "node", "socket"]);
    let body = include_str!("socket_name.sql").replace("{last_socket}", &(MAX_SOCKETS - 1).to_string());
    registry.scalar_macro(&socket_name, &body)?;
    let parameters = ["source", "threshold", "samples_per_day", "by_day"];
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

impl Aggregate for Folded {
    const SERVES: &str = "_harvest_history";
    type Arguments = (Option<i32>, Option<i64>, Option<i32>, i32, bool, Option<Vec<i32>>);
    type Result = Blob;

    #[inline]
    fn update(&mut self, (core, micros, n, enough, complete, unobserved): Self::Arguments) -> Result<()> {
        for position in unobserved.into_iter().flatten().filter_map(|position| u8::try_from(position).ok()) {
            self.history.unobserved.insert(position);
        }
        let core = core.and_then(|core| u8::try_from(core).ok()).ok_or(BadColumn::Core);
        let n = n.filter(|n| *n >= 0).ok_or(BadColumn::Samples);
        match (core, micros.ok_or(BadColumn::Day), n) {
            (Ok(core), Ok(micros), Ok(n)) => self.history.add(Count {
                core,
                day: micros.div_euclid(MICROS_PER_DAY) as i32,
                samples: n as u32,
                full: n > enough,
                complete,
            }),
            (Err(column), ..) | (_, Err(column), _) | (.., Err(column)) => {
                self.bad_column = self.bad_column.max(Some(column))
            }
        }
        Ok(())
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
