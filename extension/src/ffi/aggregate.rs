//! Aggregate functions: a Rust value a group, kept in DuckDB's own hash table.

use std::ffi::c_void;
use std::ops::Range;

use anyhow::Result;

use super::error::{ErrorSlot, RawSlot};
use super::handle::text;
use super::registry::Registry;
use super::row::Row;
use super::signature::Signature;
use super::sys::{
    self, DUCKDB_V2_FUNCTION_PROPERTY_KEY as Key, DUCKDB_V2_FUNCTION_PROPERTY_VALUE as Property,
};
use super::types::{SqlType, ToSql};
use super::vector::{Input, Output};

/// The state of one group. Rows reach it in any order, and in parts that are then combined.
pub trait Aggregate: Default + Send {
    /// What its errors start with.
    const SERVES: &str;
    /// A tuple.
    type Arguments: Row;
    type Result: ToSql;

    fn update(rows: GroupedRows<Self>) -> Result<()>;
    fn combine(&mut self, other: &Self) -> Result<()>;
    fn finish(&self) -> Result<Self::Result>;
}

/// A chunk of arguments, and for each row the state of its group.
pub struct GroupedRows<'a, T> {
    pub columns: &'a [Input],
    states: &'a [*mut T],
}

impl<T: Aggregate> GroupedRows<'_, T> {
    /// Skips a row with a NULL argument, unless that argument's type is an `Option`.
    pub fn try_for_each(self, mut update: impl FnMut(&mut T, T::Arguments) -> Result<()>) -> Result<()> {
        let columns = self.columns;
        self.try_for_each_run(|state, rows| {
            let mut rows = rows.filter_map(|row| T::Arguments::read(columns, row).transpose());
            rows.try_for_each(|arguments| update(state, arguments?))
        })
    }

    /// Visits consecutive rows of one group together, for a caller that reads the columns itself.
    #[inline]
    pub fn try_for_each_run(self, mut update: impl FnMut(&mut T, Range<usize>) -> Result<()>) -> Result<()> {
        let mut end = 0;
        self.states.chunk_by(|a, b| a == b).try_for_each(|run| {
            end += run.len();
            // SAFETY: the state is initialised and this thread's alone, and the loan ends with the call.
            update(unsafe { &mut *run[0] }, end - run.len()..end)
        })
    }
}

impl Registry {
    pub fn aggregate<T: Aggregate>(&self, signature: &Signature) -> Result<()> {
        const { assert!(align_of::<T>() <= 8, "DuckDB aligns states to eight bytes") };
        let (factory, result) = (self.context.factory()?, self.context.logical_type(&T::Result::sql_type())?);
        let owned = create!(duckdb_v2_aggregate_function_create(factory))?;
        let function = owned.get();
        call!(duckdb_v2_aggregate_function_set_name(function, &text(&signature.name)))?;
        let parameters = call!(duckdb_v2_aggregate_function_get_signature(function) -> _)?;
        let docs = call!(duckdb_v2_aggregate_function_get_docs(function) -> _)?;
        // SAFETY: both handles belong to `owned`.
        unsafe { signature.declare(&self.context, parameters, docs, Some(&T::Arguments::sql_types())) }?;
        call!(duckdb_v2_function_signature_set_return_type(parameters, result.get()))?;
        call!(duckdb_v2_aggregate_function_set_property(
            function,
            Key::DUCKDB_V2_FUNCTION_PROPERTY_NULL_HANDLING,
            Property::DUCKDB_V2_FUNCTION_PROPERTY_NULL_HANDLING_SPECIAL
        ))?;
        call!(duckdb_v2_aggregate_function_set_size_callback(function, Some(size::<T>)))?;
        call!(duckdb_v2_aggregate_function_set_init_callback(function, Some(init::<T>)))?;
        call!(duckdb_v2_aggregate_function_set_update_callback(function, Some(update::<T>)))?;
        call!(duckdb_v2_aggregate_function_set_combine_callback(function, Some(combine::<T>)))?;
        call!(duckdb_v2_aggregate_function_set_finalize_callback(function, Some(finalize::<T>)))?;
        if std::mem::needs_drop::<T>() {
            call!(duckdb_v2_aggregate_function_set_destroy_callback(function, Some(destroy::<T>)))?;
        }
        call!(duckdb_v2_extension_register_aggregate_function(self.extension, function))
    }
}

/// # Safety
/// `array` holds `count` pointers, and stays valid for `'a`.
unsafe fn states<'a, T>(array: *mut *mut c_void, count: u64) -> &'a [*mut T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(array.cast(), count as usize) } }
}

unsafe extern "C" fn size<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_size_info_handle,
    slot: RawSlot,
) {
    // SAFETY: DuckDB gives every callback a live slot.
    let slot = unsafe { ErrorSlot::new(slot) };
    slot.guard(T::SERVES, || {
        call!(duckdb_v2_aggregate_function_size_set_state_size(info, size_of::<T>() as u64))
    });
}

unsafe extern "C" fn init<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_init_info_handle,
    slot: RawSlot,
) {
    // SAFETY: DuckDB gives every callback a live slot.
    let slot = unsafe { ErrorSlot::new(slot) };
    slot.guard(T::SERVES, || {
        let count = call!(duckdb_v2_aggregate_function_init_get_state_count(info) -> _)?;
        let array = call!(duckdb_v2_aggregate_function_init_get_states(info) -> _)?;
        // SAFETY: DuckDB passes `count` states for this callback.
        for &state in unsafe { states::<T>(array, count) } {
            // SAFETY: each is fresh memory of the size that we asked for.
            unsafe { state.write(T::default()) };
        }
        Ok(())
    });
}

unsafe extern "C" fn update<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_update_info_handle,
    slot: RawSlot,
) {
    // SAFETY: DuckDB gives every callback a live slot.
    let slot = unsafe { ErrorSlot::new(slot) };
    slot.guard(T::SERVES, || {
        let rows = call!(duckdb_v2_aggregate_function_update_get_row_count(info) -> _)?;
        let argument = |index| call!(duckdb_v2_aggregate_function_update_get_arg(info, index) -> _);
        let array = call!(duckdb_v2_aggregate_function_update_get_states(info) -> _)?;
        // SAFETY: DuckDB passes a state and a value of each argument for every row.
        let (columns, states) = unsafe {
            (Input::of_arguments(T::Arguments::COUNT, rows as usize, argument)?, states(array, rows))
        };
        T::update(GroupedRows { columns: &columns, states })
    });
}

unsafe extern "C" fn combine<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_combine_info_handle,
    slot: RawSlot,
) {
    // SAFETY: DuckDB gives every callback a live slot.
    let slot = unsafe { ErrorSlot::new(slot) };
    slot.guard(T::SERVES, || {
        let count = call!(duckdb_v2_aggregate_function_combine_get_state_count(info) -> _)?;
        let sources = call!(duckdb_v2_aggregate_function_combine_get_sources(info) -> _)?;
        let targets = call!(duckdb_v2_aggregate_function_combine_get_targets(info) -> _)?;
        // SAFETY: there are `count` of each, all initialised, and DuckDB never combines a state with itself.
        unsafe {
            let mut pairs = states::<T>(sources, count).iter().zip(states::<T>(targets, count));
            pairs.try_for_each(|(&source, &target)| (*target).combine(&*source))
        }
    });
}

unsafe extern "C" fn finalize<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_finalize_info_handle,
    slot: RawSlot,
) {
    // SAFETY: DuckDB gives every callback a live slot.
    let slot = unsafe { ErrorSlot::new(slot) };
    slot.guard(T::SERVES, || {
        let count = call!(duckdb_v2_aggregate_function_finalize_get_state_count(info) -> _)?;
        let array = call!(duckdb_v2_aggregate_function_finalize_get_states(info) -> _)?;
        // SAFETY: there are `count` states, all initialised.
        let results = unsafe { states::<T>(array, count).iter().map(|&state| (*state).finish()) };
        let results = results.collect::<Result<Vec<_>>>()?;
        let vector = call!(duckdb_v2_aggregate_function_finalize_get_result(info) -> _)?;
        let start = call!(duckdb_v2_aggregate_function_finalize_get_result_offset(info) -> _)?;
        // SAFETY: the vector is this callback's.
        let output = unsafe { Output::new(vector, start as usize, results.len()) }?;
        T::Result::write(&results.iter().map(Some).collect::<Vec<_>>(), &output)
    });
}

unsafe extern "C" fn destroy<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_destroy_info_handle,
    slot: RawSlot,
) {
    // SAFETY: DuckDB gives every callback a live slot.
    let slot = unsafe { ErrorSlot::new(slot) };
    slot.guard(T::SERVES, || {
        let count = call!(duckdb_v2_aggregate_function_destroy_get_state_count(info) -> _)?;
        let array = call!(duckdb_v2_aggregate_function_destroy_get_states(info) -> _)?;
        // SAFETY: DuckDB passes `count` states for this callback.
        for &state in unsafe { states::<T>(array, count) } {
            // SAFETY: the state is initialised, and DuckDB destroys it once.
            unsafe { state.drop_in_place() };
        }
        Ok(())
    });
}
