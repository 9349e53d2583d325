//! The `harvest` extension for DuckDB: SQL functions over the kernels.

#[allow(dead_code, unused_imports, unused_macros)]
mod ffi;
mod functions;
