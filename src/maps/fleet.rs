//! Judges all sockets together.

use super::cadence::Sampling;
use super::outages::Outages;
use super::parts::Parts;
use super::{Record, Rule, Shape, cadence, renumbering, stays};

pub struct Fleet<'a> {
    pub(super) shape: &'a Shape,
    pub(super) rule: Rule,
    pub(super) outages: Outages,
    pub(super) parts: Parts,
    /// Whether the source states the maps, rather than counts samples.
    pub(super) is_stated: bool,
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
        Self { shape, rule, outages, parts, is_stated: false }
    }

    /// For records of [`Statements`](super::Statements), which need no weighing.
    pub fn as_told(records: &mut [Record], shape: &'a Shape, rule: Rule) -> Self {
        let days = records.iter_mut().flat_map(|record| &mut record.days);
        for day in days.filter(|day| day.tally.most_samples > day.tally.fewest_samples) {
            day.sampling = Sampling::Conflicting;
        }
        let parts =
            Parts { counts: shape.active.clone(), usual: shape.cores, slice_cores: shape.slice_cores };
        Self { shape, rule, outages: Outages::default(), parts, is_stated: true }
    }
}
