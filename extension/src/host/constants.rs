//! Keeps internal names out of the error that DuckDB gives when a table function's argument comes from a column.
//!
//! That error names the first table function that is bound. DuckDB binds a CTE only where it is used, so a query that
//! is read through `query_table` comes second. The CTE is then inlined, and the plan is that of the query alone.

/// A query for the rows of `query`, which is bound only if `arguments` are all constants.
pub fn given_constants(arguments: &str, query: &str) -> String {
    format!(
        "WITH _harvest_call AS NOT MATERIALIZED ({query}) \
         FROM query_table(CASE WHEN row({arguments}) IS NOT NULL THEN '_harvest_call' END)"
    )
}
