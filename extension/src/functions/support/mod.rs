//! Internal pieces that several macros share.

mod ticks;

use anyhow::Result;

use crate::ffi::{Registry, Signature};

pub fn register(registry: &Registry) -> Result<()> {
    ticks::register(registry)?;
    // Lets a test show that a panic ends as a SQL error and the connection lives on.
    let panic = Signature::internal("_harvest_panic", "_harvest_panic").required(&["message"]);
    registry.scalar(&panic, |_, (message,): (String,)| -> Result<bool> { panic!("{message}") })
}
