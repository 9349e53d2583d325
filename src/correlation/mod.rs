//! Correlations between a socket's cores, once the socket's mean is taken out of every time slot.
//!
//! The residuals' covariance is H·C·H, where C is the cores' plain covariance and H the centring
//! matrix, so moments (sums and cross-products) suffice, and those merge. The archive has a
//! file for each core, so a month is joined a *window* of time at a time:
//!
//! ```text
//! row groups ──► a Sheet of Series for each core ──► a Census for each node ──► the month's Census
//! ```
//!
//! [`TableMonth`] brings the rows of a table of readings to the same arithmetic.

mod attempt;
mod census;
mod dots;
mod fixed;
mod fold;
mod job;
mod moments;
mod repeats;
mod report;
mod sampling;
mod series;
mod sheet;
mod survey;
mod table;
#[cfg(test)]
mod tests;
mod wide_rows;
mod windows;

pub use fold::Conflict;
pub use job::Correlate;
pub use moments::Unfit;
pub use report::{Correlations, MonthPairs, Pair};
pub use sampling::Sampling;
pub use table::{Plan, TableMonth};
pub use wide_rows::WIDE_BLOCK_ROWS;
