//! Judges all sockets together.

use super::outages::Outages;
use super::parts::Parts;
use super::{Record, Rule, Shape, cadence, renumbering, stays};

pub struct Fleet<'a> {
    pub(super) shape: &'a Shape,
    pub(super) rule: Rule,
    pub(super) outages: Outages,
    pub(super) parts: Parts,
}

impl<'a> Fleet<'a> {
    /// Writes what it finds into the records, which must be in order of node.
    pub fn judge(records: &mut [Record], shape: &'a Shape, rule: Rule) -> Self {
        if rule != Rule::Any {
            cadence::grade_days(records, shape);
        }
        for record in records.iter_mut() {
            record.stays = stays::cut(record);
        }
        let outages = Outages::find(records, shape);
        let parts = Parts::settle(records, &outages, shape, rule);
        renumbering::doubt_renumbered(records, parts.slice_cores, shape);
        Self { shape, rule, outages, parts }
    }
}
