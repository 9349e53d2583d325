//! Counts each sensor's samples by node and UTC day.
//!
//! A sample that arrives twice counts once. Remembering every timestamp would cost more than the
//! count itself, so the first pass keeps only *spans*: stretches of one node's day over which time
//! strictly ascends. Spans that do not overlap cannot share a sample, and their counts add up.
//! Only the days whose spans do overlap are read again, and counted exactly.
//!
//! [`Counting`] is that work as a task for an [`archive::Scan`](crate::archive::Scan).

mod counts;
mod job;
mod recount;
mod tally;
#[cfg(test)]
mod tests;

pub use counts::{Count, MonthCounts};
pub use job::Counting;
