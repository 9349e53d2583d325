//! The statistical functions that SQL lacks. `docs/kernels.md` is their manual.
//!
//! Each is a scalar over lists, so that `list(...)` and `GROUP BY` choose its data. None depends on the order in
//! which `list` gathers the rows.

mod bootstrap;
mod change_point;
mod draws;
mod exact;
mod hazard;
mod layout;
mod map_rules;
mod pairwise_fit;
mod regression;
mod sets;
mod significance;

use anyhow::{Context as _, Result};

use crate::ffi::{Registry, sql_struct};

sql_struct! {
    /// A model's coefficients on the data, and on each bootstrap sample of the clusters. NULL where undetermined.
    struct Fit { estimates: Vec<Option<f64>>, draws: Vec<Vec<Option<f64>>> }
}

sql_struct! {
    /// A statistic on the data, and on each permutation of them.
    struct PermutationTest { observed: Option<f64>, draws: Vec<f64> }
}

pub fn register(registry: &Registry) -> Result<()> {
    exact::register(registry)?;
    significance::register(registry)?;
    bootstrap::register(registry)?;
    regression::register(registry)?;
    hazard::register(registry)?;
    change_point::register(registry)?;
    sets::register(registry)?;
    pairwise_fit::register(registry)?;
    layout::register(registry)?;
    map_rules::register(registry)
}

/// Counts are declared `DOUBLE`, the one type to which every number converts without a cast. That includes the
/// `HUGEINT` of `sum()` and `count_if()`.
fn count<T: TryFrom<u64>>(name: &str, value: f64) -> Result<T> {
    const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    anyhow::ensure!(
        value >= 0.0 && value.fract() == 0.0,
        "{name} must be a whole number from 0 on, not {value}"
    );
    let whole = (value <= LARGEST_EXACT).then(|| T::try_from(value as u64).ok()).flatten();
    whole.with_context(|| format!("{name} is too large: {value:e}"))
}

/// Items as an `INTEGER[]`.
fn item_list(items: Vec<usize>) -> Vec<i32> {
    items.into_iter().map(|item| item as i32).collect()
}
