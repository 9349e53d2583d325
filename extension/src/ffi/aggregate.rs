//! Aggregate functions: a Rust value a group, kept in DuckDB's own hash table.

use std::ffi::c_void;
use std::ops::Range;

use anyhow::Result;

use super::error::guard;
use super::handle::{Owned, text};
use super::registry::Registry;
use super::row::Row;
use super::signature::Signature;
use super::sys::{
    self, DUCKDB_V2_FUNCTION_PROPERTY_KEY as Key, DUCKDB_V2_FUNCTION_PROPERTY_VALUE as Property,
};
use super::types::{SqlType, ToSql};
use super::vector::{Input, Output};

type ErrorSlot = *mut sys::duckdb_v2_error_info_handle;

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
        let owned = call!(duckdb_v2_aggregate_function_create(factory) -> _)?;
        let owned = Owned::new(owned, sys::duckdb_v2_aggregate_function_destroy);
        let function = owned.get();
        call!(duckdb_v2_aggregate_function_set_name(function, &text(&signature.name)))?;
        let parameters = call!(duckdb_v2_aggregate_function_get_signature(function) -> _)?;
        let docs = call!(duckdb_v2_aggregate_function_get_docs(function) -> _)?;
        signature.declare(&self.context, parameters, docs, Some(&T::Arguments::sql_types()))?;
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

fn states<T>(array: *mut *mut c_void, count: u64) -> impl Iterator<Item = *mut T> {
    // SAFETY: DuckDB passes `count` pointers, valid during the callback.
    (0..count as usize).map(move |index| unsafe { (*array.add(index)).cast() })
}

unsafe extern "C" fn size<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_size_info_handle,
    slot: ErrorSlot,
) {
    guard(slot, T::SERVES, || {
        call!(duckdb_v2_aggregate_function_size_set_state_size(info, size_of::<T>() as u64))
    });
}

unsafe extern "C" fn init<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_init_info_handle,
    slot: ErrorSlot,
) {
    guard(slot, T::SERVES, || {
        let count = call!(duckdb_v2_aggregate_function_init_get_state_count(info) -> _)?;
        for state in states::<T>(call!(duckdb_v2_aggregate_function_init_get_states(info) -> _)?, count) {
            // SAFETY: each is fresh memory of the size that we asked for.
            unsafe { state.write(T::default()) };
        }
        Ok(())
    });
}

unsafe extern "C" fn update<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_update_info_handle,
    slot: ErrorSlot,
) {
    guard(slot, T::SERVES, || {
        let rows = call!(duckdb_v2_aggregate_function_update_get_row_count(info) -> _)?;
        let argument = |index| call!(duckdb_v2_aggregate_function_update_get_arg(info, index) -> _);
        let columns = Input::of_arguments(T::Arguments::COUNT, rows as usize, argument)?;
        let array = call!(duckdb_v2_aggregate_function_update_get_states(info) -> _)?;
        T::update(GroupedRows { columns: &columns, states: &states(array, rows).collect::<Vec<_>>() })
    });
}

unsafe extern "C" fn combine<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_combine_info_handle,
    slot: ErrorSlot,
) {
    guard(slot, T::SERVES, || {
        let count = call!(duckdb_v2_aggregate_function_combine_get_state_count(info) -> _)?;
        let sources = states::<T>(call!(duckdb_v2_aggregate_function_combine_get_sources(info) -> _)?, count);
        let targets = states::<T>(call!(duckdb_v2_aggregate_function_combine_get_targets(info) -> _)?, count);
        // SAFETY: all are initialised, and DuckDB never combines a state with itself.
        sources.zip(targets).try_for_each(|(source, target)| unsafe { (*target).combine(&*source) })
    });
}

unsafe extern "C" fn finalize<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_finalize_info_handle,
    slot: ErrorSlot,
) {
    guard(slot, T::SERVES, || {
        let count = call!(duckdb_v2_aggregate_function_finalize_get_state_count(info) -> _)?;
        let results = states::<T>(call!(duckdb_v2_aggregate_function_finalize_get_states(info) -> _)?, count)
            // SAFETY: the state is initialised.
            .map(|state| unsafe { &*state }.finish())
            .collect::<Result<Vec<_>>>()?;
        let vector = call!(duckdb_v2_aggregate_function_finalize_get_result(info) -> _)?;
        let start = call!(duckdb_v2_aggregate_function_finalize_get_result_offset(info) -> _)?;
        let output = Output::new(vector, start as usize, results.len())?;
        T::Result::write(&results.iter().map(Some).collect::<Vec<_>>(), &output)
    });
}

unsafe extern "C" fn destroy<T: Aggregate>(
    info: sys::duckdb_v2_aggregate_function_destroy_info_handle,
    slot: ErrorSlot,
) {
    guard(slot, T::SERVES, || {
        let count = call!(duckdb_v2_aggregate_function_destroy_get_state_count(info) -> _)?;
        for state in states::<T>(call!(duckdb_v2_aggregate_function_destroy_get_states(info) -> _)?, count) {
            // SAFETY: the state is initialised, and DuckDB destroys it once.
            unsafe { state.drop_in_place() };
        }
        Ok(())
    });
}
