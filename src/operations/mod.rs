//! What the operations scripts cannot do in SQL.

pub mod tripwire;
