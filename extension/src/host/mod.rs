//! What the functions need from DuckDB beyond its C API, and all that leans on its planner.
//!
//! `docs/planner.md` says what each trick is for, and `test/host/` fails if DuckDB changes it.

pub mod blobs;
pub mod columns;
pub mod constants;
mod filler;
mod interrupt;
pub mod memory;
pub mod options;
pub mod quoting;
pub mod settings;
mod source;
mod ticks;
mod timestamp;

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    settings::register(registry)?;
    source::register(registry)?;
    columns::register(registry)?;
    ticks::register(registry)?;
    timestamp::register(registry)
}
