//! `harvest_table(source)`: the one way in which a macro reads the relation that the user names.

use anyhow::{Context as _, Result};

use crate::ffi::{Context, Registry, Signature};

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, "").required(parameters);
    registry.scalar_macro(
        &internal("_harvest_names", &["source"]),
        "CASE WHEN typeof(source) LIKE '%]' THEN source::VARCHAR[] ELSE [source::VARCHAR] END",
    )?;
    // Whether every name ends in one of the extensions.
    registry.scalar(&internal("_harvest_end_in", &["names", "extensions"]), end_in)?;
    registry.scalar_macro(
        &internal("_harvest_is_saved_table", &["source"]),
        "_harvest_end_in(_harvest_names(source), ['.csv', '.tsv', '.txt'])",
    )?;
    let signature = Signature::public(
        "harvest_table",
        "The rows of a source, as every function reads it: a table, a view, or files by name, glob or list. \
         CSV files are read by harvest_csv.",
        "FROM harvest_table('m100/daily/*.parquet') LIMIT 3",
    );
    registry.table_macro(&signature.required(&["source"]), include_str!("source.sql"))
}

fn end_in(_: &Context, (names, extensions): (Vec<Option<String>>, Vec<String>)) -> Result<bool> {
    let names: Vec<_> =
        names.into_iter().collect::<Option<_>>().context("source is NULL; name a table or a file")?;
    let fits =
        |name: &String| extensions.iter().any(|extension| name.to_ascii_lowercase().ends_with(extension));
    Ok(!names.is_empty() && names.iter().all(fits))
}
