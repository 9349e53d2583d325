//! `harvest_read`.

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(_registry: &Registry) -> Result<()> {
    Ok(())
}
