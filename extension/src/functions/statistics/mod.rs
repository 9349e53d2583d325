//! The statistical pieces that SQL lacks.

mod bootstrap;
mod exact;
mod hazard;
mod regression;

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
    hazard::register(registry)
}
