//! Drives a [`TableFunction`] from DuckDB's callbacks.
//!
//! DuckDB takes an empty chunk for the end of a scan, yet only looks up from it between chunks. So a spell
//! of steps without rows gives one flagged filler row, which a macro of the public name drops again.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use harvest_kernels::lock::lock;

use super::arguments::Arguments;
use super::context::Context;
use super::error::guard;
use super::filters::Filters;
use super::handle::{Owned, from_opaque, into_opaque, text};
use super::registry::Registry;
use super::signature::Signature;
use super::sys::{self, duckdb_v2_context_handle as ContextHandle};
use super::table::{Chunk, Column, Step, TableFunction};

type ErrorSlot = *mut sys::duckdb_v2_error_info_handle;

const FILLER: &str = "_harvest_filler";
/// Each filler is a batch, for which a parallel `COPY` sets up buffers, so short steps share one.
const LEAST_BETWEEN_FILLERS: Duration = Duration::from_millis(5);

#[derive(Clone, Copy)]
struct Definition {
    label: &'static str,
    has_filler: bool,
}

struct Bound<T> {
    definition: Definition,
    call: T,
    columns: Vec<Column>,
    filters: Mutex<Filters>,
}

#[derive(Default)]
struct Local<W> {
    worker: W,
    done: bool,
}

impl Registry {
    /// A table function that may work for long without giving a row.
    pub fn table<T: TableFunction>(&self, signature: &Signature) -> Result<()> {
        let scan = signature.behind_macro();
        self.add_table::<T>(&scan, true)?;
        let parameters: Vec<_> = signature.parameters.iter().map(|(name, _)| format!("\"{name}\"")).collect();
        let call = format!("{}({})", scan.name, parameters.join(", "));
        self.table_macro(signature, &format!("SELECT * EXCLUDE ({FILLER}) FROM {call} WHERE NOT {FILLER}"))
    }

    /// A table function whose steps give rows, so that it needs no macro in front.
    pub fn bare_table<T: TableFunction>(&self, signature: &Signature) -> Result<()> {
        self.add_table::<T>(signature, false)
    }

    fn add_table<T: TableFunction>(&self, signature: &Signature, has_filler: bool) -> Result<()> {
        let factory = self.context.factory()?;
        let owned = call!(duckdb_v2_table_function_create(factory) -> _)?;
        let owned = Owned::new(owned, sys::duckdb_v2_table_function_destroy);
        let function = owned.get();
        call!(duckdb_v2_table_function_set_name(function, &text(&signature.name)))?;
        let parameters = call!(duckdb_v2_table_function_get_signature(function) -> _)?;
        let docs = call!(duckdb_v2_table_function_get_docs(function) -> _)?;
        signature.declare(&self.context, parameters, docs, None)?;
        let mut definition = into_opaque(Definition { label: signature.label, has_filler });
        call!(duckdb_v2_table_function_set_user_data(function, &mut definition))?;
        call!(duckdb_v2_table_function_set_bind_callback(function, Some(bind::<T>)))?;
        call!(duckdb_v2_table_function_set_filter_pushdown_callback(function, Some(push_filters::<T>)))?;
        call!(duckdb_v2_table_function_set_init_global_callback(function, Some(start_scan::<T>)))?;
        call!(duckdb_v2_table_function_set_init_local_callback(function, Some(start_worker::<T>)))?;
        call!(duckdb_v2_table_function_set_exec_callback(function, Some(execute::<T>)))?;
        call!(duckdb_v2_table_function_set_partition_data_callback(function, Some(batch_index::<T>)))?;
        call!(duckdb_v2_table_function_set_progress_callback(function, Some(progress::<T>)))?;
        call!(duckdb_v2_extension_register_table_function(self.extension, function))
    }
}

/// Guards a callback that runs after `bind`.
fn with_bound<T>(
    slot: ErrorSlot,
    data: Result<*mut std::ffi::c_void>,
    body: impl FnOnce(&Bound<T>) -> Result<()>,
) {
    guard(slot, "", || {
        // SAFETY: `bind` stored it, for as long as the plan lives.
        let bound = unsafe { from_opaque::<Bound<T>>(data?) };
        guard(slot, bound.definition.label, || body(bound));
        Ok(())
    });
}

unsafe extern "C" fn bind<T: TableFunction>(
    info: sys::duckdb_v2_function_bind_info_handle,
    result: sys::duckdb_v2_table_function_bind_info_handle,
    context: ContextHandle,
    slot: ErrorSlot,
) {
    guard(slot, "", || {
        let definition = call!(duckdb_v2_function_bind_get_user_data(info) -> _)?;
        // SAFETY: `add_table` stored it, for as long as the function exists.
        let definition = *unsafe { from_opaque::<Definition>(definition) };
        guard(slot, definition.label, || {
            let context = Context::new(context);
            let call = T::bind(&context, &Arguments { info, context: &context })?;
            let columns = call.columns();
            for column in columns.iter().chain(&definition.has_filler.then(|| Column::of::<bool>(FILLER))) {
                let logical_type = context.logical_type(&column.sql_type)?;
                call!(duckdb_v2_table_function_bind_add_result_column(
                    result,
                    &text(&column.name),
                    logical_type.get()
                ))?;
            }
            if let Some(rows) = call.cardinality() {
                call!(duckdb_v2_table_function_bind_set_cardinality(result, rows, false))?;
            }
            let mut bound = into_opaque(Bound { definition, call, columns, filters: Mutex::default() });
            call!(duckdb_v2_function_bind_set_bind_data(info, &mut bound))
        });
        Ok(())
    });
}

unsafe extern "C" fn push_filters<T: TableFunction>(
    info: sys::duckdb_v2_table_function_filter_pushdown_info_handle,
    _: ContextHandle,
    slot: ErrorSlot,
) {
    with_bound::<T>(
        slot,
        call!(duckdb_v2_table_function_filter_pushdown_get_bind_data(info) -> _),
        |bound| lock(&bound.filters).add(info, &bound.columns),
    );
}

unsafe extern "C" fn start_scan<T: TableFunction>(
    info: sys::duckdb_v2_table_function_init_global_info_handle,
    context: ContextHandle,
    slot: ErrorSlot,
) {
    with_bound::<T>(slot, call!(duckdb_v2_table_function_init_global_get_bind_data(info) -> _), |bound| {
        let filters = lock(&bound.filters).clone();
        let scan = bound.call.start(&Context::new(context), &filters)?;
        call!(duckdb_v2_table_function_init_global_set_max_threads(
            info,
            T::max_threads(&scan).max(1) as u64
        ))?;
        call!(duckdb_v2_table_function_init_global_set_global_state(info, &mut into_opaque(scan)))
    });
}

unsafe extern "C" fn start_worker<T: TableFunction>(
    info: sys::duckdb_v2_table_function_init_local_info_handle,
    _: ContextHandle,
    slot: ErrorSlot,
) {
    with_bound::<T>(slot, call!(duckdb_v2_table_function_init_local_get_bind_data(info) -> _), |_| {
        let mut local = into_opaque(Local::<T::Worker>::default());
        call!(duckdb_v2_table_function_init_local_set_local_state(info, &mut local))
    });
}

unsafe extern "C" fn execute<T: TableFunction>(
    info: sys::duckdb_v2_table_function_exec_info_handle,
    context: ContextHandle,
    slot: ErrorSlot,
) {
    with_bound::<T>(slot, call!(duckdb_v2_table_function_exec_get_bind_data(info) -> _), |bound| {
        let scan = call!(duckdb_v2_table_function_exec_get_global_state(info) -> _)?;
        let local = call!(duckdb_v2_table_function_exec_get_local_state(info) -> _)?;
        // SAFETY: `start_scan` and `start_worker` stored them, and a local state serves one thread at a time.
        let (scan, local) = unsafe { (from_opaque::<T::Scan>(scan), &mut *local.cast::<Local<T::Worker>>()) };
        let handle = call!(duckdb_v2_table_function_exec_get_output_chunk(info) -> _)?;
        let started = Instant::now();
        while !local.done {
            let mut chunk = Chunk { handle, columns: 0, rows: 0 };
            local.done =
                bound.call.step(&Context::new(context), scan, &mut local.worker, &mut chunk)? == Step::Done;
            if chunk.rows > 0 {
                ensure!(chunk.columns == bound.columns.len(), "a chunk lacks a column");
                if bound.definition.has_filler {
                    chunk.constant(false, chunk.rows)?;
                }
                break;
            }
            if bound.definition.has_filler && !local.done && started.elapsed() >= LEAST_BETWEEN_FILLERS {
                return write_filler(handle, bound.columns.len());
            }
        }
        Ok(())
    });
}

fn write_filler(handle: sys::duckdb_v2_data_chunk_handle, columns: usize) -> Result<()> {
    let mut chunk = Chunk { handle, columns: 0, rows: 0 };
    for _ in 0..columns {
        chunk.nulls(1)?;
    }
    chunk.column([true]).map(drop)
}

unsafe extern "C" fn batch_index<T: TableFunction>(
    info: sys::duckdb_v2_table_function_partition_data_info_handle,
    _: ContextHandle,
    slot: ErrorSlot,
) {
    with_bound::<T>(slot, call!(duckdb_v2_table_function_partition_data_get_bind_data(info) -> _), |_| {
        let local = call!(duckdb_v2_table_function_partition_data_get_local_state(info) -> _)?;
        // SAFETY: `start_worker` stored it, and its thread is here rather than in `execute`.
        let index = T::batch_index(&unsafe { from_opaque::<Local<T::Worker>>(local) }.worker);
        call!(duckdb_v2_table_function_partition_data_set_batch_index(info, index))
    });
}

unsafe extern "C" fn progress<T: TableFunction>(
    info: sys::duckdb_v2_table_function_progress_info_handle,
    _: ContextHandle,
    slot: ErrorSlot,
) {
    with_bound::<T>(slot, call!(duckdb_v2_table_function_progress_get_bind_data(info) -> _), |_| {
        let scan = call!(duckdb_v2_table_function_progress_get_global_state(info) -> _)?;
        // SAFETY: `start_scan` stored it.
        let share = T::progress(unsafe { from_opaque::<T::Scan>(scan) });
        call!(duckdb_v2_table_function_progress_set_progress(
            info,
            if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
        ))
    });
}
