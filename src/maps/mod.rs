//! From daily sample counts, or from a listing of sensors, to a socket's disable map.
//!
//! A sample proves that a core is alive, and silence alone proves nothing. [`Fleet::judge`] therefore takes
//! all sockets together, in these steps:
//!
//! 1. `cadence` finds how many samples a full day has, and grades each day.
//! 2. `witnesses` sets aside the days that mix two dies, and `stays` cuts the rest into stays, one for each die.
//! 3. `outages` finds positions that fall silent on many nodes at once, and `missing_metrics` those that
//!    never report on them.
//! 4. `parts` finds how many cores the fleet's dies have, and doubts the stays that do not fit.
//! 5. `renumbering` doubts the stays without a gap that chance does not explain.
//!
//! `findings` then says what each day shows, and `rules` chooses a map from the clean days.

mod band;
mod cadence;
mod core_set;
mod findings;
mod fleet;
mod history;
mod listing;
mod map;
mod missing_metrics;
mod outages;
mod parts;
mod record;
mod renumbering;
mod rules;
mod shape;
mod stays;
mod verdict;
mod witnesses;

pub use cadence::cutoff;
pub use core_set::CoreSet;
pub use findings::{Flaw, JudgedDay, JudgedDays};
pub use fleet::Fleet;
pub use history::{Count, History};
pub use listing::{Sensor, map_of_listing};
pub use map::Map;
pub use record::Record;
pub use rules::Rule;
pub use shape::Shape;
pub use verdict::{Code, Verdict};
