//! Reads the sensor listings, tables and counter files of other fleets.

pub mod blue_waters;
pub mod columns;
pub mod csv;
pub mod files;
pub mod listings;
pub mod node_names;
pub mod sensor_names;
pub mod series;
pub mod survey;
pub mod text;
pub mod times;
