//! Functions that list and read any metric of a raw archive.

mod harvest_metrics;
mod harvest_read;

use anyhow::Result;
use harvest_kernels::archive::Patterns;
use harvest_kernels::metrics::Selection;

use crate::ffi::{Arguments, Literal, Registry, Signature};

const EVERYTHING: Literal = Literal::Text("*");

pub fn register(registry: &Registry) -> Result<()> {
    harvest_read::register(registry)?;
    harvest_metrics::register(registry)
}

/// Adds the parameters that [`selection`] reads, other than `path` and `metrics`.
fn selection_parameters(signature: Signature) -> Signature {
    signature.optional("plugins", EVERYTHING).optional("months", EVERYTHING)
}

fn selection(arguments: &Arguments) -> Result<Selection> {
    let patterns = |name| anyhow::Ok(Patterns::new(name, &arguments.texts(name)?)?);
    Ok(Selection {
        paths: arguments.texts("path")?,
        metrics: patterns("metrics")?,
        plugins: patterns("plugins")?,
        months: patterns("months")?,
    })
}
