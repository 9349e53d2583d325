//! The arguments of a public function, from its signature to the scalar that checks them.
//!
//! A table function would check them sooner, but DuckDB lets it take only constants. A scalar also takes
//! a column or a subquery.

use std::fmt::Display;
use std::ops::RangeInclusive;

use anyhow::{Context as _, Result};
use harvest_kernels::curveball::{Budget, Watch};
use harvest_kernels::simd::InstructionSet;

use crate::ffi::{Context, Literal, Registry, Signature, sql_struct};
use crate::host::constants::given_constants;
use crate::host::memory::afford;
use crate::host::settings::instruction_set;

pub type Parameter = (&'static str, Literal);

/// What every function that reads lists takes.
pub const SEED_AND_COLUMNS: [Parameter; 3] =
    [("seed", Literal::Integer(0)), ("items", Literal::Text("disabled_slices")), ("strata", Literal::Null)];

/// A public function. Its first parameter is `source`.
pub struct Function<'a> {
    pub name: &'static str,
    pub description: &'static str,
    pub example: &'static str,
    pub required: &'a [&'static str],
    pub optional: &'a [Parameter],
    /// The parameters that cannot come from a column, since they shape the query.
    pub constants: &'static str,
}

impl Function<'_> {
    /// In `body`, `{function}` stands for the name, and `{call}` for the [`Call`].
    pub fn register(&self, registry: &Registry, body: &str) -> Result<()> {
        let mut signature = Signature::public(self.name, self.description, self.example)
            .required(&["source"])
            .required(self.required);
        let mut arguments = self.required.to_vec();
        for &(name, default) in self.optional {
            signature = signature.optional(name, default);
            arguments.push(name);
        }
        let texts: Vec<_> = arguments.iter().map(|name| format!("{name}::VARCHAR")).collect();
        let call = format!(
            "{{'function': '{{function}}', 'names': ['{}'], 'texts': [{}]}}",
            arguments.join("', '"),
            texts.join(", ")
        );
        let body = body.replace("{call}", &call).replace("{function}", self.name);
        registry.table_macro(&signature, &given_constants(self.constants, &body))
    }
}

sql_struct! {
    /// What the user wrote.
    pub struct Call {
        pub function: String,
        names: Vec<String>,
        texts: Vec<Option<String>>,
    }
}

impl Call {
    /// `None` for NULL, and for a parameter that the function lacks.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.names.iter().zip(&self.texts).find(|(known, _)| *known == name)?.1.as_deref()
    }

    /// A whole number, also if it is written as `1e4`.
    pub fn integer<T>(&self, name: &str, range: RangeInclusive<T>) -> Result<T>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        let given = self.text(name).unwrap_or("NULL");
        let rounded =
            || given.parse::<f64>().ok().filter(|number| number.fract() == 0.0).map(|number| number as i128);
        let number = given.parse().ok().or_else(rounded).and_then(|number| T::try_from(number).ok());
        number.filter(|number| range.contains(number)).with_context(|| {
            format!("{name} must be a whole number from {} to {}, not {given}", range.start(), range.end())
        })
    }

    /// The meaning of an argument that is one of a few words, in any letter case.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let given = self.text(name).unwrap_or("NULL");
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(given));
        found.map(|&(_, meaning)| meaning).with_context(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| format!("'{word}'")).collect();
            format!("{name} must be one of {}, not '{given}'", words.join(", "))
        })
    }

    /// Checks [`SEED_AND_COLUMNS`], and gives the seed.
    pub fn seed(&self) -> Result<i64> {
        self.text("items").context("items must name a column")?;
        self.integer("seed", i64::MIN..=i64::MAX)
    }
}

/// Runs `work` with the memory and threads that DuckDB's settings allow.
pub fn within_budget<T>(context: &Context, work: impl FnOnce(Budget) -> Result<T>) -> Result<T> {
    work(Budget {
        bytes: context.memory_limit()?,
        threads: context.threads()? as u64,
        afford: &|bytes, remedy| afford(context, &[bytes], remedy),
    })
}

/// Runs `work` so that Ctrl-C stops it, and its errors name the function that the user called.
pub fn run<T>(
    context: &Context,
    function: &str,
    work: impl FnOnce(InstructionSet, &mut Watch) -> Result<T>,
) -> Result<T> {
    instruction_set(context)
        .and_then(|isa| work(isa, &mut Watch::new(&mut || context.check_interrupt())))
        .with_context(|| function.to_owned())
}
