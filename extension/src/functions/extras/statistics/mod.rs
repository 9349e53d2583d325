//! The statistical pieces that SQL lacks.

mod bootstrap;
mod change_point;
mod exact;
mod hazard;
mod layout;
mod monte_carlo;
mod pairwise_fit;
mod regression;
mod sets;
mod significance;

use anyhow::Result;

use crate::ffi::{Registry, sql_struct};

sql_struct! {
    /// A model's coefficients on the data, and on each redrawn set of clusters. NULL where undetermined.
    struct Fit { estimates: Vec<Option<f64>>, redrawn: Vec<Vec<Option<f64>>> }
}

pub fn register(registry: &Registry) -> Result<()> {
    exact::register(registry)?;
    bootstrap::register(registry)?;
    regression::register(registry)?;
    change_point::register(registry)?;
    layout::register(registry)?;
    pairwise_fit::register(registry)?;
    sets::register(registry)?;
    significance::register(registry)?;
    hazard::register(registry)
}
