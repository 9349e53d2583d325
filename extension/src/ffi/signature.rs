//! A function's name, parameters and documentation.

use anyhow::{Result, ensure};

use super::context::Context;
use super::handle::{Value, text};
use super::sys::{self, DUCKDB_V2_FUNCTION_PARAMETER_KIND as Passing, DUCKDB_V2_LOGICAL_TYPE_ID as Kind};

const INTERNAL_PREFIX: &str = "_harvest_";

/// The default of a parameter.
#[derive(Clone, Copy)]
pub enum Literal {
    Null,
    /// NULL, for a parameter that takes a date or a time. Read it with [`Arguments::time`](super::Arguments::time).
    NoTime,
    Boolean(bool),
    Integer(i32),
    Double(f64),
    Text(&'static str),
    /// An `INTERVAL`.
    Seconds(i64),
    /// An empty list.
    EmptyList,
}

impl Literal {
    pub(super) fn value(self, context: &Context) -> Result<Value> {
        let factory = context.factory()?;
        match self {
            Self::Null | Self::NoTime => {
                // The API has no untyped NULL. Text casts to everything.
                let varchar = context.logical_type("VARCHAR")?;
                create!(duckdb_v2_value_create_null(factory, varchar.get()))
            }
            Self::Boolean(value) => create!(duckdb_v2_value_create_bool(factory, value)),
            Self::Integer(value) => create!(duckdb_v2_value_create_int(factory, value)),
            Self::Double(value) => create!(duckdb_v2_value_create_double(factory, value)),
            Self::Text(value) => create!(duckdb_v2_value_create_varchar(factory, &text(value))),
            // As text, since DuckDB shows defaults in its errors, and would spell these as calls of its own functions.
            Self::Seconds(seconds) => {
                create!(duckdb_v2_value_create_varchar(factory, &text(&format!("{seconds} seconds"))))
            }
            Self::EmptyList => Self::Text("[]").value(context),
        }
    }
}

#[derive(Clone)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<(&'static str, Option<Literal>)>,
    /// What its errors start with.
    pub(super) label: &'static str,
    documentation: Option<(&'static str, &'static str)>,
}

impl Signature {
    /// A function for users. The example is a statement that runs beside the demo fleet.
    pub fn public(name: &'static str, description: &'static str, example: &'static str) -> Self {
        Self { documentation: Some((description, example)), ..Self::internal(name, name) }
    }

    /// A `_harvest_` function. Its errors name `serves`, the public function or script that the user ran;
    /// one that serves several passes `""`, and takes the name as an argument.
    pub fn internal(name: &str, serves: &'static str) -> Self {
        Self { name: name.to_owned(), parameters: Vec::new(), label: serves, documentation: None }
    }

    pub fn required(mut self, names: &[&'static str]) -> Self {
        self.parameters.extend(names.iter().map(|name| (*name, None)));
        self
    }

    pub fn optional(mut self, name: &'static str, default: Literal) -> Self {
        self.parameters.push((name, Some(default)));
        self
    }

    /// The internal twin that a wrapping macro calls.
    pub fn behind_macro(&self) -> Self {
        let stem = self.name.trim_start_matches('_').trim_start_matches("harvest_");
        Self { name: format!("{INTERNAL_PREFIX}{stem}_scan"), documentation: None, ..self.clone() }
    }

    /// Without `types` every parameter takes anything, since DuckDB would refuse `1e4` for a `BIGINT`.
    ///
    /// # Safety
    /// `signature` and `docs` are live.
    pub(super) unsafe fn declare(
        &self,
        context: &Context,
        signature: sys::duckdb_v2_function_signature_handle,
        docs: sys::duckdb_v2_function_docs_handle,
        types: Option<&[String]>,
    ) -> Result<()> {
        let name = &self.name;
        ensure!(self.documentation.is_none() == name.starts_with(INTERNAL_PREFIX), "{name} is named wrongly");
        ensure!(
            types.is_none_or(|types| types.len() == self.parameters.len()),
            "{name} lacks parameter names"
        );
        for (index, (parameter, default)) in self.parameters.iter().enumerate() {
            let logical_type = match types {
                Some(types) => context.logical_type(&types[index])?,
                None => context.plain_type(Kind::DUCKDB_V2_LOGICAL_TYPE_ID_ANY)?,
            };
            let default = default.map(|literal| literal.value(context)).transpose()?;
            call!(duckdb_v2_function_signature_add_parameter(
                signature,
                &text(parameter),
                logical_type.get(),
                default.as_ref().map_or(std::ptr::null_mut(), Value::get),
                Passing::DUCKDB_V2_FUNCTION_PARAMETER_KIND_STANDARD
            ))?;
        }
        if let Some((description, example)) = self.documentation {
            call!(duckdb_v2_function_docs_set_description(docs, &text(description)))?;
            call!(duckdb_v2_function_docs_add_example(docs, &text(""), &text(example)))?;
            call!(duckdb_v2_function_docs_add_category(docs, &text("harvest")))?;
        }
        Ok(())
    }
}
