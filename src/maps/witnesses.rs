//! Which runs of a socket's record show one die, and which show two things that shared a day.

use super::cadence::{Sampling, is_even};
use super::record::Run;
use super::{CoreSet, Record};

/// No change of dies shows the same mixture for so many days.
const LASTING_DAYS: usize = 3;
/// How many runs away a die may be seen whose numbering began or ended during a day.
const REACH: usize = 3;

/// Indices of runs, ascending.
pub(super) struct Witnesses {
    /// Those that show cores of one die.
    pub single: Vec<usize>,
    /// Those that show the dies before and after them together.
    pub mixtures: Vec<usize>,
}

pub(super) fn sort_runs(record: &Record) -> Witnesses {
    let runs = &record.runs;
    let sampled: Vec<_> = (0..runs.len()).filter(|run| witness_days(record, &runs[*run]) > 0).collect();
    let has_one_numbering = |(place, run): &(usize, &usize)| {
        let near = &sampled[place.saturating_sub(REACH)..sampled.len().min(place + REACH + 1)];
        !near.iter().any(|other| mixes_numberings(record, &runs[**run], runs[*other].cores))
    };
    let mut single: Vec<_> =
        sampled.iter().enumerate().filter(has_one_numbering).map(|(_, run)| *run).collect();
    let places = 1..single.len().saturating_sub(1);
    let mixtures: Vec<_> =
        places.filter(|place| mixes_dies(record, &single, *place)).map(|place| single[place]).collect();
    single.retain(|run| mixtures.binary_search(run).is_err());
    Witnesses { single, mixtures }
}

pub(super) fn witness_days(record: &Record, run: &Run) -> usize {
    let days = record.days_of(run);
    let lasting = days.iter().filter(|day| day.sampling != Sampling::Spill).count();
    if lasting >= LASTING_DAYS {
        lasting
    } else {
        days.iter().filter(|day| day.sampling.shows_one_die()).count()
    }
}

/// Whether on each day some core has at most half the samples of another, as when two sets of cores share a day.
fn is_lopsided(record: &Record, run: &Run) -> bool {
    record.days_of(run).iter().all(|day| !is_even(day.tally))
}

/// Whether `runs[place]` looks like the day on which the die before it gave way to the die after it.
fn mixes_dies(record: &Record, runs: &[usize], place: usize) -> bool {
    let at = |place: usize| &record.runs[runs[place]];
    let is_brief = |place| witness_days(record, at(place)) == 1;
    let [before, day, after] = [place - 1, place, place + 1].map(|place| at(place).cores);
    if !is_brief(place) || before == after || day.is_within(before) || day.is_within(after) {
        return false;
    }
    let both = before.union(after);
    if is_lopsided(record, at(place)) {
        // A dropout or a renumbering may stand between the day and the whole of either die.
        let near = (place.saturating_sub(2)..runs.len().min(place + 3)).filter(|other| *other != place);
        return both.is_within(day)
            || day.is_within(near.fold(both, |all, other| all.union(at(other).cores)));
    }
    // Where disabled cores read a constant, the cores of both dies have a full day's samples.
    let differing = both.without(before.intersection(after));
    let is_larger = day.count() > before.count().min(after.count());
    // A die whose sensors come and go is whole between two dropouts too, but not just once.
    let recurs = |other| {
        other != place
            && at(other).cores == day
            && (!is_brief(other) || is_brief(place - 1) || is_brief(place + 1))
    };
    (both.is_within(day) || (is_larger && day.is_within(both) && differing.is_within(day)))
        && !(0..runs.len()).any(recurs)
}

/// Whether a short run shows the cores of `die` under both their own numbers and consecutive ones.
fn mixes_numberings(record: &Record, run: &Run, die: CoreSet) -> bool {
    let with_consecutive = |(first, count): (u16, u16)| {
        let consecutive = CoreSet::first(first + count).without(CoreSet::first(first));
        die.union(consecutive.without(record.unobserved))
    };
    let counts = die.count()..=die.count() + record.unobserved.count().min(1);
    run.cores != die
        && run.days.len() < LASTING_DAYS
        && is_lopsided(record, run)
        && counts
            .flat_map(|count| [(0, count), (1, count)])
            .map(with_consecutive)
            .any(|cores| cores == run.cores)
}
