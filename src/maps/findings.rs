//! What each day of a judged socket shows.

use serde::{Deserialize, Serialize};

use super::cadence::Sampling;
use super::record::GradedDay;
use super::stays::{Doubt, Stay};
use super::{CoreSet, Fleet, Map, Record};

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
#[derive(Serialize, Deserialize)]
pub(super) struct Finding {
    days: usize,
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

/// A socket's days, in a form that is small enough to pass on.
#[derive(Serialize, Deserialize)]
pub struct JudgedDays {
    days: Vec<GradedDay>,
    findings: Vec<Finding>,
}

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
    /// On a day with too few cores, those that its die lacks, if the die is known. With a missing metric,
    /// the positions missed.
    pub missing_cores: Option<CoreSet>,
}

impl JudgedDays {
    pub fn iter(&self) -> impl Iterator<Item = JudgedDay> {
        let findings = self.findings.iter().flat_map(|finding| std::iter::repeat_n(finding, finding.days));
        self.days.iter().zip(findings).map(|(day, finding)| {
            let flaw = finding.flaw(day);
            JudgedDay {
                day: day.tally.day,
                map: finding.map,
                fewest_samples: day.tally.fewest_samples,
                most_samples: day.tally.most_samples,
                complete: day.tally.complete,
                flaw,
                expected_cores: finding.expected_cores,
                expected_samples: day.expected,
                missing_cores: match flaw {
                    Some(Flaw::TooFewCores) => finding.lost,
                    Some(Flaw::MissingMetric) => Some(finding.missed),
                    _ => None,
                },
            }
        })
    }
}

impl Fleet<'_> {
    pub fn days(&self, record: Record) -> JudgedDays {
        JudgedDays { findings: self.findings(&record), days: record.days }
    }

    /// One for each run.
    pub(super) fn findings(&self, record: &Record) -> Vec<Finding> {
        let finding = |index| match record.stay_of(index) {
            Some(stay) => self.within_stay(record, index, stay),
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
            days: record.runs[index].days.len(),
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
            days: run.days.len(),
            map: self.shape.map(run.cores, record.unobserved),
            expected_cores,
            lost: None,
            missed: CoreSet::default(),
            flaw: flaw.or(Some(if is_partial { Flaw::Undersampled } else { Flaw::Doubtful })),
            is_usual_part: false,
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
