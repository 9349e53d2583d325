//! `disable_map`, `harvest_socket_days` and `harvest_transitions`: three views of one judgement.
//!
//! 1. `source` finds what the user named, and `fold` writes the query that folds it into one row per socket.
//! 2. That query's aggregate, `samples` or `statements`, packs each socket's `evidence`.
//! 3. `judge` weighs all sockets together, and packs what the function that was called will show.

mod disable_map;
mod evidence;
mod fold;
mod judge;
mod options;
mod samples;
mod socket_days;
mod source;
mod statements;
mod transitions;

use anyhow::Result;
use harvest_kernels::maps::CoreSet;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    options::register(registry)?;
    fold::register(registry)?;
    samples::register(registry)?;
    statements::register(registry)?;
    judge::register(registry)?;
    disable_map::register(registry)?;
    socket_days::register(registry)?;
    transitions::register(registry)
}

fn to_list(positions: CoreSet) -> Vec<i32> {
    positions.iter().map(i32::from).collect()
}
