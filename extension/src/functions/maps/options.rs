//! `_harvest_map_options(function, ...)`: checks the arguments of a macro when it binds, and packs them.

use anyhow::{Context as _, Result, ensure};
use harvest_kernels::maps::{CoreSet, Rule, Shape};
use harvest_kernels::{MAX_CORES, marconi100};
use serde::{Deserialize, Serialize};

use crate::ffi::{Arguments, Blob, Literal, Registry, Signature};
use crate::functions::support::blobs::unpack;
use crate::functions::support::options::{FromArguments, Packed};

const RULES: [(&str, Rule); 5] = [
    ("modal", Rule::Modal),
    ("first", Rule::First),
    ("last", Rule::Last),
    ("strict", Rule::Strict),
    ("any", Rule::Any),
];

/// Adds the parameters that say which days are clean.
pub fn with_shape(signature: Signature) -> Signature {
    signature
        .optional("threshold", Literal::Double(marconi100::CLEAN_THRESHOLD))
        .optional("cores", Literal::Integer(marconi100::CORES.into()))
        .optional("active", Literal::Integer(marconi100::ACTIVE_CORES.into()))
        .optional("slice_cores", Literal::Integer(marconi100::SLICE_CORES.into()))
        .optional("samples_per_day", Literal::Integer(marconi100::SAMPLES_PER_DAY))
        .optional("unobserved", Literal::EmptyList)
}

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::internal("_harvest_map_options", "").required(&["function", "rule"]);
    registry.bare_table::<Packed<Options>>(&with_shape(signature))
}

#[derive(Serialize, Deserialize)]
pub struct Options {
    /// The public function that was called.
    function: String,
    pub rule: Rule,
    pub shape: Shape,
}

impl Options {
    /// Runs one socket's work, so that its errors say whose they are.
    pub fn for_socket<T>(packed: &Blob, socket: &str, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let options: Self = unpack(packed)?;
        work(&options).with_context(|| format!("{}: {socket}", options.function))
    }

    fn check(function: String, arguments: &Arguments) -> Result<Self> {
        let threshold: f64 = arguments.get("threshold")?;
        ensure!((0.0..1.0).contains(&threshold), "threshold must be at least 0 and below 1, not {threshold}");
        let cores = arguments.integer("cores", 1..=MAX_CORES)?;
        let slice_cores = arguments.integer("slice_cores", 1..=cores)?;
        ensure!(cores % slice_cores == 0, "slice_cores must divide cores ({cores}); use 1 for single cores");
        let rule = arguments.choice("rule", &RULES)?;
        let unobserved = arguments.get::<Option<Vec<f64>>>("unobserved")?.unwrap_or_default();
        let is_position = |core: &f64| core.fract() == 0.0 && (0.0..cores.into()).contains(core);
        ensure!(unobserved.iter().all(is_position), "unobserved must list positions from 0 to {}", cores - 1);
        let shape = Shape {
            cores,
            active: arguments.integer("active", 1..=MAX_CORES)?,
            slice_cores,
            samples_per_day: arguments.integer("samples_per_day", 1..=i32::MAX as u32)?,
            unobserved: unobserved.into_iter().map(|core| core as u8).collect::<CoreSet>(),
        };
        // The bare rule has no use for `active`, so a small die need not set it.
        ensure!(
            rule == Rule::Any || shape.active <= cores,
            "active must be at most cores ({cores}), not {}",
            shape.active
        );
        Ok(Self { function, rule, shape })
    }
}

impl FromArguments for Options {
    fn parse(arguments: &Arguments) -> Result<Self> {
        let function: String = arguments.get("function")?;
        Self::check(function.clone(), arguments).context(function)
    }
}
