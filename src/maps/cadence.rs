//! How many samples a full day has, and how each day measures up.
//!
//! A cadence shows as a plateau: days in a row with nearly the same count. An outage also lowers the count,
//! but by another amount each day. A day is held to the slowest cadence that could have given its samples.

use rustc_hash::FxHashMap;

use super::band::Tally;
use super::record::GradedDay;
use super::{Record, Shape};

/// The samples that timing alone can move into or out of a day.
const JITTER: u32 = 2;
const PLATEAU_DAYS: usize = 3;
/// The counts of a plateau differ by this share at most.
const PLATEAU_SPREAD: f64 = 0.03;
/// Counts within this share of each other are one cadence.
const SAME_CADENCE: f64 = 0.1;
/// A struggling collector can stay for days at this share of its cadence or more,
const STRUGGLING: f64 = 0.75;
/// but it does not lose the very same number of samples on so many days in a row.
const EXACT_DAYS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sampling {
    /// Every core is fully sampled.
    Full,
    /// Every core is, and some have far more than the others.
    Uneven,
    /// A core has more samples than `samples_per_day` allows.
    Over,
    /// Some core is not fully sampled.
    Short,
    /// The socket was off for a while, and some core has at most half the samples of another: it may have
    /// held two dies.
    Split,
    /// So few samples that they may have spilled over from the day before.
    Spill,
    /// The source states several maps for the day.
    Conflicting,
}

impl Sampling {
    /// Whether the day's cores can be taken for those of one die.
    pub fn shows_one_die(self) -> bool {
        !matches!(self, Self::Split | Self::Spill)
    }
}

/// The most samples that a core can have without being fully sampled.
pub fn cutoff(threshold: f64, samples_per_day: u32) -> u32 {
    // Without the slack, 0.57 × 100 falls just short of 57 and lets it pass.
    (threshold * f64::from(samples_per_day) + 1e-9) as u32
}

pub(super) fn grade_days(records: &mut [Record], shape: &Shape) {
    if let Some(samples) = shape.samples_per_day {
        return records.iter_mut().for_each(|record| grade(record, &[samples], shape));
    }
    let plateaus: Vec<_> = records.iter().map(|record| plateaus(&record.days)).collect();
    let mut cadences = commonest_rates(plateaus.iter().flatten());
    if cadences.is_empty() {
        cadences.push(fullest_day(records));
    }
    let shown = |plateaus: &[Plateau], cadence: u32| plateaus.iter().any(|seen| is_near(seen.rate, cadence));
    let with_plateaus = plateaus.iter().filter(|own| !own.is_empty()).count();
    let is_general =
        |cadence: &u32| 2 * plateaus.iter().filter(|own| shown(own, *cadence)).count() > with_plateaus;
    let general: Vec<_> = cadences.iter().copied().filter(is_general).collect();
    // One node's odd cadence must not let the others' partial days pass for full ones.
    for (record, own) in records.iter_mut().zip(&plateaus) {
        // A controller can be slow for a week, so a slower plateau that few others have must be exact.
        let fastest = own.iter().map(|plateau| plateau.rate).max();
        let is_own = |cadence: u32| {
            own.iter().any(|plateau| {
                (plateau.is_exact || Some(plateau.rate) == fastest) && is_near(plateau.rate, cadence)
            })
        };
        let applies = |cadence: &u32| general.contains(cadence) || is_own(*cadence);
        let applying: Vec<_> = cadences.iter().copied().filter(applies).collect();
        grade(record, if applying.is_empty() { &cadences } else { &applying }, shape);
    }
}

/// `cadences` ascend, and there is at least one.
fn grade(record: &mut Record, cadences: &[u32], shape: &Shape) {
    for day in &mut record.days {
        let Tally { fewest_samples: fewest, most_samples: most, .. } = day.tally;
        let rate = rate(day.tally).unwrap_or(most);
        let slowest = cadences.iter().find(|cadence| rate <= **cadence || is_near(rate, **cadence));
        let expected = *slowest.unwrap_or(&cadences[cadences.len() - 1]);
        day.expected = expected;
        // An hour's worth covers jitter, and the long day at the end of summer time.
        day.sampling = if shape.samples_per_day.is_some() && most > expected + expected / 24 {
            Sampling::Over
        } else if fewest > cutoff(shape.threshold, expected) {
            if is_even(day.tally) || most <= expected + JITTER { Sampling::Full } else { Sampling::Uneven }
        } else if most <= JITTER && most < expected {
            Sampling::Spill
        } else if is_even(day.tally) || most + JITTER >= expected {
            Sampling::Short
        } else {
            Sampling::Split
        };
    }
}

/// Whether every core has more than half the samples of the best, which two dies in one day cannot give.
pub(super) fn is_even(tally: Tally) -> bool {
    u64::from(tally.fewest_samples) * 2 > u64::from(tally.most_samples) + 1
}

/// The samples of each core, if they agree or some were just delivered twice.
fn rate(Tally { fewest_samples: fewest, most_samples: most, .. }: Tally) -> Option<u32> {
    let twice = fewest.saturating_mul(2);
    if fewest > JITTER && twice.abs_diff(most) <= JITTER && most - fewest > JITTER {
        Some(fewest)
    } else {
        // Jitter lifts the best of many cores above the cadence.
        (twice > most).then_some(most - (most - fewest).min(JITTER) / 2)
    }
}

fn is_near(rate: u32, cadence: u32) -> bool {
    rate.abs_diff(cadence) <= ((f64::from(cadence) * SAME_CADENCE) as u32).max(1)
}

struct Plateau {
    /// The median of its days.
    rate: u32,
    days: usize,
    /// Whether some of its days are level to within jitter.
    is_exact: bool,
}

fn plateaus(days: &[GradedDay]) -> Vec<Plateau> {
    let rates: Vec<_> = days.iter().filter_map(|day| rate(day.tally)).collect();
    let mut found = level_stretches(&rates, PLATEAU_DAYS, PLATEAU_SPREAD);
    let mut levels: Vec<_> = found.iter().map(|plateau| plateau.rate).collect();
    levels.sort_unstable();
    let may_be_struggling = |plateau: &Plateau| {
        let reach = levels.partition_point(|level| f64::from(*level) * STRUGGLING < f64::from(plateau.rate));
        levels[..reach].last().is_some_and(|level| *level > plateau.rate && !is_near(plateau.rate, *level))
    };
    let count = found.len();
    found.retain(|plateau| !may_be_struggling(plateau));
    if found.len() < count {
        found.extend(level_stretches(&rates, EXACT_DAYS, 0.0).into_iter().filter(may_be_struggling));
    }
    found
}

/// Stretches of at least `length` rates that differ by no more than `spread` of the highest, and jitter.
fn level_stretches(mut rates: &[u32], length: usize, spread: f64) -> Vec<Plateau> {
    let mut found = Vec::new();
    while rates.len() >= length {
        let (mut low, mut high) = (rates[0], rates[0]);
        let is_level = |rate: &&u32| {
            (low, high) = (low.min(**rate), high.max(**rate));
            high - low <= JITTER || f64::from(high - low) <= f64::from(high) * spread
        };
        let days = rates.iter().take_while(is_level).count();
        if days >= length {
            let is_within_jitter = |rates: &[u32]| rates.iter().all(|rate| rate.abs_diff(rates[0]) <= JITTER);
            let is_exact = rates[..days].windows(PLATEAU_DAYS).any(is_within_jitter);
            found.push(Plateau { rate: median(&mut rates[..days].to_vec()), days, is_exact });
        }
        rates = &rates[if days >= length { days } else { 1 }..];
    }
    found
}

/// Ascending. Each is the rate of most days among those near it.
fn commonest_rates<'a>(plateaus: impl Iterator<Item = &'a Plateau>) -> Vec<u32> {
    let mut days_at = FxHashMap::<u32, usize>::default();
    plateaus.for_each(|plateau| *days_at.entry(plateau.rate).or_default() += plateau.days);
    let mut ranked: Vec<_> = days_at.into_iter().map(|(rate, days)| (days, rate)).collect();
    ranked.sort_unstable();
    let mut cadences = Vec::new();
    for (_, rate) in ranked.into_iter().rev() {
        if !cadences.iter().any(|cadence| is_near(rate, *cadence)) {
            cadences.push(rate);
        }
    }
    cadences.sort_unstable();
    cadences
}

/// For a record too short or too irregular to have a plateau: the median socket's count on the best day.
fn fullest_day(records: &[Record]) -> u32 {
    let mut counts = FxHashMap::<i32, Vec<u32>>::default();
    for day in records.iter().flat_map(|record| &record.days) {
        counts.entry(day.tally.day).or_default().push(day.tally.most_samples);
    }
    counts.values_mut().map(|counts| median(counts)).max().unwrap_or(1)
}

fn median(values: &mut [u32]) -> u32 {
    *values.select_nth_unstable(values.len() / 2).1
}
