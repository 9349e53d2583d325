//! The kernels of harvest: plain Rust that knows nothing of DuckDB.

pub mod archive;
pub mod correlation;
pub mod curveball;
pub mod maps;
pub mod models;
pub mod operations;
pub mod presence;
pub mod statistics;
pub mod storage;
pub mod telemetry;
