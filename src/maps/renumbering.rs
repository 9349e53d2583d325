//! Collectors that number a socket's cores 0, 1, 2 and so on, whatever their positions.
//!
//! A real die can look just like that, so a stay without a gap is doubted only on other evidence: its socket
//! had gaps just before or after, or more dies lack them at one time than chance allows. Firmware serves a whole
//! node, so a gap on another of its sockets vouches for the stay.

use rustc_hash::FxHashMap;
use statrs::distribution::{DiscreteCDF, Poisson};
use statrs::function::factorial::ln_binomial;

use super::record::{Period, by_node};
use super::stays::{Doubt, Stay};
use super::{CoreSet, Record, Shape};

/// Where more dies than this lack a gap by chance, one that does is no evidence.
const COMMON: f64 = 0.1;
/// The chance below which several nodes without gaps are no coincidence.
const UNLIKELY: f64 = 1e-3;
/// The same for single sockets. It is stricter because real lots favour some maps.
const VERY_UNLIKELY: f64 = 1e-6;
/// The longest time between the two halves of an exchange of dies.
const EXCHANGE_DAYS: u32 = 7;

/// Whether the cores are numbered consecutively, from 0 or from 1.
pub(super) fn is_gapless(cores: CoreSet, unobserved: CoreSet, shape: &Shape) -> bool {
    let holes = CoreSet::first(cores.end()).without(cores).without(CoreSet::first(1));
    if holes.is_empty() || !holes.is_within(unobserved) {
        return holes.is_empty();
    }
    let would_fit = shape.active.is_empty() || shape.active.contains(&cores.union(holes).count());
    // Where every silent position is unobserved, those are all the gaps that a die can show.
    would_fit && (holes.count() == 1 || !shape.map(cores, unobserved).disabled.is_empty())
}

pub(super) fn ln_choose(n: u16, k: u16) -> f64 {
    ln_binomial(n.into(), k.into())
}

/// A stay without a gap.
struct Suspect {
    record: usize,
    stay: usize,
    period: Period,
    /// That a die is so by chance.
    chance: f64,
    is_vouched_for: bool,
    /// The changes between it and a die with gaps.
    switches: Vec<Switch>,
    is_renumbered: bool,
}

struct Switch {
    day: i32,
    gapped: CoreSet,
    loses_gaps: bool,
}

pub(super) fn doubt_renumbered(records: &mut [Record], slice_cores: u16, shape: &Shape) {
    let judge = Judge { records, slice_cores, shape };
    let mut suspects = judge.suspects();
    if suspects.is_empty() {
        return;
    }
    let doubt = if let Some(likeness) = judge.likeness_of_gapped_dies() {
        judge.mark_switches(&mut suspects);
        judge.mark_crowds(&mut suspects, likeness);
        mark_newcomers(&mut suspects);
        Doubt::Renumbered
    } else {
        let is_unlikely = suspects.iter().map(|suspect| suspect.chance).product::<f64>() <= COMMON;
        suspects.iter_mut().for_each(|suspect| suspect.is_renumbered = is_unlikely);
        Doubt::NoGapInFleet
    };
    for suspect in suspects.iter().filter(|suspect| suspect.is_renumbered) {
        let stay = &mut records[suspect.record].stays[suspect.stay];
        let has_plainer_fault = match stay.doubt {
            Some(Doubt::NothingSilent | Doubt::UnusedPositions(_)) => true,
            Some(Doubt::UnexpectedCount) => !shape.active.is_empty(),
            _ => false,
        };
        if !has_plainer_fault {
            stay.doubt = Some(doubt);
        }
    }
}

struct Judge<'a> {
    records: &'a [Record],
    slice_cores: u16,
    shape: &'a Shape,
}

impl Judge<'_> {
    fn has_gap(&self, record: &Record, stay: &Stay) -> bool {
        !is_gapless(stay.cores, record.unobserved, self.shape)
    }

    /// The share of a part's possible maps that have no gap.
    fn chance(&self, stay: &Stay) -> f64 {
        let (slices, kept) = (self.shape.cores / self.slice_cores, stay.expected_cores / self.slice_cores);
        let numberings = if self.slice_cores == 1 { 2.0 } else { 1.0 };
        if kept < slices { (numberings * (-ln_choose(slices, kept)).exp()).min(1.0) } else { 0.0 }
    }

    fn suspects(&self) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        let mut first = 0;
        for node in by_node(self.records) {
            for (place, record) in node.iter().enumerate() {
                for (index, stay) in
                    record.stays.iter().enumerate().filter(|(_, stay)| !self.has_gap(record, stay))
                {
                    let switch = |other: Option<&Stay>, loses_gaps| {
                        let other = other.filter(|other| self.has_gap(record, other))?;
                        let day = record.period(&if loses_gaps { stay } else { other }.runs).first;
                        Some(Switch { day, gapped: other.cores, loses_gaps })
                    };
                    let switches = [
                        switch(record.stays[..index].last(), true),
                        switch(record.stays.get(index + 1), false),
                    ];
                    // Counting from 1 splits the first slice, as no die does.
                    let splits_a_slice =
                        self.slice_cores > 1 && !stay.cores.union(record.unobserved).contains(0);
                    suspects.push(Suspect {
                        record: first + place,
                        stay: index,
                        period: record.period(&stay.whole_runs),
                        chance: if splits_a_slice { 0.0 } else { self.chance(stay) },
                        is_vouched_for: node.iter().any(|sibling| self.vouches(sibling, record, stay)),
                        switches: switches.into_iter().flatten().collect(),
                        is_renumbered: splits_a_slice,
                    });
                }
            }
            first += node.len();
        }
        suspects
    }

    /// Whether `sibling` shows gaps on two of the stay's days, or on its only one.
    fn vouches(&self, sibling: &Record, record: &Record, stay: &Stay) -> bool {
        let shows_gaps = |day: i32| {
            let Ok(index) = sibling.days.binary_search_by_key(&day, |known| known.tally.day) else {
                return false;
            };
            let run = sibling.runs.partition_point(|run| run.days.end <= index);
            // A die that has lost cores can be renumbered into a subset of its own.
            !is_gapless(sibling.runs[run].cores, sibling.unobserved, self.shape)
                && sibling
                    .stay_of(run)
                    .is_some_and(|held| held.doubt.is_none() && self.has_gap(sibling, held))
        };
        let whole = record.runs[stay.whole_runs.clone()].iter().filter(|run| run.cores == stay.cores);
        let days = whole.flat_map(|run| record.days_of(run));
        let needed = days.clone().take(2).count();
        sibling.socket != record.socket
            && days.filter(|day| shows_gaps(day.tally.day)).take(needed).count() == needed
    }

    /// The chance that two dies with gaps have the same map. `None` if no undoubted die has a gap.
    fn likeness_of_gapped_dies(&self) -> Option<f64> {
        let mut dies = FxHashMap::<CoreSet, u64>::default();
        for record in self.records {
            let gapped =
                record.stays.iter().filter(|stay| stay.doubt.is_none() && self.has_gap(record, stay));
            gapped.for_each(|stay| *dies.entry(stay.cores).or_default() += 1);
        }
        let pairs = |dies: u64| dies * dies.saturating_sub(1);
        let alike: u64 = dies.values().copied().map(pairs).sum();
        (!dies.is_empty()).then(|| alike as f64 / pairs(dies.values().sum()).max(1) as f64)
    }

    /// A socket that loses its gaps or gains them, unless it traded dies with one that did the opposite.
    fn mark_switches(&self, suspects: &mut [Suspect]) {
        let mut by_map = FxHashMap::<_, Vec<_>>::default();
        for suspect in suspects.iter() {
            for switch in &suspect.switches {
                let half = (suspect.record, suspect.period, switch.day);
                by_map.entry((switch.gapped, switch.loses_gaps)).or_default().push(half);
            }
        }
        let is_unexplained = |suspect: &Suspect| {
            suspect.switches.iter().any(|switch| {
                let mut opposites = by_map.get(&(switch.gapped, !switch.loses_gaps)).into_iter().flatten();
                !opposites.any(|(record, period, day)| {
                    // One die cannot be in two sockets at once.
                    let are_apart = period.last < suspect.period.first || suspect.period.last < period.first;
                    *record != suspect.record && are_apart && day.abs_diff(switch.day) <= EXCHANGE_DAYS
                })
            })
        };
        let changes: usize = self.records.iter().map(|record| record.stays.len().saturating_sub(1)).sum();
        let switching = || suspects.iter().filter(|suspect| is_unexplained(suspect));
        // Either side of a change can lack a gap.
        let by_chance = 2.0 * changes as f64 * switching().map(|suspect| suspect.chance).fold(0.0, f64::max);
        let is_rollout =
            switching().count() > 2 && is_beyond_chance(switching().count(), by_chance, UNLIKELY);
        for suspect in suspects {
            let is_alone = !suspect.is_vouched_for && suspect.chance <= COMMON;
            suspect.is_renumbered |=
                if is_rollout { !suspect.switches.is_empty() } else { is_alone && is_unexplained(suspect) };
        }
    }

    /// More nodes, or else more sockets, without a gap at one time than chance allows.
    fn mark_crowds(&self, suspects: &mut [Suspect], likeness: f64) {
        let chance = |record: &Record| {
            record.stays.first().map_or(0.0, |stay| self.chance(stay).max(likeness.min(COMMON)))
        };
        let mut whole_nodes = Vec::new();
        for node in suspects.chunk_by(|a, b| self.records[a.record].node == self.records[b.record].node) {
            let is_open = |suspect: &&Suspect| !suspect.is_renumbered && !suspect.is_vouched_for;
            let mut open = node.iter().filter(is_open);
            let sockets = self.sockets_of_node(node[0].record);
            if let Some(first) =
                open.next().filter(|first| sockets == 1 || open.any(|other| other.record != first.record))
            {
                whole_nodes.push(first.period);
            }
        }
        let by_chance = by_node(self.records).map(|node| node.iter().map(chance).product::<f64>()).sum();
        if is_beyond_chance(most_at_once(&whole_nodes), by_chance, UNLIKELY) {
            suspects.iter_mut().for_each(|suspect| suspect.is_renumbered |= !suspect.is_vouched_for);
        }
        let open: Vec<_> =
            suspects.iter().filter(|suspect| !suspect.is_renumbered).map(|suspect| suspect.period).collect();
        if is_beyond_chance(most_at_once(&open), self.records.iter().map(chance).sum(), VERY_UNLIKELY) {
            suspects.iter_mut().for_each(|suspect| suspect.is_renumbered = true);
        }
    }

    fn sockets_of_node(&self, record: usize) -> usize {
        let node = self.records[record].node;
        self.records.partition_point(|other| other.node <= node)
            - self.records.partition_point(|other| other.node < node)
    }
}

/// A stay that is seen only while the collector renumbers other nodes has nothing to speak for it.
fn mark_newcomers(suspects: &mut [Suspect]) {
    let renumbered = suspects.iter().filter(|suspect| suspect.is_renumbered).map(|suspect| suspect.period);
    let Some(spell) =
        renumbered.reduce(|a, b| Period { first: a.first.min(b.first), last: a.last.max(b.last) })
    else {
        return;
    };
    for suspect in suspects.iter_mut().filter(|suspect| !suspect.is_vouched_for) {
        suspect.is_renumbered |= spell.covers(suspect.period);
    }
}

fn most_at_once(periods: &[Period]) -> usize {
    let mut ends: Vec<_> = periods.iter().map(|period| period.last).collect();
    let mut starts: Vec<_> = periods.iter().map(|period| period.first).collect();
    starts.sort_unstable();
    ends.sort_unstable();
    let open_at = |(begun, day): (usize, &i32)| begun + 1 - ends.partition_point(|end| end < day);
    starts.iter().enumerate().map(open_at).max().unwrap_or(0)
}

/// One alone is never beyond chance: Marconi100 has a node with two such dies.
fn is_beyond_chance(seen: usize, expected: f64, level: f64) -> bool {
    seen > 1 && Poisson::new(expected).map_or(true, |by_chance| by_chance.sf(seen as u64 - 1) < level)
}
