//! Reads the sensor listings, saved tables and counter files of other fleets.

pub mod blue_waters;
pub mod columns;
pub mod listings;
pub mod saved;
pub mod sensor_names;
pub mod text;
