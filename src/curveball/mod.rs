//! An exact Monte-Carlo test of a 0/1 matrix against all matrices with its row and column sums.
//!
//! Read `plain.rs` first: it is the whole method on one page, and the tests' reference. The other
//! files do the same fast.
//!
//! In a *trade* two rows keep the items they share and deal the rest back uniformly (Strona et al.
//! 2014). A *round* pairs the rows and lets every pair trade. Each round is a symmetric Markov
//! kernel, so a schedule of rounds run backward is the time reversal of that schedule run forward.
//! One backward run takes the data to a hidden matrix, and every draw is a forward run from there.
//! Under the null the data and the draws are then exchangeable, however slowly the chain mixes
//! (Besag and Clifford 1989).
//!
//! ```text
//! Rows ──► Plan ──► Draws (in batches, on any threads or machines) ──► Outcome
//! ```

mod chains;
mod deal;
mod draws;
mod hands;
mod lanes;
mod lockstep;
mod matrix;
mod outcome;
mod pairs;
#[cfg(test)]
mod plain;
mod plan;
mod random;
mod records;
mod scalar;
mod schedule;
mod statistic;
#[cfg(test)]
mod tests;
mod trace;

pub use chains::Watch;
pub use draws::{Draws, Value};
pub use matrix::{Rows, Stratum};
pub use outcome::Outcome;
pub use plan::{Budget, Plan, Purpose, Test};
pub use statistic::Statistic;
pub use trace::{Sampler, Trace, TracePoint};
