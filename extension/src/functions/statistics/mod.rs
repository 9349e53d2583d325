//! The statistical pieces that SQL lacks.

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(_registry: &Registry) -> Result<()> {
    Ok(())
}
