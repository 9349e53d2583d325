//! From counts to maps.

mod disable_map;
mod histories;
mod options;
mod socket_days;

use anyhow::Result;
use harvest_kernels::maps::CoreSet;

use crate::ffi::Registry;

pub use options::with_shape;

pub fn register(registry: &Registry) -> Result<()> {
    options::register(registry)?;
    histories::register(registry)?;
    disable_map::register(registry)?;
    socket_days::register(registry)
}

fn to_list(positions: CoreSet) -> Vec<i32> {
    positions.iter().map(i32::from).collect()
}
