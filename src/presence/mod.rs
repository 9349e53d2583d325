//! Counts each sensor's samples by node and UTC day.
//!
//! A sample that arrives twice counts once. Remembering every timestamp would cost more than the
//! count itself, so the first pass keeps only *spans*: stretches of one node's day over which time
//! strictly ascends. Spans that do not overlap cannot share a sample, and their counts add up.
//! Only the days whose spans do overlap are read again, and counted exactly.
//!
//! [`Counting`] is that work as a task for an [`archive::Scan`](crate::archive::Scan).

mod job;
mod recount;
mod tally;
#[cfg(test)]
mod tests;

pub use job::Counting;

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
