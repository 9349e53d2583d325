//! Reads the sensor listings, tables and counter files of other fleets.

pub mod blue_waters;
pub mod columns;
pub mod csv_layout;
pub mod dates;
pub mod listings;
pub mod numbers;
pub mod sensor_names;
pub mod series;
pub mod text;
