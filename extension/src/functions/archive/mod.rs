//! Functions that count and check a raw archive.

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(_registry: &Registry) -> Result<()> {
    Ok(())
}
