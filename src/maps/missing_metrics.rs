//! Positions that the collector misses for the whole record, on all nodes or on many.
//!
//! No day shows them falling silent. But the dies that have cores there come out smaller than the others,
//! and all of those lack the same positions, which real dies do only by chance.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::{Group, Parts};
use super::renumbering::ln_choose;
use super::stays::Doubt;
use super::{CoreSet, Record, Shape};

/// The chance below which a position that many different dies lack is put down to the collector.
const UNLIKELY: f64 = 1e-4;

#[derive(Default)]
pub(super) struct MissingMetrics {
    /// By socket number, positions that are beyond chance, and so cast doubt on every die that lacks them.
    certain: FxHashMap<usize, CoreSet>,
    /// By count, positions that chance might explain. They cast doubt on that count alone.
    possible: FxHashMap<u16, CoreSet>,
    /// Set if even the largest dies may be short of cores.
    pub on_every_die: Option<Doubt>,
}

impl MissingMetrics {
    pub fn find(records: &[Record], groups: &BTreeMap<u16, Group>, parts: &Parts, shape: &Shape) -> Self {
        let unobserved = records.iter().fold(CoreSet::default(), |all, record| all.union(record.unobserved));
        let observed = CoreSet::first(shape.cores).without(unobserved);
        let mut reported = FxHashMap::<usize, CoreSet>::default();
        for record in records {
            let on_socket = reported.entry(record.socket).or_default();
            *on_socket = on_socket.union(record.ever_reporting());
        }

        let mut found = Self::default();
        for (count, group) in groups.iter().filter(|(_, group)| group.stays > 1 && !group.maps.is_empty()) {
            let Some(larger) = parts.counts.iter().find(|larger| *larger > count) else { continue };
            let is_certain = |maps: usize| {
                let silent_share = f64::from(shape.cores - count) / f64::from(shape.cores);
                f64::from(shape.cores / parts.slice_cores) * silent_share.powf(maps as f64) < UNLIKELY
            };
            let mut shared = silent_on_all(observed, group.maps.values().flatten());
            let distinct: FxHashSet<_> = group.maps.values().flatten().copied().collect();
            for (socket, maps) in &group.maps {
                let silent = if is_certain(maps.len()) { silent_on_all(observed, maps) } else { shared };
                if is_certain(distinct.len().max(maps.len())) && silent.count() >= larger - count {
                    let certain = found.certain.entry(*socket).or_default();
                    *certain = certain.union(silent);
                }
            }
            // One node with a larger die casts doubt on the rest only if it lacks those positions too. Two dies
            // nearly always have some in common with it.
            if *count == parts.usual && groups.get(larger).is_some_and(|group| group.nodes == 1) {
                if group.stays < 3 {
                    continue;
                }
                shared = group.maps.keys().fold(shared, |silent, socket| silent.without(reported[socket]));
            }
            if !is_fixed_layout(group, &distinct, groups.get(larger)) {
                found.possible.insert(*count, shared);
            }
        }
        if shape.active.is_empty() {
            let reported = reported.values().fold(CoreSet::default(), |all, cores| all.union(*cores));
            found.on_every_die =
                found.doubt_of_all(observed.without(reported), reported.end(), groups, parts, shape);
        }
        found
    }

    pub fn suspects(&self, socket: usize, count: u16) -> CoreSet {
        let certain = self.certain.get(&socket).copied().unwrap_or_default();
        certain.union(self.possible.get(&count).copied().unwrap_or_default())
    }

    /// `unused` positions report nowhere, and none does from `end` on.
    fn doubt_of_all(
        &self,
        unused: CoreSet,
        end: u16,
        groups: &BTreeMap<u16, Group>,
        parts: &Parts,
        shape: &Shape,
    ) -> Option<Doubt> {
        let maps: FxHashSet<_> = groups.values().flat_map(|group| group.maps.values().flatten()).collect();
        let width = parts.slice_cores;
        let ln_chance = |map: &&CoreSet| {
            let kept = map.count().div_ceil(width);
            ln_choose(end.div_ceil(width), kept) - ln_choose(shape.cores / width, kept)
        };
        let mut ln_chances: Vec<_> = maps.iter().map(ln_chance).collect();
        ln_chances.sort_by(f64::total_cmp);
        if unused.end() > end && maps.len() > 2 && ln_chances.iter().sum::<f64>() < UNLIKELY.ln() {
            return Some(Doubt::UnusedPositions(end));
        }
        // With several slices missing, it may be that no die has all of them disabled and shows its true count.
        let missing = self
            .certain
            .values()
            .fold(CoreSet::default(), |all, cores| all.union(*cores))
            .intersection(unused);
        let spread = parts.counts.last()? - groups.keys().next()?.min(parts.counts.last()?);
        (missing.count() / width * width > spread).then_some(Doubt::MissingMetric(missing))
    }
}

fn silent_on_all<'a>(positions: CoreSet, maps: impl IntoIterator<Item = &'a CoreSet>) -> CoreSet {
    maps.into_iter().fold(positions, |silent, cores| silent.without(*cores))
}

/// Whether several dies have one and the same map, which is no larger die's with positions taken away.
fn is_fixed_layout(group: &Group, maps: &FxHashSet<CoreSet>, larger: Option<&Group>) -> bool {
    let mut larger_maps = larger.into_iter().flat_map(|group| group.maps.values().flatten());
    group.stays > 2
        && maps.len() == 1
        && !larger_maps.any(|cores| maps.iter().all(|map| map.is_within(*cores)))
}
