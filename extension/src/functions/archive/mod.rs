//! Functions that count, check and correlate a raw archive.

mod harvest_inventory;
mod harvest_presence;
mod residual_corr;
pub mod source;

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    harvest_presence::register(registry)?;
    residual_corr::register(registry)?;
    harvest_inventory::register(registry)
}
