//! `_harvest_ticks(ticks)`: the numbers below `ticks`, one to a chunk.
//!
//! A macro joins these with its input and does a slice of its work on each. DuckDB then spreads the work
//! over its threads, moves its bar and hears Ctrl-C, none of which it does for `range()`.
//! The joined input must have a list column, or the cross product gathers the ticks into one chunk.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;

use crate::ffi::{Arguments, Chunk, Column, Context, Filters, Registry, Signature, Step, TableFunction};

/// With an honest row count the planner builds its hash table on the ticks and runs them on one thread.
const OVERSTATEMENT: u64 = 1 << 24;
const MAX_TICKS: u64 = 1 << 32;

pub fn register(registry: &Registry) -> Result<()> {
    registry
        .bare_table::<Ticks>(&Signature::internal("_harvest_ticks", "_harvest_ticks").required(&["ticks"]))
}

struct Ticks(u64);

struct Dealer {
    next: AtomicU64,
    ticks: u64,
}

impl TableFunction for Ticks {
    type Scan = Dealer;
    /// The tick that the thread last took.
    type Worker = u64;

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        arguments.integer("ticks", 0..=MAX_TICKS).map(Self)
    }

    fn columns(&self) -> Vec<Column> {
        vec![Column::of::<i64>("tick")]
    }

    fn cardinality(&self) -> Option<u64> {
        Some(self.0.max(1) * OVERSTATEMENT)
    }

    fn start(&self, _: &Context, _: &Filters) -> Result<Dealer> {
        Ok(Dealer { next: AtomicU64::new(0), ticks: self.0 })
    }

    fn max_threads(dealer: &Dealer) -> usize {
        dealer.ticks as usize
    }

    fn step(&self, _: &Context, dealer: &Dealer, tick: &mut u64, chunk: &mut Chunk) -> Result<Step> {
        let next = dealer.next.fetch_add(1, Relaxed);
        if next >= dealer.ticks {
            return Ok(Step::Done);
        }
        *tick = next;
        chunk.column([next as i64])?;
        Ok(Step::Working)
    }

    fn batch_index(tick: &u64) -> u64 {
        *tick
    }

    fn progress(dealer: &Dealer) -> f64 {
        dealer.next.load(Relaxed) as f64 / dealer.ticks as f64
    }
}
