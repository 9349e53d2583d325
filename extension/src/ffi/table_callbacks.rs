//! Drives a [`TableFunction`] from DuckDB's callbacks.

use std::ffi::c_void;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use harvest_kernels::lock::lock;

use super::arguments::Arguments;
use super::context::Context;
use super::error::{ErrorSlot, RawSlot};
use super::filters::Filters;
use super::handle::{from_opaque, into_opaque, text};
use super::registry::Registry;
use super::signature::Signature;
use super::sys::{self, duckdb_v2_context_handle as ContextHandle};
use super::table::{Chunk, Column, Step, TableFunction};

struct Bound<T> {
    label: &'static str,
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
    /// A table function whose steps give rows, so that it needs no macro in front.
    pub fn bare_table<T: TableFunction>(&self, signature: &Signature) -> Result<()> {
        let factory = self.context.factory()?;
        let owned = create!(duckdb_v2_table_function_create(factory))?;
        let function = owned.get();
        call!(duckdb_v2_table_function_set_name(function, &text(&signature.name)))?;
        let parameters = call!(duckdb_v2_table_function_get_signature(function) -> _)?;
        let docs = call!(duckdb_v2_table_function_get_docs(function) -> _)?;
        // SAFETY: both handles belong to `owned`.
        unsafe { signature.declare(&self.context, parameters, docs, None) }?;
        let mut label = into_opaque(signature.label);
        call!(duckdb_v2_table_function_set_user_data(function, &mut label))?;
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
///
/// # Safety
/// `slot` is that of the running callback, and `data` its bind data, which `bind::<T>` stored.
unsafe fn with_bound<T>(
    slot: RawSlot,
    data: Result<*mut c_void>,
    body: impl FnOnce(&Bound<T>) -> Result<()>,
) {
    // SAFETY: the caller's promise.
    let slot = unsafe { ErrorSlot::new(slot) };
    slot.guard("", || {
        // SAFETY: the caller's promise. The data lives as long as the plan.
        let bound = unsafe { from_opaque::<Bound<T>>(data?) };
        slot.guard(bound.label, || body(bound));
        Ok(())
    });
}

unsafe extern "C" fn bind<T: TableFunction>(
    info: sys::duckdb_v2_function_bind_info_handle,
    result: sys::duckdb_v2_table_function_bind_info_handle,
    context: ContextHandle,
    slot: RawSlot,
) {
    // SAFETY: both are this callback's own.
    let (slot, context) = unsafe { (ErrorSlot::new(slot), Context::new(context)) };
    slot.guard("", || {
        let label = call!(duckdb_v2_function_bind_get_user_data(info) -> _)?;
        // SAFETY: `bare_table` stored it, for as long as the function exists.
        let label = *unsafe { from_opaque::<&str>(label) };
        slot.guard(label, || {
            let call = T::bind(&context, &Arguments { info, context: &context })?;
            let columns = call.columns();
            for column in &columns {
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
            let mut bound = into_opaque(Bound { label, call, columns, filters: Mutex::default() });
            call!(duckdb_v2_function_bind_set_bind_data(info, &mut bound))
        });
        Ok(())
    });
}

unsafe extern "C" fn push_filters<T: TableFunction>(
    info: sys::duckdb_v2_table_function_filter_pushdown_info_handle,
    _: ContextHandle,
    slot: RawSlot,
) {
    let data = call!(duckdb_v2_table_function_filter_pushdown_get_bind_data(info) -> _);
    // SAFETY: the slot, the data and `info` are this callback's own.
    unsafe { with_bound::<T>(slot, data, |bound| lock(&bound.filters).add(info, &bound.columns)) };
}

unsafe extern "C" fn start_scan<T: TableFunction>(
    info: sys::duckdb_v2_table_function_init_global_info_handle,
    context: ContextHandle,
    slot: RawSlot,
) {
    // SAFETY: the context is this callback's own.
    let context = unsafe { Context::new(context) };
    let body = |bound: &Bound<T>| {
        let filters = lock(&bound.filters).clone();
        let scan = bound.call.start(&context, &filters)?;
        call!(duckdb_v2_table_function_init_global_set_max_threads(
            info,
            T::max_threads(&scan).max(1) as u64
        ))?;
        call!(duckdb_v2_table_function_init_global_set_global_state(info, &mut into_opaque(scan)))
    };
    let data = call!(duckdb_v2_table_function_init_global_get_bind_data(info) -> _);
    // SAFETY: the slot and the data are this callback's own.
    unsafe { with_bound(slot, data, body) };
}

unsafe extern "C" fn start_worker<T: TableFunction>(
    info: sys::duckdb_v2_table_function_init_local_info_handle,
    _: ContextHandle,
    slot: RawSlot,
) {
    let body = |_: &Bound<T>| {
        let mut local = into_opaque(Local::<T::Worker>::default());
        call!(duckdb_v2_table_function_init_local_set_local_state(info, &mut local))
    };
    let data = call!(duckdb_v2_table_function_init_local_get_bind_data(info) -> _);
    // SAFETY: the slot and the data are this callback's own.
    unsafe { with_bound(slot, data, body) };
}

unsafe extern "C" fn execute<T: TableFunction>(
    info: sys::duckdb_v2_table_function_exec_info_handle,
    context: ContextHandle,
    slot: RawSlot,
) {
    // SAFETY: the context is this callback's own.
    let context = unsafe { Context::new(context) };
    let body = |bound: &Bound<T>| {
        let scan = call!(duckdb_v2_table_function_exec_get_global_state(info) -> _)?;
        let local = call!(duckdb_v2_table_function_exec_get_local_state(info) -> _)?;
        // SAFETY: `start_scan` and `start_worker` stored them, and a local state serves one thread at a time.
        let (scan, local) = unsafe { (from_opaque::<T::Scan>(scan), &mut *local.cast::<Local<T::Worker>>()) };
        let handle = call!(duckdb_v2_table_function_exec_get_output_chunk(info) -> _)?;
        let mut chunk = Chunk { handle, columns: 0, rows: 0 };
        // DuckDB takes an empty chunk for the end of the scan.
        while chunk.rows == 0 && !local.done {
            chunk.clear();
            local.done = bound.call.step(&context, scan, &mut local.worker, &mut chunk)? == Step::Done;
        }
        ensure!(chunk.rows == 0 || chunk.columns == bound.columns.len(), "a chunk lacks a column");
        Ok(())
    };
    let data = call!(duckdb_v2_table_function_exec_get_bind_data(info) -> _);
    // SAFETY: the slot and the data are this callback's own.
    unsafe { with_bound(slot, data, body) };
}

unsafe extern "C" fn batch_index<T: TableFunction>(
    info: sys::duckdb_v2_table_function_partition_data_info_handle,
    _: ContextHandle,
    slot: RawSlot,
) {
    let body = |_: &Bound<T>| {
        let local = call!(duckdb_v2_table_function_partition_data_get_local_state(info) -> _)?;
        // SAFETY: `start_worker` stored it, and its thread is here rather than in `execute`.
        let index = T::batch_index(&unsafe { from_opaque::<Local<T::Worker>>(local) }.worker);
        call!(duckdb_v2_table_function_partition_data_set_batch_index(info, index))
    };
    let data = call!(duckdb_v2_table_function_partition_data_get_bind_data(info) -> _);
    // SAFETY: the slot and the data are this callback's own.
    unsafe { with_bound(slot, data, body) };
}

unsafe extern "C" fn progress<T: TableFunction>(
    info: sys::duckdb_v2_table_function_progress_info_handle,
    _: ContextHandle,
    slot: RawSlot,
) {
    let body = |_: &Bound<T>| {
        let scan = call!(duckdb_v2_table_function_progress_get_global_state(info) -> _)?;
        // SAFETY: `start_scan` stored it.
        let share = T::progress(unsafe { from_opaque::<T::Scan>(scan) });
        call!(duckdb_v2_table_function_progress_set_progress(
            info,
            if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
        ))
    };
    let data = call!(duckdb_v2_table_function_progress_get_bind_data(info) -> _);
    // SAFETY: the slot and the data are this callback's own.
    unsafe { with_bound(slot, data, body) };
}
