//! Errors in both directions: DuckDB's into `Result`, and ours, panics included, into SQL errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{fmt, io};

use anyhow::{Result, anyhow};

use super::handle::{Owned, copy_text, text};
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

/// The outcome of a C call, from its status and its error slot.
#[inline]
pub fn check(code: Code, slot: sys::duckdb_v2_error_info_handle) -> Result<()> {
    if code == Code::DUCKDB_V2_ERROR_NONE { Ok(()) } else { Err(take(code, slot).into()) }
}

#[cold]
fn take(code: Code, slot: sys::duckdb_v2_error_info_handle) -> HostError {
    let slot = Owned::new(slot, sys::duckdb_v2_error_info_destroy);
    let mut message = sys::duckdb_v2_str::default();
    // SAFETY: the slot is null, which DuckDB refuses, or the error that it has just given us.
    unsafe { sys::duckdb_v2_error_info_get_raw_text(slot.get(), &mut message) };
    HostError { code, message: copy_text(&message) }
}

/// Runs the body of a callback, and reports its error or panic through the callback's `slot`.
pub fn guard(slot: *mut sys::duckdb_v2_error_info_handle, function: &str, body: impl FnOnce() -> Result<()>) {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(anyhow!("stopped on a fault of its own ({}); please report it", reason.unwrap_or("a panic")))
    });
    if let Err(error) = outcome {
        report(slot, function, &error);
    }
}

#[cold]
fn report(slot: *mut sys::duckdb_v2_error_info_handle, function: &str, error: &anyhow::Error) {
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

/// A panic reaches the user as a SQL error, so printing it as well would only garble the shell.
/// The hook belongs to this library's own copy of `std`, not to the host.
pub fn keep_panics_off_the_terminal() {
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| ()));
    }
}
