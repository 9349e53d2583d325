//! The names of a relation's columns as a constant, so that a macro can choose its SQL by them.
//!
//! The argument of `query()` may hold no subquery, and only a subquery can see a table's columns. But DuckDB binds
//! a macro's typed argument to check its type, even if the body never uses it. Binding `COLUMNS(f(*))` calls `f` with
//! the names, so `f` notes them, and the macro's body reads the note a moment later on the same thread.

use std::cell::Cell;

use anyhow::{Result, bail};

use crate::ffi::{Context, Registry, Signature};

thread_local! {
    static NOTED: Cell<Vec<String>> = const { Cell::new(Vec::new()) };
}

/// An expression that gives the names of `relation`'s columns while the query binds.
pub fn columns_of(relation: &str) -> String {
    // A lone `*` would be parsed as in `count(*)`.
    format!(
        "_harvest_columns_seen_by(EXISTS (SELECT COLUMNS(_harvest_noted_columns(* || [])) FROM {relation}))"
    )
}

/// Notes `names` and returns them. Without any, it takes the note.
fn noted(_: &Context, (names,): (Option<Vec<String>>,)) -> Result<Vec<String>> {
    Ok(names.inspect(|names| NOTED.set(names.clone())).unwrap_or_else(|| NOTED.take()))
}

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar(&Signature::internal("_harvest_noted_columns", "").required(&["names"]), noted)?;
    let seen_by = Signature::internal("_harvest_columns_seen_by", "").required(&["probe"]);
    registry.typed_scalar_macro(&seen_by, &["BOOLEAN".to_owned()], "_harvest_noted_columns(NULL)")?;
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
