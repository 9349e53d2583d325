//! The `harvest` extension for DuckDB: SQL functions over the kernels.

mod ffi;
mod functions;
mod host;

ffi::entry_point!(|registry| {
    host::register(registry)?;
    functions::register(registry)
});

// The kernels make many small allocations, on which the C library's allocator cost about a tenth.
// It serves this library alone; the host keeps its own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
