//! The tripwire, and the reader of the logs that it writes.

mod harvest_lines;
mod harvest_tripwire;

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    harvest_lines::register(registry)?;
    harvest_tripwire::register(registry)
}
