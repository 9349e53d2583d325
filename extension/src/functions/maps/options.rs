//! `_harvest_map_options(function, ...)`: checks the arguments of a macro when it binds, and packs them.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::{Context as _, Result, anyhow, ensure};
use harvest_kernels::maps::{Given, Rule, Width};
use harvest_kernels::{MAX_CORES, marconi100};
use serde::{Deserialize, Serialize};

use crate::ffi::{Arguments, Literal, Registry, Signature};
use crate::host::options::{FromArguments, Packed};

/// Stands for a value that is taken from the source.
const AUTO: &str = "auto";

/// Adds the parameters that say what a die and a clean day are.
pub fn with_shape(signature: Signature) -> Signature {
    signature
        .optional("threshold", Literal::Double(marconi100::CLEAN_THRESHOLD))
        .optional("cores", Literal::Text(AUTO))
        .optional("active", Literal::Text(AUTO))
        .optional("slice_cores", Literal::Text(AUTO))
        .optional("samples_per_day", Literal::Text(AUTO))
        .optional("unobserved", Literal::EmptyList)
}

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::internal("_harvest_map_options", "").required(&["function", "source", "rule"]);
    registry.bare_table::<Packed<Options>>(&with_shape(signature))
}

/// The public function that was called.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    Maps,
    Days,
    Transitions,
}

impl Function {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Maps => "disable_map",
            Self::Days => "harvest_socket_days",
            Self::Transitions => "harvest_transitions",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        let all = [Self::Maps, Self::Days, Self::Transitions];
        all.into_iter().find(|function| function.name() == name).context("no such function")
    }
}

#[derive(Serialize, Deserialize)]
pub struct Options {
    pub function: Function,
    /// As the user wrote it, for messages.
    pub source: String,
    pub rule: Rule,
    pub given: Given,
}

impl Options {
    fn check(function: Function, arguments: &Arguments) -> Result<Self> {
        let source =
            arguments.get::<Option<String>>("source")?.context("source is NULL; name a table or a file")?;
        let threshold: f64 = arguments.get("threshold")?;
        ensure!((0.0..1.0).contains(&threshold), "threshold must be at least 0 and below 1, not {threshold}");
        let cores = number_or_auto(arguments, "cores", 1..=MAX_CORES)?;
        let most = cores.unwrap_or(MAX_CORES);
        let unobserved = arguments.get::<Option<Vec<f64>>>("unobserved");
        let unobserved =
            unobserved.ok().context("unobserved must be a list, such as [13]")?.unwrap_or_default();
        let is_position = |core: &f64| core.fract() == 0.0 && (0.0..most.into()).contains(core);
        ensure!(unobserved.iter().all(is_position), "unobserved must list positions from 0 to {}", most - 1);
        let given = Given {
            cores,
            active: active(arguments)?,
            slice_cores: number_or_auto(arguments, "slice_cores", 1..=most)?,
            samples_per_day: number_or_auto(arguments, "samples_per_day", 1..=i32::MAX as u32)?,
            threshold,
            unobserved: unobserved.into_iter().map(|core| core as u8).collect(),
        };
        // Whatever the source is like, these arguments must fit each other.
        if cores.is_some() {
            given.shape(Width::OfMasks)?;
        }
        Ok(Self { function, source, rule: arguments.choice("rule", &Rule::NAMES)?, given })
    }
}

fn is_auto(arguments: &Arguments, name: &str) -> bool {
    arguments.choice(name, &[(AUTO, ())]).is_ok()
}

fn number_or_auto<T>(arguments: &Arguments, name: &str, range: RangeInclusive<T>) -> Result<Option<T>>
where
    T: TryFrom<i64> + PartialOrd + std::fmt::Display,
{
    let number = (!is_auto(arguments, name)).then(|| arguments.integer(name, range));
    number.transpose().map_err(|error| anyhow!("{error}; or leave it at 'auto'"))
}

/// Ascending, and empty for 'auto'.
fn active(arguments: &Arguments) -> Result<Vec<u16>> {
    if is_auto(arguments, "active") {
        return Ok(Vec::new());
    }
    let counts =
        arguments.get::<Vec<f64>>("active").or_else(|_| arguments.get("active").map(|count| vec![count]));
    let counts = counts.unwrap_or_default();
    let is_count = |count: &f64| count.fract() == 0.0 && (1.0..=MAX_CORES.into()).contains(count);
    ensure!(
        !counts.is_empty() && counts.iter().all(is_count),
        "active must be a whole number from 1 to {MAX_CORES}, a list of them or 'auto', not {}",
        arguments.get::<Option<String>>("active")?.unwrap_or_else(|| "NULL".to_owned())
    );
    Ok(BTreeSet::from_iter(counts.into_iter().map(|count| count as u16)).into_iter().collect())
}

impl FromArguments for Options {
    fn parse(arguments: &Arguments) -> Result<Self> {
        let function = Function::named(&arguments.get::<String>("function")?)?;
        Self::check(function, arguments).context(function.name())
    }
}
