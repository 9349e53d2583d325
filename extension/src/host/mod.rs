//! Internal pieces that several macros share.

pub mod blobs;
mod columns;
pub mod memory;
pub mod options;
pub mod settings;
mod source;
mod ticks;

use anyhow::Result;

use crate::ffi::{Registry, Signature};

pub fn register(registry: &Registry) -> Result<()> {
    settings::register(registry)?;
    source::register(registry)?;
    columns::register(registry)?;
    ticks::register(registry)?;
    let utc_micros = Signature::internal("_harvest_utc_micros", "").required(&["moment"]);
    registry.scalar_macro(&utc_micros, include_str!("utc_micros.sql"))?;
    // Lets a test show that a panic ends as a SQL error and the connection lives on.
    let panic = Signature::internal("_harvest_panic", "_harvest_panic").required(&["message"]);
    registry.scalar(&panic, |_, (message,): (String,)| -> Result<bool> { panic!("{message}") })
}
