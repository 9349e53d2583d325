//! Scalar functions: one Rust call per row.

use anyhow::Result;

use super::context::Context;
use super::error::{ErrorSlot, RawSlot};
use super::handle::{from_opaque, into_opaque, text};
use super::registry::Registry;
use super::row::Row;
use super::signature::Signature;
use super::sys::{
    self, DUCKDB_V2_FUNCTION_PROPERTY_KEY as Key, DUCKDB_V2_FUNCTION_PROPERTY_VALUE as Property,
};
use super::types::ToSql;
use super::vector::{Input, Output};

struct Scalar<A, R> {
    label: &'static str,
    body: fn(&Context, A) -> Result<R>,
}

impl Registry {
    /// `body` takes its arguments as a tuple. A NULL argument gives NULL, unless its type is an `Option`.
    pub fn scalar<A: Row, R: ToSql>(
        &self,
        signature: &Signature,
        body: fn(&Context, A) -> Result<R>,
    ) -> Result<()> {
        let (factory, result) = (self.context.factory()?, self.context.logical_type(&R::sql_type())?);
        let owned = create!(duckdb_v2_scalar_function_create(factory))?;
        let function = owned.get();
        call!(duckdb_v2_scalar_function_set_name(function, &text(&signature.name)))?;
        let parameters = call!(duckdb_v2_scalar_function_get_signature(function) -> _)?;
        let docs = call!(duckdb_v2_scalar_function_get_docs(function) -> _)?;
        // SAFETY: both handles belong to `owned`.
        unsafe { signature.declare(&self.context, parameters, docs, Some(&A::sql_types())) }?;
        call!(duckdb_v2_function_signature_set_return_type(parameters, result.get()))?;
        call!(duckdb_v2_scalar_function_set_property(
            function,
            Key::DUCKDB_V2_FUNCTION_PROPERTY_NULL_HANDLING,
            Property::DUCKDB_V2_FUNCTION_PROPERTY_NULL_HANDLING_SPECIAL
        ))?;
        let mut scalar = into_opaque(Scalar { label: signature.label, body });
        call!(duckdb_v2_scalar_function_set_user_data(function, &mut scalar))?;
        call!(duckdb_v2_scalar_function_set_exec_callback(function, Some(execute::<A, R>)))?;
        call!(duckdb_v2_extension_register_scalar_function(self.extension, function))
    }
}

unsafe extern "C" fn execute<A: Row, R: ToSql>(
    info: sys::duckdb_v2_scalar_function_exec_info_handle,
    context: sys::duckdb_v2_context_handle,
    slot: RawSlot,
) {
    // SAFETY: both are this callback's own.
    let (slot, context) = unsafe { (ErrorSlot::new(slot), Context::new(context)) };
    slot.guard("", || {
        let scalar = call!(duckdb_v2_scalar_function_exec_get_user_data(info) -> _)?;
        // SAFETY: `Registry::scalar` stored it, for as long as the function exists.
        let scalar = unsafe { from_opaque::<Scalar<A, R>>(scalar) };
        slot.guard(scalar.label, || {
            let rows = call!(duckdb_v2_scalar_function_exec_get_row_count(info) -> _)? as usize;
            let argument = |index| call!(duckdb_v2_scalar_function_exec_get_arg(info, index) -> _);
            let result = call!(duckdb_v2_scalar_function_exec_get_result(info) -> _)?;
            // SAFETY: the vectors are this callback's, and each argument has `rows` values.
            let (columns, output) =
                unsafe { (Input::of_arguments(A::COUNT, rows, argument)?, Output::new(result, 0, rows)?) };
            let results = (0..rows)
                .map(|row| {
                    A::read(&columns, row)?.map(|arguments| (scalar.body)(&context, arguments)).transpose()
                })
                .collect::<Result<Vec<_>>>()?;
            R::write(&results.iter().map(Option::as_ref).collect::<Vec<_>>(), &output)
        });
        Ok(())
    });
}
