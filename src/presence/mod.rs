//! Counts each sensor's [samples](crate::sample) by node and UTC day.
//!
//! A sample that arrives twice counts once. Remembering every timestamp would cost more than the
//! count itself, so the first pass keeps only *spans*: stretches of one node's day over which time
//! strictly ascends. Spans that do not overlap cannot share a sample, and their counts add up.
//! Only the days whose spans do overlap are read again, into a set of times each. A sensor whose
//! rows are in no order goes straight to those sets.
//!
//! [`Counting`] is that work as a task for an [`scan::Scan`](crate::scan::Scan).
//! [`TableDay`] counts the rows of a table of readings instead.

mod counts;
mod job;
mod neighbours;
mod recount;
mod spans;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod time_set;

pub use counts::{Count, MonthCounts};
pub use job::Counting;
pub use neighbours::SharedDays;
pub use table::TableDay;
pub use time_set::split_day;
