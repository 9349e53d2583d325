//! Correlations between a socket's cores, once the socket's mean is taken out of every time slot.
//!
//! The residuals' covariance is H·C·H, where C is the cores' plain covariance and H the centring
//! matrix, so [`Moments`] (sums and cross-products) suffice, and those merge. The archive has a
//! file for each core, so a month is joined a *window* of time at a time:
//!
//! ```text
//! row groups ──► a Sheet of Series for each core ──► a Census for each node ──► the month's Census
//! ```

mod attempt;
mod census;
mod dots;
mod fold;
mod job;
mod moments;
mod report;
mod sampling;
mod series;
mod sheet;
#[cfg(test)]
mod tests;
mod windows;

pub use job::Correlate;
pub use moments::{Moments, Unfit};
pub use report::{MonthPairs, Pair};
pub use sampling::Sampling;
