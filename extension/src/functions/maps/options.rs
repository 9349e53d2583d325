//! `_harvest_map_options(function, ...)`: checks the arguments of a macro when it binds, and packs them.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, anyhow, ensure};
use harvest_kernels::maps::{CoreSet, Rule, Shape};
use harvest_kernels::{MAX_CORES, marconi100};
use serde::{Deserialize, Serialize};

use crate::ffi::{Arguments, Literal, Registry, Signature};
use crate::host::options::{FromArguments, Packed};

/// Stands for a value that is measured from the counts.
const AUTO: &str = "auto";

/// Adds the parameters that say which days are clean.
pub fn with_shape(signature: Signature) -> Signature {
    signature
        .optional("threshold", Literal::Double(marconi100::CLEAN_THRESHOLD))
        .optional("cores", Literal::Integer(marconi100::CORES.into()))
        .optional("active", Literal::Text(AUTO))
        .optional("slice_cores", Literal::Integer(marconi100::SLICE_CORES.into()))
        .optional("samples_per_day", Literal::Text(AUTO))
        .optional("unobserved", Literal::EmptyList)
}

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::internal("_harvest_map_options", "").required(&["function", "rule"]);
    registry.bare_table::<Packed<Options>>(&with_shape(signature))
}

#[derive(Serialize, Deserialize)]
pub struct Options {
    /// The public function that was called.
    pub function: String,
    pub rule: Rule,
    pub shape: Shape,
}

impl Options {
    fn check(function: String, arguments: &Arguments) -> Result<Self> {
        let threshold: f64 = arguments.get("threshold")?;
        ensure!((0.0..1.0).contains(&threshold), "threshold must be at least 0 and below 1, not {threshold}");
        let cores = arguments.integer("cores", 1..=MAX_CORES)?;
        let slice_cores = arguments.integer("slice_cores", 1..=cores)?;
        ensure!(cores % slice_cores == 0, "slice_cores must divide cores ({cores}); use 1 for single cores");
        let rule = arguments.choice("rule", &Rule::NAMES)?;
        let unobserved = arguments.get::<Option<Vec<f64>>>("unobserved")?.unwrap_or_default();
        let is_position = |core: &f64| core.fract() == 0.0 && (0.0..cores.into()).contains(core);
        ensure!(unobserved.iter().all(is_position), "unobserved must list positions from 0 to {}", cores - 1);
        let shape = Shape {
            cores,
            active: active(arguments)?,
            threshold,
            slice_cores,
            samples_per_day: (!is_auto(arguments, "samples_per_day"))
                .then(|| arguments.integer("samples_per_day", 1..=i32::MAX as u32))
                .transpose()
                .map_err(|error| anyhow!("{error}; or leave it at 'auto'"))?,
            unobserved: unobserved.into_iter().map(|core| core as u8).collect::<CoreSet>(),
        };
        if let Some(active) = shape.active.last() {
            ensure!(*active <= cores, "active must be at most cores ({cores}), not {active}");
        }
        Ok(Self { function, rule, shape })
    }
}

fn is_auto(arguments: &Arguments, name: &str) -> bool {
    arguments.choice(name, &[(AUTO, ())]).is_ok()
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
        let function: String = arguments.get("function")?;
        Self::check(function.clone(), arguments).context(function)
    }
}
