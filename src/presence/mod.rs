//! Counts each sensor's samples by node and UTC day.
//!
//! A sample that arrives twice counts once. Remembering every timestamp would cost more than the
//! count itself, so the first pass keeps only *spans*: stretches of one node's day over which time
//! strictly ascends. Spans that do not overlap cannot share a sample, and their counts add up.
//! Only the days whose spans do overlap are read again, and counted exactly.
//!
//! [`Scan`] spreads that work over threads in steps of a few milliseconds.

mod job;
mod pass;
mod recount;
mod scan;
mod tally;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use scan::{Scan, Step};

use crate::archive::Node;

/// A month that has passed the gate.
#[derive(Debug)]
pub struct MonthCounts {
    pub label: String,
    pub complete: bool,
    /// What [`Count::node`] indexes.
    pub nodes: Vec<Node>,
    /// Sorted by node, socket, core and day.
    pub counts: Vec<Count>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub node: u32,
    pub socket: u16,
    pub core: u16,
    /// Counted from 1970, in UTC.
    pub day: i32,
    /// Distinct timestamps with a value.
    pub samples: u64,
}

/// Some consecutive rows of the result.
#[derive(Debug)]
pub struct Rows {
    pub month: Arc<MonthCounts>,
    pub range: Range<usize>,
}

/// A panic fails the whole query, so what it left behind a lock is never returned.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
