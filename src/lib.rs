//! The kernels of harvest: plain Rust that knows nothing of DuckDB.

// Reading an archive, each on top of those before it.
pub mod storage;

pub mod archive;

pub mod parquet;

pub mod scan;

// The kernels of the four main functions.
pub mod correlation;
pub mod curveball;
pub mod maps;
pub mod presence;

// The extras.
pub mod fleets;
pub mod metrics;
pub mod operations;
pub mod statistics;

// Definitions that several of them share.
pub mod calendar;
mod divisor;
pub mod lock;
pub mod marconi100;
pub mod sample;
pub mod simd;
#[cfg(test)]
mod testing;

/// The most core positions that a socket may have.
pub const MAX_CORES: u16 = 256;
/// The most sockets that a node may have.
pub const MAX_SOCKETS: u16 = 16;
