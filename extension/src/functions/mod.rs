//! The SQL functions, a folder a subject and a file a function.

mod archive;
mod correlation;
mod curveball;
mod drawing;
mod lifecycle;
mod maps;
mod models;
mod operations;
mod read;
mod statistics;
mod support;
mod telemetry;

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    support::register(registry)?;
    archive::register(registry)?;
    read::register(registry)?;
    maps::register(registry)?;
    curveball::register(registry)?;
    correlation::register(registry)?;
    lifecycle::register(registry)?;
    statistics::register(registry)?;
    models::register(registry)?;
    telemetry::register(registry)?;
    operations::register(registry)?;
    drawing::register(registry)
}
