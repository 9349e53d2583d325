//! What each day of a judged socket shows.

use serde::{Deserialize, Serialize};

use super::cadence::{Sampling, cutoff};
use super::record::GradedDay;
use super::stays::{Doubt, Stay};
use super::{CoreSet, Fleet, History, Map, Record};

/// Why a day is not clean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Flaw {
    Renumbered,
    MissingMetric,
    TooManyCores,
    TooFewCores,
    Doubtful,
    Oversampled,
    Undersampled,
}

impl Flaw {
    pub fn name(self) -> &'static str {
        match self {
            Self::Renumbered => "renumbered",
            Self::MissingMetric => "missing metric",
            Self::TooManyCores => "too many cores",
            Self::TooFewCores => "too few cores",
            Self::Doubtful => "doubtful",
            Self::Oversampled => "oversampled",
            Self::Undersampled => "undersampled",
        }
    }
}

/// What holds on all days of a run.
pub(super) struct Finding {
    /// Positions that the collector missed are unobserved in it.
    pub map: Map,
    pub expected_cores: u16,
    /// Of a die that is not in doubt, the silent cores that no outage explains.
    lost: Option<CoreSet>,
    /// The positions that the collector missed.
    missed: CoreSet,
    flaw: Option<Flaw>,
    is_usual_part: bool,
    /// Whether the cores could just as well be a smaller die, fitted before the stay's own or after it.
    pub may_be_another_die: bool,
}

impl Finding {
    /// `None` for a clean day.
    pub fn flaw(&self, day: &GradedDay) -> Option<Flaw> {
        match (self.flaw, day.sampling) {
            (_, Sampling::Conflicting) => Some(Flaw::Doubtful),
            // A sample or two are too few to say that the other cores have none.
            (Some(Flaw::TooFewCores | Flaw::MissingMetric), Sampling::Spill) => Some(Flaw::Undersampled),
            (Some(flaw), _) => Some(flaw),
            (None, Sampling::Full) => None,
            // Samples delivered twice look like this, and so do two dies under one name, which have more cores.
            (None, Sampling::Uneven) => (!self.is_usual_part).then_some(Flaw::Oversampled),
            (None, Sampling::Over) => Some(Flaw::Oversampled),
            (None, Sampling::Short | Sampling::Split | Sampling::Spill) => Some(Flaw::Undersampled),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct JudgedDay {
    /// Days since 1970-01-01.
    pub day: i32,
    pub map: Map,
    pub fewest_samples: u32,
    pub most_samples: u32,
    pub complete: bool,
    pub flaw: Option<Flaw>,
    pub expected_cores: u16,
    pub expected_samples: u32,
    /// The most samples that a core can have without being fully sampled.
    pub cutoff: u32,
    /// The cores with more than that. Unknown if only some have, and the source does not count each core.
    pub full_cores: Option<u16>,
    /// On a day with too few cores, those that its die lacks, if the die is known. With a missing metric,
    /// the positions missed.
    pub missing_cores: Option<CoreSet>,
}

/// Each day of a record, with the finding of its run.
pub(super) fn each_day<'a>(
    record: &'a Record,
    findings: &'a [Finding],
) -> impl Iterator<Item = (&'a GradedDay, &'a Finding)> {
    let runs = record.runs.iter().zip(findings);
    runs.flat_map(|(run, finding)| record.days_of(run).iter().map(move |day| (day, finding)))
}

impl Fleet<'_> {
    /// `history` is the one that the record was made from.
    pub fn days(&self, record: &Record, history: &History) -> Vec<JudgedDay> {
        let (findings, lags) = (self.findings(record), history.lags());
        let judge = |(day, finding): (&GradedDay, &Finding)| {
            let (tally, flaw) = (day.tally, finding.flaw(day));
            let (cutoff, cores) = (cutoff(self.shape.threshold, day.expected), finding.map.active());
            let short_cores = if tally.fewest_samples > cutoff {
                Some(CoreSet::default())
            } else if tally.most_samples <= cutoff {
                Some(cores)
            } else {
                let lags = lags[lags.partition_point(|(day, ..)| *day < tally.day)..].iter();
                let short =
                    lags.take_while(|(day, ..)| *day == tally.day).filter(|(_, most, _)| *most <= cutoff);
                short.map(|(.., cores)| *cores).reduce(CoreSet::union)
            };
            JudgedDay {
                day: tally.day,
                map: finding.map,
                fewest_samples: tally.fewest_samples,
                most_samples: tally.most_samples,
                complete: tally.complete,
                flaw,
                expected_cores: finding.expected_cores,
                expected_samples: day.expected,
                cutoff,
                full_cores: short_cores.map(|short| cores.without(short).count()),
                missing_cores: match flaw {
                    Some(Flaw::TooFewCores) => finding.lost,
                    Some(Flaw::MissingMetric) => Some(finding.missed),
                    _ => None,
                },
            }
        };
        each_day(record, &findings).map(judge).collect()
    }

    /// One for each run.
    pub(super) fn findings(&self, record: &Record) -> Vec<Finding> {
        let finding = |index| match record.stay_of(index) {
            Some(stay) => self.within_stay(record, index, stay),
            None if self.is_stated => self.as_stated(record, index),
            None => self.between_stays(record, index),
        };
        (0..record.runs.len()).map(finding).collect()
    }

    fn within_stay(&self, record: &Record, index: usize, stay: &Stay) -> Finding {
        let cores = record.runs[index].cores;
        let silent = stay.cores.without(cores);
        let mut missed = self.outages.among(silent, record.socket, record.period(&(index..index + 1)));
        let lost = silent.without(missed);
        let smaller_part = (!lost.is_empty() && !stay.whole_runs.contains(&index))
            .then(|| self.parts.fitting(cores, record.unobserved, self.shape))
            .flatten();
        let mut expected_cores = stay.expected_cores;
        let flaw = match (stay.doubt, smaller_part) {
            (Some(Doubt::Renumbered | Doubt::NoGapInFleet), _) => Some(Flaw::Renumbered),
            (Some(Doubt::MissingMetric(positions)), _) => {
                missed = missed.union(positions);
                Some(Flaw::MissingMetric)
            }
            (Some(Doubt::UnusedPositions(end)), _) => {
                missed = CoreSet::first(self.shape.cores).without(CoreSet::first(end));
                Some(Flaw::MissingMetric)
            }
            (Some(_), _) => {
                expected_cores =
                    self.parts.fitting(cores, record.unobserved, self.shape).unwrap_or(expected_cores);
                Some(self.flaw_of_count(cores, record, expected_cores).unwrap_or(Flaw::Doubtful))
            }
            // Nothing was lost if these cores had not been seen yet.
            (None, Some(part)) if index < stay.whole_runs.start => {
                expected_cores = part;
                Some(Flaw::Doubtful)
            }
            (None, _) if !lost.is_empty() => Some(Flaw::TooFewCores),
            (None, _) => (!missed.is_empty()).then_some(Flaw::MissingMetric),
        };
        Finding {
            map: self.shape.map(cores, record.unobserved.union(missed)),
            expected_cores,
            lost: stay.doubt.is_none().then_some(lost),
            missed,
            flaw,
            is_usual_part: expected_cores == self.parts.usual,
            may_be_another_die: stay.doubt.is_none() && smaller_part.is_some(),
        }
    }

    /// The run mixes dies, or has too few samples to show one.
    fn between_stays(&self, record: &Record, index: usize) -> Finding {
        let run = &record.runs[index];
        let after = record.stays.partition_point(|stay| stay.runs.start <= index);
        let beside = &record.stays[after.saturating_sub(1)..record.stays.len().min(after + 1)];
        let expected_cores = beside
            .iter()
            .map(|stay| stay.expected_cores)
            .min()
            .unwrap_or_else(|| self.parts.nearest(run.cores));
        let is_partial = record.days_of(run).iter().all(|day| !day.sampling.shows_one_die());
        let flaw = self.flaw_of_count(run.cores, record, expected_cores);
        Finding {
            map: self.shape.map(run.cores, record.unobserved),
            expected_cores,
            lost: None,
            missed: CoreSet::default(),
            flaw: flaw.or(Some(if is_partial { Flaw::Undersampled } else { Flaw::Doubtful })),
            is_usual_part: false,
            may_be_another_die: false,
        }
    }

    /// The source states the map, so it need only fit the numbers of cores that the user gave.
    fn as_stated(&self, record: &Record, index: usize) -> Finding {
        let cores = record.runs[index].cores;
        let map = self.shape.map(cores, record.unobserved);
        // Otherwise a position that is told on some days alone would read as a change of die.
        let missed = if map.unobserved.is_empty() {
            map.unobserved
        } else {
            map.unobserved.intersection(record.ever_reporting())
        };
        let possible = cores.count()..=cores.count() + map.unobserved.count();
        let fitting = self.shape.active.iter().copied().find(|active| possible.contains(active));
        let expected_cores = if self.shape.active.is_empty() {
            cores.count()
        } else {
            fitting.unwrap_or(self.parts.nearest(cores))
        };
        let flaw = if possible.contains(&expected_cores) {
            (!missed.is_empty()).then_some(Flaw::MissingMetric)
        } else if cores.count() > expected_cores {
            Some(Flaw::TooManyCores)
        } else {
            Some(Flaw::TooFewCores)
        };
        Finding {
            map,
            expected_cores,
            lost: None,
            missed,
            flaw,
            is_usual_part: true,
            may_be_another_die: false,
        }
    }

    fn flaw_of_count(&self, cores: CoreSet, record: &Record, expected: u16) -> Option<Flaw> {
        if cores.count() > expected {
            return Some(Flaw::TooManyCores);
        }
        let fits = self.parts.fitting(cores, record.unobserved, self.shape) == Some(expected);
        (cores.count() < expected && !fits).then_some(Flaw::TooFewCores)
    }
}
