//! Tells the user which column a source lacks, where DuckDB would point into the body of a macro.

use anyhow::{Result, bail};

use crate::ffi::{Context, Registry, Signature};

pub fn register(registry: &Registry) -> Result<()> {
    // One row: `names`, the source's columns in lower case.
    registry.table_macro(
        &Signature::internal("_harvest_columns", "").required(&["source"]),
        "SELECT list(lower(column_name)) AS names FROM (DESCRIBE FROM harvest_table(source))",
    )?;
    let parameters = ["function", "source", "names", "needed", "remedy"];
    registry.scalar(&Signature::internal("_harvest_require", "").required(&parameters), require)
}

/// True, or an error.
fn require(
    _: &Context,
    (function, source, names, needed, remedy): (String, String, Vec<String>, Vec<String>, String),
) -> Result<bool> {
    let missing: Vec<_> = needed.into_iter().filter(|name| !names.contains(name)).collect();
    if !missing.is_empty() {
        bail!(
            "{function}: '{source}' has no column {} (it has {}); {remedy}",
            missing.join(", "),
            names.join(", ")
        );
    }
    Ok(true)
}
