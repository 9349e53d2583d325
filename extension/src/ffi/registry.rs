//! Registers macros and settings. The other kinds of function add their methods in their own files.

use anyhow::{Context as _, Result};

use super::context::Context;
use super::handle::{Owned, text};
use super::signature::{Literal, Signature};
use super::sys::{self, DUCKDB_V2_MACRO_FUNCTION_TYPE as MacroType};

/// Everything goes into DuckDB's system catalog, so loading writes nothing to the user's database.
pub struct Registry {
    pub(super) extension: sys::duckdb_v2_extension_handle,
    pub(super) context: Context,
}

impl Registry {
    pub(super) fn new(extension: sys::duckdb_v2_extension_handle, context: Context) -> Self {
        Self { extension, context }
    }

    /// `body` is one query.
    pub fn table_macro(&self, signature: &Signature, body: &str) -> Result<()> {
        self.add_macro(signature, MacroType::DUCKDB_V2_MACRO_FUNCTION_TYPE_TABLE, body)
            .with_context(|| signature.name.clone())
    }

    /// `body` is one expression.
    pub fn scalar_macro(&self, signature: &Signature, body: &str) -> Result<()> {
        self.add_macro(signature, MacroType::DUCKDB_V2_MACRO_FUNCTION_TYPE_SCALAR, body)
            .with_context(|| signature.name.clone())
    }

    fn add_macro(&self, signature: &Signature, kind: MacroType, body: &str) -> Result<()> {
        let factory = self.context.factory()?;
        let owned = call!(duckdb_v2_macro_function_create(factory, kind) -> _)?;
        let owned = Owned::new(owned, sys::duckdb_v2_macro_function_destroy);
        let function = owned.get();
        call!(duckdb_v2_macro_function_set_name(function, &text(&signature.name)))?;
        call!(duckdb_v2_macro_function_set_body(function, &text(body)))?;
        let parameters = call!(duckdb_v2_macro_function_get_signature(function) -> _)?;
        let docs = call!(duckdb_v2_macro_function_get_docs(function) -> _)?;
        signature.declare(&self.context, parameters, docs, None)?;
        call!(duckdb_v2_extension_register_macro_function(self.extension, function))
    }

    /// A text setting. Settings are operational only: whatever changes a result is an argument.
    pub fn setting(&self, name: &str, default: &'static str, description: &str) -> Result<()> {
        let (factory, varchar) = (self.context.factory()?, self.context.logical_type("VARCHAR")?);
        let default = Literal::Text(default).value(&self.context)?;
        let owned = call!(duckdb_v2_custom_option_create(factory) -> _)?;
        let owned = Owned::new(owned, sys::duckdb_v2_custom_option_destroy);
        let option = owned.get();
        call!(duckdb_v2_custom_option_set_name(option, &text(name)))?;
        call!(duckdb_v2_custom_option_set_type(option, varchar.get()))?;
        call!(duckdb_v2_custom_option_set_default_value(option, default.get()))?;
        call!(duckdb_v2_custom_option_set_description(option, &text(description)))?;
        call!(duckdb_v2_extension_register_custom_option(self.extension, option))
    }
}
