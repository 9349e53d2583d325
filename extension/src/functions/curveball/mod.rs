//! The curveball null.

mod pvalue;
mod rows;
mod trace;

use anyhow::{Context as _, Result};
use harvest_kernels::curveball::{Budget, Watch};

use crate::ffi::{Arguments, Context, Literal, Registry, Signature};

const NAME: &str = "curveball_pvalue";

pub fn register(registry: &Registry) -> Result<()> {
    rows::register(registry)?;
    pvalue::register(registry)?;
    trace::register(registry)
}

/// Adds the parameters that every function of the null has.
fn with_seed_and_columns(signature: Signature) -> Signature {
    signature
        .optional("seed", Literal::Integer(0))
        .optional("items", Literal::Text("disabled_slices"))
        .optional("strata", Literal::Null)
}

fn check_items(arguments: &Arguments) -> Result<()> {
    arguments.get::<String>("items").map(drop).context("items must name a column")
}

fn budget(context: &Context) -> Result<Budget> {
    Ok(Budget { bytes: context.memory_limit()?, threads: context.threads()? as u64 })
}

/// Runs `work` so that Ctrl-C stops it.
fn watched<T>(context: &Context, work: impl FnOnce(&mut Watch) -> Result<T>) -> Result<T> {
    work(&mut Watch::new(&mut || context.check_interrupt()))
}
