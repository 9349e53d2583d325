//! The statistical pieces that SQL lacks: exact limits and tests, resampling, change points and model fits.

pub mod bootstrap;
pub mod change_point;
pub mod concordance;
pub mod exact;
pub mod hazard;
pub mod layout;
pub mod linear;
pub mod pairwise;
pub mod regression;
pub mod resampling;
pub mod segmentation;
pub mod sets;

/// The most terms of a model. Its matrices grow with their square.
const MAX_TERMS: usize = 512;

/// The distinct keys, ascending, so that a binary search numbers them.
fn distinct(keys: impl Iterator<Item = i64>) -> Vec<i64> {
    keys.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// The number of `key` among [`distinct`] keys.
fn position(keys: &[i64], key: i64) -> usize {
    keys.partition_point(|&other| other < key)
}
