//! `_harvest_names(source)`: one name or a list of them, as a list.

use anyhow::Result;

use crate::ffi::{Registry, Signature};

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar_macro(
        &Signature::internal("_harvest_names", "").required(&["source"]),
        "CASE WHEN typeof(source) LIKE '%]' THEN source::VARCHAR[] ELSE [source::VARCHAR] END",
    )
}
