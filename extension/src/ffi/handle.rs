//! Checked calls into the C API, and ownership of what crosses it.

use std::ffi::c_void;

use anyhow::Result;

use super::sys;

/// Calls a C function that takes an error slot last, and turns its status into a `Result`.
///
/// `_` stands for an out-parameter, whose value is returned. Every handle passed is a live one:
/// a function of this layer that takes a bare handle is `unsafe`, and so is the constructor of each type that
/// keeps one.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = std::ptr::null_mut();
        // SAFETY: the handles are live (see above), and `error` is an empty slot.
        unsafe {
            let status = $crate::ffi::sys::$function($($argument,)* &mut error);
            $crate::ffi::error::check(status, error)
        }
    }};
    ($function:ident($($argument:expr),*) -> _) => {{
        let mut out = std::mem::MaybeUninit::zeroed();
        // SAFETY: on success DuckDB has written the out-parameter.
        call!($function($($argument,)* out.as_mut_ptr())).map(|()| unsafe { out.assume_init() })
    }};
}

/// The same for a function that hands over a new handle, which it returns as an [`Owned`].
macro_rules! create {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: this macro is for the functions whose caller must destroy the result.
        call!($function($($argument),*) -> _).map(|handle| unsafe { $crate::ffi::handle::Owned::new(handle) })
    };
}

/// What a kind of handle points to.
pub trait Resource {
    const DESTROY: unsafe extern "C" fn(*mut *mut Self) -> sys::DUCKDB_V2_ERROR;
}

macro_rules! resources {
    ($($resource:ident: $destroy:ident,)*) => {$(
        impl Resource for sys::$resource {
            const DESTROY: unsafe extern "C" fn(*mut *mut Self) -> sys::DUCKDB_V2_ERROR = sys::$destroy;
        }
    )*};
}

resources! {
    _duckdb_v2_aggregate_function: duckdb_v2_aggregate_function_destroy,
    _duckdb_v2_custom_option: duckdb_v2_custom_option_destroy,
    _duckdb_v2_data_chunk: duckdb_v2_data_chunk_destroy,
    _duckdb_v2_error_info: duckdb_v2_error_info_destroy,
    _duckdb_v2_file: duckdb_v2_file_destroy,
    _duckdb_v2_file_open_options: duckdb_v2_file_open_options_destroy,
    _duckdb_v2_logical_type: duckdb_v2_logical_type_destroy,
    _duckdb_v2_macro_function: duckdb_v2_macro_function_destroy,
    _duckdb_v2_scalar_function: duckdb_v2_scalar_function_destroy,
    _duckdb_v2_table_function: duckdb_v2_table_function_destroy,
    _duckdb_v2_value: duckdb_v2_value_destroy,
}

/// A handle that we must destroy.
pub struct Owned<T: Resource>(*mut T);

impl<T: Resource> Owned<T> {
    /// # Safety
    /// `handle` is null, or live and owned by nobody else.
    pub unsafe fn new(handle: *mut T) -> Self {
        Self(handle)
    }

    pub fn get(&self) -> *mut T {
        self.0
    }
}

impl<T: Resource> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours alone.
        unsafe { T::DESTROY(&mut self.0) };
    }
}

pub type LogicalType = Owned<sys::_duckdb_v2_logical_type>;
pub type Value = Owned<sys::_duckdb_v2_value>;

impl LogicalType {
    pub fn kind(&self) -> Result<sys::DUCKDB_V2_LOGICAL_TYPE_ID> {
        call!(duckdb_v2_logical_type_get_id(self.get()) -> _)
    }
}

impl Value {
    pub fn kind(&self) -> Result<sys::DUCKDB_V2_LOGICAL_TYPE_ID> {
        create!(duckdb_v2_value_get_logical_type(self.get()))?.kind()
    }
}

/// Borrows text for the length of one call.
pub fn text(value: &str) -> sys::duckdb_v2_str {
    value.into()
}

/// # Safety
/// DuckDB has just lent the text, and its owner is still alive.
pub unsafe fn copy_text(lent: &sys::duckdb_v2_str) -> String {
    if lent.len == 0 {
        return String::new();
    }
    // SAFETY: the caller's promise: the text is `len` readable bytes.
    let bytes = unsafe { std::slice::from_raw_parts(lent.ptr.cast(), lent.len as usize) };
    String::from_utf8_lossy(bytes).into_owned()
}

/// Gives a Rust value to DuckDB, which drops it when done.
pub fn into_opaque<T>(value: T) -> sys::duckdb_v2_opaque {
    unsafe extern "C" fn destroy<T>(pointer: *mut c_void) {
        // SAFETY: DuckDB calls this once, with the pointer made below.
        let value = unsafe { Box::from_raw(pointer.cast::<T>()) };
        // A panic must not unwind into C++, and a destructor has nobody to report to.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(value)));
    }
    sys::duckdb_v2_opaque {
        ptr: Box::into_raw(Box::new(value)).cast(),
        destroy: Some(destroy::<T>),
        equals: None,
    }
}

/// Borrows back a value given away by [`into_opaque`].
///
/// # Safety
/// `pointer` came from `into_opaque::<T>`, and DuckDB keeps it alive for `'a`.
pub unsafe fn from_opaque<'a, T>(pointer: *mut c_void) -> &'a T {
    // SAFETY: the caller's promise.
    unsafe { &*pointer.cast::<T>() }
}
