//! Other fleets' tables and listings.

mod blue_waters;
mod blue_waters_msr;
mod counts;
mod csv;
mod harvest_files;
mod node_files;
mod reading_corr;
mod readings;
mod sensor_rows;
mod sensor_table;
mod sensors;
mod source;

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    csv::register(registry)?;
    source::register(registry)?;
    harvest_files::register(registry)?;
    sensors::register(registry)?;
    sensor_rows::register(registry)?;
    sensor_table::register(registry)?;
    readings::register(registry)?;
    counts::register(registry)?;
    reading_corr::register(registry)?;
    blue_waters::register(registry)?;
    blue_waters_msr::register(registry)
}
