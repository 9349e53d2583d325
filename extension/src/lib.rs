//! The `harvest` extension for DuckDB.
