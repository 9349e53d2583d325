//! `harvest_transitions(source, ...)`: the changes of each socket's map.

use anyhow::Result;

use super::maps::with_shape;
use crate::ffi::{Registry, Signature};

pub fn register(registry: &Registry) -> Result<()> {
    // The pipeline calls these two on the socket-days that it already has.
    let internal = |name, parameters| Signature::internal(name, "").required(parameters);
    registry.table_macro(&internal("_harvest_clean_steps", &["days"]), include_str!("clean_steps.sql"))?;
    registry.table_macro(
        &internal("_harvest_classify_steps", &["steps", "slice_cores"]),
        include_str!("classify_steps.sql"),
    )?;

    let signature = Signature::public(
        "harvest_transitions",
        "One row for each change of a socket's map between successive clean days, from a table of counts \
         (node, socket, core, day, n). Its class is what the change is consistent with: RELABEL, NODE-SWAP, \
         CPU-SWAP or CPU-SWAP?. It is an error if no day is clean.",
        "WITH presence AS (FROM harvest_presence('exadata/')) FROM harvest_transitions('presence')",
    );
    registry.table_macro(&with_shape(signature.required(&["source"])), include_str!("transitions.sql"))
}
