//! `harvest_transitions(source, ...)`: the changes of each socket's map.

use anyhow::{Result, bail};
use harvest_kernels::maps::{Record, Transition};

use super::judge::{Judgement, macro_body};
use super::options::{Function, with_shape};
use super::to_list;
use crate::ffi::{Blob, Context, Date, Registry, Signature, sql_struct};
use crate::host::blobs::{pack, unpack};

const NAME: &str = Function::Transitions.name();

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar(&Signature::internal("_harvest_transition", NAME).required(&["piece"]), row)?;
    let signature = Signature::public(
        NAME,
        "One row per change of a socket's map between successive clean days, from any source of disable_map. Its \
         class is what the change is consistent with: RELABEL, NODE-SWAP, CPU-SWAP or CPU-SWAP?. It is an error if \
         there are days and none is clean.",
        "FROM harvest_transitions('exadata/')",
    );
    registry.table_macro(
        &with_shape(signature.required(&["source"])),
        &macro_body(Function::Transitions, include_str!("transitions.sql")),
    )
}

/// A record of which no day can be used would otherwise read as one in which nothing changed.
pub fn require_a_clean_day(judgement: &Judgement, records: &[Record], source: &str) -> Result<()> {
    if let Some((days, flaw)) = judgement.fleet.lack_of_clean_days(records) {
        bail!(
            "none of the {days} socket-days of '{source}' is clean (most are '{}'), so no change could be seen; the \
             status of disable_map, with the same arguments, says what to set",
            flaw.name()
        );
    }
    Ok(())
}

pub fn pieces(judgement: &Judgement, transitions: Vec<Transition>) -> Result<Vec<Blob>> {
    transitions.into_iter().map(|transition| pack(&(transition, judgement.shape.slice_cores))).collect()
}

sql_struct! {
    struct TransitionRow {
        day_before: Date,
        day_after: Date,
        slices_before: Vec<i32>,
        slices_after: Vec<i32>,
        class: String,
        half_mirror: bool,
        pattern_before: String,
        pattern_after: String,
    }
}

fn row(_: &Context, (piece,): (Blob,)) -> Result<TransitionRow> {
    let (Transition { before, after, class, half_mirror }, slice_cores) = unpack(&piece)?;
    Ok(TransitionRow {
        day_before: Date(before.0),
        day_after: Date(after.0),
        slices_before: to_list(before.1.disabled_slices(slice_cores)),
        slices_after: to_list(after.1.disabled_slices(slice_cores)),
        class: class.name().to_owned(),
        half_mirror,
        pattern_before: before.1.pattern(),
        pattern_after: after.1.pattern(),
    })
}
