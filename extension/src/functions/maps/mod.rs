//! From counts to maps.

mod disable_map;
mod fleet;
mod histories;
mod options;
mod socket_days;

use anyhow::{Result, ensure};
use harvest_kernels::maps::CoreSet;

use crate::ffi::Registry;

pub use options::with_shape;

pub fn register(registry: &Registry) -> Result<()> {
    options::register(registry)?;
    histories::register(registry)?;
    fleet::register(registry)?;
    disable_map::register(registry)?;
    socket_days::register(registry)
}

fn slice_width(slice_cores: i32) -> Result<u16> {
    ensure!(slice_cores > 0, "slice_cores must be at least 1");
    Ok(u16::try_from(slice_cores)?)
}

fn to_list(positions: CoreSet) -> Vec<i32> {
    positions.iter().map(i32::from).collect()
}
