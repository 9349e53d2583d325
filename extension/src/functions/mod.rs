//! The SQL functions: the four main ones with their close relatives, and the [`extras`].

mod archive;
mod curveball;
mod extras;
mod maps;

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    archive::register(registry)?;
    maps::register(registry)?;
    curveball::register(registry)?;
    extras::register(registry)
}
