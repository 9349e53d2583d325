//! `curveball_pvalue`.

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(_registry: &Registry) -> Result<()> {
    Ok(())
}
