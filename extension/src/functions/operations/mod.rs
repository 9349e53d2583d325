//! Functions for the operations scripts.

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(_registry: &Registry) -> Result<()> {
    Ok(())
}
