//! `_harvest_source(source)`: the one way in which a macro reads the relation that the user names.

use anyhow::Result;

use crate::ffi::{Registry, Signature};

pub fn register(registry: &Registry) -> Result<()> {
    registry.table_macro(
        &Signature::internal("_harvest_source", "").required(&["source"]),
        "FROM query_table(source)",
    )
}
