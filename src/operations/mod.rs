//! What the operations scripts cannot do in SQL.

pub mod classifier;
pub mod ewma;
pub mod tripwire;
