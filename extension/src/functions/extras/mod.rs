//! The functions that the four main ones do not need.

mod fleets;
mod harvest_draw;
mod metrics;
mod operations;
mod statistics;

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    metrics::register(registry)?;
    statistics::register(registry)?;
    fleets::register(registry)?;
    operations::register(registry)?;
    harvest_draw::register(registry)
}
