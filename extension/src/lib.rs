//! The `harvest` extension for DuckDB: SQL functions over the kernels.

mod ffi;
mod functions;
