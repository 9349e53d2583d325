//! From daily sample counts, masks or listings of sensors to each socket's disable map.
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
//! `findings` then says what each day shows, `rules` chooses a map from the clean days, and `transitions` finds
//! where it changes. A source that states its maps (see `statements`) skips the five steps.

mod band;
mod cadence;
mod core_set;
mod findings;
mod fleet;
mod given;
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
mod statements;
mod stays;
mod transitions;
mod verdict;
mod witnesses;

pub use band::Tally;
pub use cadence::cutoff;
pub use core_set::CoreSet;
pub use findings::{Flaw, JudgedDay};
pub use fleet::Fleet;
pub use given::{Given, Width};
pub use history::{Count, Day, History};
pub use listing::{Sensor, statement_of_listing};
pub use map::Map;
pub use record::{Record, by_node};
pub use rules::Rule;
pub use shape::Shape;
pub use statements::{Statement, Statements};
pub use transitions::{Class, Transition};
pub use verdict::{Code, Verdict};
