//! Cuts a socket's record into stays, one for each die.
//!
//! Days whose cores are a subset of their neighbours' show a dropout or a loss, never another die. So a stay
//! is its largest set of cores, and reaches out on both sides until a core reports that the set lacks.

use std::cmp::Reverse;
use std::ops::Range;

use super::cadence::Sampling;
use super::record::Run;
use super::witnesses::{Witnesses, sort_runs, witness_days};
use super::{CoreSet, Record};

pub(super) struct Stay {
    /// Every core that reported during it.
    pub cores: CoreSet,
    pub runs: Range<usize>,
    /// From the first run that shows all of `cores` to the last.
    pub whole_runs: Range<usize>,
    /// The days that show all of `cores`, fully and evenly sampled.
    pub full_days: usize,
    /// Whether a single day, at one of its ends, is all that shows it whole.
    pub hangs_on_one_day: bool,
    /// The cores that are silent when it begins, and when it ends.
    pub silent_at_ends: [CoreSet; 2],
    /// The cores that its die should have.
    pub expected_cores: u16,
    pub doubt: Option<Doubt>,
}

/// Why a stay's cores may not be those of a die.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    /// The fleet's dies have another number of cores.
    UnexpectedCount,
    BrokenSlice,
    /// These positions may be silent through the collector's fault.
    MissingMetric(CoreSet),
    /// No socket reports from this position on.
    UnusedPositions(u16),
    /// These silent cores report at another time, and nothing shows that another die did so.
    Contradicted(CoreSet),
    /// One day alone shows all of its cores, and may mix two dies.
    OneDay,
    /// Every position reports.
    NothingSilent,
    Renumbered,
    /// Neither it nor any other die of the fleet has a gap.
    NoGapInFleet,
}

pub(super) fn cut(record: &Record) -> Vec<Stay> {
    let Witnesses { single: witnesses, mixtures } = sort_runs(record);
    let mut stays = Vec::with_capacity(1);
    let owners = owners(&witnesses.iter().map(|run| record.runs[*run].cores).collect::<Vec<_>>());
    let mut members = witnesses.as_slice();
    for alike in owners.chunk_by(|a, b| a == b) {
        let (own, rest) = members.split_at(alike.len());
        stays.push(stay(record, own, record.runs[witnesses[alike[0]]].cores));
        members = rest;
    }
    doubt_unsettled_changes(record, &mut stays, &mixtures);
    reach_over_partial_days(record, &mut stays);
    stays
}

/// For each set, the index of the largest one that it belongs with.
fn owners(sets: &[CoreSet]) -> Vec<usize> {
    let mut by_size: Vec<_> = (0..sets.len()).collect();
    by_size.sort_by_key(|index| Reverse(sets[*index].count()));
    let mut owners = vec![None; sets.len()];
    for owner in by_size {
        if owners[owner].is_none() {
            let joins = |index: &usize| owners[*index].is_none() && sets[*index].is_within(sets[owner]);
            let start = owner - (0..owner).rev().take_while(joins).count();
            let end = owner + (owner..sets.len()).take_while(joins).count();
            owners[start..end].fill(Some(owner));
        }
    }
    let mut owners: Vec<_> = owners.into_iter().flatten().collect();
    // What fits the dies on both sides goes to the earlier one, since a loss comes before its repair.
    for index in 1..sets.len() {
        if sets[index].is_within(sets[owners[index - 1]]) {
            owners[index] = owners[index - 1];
        }
    }
    owners
}

fn stay(record: &Record, members: &[usize], cores: CoreSet) -> Stay {
    let whole: Vec<_> = members.iter().copied().filter(|run| record.runs[*run].cores == cores).collect();
    let span = |runs: &[usize]| runs[0]..runs[runs.len() - 1] + 1;
    let days = whole.iter().flat_map(|run| record.days_of(&record.runs[*run]));
    let (runs, whole_runs) = (span(members), span(&whole));
    let whole_days: usize = whole.iter().map(|run| witness_days(record, &record.runs[*run])).sum();
    Stay {
        cores,
        hangs_on_one_day: whole_days == 1 && (whole_runs.start == runs.start) != (whole_runs.end == runs.end),
        runs,
        whole_runs,
        full_days: days.filter(|day| day.sampling == Sampling::Full).count(),
        silent_at_ends: [members[0], members[members.len() - 1]]
            .map(|run| cores.without(record.runs[run].cores)),
        expected_cores: cores.count(),
        doubt: None,
    }
}

fn doubt_unsettled_changes(record: &Record, stays: &mut [Stay], mixtures: &[usize]) {
    let count = stays.len();
    for (index, stay) in stays.iter_mut().enumerate() {
        let faces_another =
            if stay.whole_runs.start == stay.runs.start { index > 0 } else { index + 1 < count };
        if stay.hangs_on_one_day && faces_another {
            stay.doubt = Some(Doubt::OneDay);
        }
    }
    // Each core of a mixed day must belong to a die that is seen around it.
    for run in mixtures {
        // The first and the last witness are no mixtures, so there is a stay on each side.
        let before = stays.partition_point(|stay| stay.runs.start < *run) - 1;
        let beside = before..=stays.partition_point(|stay| stay.runs.end <= *run);
        let near = &stays[before.saturating_sub(1)..count.min(beside.end() + 2)];
        let stray = near.iter().fold(record.runs[*run].cores, |stray, stay| stray.without(stay.cores));
        if !stray.is_empty() {
            stays[beside].iter_mut().for_each(|stay| stay.doubt = Some(Doubt::Contradicted(stray)));
        }
    }
}

/// Days that are no witnesses still belong to a neighbouring stay whose die has their cores.
fn reach_over_partial_days(record: &Record, stays: &mut [Stay]) {
    let mut free = 0;
    for index in 0..stays.len() {
        let next = stays.get(index + 1).map_or(record.runs.len(), |next| next.runs.start);
        let Stay { cores, runs, .. } = &mut stays[index];
        let fits = |run: &&Run| run.cores.is_within(*cores);
        runs.start -= record.runs[free..runs.start].iter().rev().take_while(fits).count();
        runs.end += record.runs[runs.end..next].iter().take_while(fits).count();
        free = runs.end;
    }
}
