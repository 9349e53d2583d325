//! The statistical pieces that SQL lacks: exact limits and tests, resampling, and two model fits.

pub mod bootstrap;
pub mod exact;
