//! Ctrl-C during a call that cannot return to DuckDB in between.

use anyhow::Result;
use harvest_kernels::storage::Storage;

use crate::ffi::{Context, HostError};

impl Context {
    /// Fails once the user has pressed Ctrl-C.
    ///
    /// The C API has no call for this. But DuckDB checks for an interrupt before every glob, and an empty glob
    /// costs microseconds.
    pub fn check_interrupt(&self) -> Result<()> {
        let Err(error) = self.glob("") else { return Ok(()) };
        let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
        if cause.is_some_and(HostError::is_interrupt) { Err(error.into()) } else { Ok(()) }
    }
}
