//! Checked calls into the C API, and ownership of what crosses it.

use std::ffi::c_void;

use anyhow::Result;

use super::sys;

/// Calls a C function that takes an error slot last, and turns its status into a `Result`.
///
/// `_` stands for an out-parameter, whose value is returned. Callers pass only handles that DuckDB gave
/// them for the running callback, or that an [`Owned`] keeps alive.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = std::ptr::null_mut();
        // SAFETY: the handles are live (see above), and `error` is an empty slot.
        let status = unsafe { $crate::ffi::sys::$function($($argument,)* &mut error) };
        $crate::ffi::error::check(status, error)
    }};
    ($function:ident($($argument:expr),*) -> _) => {{
        let mut out = std::mem::MaybeUninit::zeroed();
        // SAFETY: on success DuckDB has written the out-parameter.
        call!($function($($argument,)* out.as_mut_ptr())).map(|()| unsafe { out.assume_init() })
    }};
}

type Destructor<T> = unsafe extern "C" fn(*mut *mut T) -> sys::DUCKDB_V2_ERROR;

/// A handle that we must destroy.
pub struct Owned<T> {
    handle: *mut T,
    destroy: Destructor<T>,
}

impl<T> Owned<T> {
    pub fn new(handle: *mut T, destroy: Destructor<T>) -> Self {
        Self { handle, destroy }
    }

    pub fn get(&self) -> *mut T {
        self.handle
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours alone, and `destroy` is the destructor of its kind.
        unsafe { (self.destroy)(&mut self.handle) };
    }
}

pub type LogicalType = Owned<sys::_duckdb_v2_logical_type>;
pub type Value = Owned<sys::_duckdb_v2_value>;

pub fn own_value(handle: sys::duckdb_v2_value_handle) -> Value {
    Owned::new(handle, sys::duckdb_v2_value_destroy)
}

pub fn own_type(handle: sys::duckdb_v2_logical_type_handle) -> LogicalType {
    Owned::new(handle, sys::duckdb_v2_logical_type_destroy)
}

/// The kind of a type that we own and are done with.
pub fn kind_of(handle: sys::duckdb_v2_logical_type_handle) -> Result<sys::DUCKDB_V2_LOGICAL_TYPE_ID> {
    let logical_type = own_type(handle);
    call!(duckdb_v2_logical_type_get_id(logical_type.get()) -> _)
}

/// Borrows text for the length of one call.
pub fn text(value: &str) -> sys::duckdb_v2_str {
    value.into()
}

/// Copies text that DuckDB has just lent us.
pub fn copy_text(lent: &sys::duckdb_v2_str) -> String {
    if lent.len == 0 {
        return String::new();
    }
    // SAFETY: DuckDB's text is `len` readable bytes.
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
