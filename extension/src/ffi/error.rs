//! Errors in both directions: DuckDB's into `Result`, and ours, panics included, into SQL errors.

use std::{fmt, io};

use anyhow::Result;

use super::handle::{Owned, copy_text, text};
use super::panic::contain_panic;
use super::sys::{self, DUCKDB_V2_ERROR as Code};

/// An error that DuckDB raised.
#[derive(Debug)]
pub struct HostError {
    code: Code,
    message: String,
}

impl HostError {
    pub fn is_interrupt(&self) -> bool {
        self.code == Code::DUCKDB_V2_ERROR_RUNTIME_INTERRUPT
    }

    /// For the kernels, which know `io::Error` alone.
    pub fn into_io(error: anyhow::Error) -> io::Error {
        let Some(host) = error.downcast_ref::<Self>() else { return io::Error::other(error) };
        let kind = match host.code {
            Code::DUCKDB_V2_ERROR_CONFIGURATION_PERMISSION => io::ErrorKind::PermissionDenied,
            Code::DUCKDB_V2_ERROR_IO_FILE_NOT_FOUND => io::ErrorKind::NotFound,
            _ => io::ErrorKind::Other,
        };
        io::Error::new(kind, Self { code: host.code, message: host.message.clone() })
    }

    fn within(error: &anyhow::Error) -> Option<&Self> {
        error.chain().find_map(|cause| {
            cause.downcast_ref().or_else(|| cause.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref())
        })
    }
}

impl fmt::Display for HostError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for HostError {}

/// The outcome of a C call.
///
/// # Safety
/// `code` and `slot` are the status and the error slot of one call.
#[inline]
pub unsafe fn check(code: Code, slot: sys::duckdb_v2_error_info_handle) -> Result<()> {
    if code == Code::DUCKDB_V2_ERROR_NONE {
        return Ok(());
    }
    // SAFETY: the slot is null, or the error that DuckDB has just handed over.
    Err(take(code, &unsafe { Owned::new(slot) }).into())
}

#[cold]
fn take(code: Code, error: &Owned<sys::_duckdb_v2_error_info>) -> HostError {
    let mut message = sys::duckdb_v2_str::default();
    // SAFETY: DuckDB refuses a null error, and otherwise lends its text.
    unsafe {
        sys::duckdb_v2_error_info_get_raw_text(error.get(), &mut message);
        HostError { code, message: copy_text(&message) }
    }
}

/// Where the running callback reports its failure.
#[derive(Clone, Copy)]
pub struct ErrorSlot(RawSlot);

pub type RawSlot = *mut sys::duckdb_v2_error_info_handle;

impl ErrorSlot {
    /// # Safety
    /// `slot` is that of the running callback, which the result does not outlive.
    pub unsafe fn new(slot: RawSlot) -> Self {
        Self(slot)
    }

    /// Runs the body of a callback, and reports its error or panic under the name of `function`.
    pub fn guard(self, function: &str, body: impl FnOnce() -> Result<()>) {
        if let Err(error) = contain_panic(body) {
            report(self, function, &error);
        }
    }
}

#[cold]
fn report(ErrorSlot(slot): ErrorSlot, function: &str, error: &anyhow::Error) {
    // Never an internal or fatal code: DuckDB would invalidate the database.
    let code = match HostError::within(error).map(|host| host.code) {
        Some(
            code @ (Code::DUCKDB_V2_ERROR_RUNTIME_INTERRUPT
            | Code::DUCKDB_V2_ERROR_CONFIGURATION_PERMISSION
            | Code::DUCKDB_V2_ERROR_RESOURCE_OUT_OF_MEMORY),
        ) => code,
        _ => Code::DUCKDB_V2_ERROR_INPUT_INVALID,
    };
    let message = if function.is_empty() { format!("{error:#}") } else { format!("{function}: {error:#}") };
    // SAFETY: DuckDB gives every callback a live slot, and copies the text.
    unsafe {
        sys::duckdb_v2_error_info_set_code(*slot, code);
        sys::duckdb_v2_error_info_set_text(*slot, &text(&message));
    }
}
