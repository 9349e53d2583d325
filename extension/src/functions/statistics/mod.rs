//! The statistical pieces that SQL lacks.

mod bootstrap;
mod exact;

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    exact::register(registry)?;
    bootstrap::register(registry)
}
