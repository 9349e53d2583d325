//! The defaults of every function: the shape of Marconi100's nodes.

pub const SOCKETS: u16 = 2;
/// Core positions on a POWER9 die.
pub const CORES: u16 = 24;
/// Cores that are switched off together.
pub const SLICE_CORES: u16 = 2;
pub const CADENCE_SECONDS: u16 = 20;
/// The share of a day's samples that every core must exceed for the day to be clean.
pub const CLEAN_THRESHOLD: f64 = 0.9;
