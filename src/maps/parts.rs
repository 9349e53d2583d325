//! How many cores the fleet's dies have, and which stays fit.
//!
//! Nothing but silence tells a small part from a larger one with dead sensors. So a smaller count must be
//! shared by other nodes, and must not be what a missing metric would leave of a larger one.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::missing_metrics::MissingMetrics;
use super::outages::Outages;
use super::record::by_node;
use super::renumbering::is_gapless;
use super::stays::{Doubt, Stay};
use super::{CoreSet, Record, Rule, Shape};

/// If most dies split this many slices, they are sold by the core and `slice_cores` says nothing about them.
const SPLIT_SLICES: u16 = 3;
/// A count that lacks just one slice is a dropout if the full count is this many times as common.
const RARE: usize = 10;

pub(super) struct Parts {
    /// Ascending.
    pub counts: Vec<u16>,
    /// The count of most sockets.
    pub usual: u16,
    /// The cores that are in fact switched off together.
    pub slice_cores: u16,
}

/// How many cores a set stands for, given that some positions are unobserved.
#[derive(Clone, Copy)]
struct Size {
    least: u16,
    most: u16,
    splits_a_slice: bool,
}

/// The stays that have one count.
#[derive(Default)]
pub(super) struct Group {
    pub stays: usize,
    /// Those that are their socket's first.
    first_stays: usize,
    pub nodes: usize,
    /// Nodes that show it on several sockets.
    twin_nodes: usize,
    /// Whether it shows on two full days of a stay, or on two nodes, and not just on days that may mix dies.
    is_proven: bool,
    /// By socket number, the different sets with a gap.
    pub maps: BTreeMap<usize, FxHashSet<CoreSet>>,
}

impl Parts {
    /// Also doubts the stays that do not fit, and gives each its `expected_cores`.
    pub fn settle(records: &mut [Record], outages: &Outages, shape: &Shape, rule: Rule) -> Self {
        let mut parts =
            Self { counts: shape.active.clone(), usual: 0, slice_cores: true_slice_cores(records, shape) };
        let seen = parts.groups(records, shape, |_| true);
        let whole = parts.groups(records, shape, |size| !size.splits_a_slice && size.least < shape.cores);
        parts.usual = commonest(&whole).or(commonest(&seen)).unwrap_or(shape.cores);
        if shape.active.is_empty() {
            // Pooled days show a replaced die as a larger one.
            let is_credible = |(count, group): &(&u16, &Group)| {
                **count == parts.usual || (rule != Rule::Any && group.is_proven)
            };
            parts.counts = whole.iter().filter(is_credible).map(|(count, _)| *count).collect();
        }
        let missing = MissingMetrics::find(records, &seen, &parts, shape);
        for record in records.iter_mut() {
            for index in 0..record.stays.len() {
                let doubt = parts.doubt_silences(record, index, outages, &missing, shape);
                record.stays[index].doubt = record.stays[index].doubt.or(doubt);
            }
        }
        if shape.active.is_empty() {
            parts.keep_shared_counts(records, shape);
        }
        records.iter_mut().for_each(|record| parts.doubt_counts(record, shape));
        parts
    }

    /// The part that these cores are, if any.
    pub fn fitting(&self, cores: CoreSet, unobserved: CoreSet, shape: &Shape) -> Option<u16> {
        let Size { least, most, splits_a_slice } = self.size(cores, unobserved, shape);
        if shape.active.is_empty() {
            (!splits_a_slice && self.counts.contains(&least)).then_some(least)
        } else if splits_a_slice {
            self.counts.contains(&cores.count()).then_some(cores.count())
        } else {
            self.counts.iter().copied().find(|count| (least..=most).contains(count))
        }
    }

    /// The smallest part that has room for these cores, or else the largest.
    pub fn nearest(&self, cores: CoreSet) -> u16 {
        let roomy = self.counts.iter().find(|count| **count >= cores.count());
        roomy.or(self.counts.last()).copied().unwrap_or(self.usual)
    }

    fn size(&self, cores: CoreSet, unobserved: CoreSet, shape: &Shape) -> Size {
        let unobserved = unobserved.without(cores);
        if self.slice_cores == 1 {
            return Size {
                least: cores.count(),
                most: cores.count() + unobserved.count(),
                splits_a_slice: false,
            };
        }
        // An unobserved position shares the state of the rest of its slice.
        let slices = shape.whole_slices(cores);
        let least = cores.union(slices.intersection(unobserved));
        let observed = CoreSet::first(shape.cores).without(unobserved);
        let hidden =
            if unobserved.is_empty() { unobserved } else { unobserved.without(shape.whole_slices(observed)) };
        Size { least: least.count(), most: least.count() + hidden.count(), splits_a_slice: least != slices }
    }

    /// The undoubted stays of the wanted sizes, by their count.
    fn groups(
        &self,
        records: &[Record],
        shape: &Shape,
        wanted: impl Fn(Size) -> bool,
    ) -> BTreeMap<u16, Group> {
        let mut groups = BTreeMap::<u16, Group>::new();
        let mut on_node = Vec::new();
        for node in by_node(records) {
            on_node.clear();
            for (record, stay) in
                node.iter().flat_map(|record| record.stays.iter().map(move |stay| (record, stay)))
            {
                let size = self.size(stay.cores, record.unobserved, shape);
                if stay.doubt.is_some() || !wanted(size) {
                    continue;
                }
                let group = groups.entry(size.least).or_default();
                let is_on_node = on_node.iter().any(|(count, _)| *count == size.least);
                let is_on_others = group.nodes > usize::from(is_on_node);
                group.stays += 1;
                group.first_stays += usize::from(stay.runs.start == record.stays[0].runs.start);
                group.is_proven |=
                    stay.full_days > 1 || (is_on_others && stay.full_days > 0 && !stay.hangs_on_one_day);
                if !on_node.contains(&(size.least, record.socket)) {
                    on_node.push((size.least, record.socket));
                    group.nodes += usize::from(!is_on_node);
                    group.twin_nodes +=
                        usize::from(on_node.iter().filter(|(count, _)| *count == size.least).count() == 2);
                }
                if !is_gapless(stay.cores, record.unobserved, shape) {
                    group.maps.entry(record.socket).or_default().insert(stay.cores);
                }
            }
        }
        groups
    }

    /// Whether the stay would be a larger part if positions that the collector missed were alive.
    fn doubt_silences(
        &self,
        record: &Record,
        index: usize,
        outages: &Outages,
        missing: &MissingMetrics,
        shape: &Shape,
    ) -> Option<Doubt> {
        let stay = &record.stays[index];
        if let Some(doubt) = missing.on_every_die {
            return Some(doubt);
        }
        let count = self.size(stay.cores, record.unobserved, shape).least;
        let room = self.counts.iter().find(|larger| **larger > count)? - count;
        let silent = shape.map(stay.cores, record.unobserved).disabled;
        let missed = outages.among(silent, record.socket, record.period(&stay.whole_runs));
        let missed = missed.union(missing.suspects(record.socket, count).intersection(silent));
        if missed.count() >= room {
            return Some(Doubt::MissingMetric(missed));
        }
        // Sensors that were dead when the socket changed its die may have stayed so.
        let before = record.stays[..index].last().map(|before| before.silent_at_ends[1]);
        let after = record.stays.get(index + 1).map(|after| after.silent_at_ends[0]);
        let dead = before.into_iter().chain(after).fold(missed, CoreSet::union).intersection(silent);
        (dead.count() >= room).then_some(Doubt::Contradicted(dead))
    }

    fn keep_shared_counts(&mut self, records: &[Record], shape: &Shape) {
        let groups =
            self.groups(records, shape, |size| !size.splits_a_slice && self.counts.contains(&size.least));
        let Some(usual) = commonest(&groups) else { return };
        let is_part = |(count, group): &(&u16, &Group)| {
            let fuller = groups.get(&(**count + self.slice_cores)).map_or(0, |fuller| fuller.stays);
            **count >= usual || group.twin_nodes >= 2 || (group.nodes >= 3 && group.stays * RARE > fuller)
        };
        (self.usual, self.counts) = (usual, groups.iter().filter(is_part).map(|(count, _)| *count).collect());
    }

    fn doubt_counts(&self, record: &mut Record, shape: &Shape) {
        let fits = |cores| self.fitting(cores, record.unobserved, shape);
        for stay in &mut record.stays {
            let size = self.size(stay.cores, record.unobserved, shape);
            stay.expected_cores = fits(stay.cores).unwrap_or_else(|| self.nearest(stay.cores));
            let is_part = |run: &usize| {
                record.runs[*run].cores != stay.cores && fits(record.runs[*run].cores).is_some()
            };
            let doubt = match fits(stay.cores) {
                _ if size.least == shape.cores && !shape.active.contains(&shape.cores) => {
                    Some(Doubt::NothingSilent)
                }
                None if size.splits_a_slice && shape.active.is_empty() => Some(Doubt::BrokenSlice),
                None => Some(Doubt::UnexpectedCount),
                Some(_) => (stay.hangs_on_one_day && stay.runs.clone().any(|run| is_part(&run)))
                    .then_some(Doubt::OneDay),
            };
            stay.doubt = stay.doubt.or(doubt);
        }
        // A die that comes back without some of its cores is not another die.
        let is_settled =
            |stay: &&Stay| stay.doubt.is_none() && !is_gapless(stay.cores, record.unobserved, shape);
        let settled: FxHashSet<_> = record.stays.iter().filter(is_settled).map(|stay| stay.cores).collect();
        for stay in record.stays.iter_mut().filter(|stay| stay.doubt.is_none()) {
            let larger = settled.iter().filter(|cores| stay.cores.is_within(**cores));
            let extra = larger.fold(stay.cores, |all, cores| all.union(*cores)).without(stay.cores);
            stay.doubt = (!extra.is_empty()).then_some(Doubt::Contradicted(extra));
        }
    }
}

fn true_slice_cores(records: &[Record], shape: &Shape) -> u16 {
    let (mut stays, mut splitting) = (0, 0);
    for record in records {
        for stay in &record.stays {
            let silent_partners =
                shape.whole_slices(stay.cores).without(stay.cores).without(record.unobserved);
            stays += 1;
            splitting += usize::from(silent_partners.count() >= SPLIT_SLICES);
        }
    }
    if 2 * splitting > stays { 1 } else { shape.slice_cores }
}

/// The count that most sockets began with. On a tie, the commoner, and then the larger.
fn commonest(groups: &BTreeMap<u16, Group>) -> Option<u16> {
    groups.iter().max_by_key(|(_, group)| (group.first_stays, group.stays)).map(|(count, _)| *count)
}
