//! From daily sample counts, or from a listing of sensors, to a socket's disable map.

mod band;
mod core_set;
mod history;
mod listing;
mod rules;
mod shape;

pub use band::Tally;
pub use core_set::CoreSet;
pub use history::{Count, Day, History};
pub use listing::{Sensor, map_of_listing};
pub use rules::{Map, Rule, Verdict, map_of_history};
pub use shape::{Flaw, Shape};
