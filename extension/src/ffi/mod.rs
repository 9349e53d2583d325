//! A small safe layer over DuckDB's v2 C API, and the only FFI in harvest.
//!
//! A function is a [`Signature`] plus a body, handed to the [`Registry`]:
//!
//! | Body | Registered with |
//! |---|---|
//! | a `.sql` file | [`Registry::table_macro`], [`Registry::scalar_macro`] |
//! | a function of Rust values | [`Registry::scalar`] |
//! | an [`Aggregate`] | [`Registry::aggregate`] |
//! | a [`TableFunction`] | [`Registry::bare_table`], or `Registry::table` of `host/filler.rs` |
//!
//! SQL types follow from Rust types (see [`SqlType`] and [`sql_struct!`]). Errors and panics become SQL
//! errors that start with the function's name.

#![allow(unsafe_code, reason = "this layer exists to hold the calls into DuckDB")]

#[macro_use]
mod handle;

mod aggregate;
mod arguments;
mod context;
mod error;
mod file_system;
mod filters;
mod panic;
mod registry;
mod row;
mod scalar;
mod signature;
mod table;
mod table_callbacks;
mod types;
mod vector;

use libduckdb_sys::v2 as sys;

pub use aggregate::{Aggregate, GroupedRows};
pub use arguments::Arguments;
pub use context::Context;
pub use error::HostError;
pub use filters::Filters;
pub use registry::Registry;
pub use signature::{Literal, Signature};
pub use table::{CHUNK_ROWS, Chunk, Column, Step, TableFunction};
pub(crate) use types::sql_struct;
pub use types::{Any, Blob, Date, FromSql, Interval, SqlType, Timestamp, ToSql};
pub use vector::{Input, Output};

/// Defines the symbol that `LOAD harvest` calls, which hands a [`Registry`] to `$register`.
macro_rules! entry_point {
    ($register:expr) => {
        /// # Safety
        /// `input` is DuckDB's, and valid for the call.
        #[allow(unsafe_code, reason = "DuckDB finds the extension by this symbol")]
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn harvest_init_c_api_v2(
            input: *const libduckdb_sys::v2::duckdb_v2_extension_input,
        ) {
            // SAFETY: the caller's promise.
            unsafe { $crate::ffi::load(&*input, $register) }
        }
    };
}
pub(crate) use entry_point;

/// # Safety
/// `input` is what DuckDB gave the entry point, which is still running.
pub unsafe fn load(input: &sys::duckdb_v2_extension_input, register: fn(&Registry) -> anyhow::Result<()>) {
    // SAFETY: nothing else has touched the API yet. On a refusal DuckDB has recorded the reason itself.
    if unsafe { sys::duckdb_rs_extension_api_v2_init(input, "v2.0.0") } != Ok(true) {
        return;
    }
    panic::install_hook();
    // SAFETY: the caller's promise.
    let (slot, context) = unsafe { (error::ErrorSlot::new(input.err), Context::new(input.context)) };
    slot.guard("harvest", || register(&Registry { extension: input.extension, context }));
}
