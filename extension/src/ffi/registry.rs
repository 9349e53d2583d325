//! Registers macros and settings. The other kinds of function add their methods in their own files.

use anyhow::{Context as _, Result};

use super::context::Context;
use super::handle::text;
use super::signature::{Literal, Signature};
use super::sys::{self, DUCKDB_V2_MACRO_FUNCTION_TYPE as MacroType};

/// Everything goes into DuckDB's system catalog, so loading writes nothing to the user's database.
pub struct Registry {
    pub(super) extension: sys::duckdb_v2_extension_handle,
    pub(super) context: Context,
}

impl Registry {
    /// `body` is one query.
    pub fn table_macro(&self, signature: &Signature, body: &str) -> Result<()> {
        self.add_macro(signature, MacroType::DUCKDB_V2_MACRO_FUNCTION_TYPE_TABLE, None, body)
            .with_context(|| signature.name.clone())
    }

    /// `body` is one expression.
    pub fn scalar_macro(&self, signature: &Signature, body: &str) -> Result<()> {
        self.add_macro(signature, MacroType::DUCKDB_V2_MACRO_FUNCTION_TYPE_SCALAR, None, body)
            .with_context(|| signature.name.clone())
    }

    /// The same with a type for each parameter. DuckDB binds every argument to check it, used or not.
    pub fn typed_scalar_macro(&self, signature: &Signature, types: &[String], body: &str) -> Result<()> {
        self.add_macro(signature, MacroType::DUCKDB_V2_MACRO_FUNCTION_TYPE_SCALAR, Some(types), body)
            .with_context(|| signature.name.clone())
    }

    fn add_macro(
        &self,
        signature: &Signature,
        kind: MacroType,
        types: Option<&[String]>,
        body: &str,
    ) -> Result<()> {
        let factory = self.context.factory()?;
        let owned = create!(duckdb_v2_macro_function_create(factory, kind))?;
        let function = owned.get();
        call!(duckdb_v2_macro_function_set_name(function, &text(&signature.name)))?;
        call!(duckdb_v2_macro_function_set_body(function, &text(body)))?;
        let parameters = call!(duckdb_v2_macro_function_get_signature(function) -> _)?;
        let docs = call!(duckdb_v2_macro_function_get_docs(function) -> _)?;
        // SAFETY: both handles belong to `owned`.
        unsafe { signature.declare(&self.context, parameters, docs, types) }?;
        call!(duckdb_v2_extension_register_macro_function(self.extension, function))
    }

    /// A text setting. Settings are operational only: whatever changes a result is an argument.
    pub fn setting(&self, name: &str, default: &'static str, description: &str) -> Result<()> {
        let (factory, varchar) = (self.context.factory()?, self.context.logical_type("VARCHAR")?);
        let default = Literal::Text(default).value(&self.context)?;
        let owned = create!(duckdb_v2_custom_option_create(factory))?;
        let option = owned.get();
        call!(duckdb_v2_custom_option_set_name(option, &text(name)))?;
        call!(duckdb_v2_custom_option_set_type(option, varchar.get()))?;
        call!(duckdb_v2_custom_option_set_default_value(option, default.get()))?;
        call!(duckdb_v2_custom_option_set_description(option, &text(description)))?;
        call!(duckdb_v2_extension_register_custom_option(self.extension, option))
    }
}
