//! The kernels of harvest: plain Rust that knows nothing of DuckDB.

pub mod archive;
pub mod correlation;
pub mod curveball;
mod divisor;
pub mod maps;
pub mod marconi100;
pub mod models;
pub mod operations;
pub mod presence;
pub mod raw;
pub mod sample;
pub mod simd;
pub mod statistics;
pub mod storage;
pub mod telemetry;

/// The most core positions that a socket may have.
pub const MAX_CORES: u16 = 256;
/// The most sockets that a node may have.
pub const MAX_SOCKETS: u16 = 16;
