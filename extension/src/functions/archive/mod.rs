//! Functions that count and check a raw archive.

mod harvest_inventory;
mod harvest_presence;
pub mod source;

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    harvest_presence::register(registry)?;
    harvest_inventory::register(registry)
}
