//! Chooses one map from a socket's clean days, or says why there is none.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::cadence::Sampling;
use super::findings::{Finding, each_day};
use super::stays::{Doubt, Stay};
use super::{Code, CoreSet, Flaw, Fleet, Record, Verdict};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    /// The map of most clean days; on a tie, the one seen first.
    Modal,
    First,
    Last,
    /// The only map of all clean days.
    Strict,
    /// A core is present if it has any sample.
    Any,
}

impl Rule {
    /// Each rule under the name that a user gives it.
    pub const NAMES: [(&str, Self); 5] = [
        ("modal", Self::Modal),
        ("first", Self::First),
        ("last", Self::Last),
        ("strict", Self::Strict),
        ("any", Self::Any),
    ];

    /// Chooses among maps that come in order of time, each with its number of days.
    pub fn choose<T: Copy + Eq + Hash>(self, runs: &[(T, usize)]) -> Option<T> {
        let first = runs.first().map(|(map, _)| *map);
        match self {
            Self::First => first,
            Self::Last => runs.last().map(|(map, _)| *map),
            Self::Strict => first.filter(|first| runs.iter().all(|(map, _)| map == first)),
            Self::Modal | Self::Any => commonest(runs.iter().copied()),
        }
    }
}

/// Cores that a rule may choose.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Candidate {
    cores: CoreSet,
    /// If not, they may be a smaller die or a dropout, and there is no map if the rule chooses them.
    is_clean: bool,
}

impl Fleet<'_> {
    pub fn map(&self, record: &Record) -> Verdict {
        let mut verdict = if self.rule == Rule::Any && !self.is_stated {
            self.map_of_any_sample(record)
        } else {
            self.map_of_clean_days(record)
        };
        if record.days.iter().any(|day| !day.tally.complete) {
            let caveat = "incomplete month: a missing metric would read as a disabled core";
            if verdict.code == Code::Ok {
                (verdict.code, verdict.status) = (Code::Incomplete, caveat.to_owned());
            } else {
                verdict.status = format!("{}; {caveat}", verdict.status);
            }
        }
        verdict
    }

    fn map_of_any_sample(&self, record: &Record) -> Verdict {
        let Some(stay) = record.stays.first() else { return Verdict::new(None, Code::NoSample, "no sample") };
        let map = Some(self.shape.map(stay.cores, record.unobserved));
        let Some(doubt) = stay.doubt else { return Verdict::new(map, Code::Ok, Verdict::OK) };
        let (code, why) = self.explain(stay, doubt);
        // The bare rule shows what it saw, unless the fleet shows that the numbers are no positions.
        Verdict::new(map.filter(|_| doubt != Doubt::Renumbered), code, format!("doubtful: {why}"))
    }

    fn map_of_clean_days(&self, record: &Record) -> Verdict {
        let findings = self.findings(record);
        let candidates: Vec<_> = (record.runs.iter().zip(&findings))
            .map(|(run, finding)| {
                let is_clean = !finding.may_be_another_die;
                let days = record.days_of(run).iter();
                let days = days.filter(|day| {
                    if is_clean { finding.flaw(day).is_none() } else { day.sampling == Sampling::Full }
                });
                (Candidate { cores: run.cores, is_clean }, days.count())
            })
            .filter(|(_, days)| *days > 0)
            .collect();
        let days_of = |wanted: &dyn Fn(&Candidate) -> bool| {
            candidates.iter().filter(|(candidate, _)| wanted(candidate)).map(|(_, days)| days).sum::<usize>()
        };
        let clean_days = days_of(&|candidate| candidate.is_clean);
        let chosen = self.rule.choose(&candidates);
        let verdict = match chosen {
            _ if clean_days == 0 && self.is_stated => self.why_no_statement_holds(record, &findings),
            _ if clean_days == 0 => self.why_none_is_clean(record, &findings),
            None => Verdict::new(None, Code::SeveralMaps, "more than one map on clean days"),
            Some(Candidate { cores, is_clean: true }) => {
                Verdict::new(Some(self.shape.map(cores, record.unobserved)), Code::Ok, Verdict::OK)
            }
            Some(Candidate { cores, .. }) => {
                let why = "may be a die of their own, or the larger one with silent sensors";
                Verdict::new(
                    None,
                    Code::Ambiguous,
                    format!("doubtful: the {} cores that report for a time {why}", cores.count()),
                )
            }
        };
        let supporting_days = days_of(&|candidate| candidate.is_clean && Some(*candidate) == chosen);
        Verdict { clean_days: Some(clean_days), supporting_days: Some(supporting_days), ..verdict }
    }

    /// Names the doubt of the longest doubted stay, or else the commonest flaw.
    fn why_none_is_clean(&self, record: &Record, findings: &[Finding]) -> Verdict {
        let days = || each_day(record, findings);
        let doubted = record.stays.iter().filter_map(|stay| Some((stay, stay.doubt?)));
        if let Some((stay, doubt)) = doubted.max_by_key(|(stay, _)| stay.full_days) {
            let (code, why) = self.explain(stay, doubt);
            let never_fits =
                days().all(|(_, finding)| !self.shape.active.contains(&finding.map.active().count()));
            let is_ruled_out = doubt == Doubt::UnexpectedCount && !self.shape.active.is_empty() && never_fits;
            return Verdict::new(
                None,
                code,
                format!("{}: {why}", if is_ruled_out { "no clean day" } else { "doubtful" }),
            );
        }
        let Some(flaw) = commonest(days().filter_map(|(day, finding)| Some((finding.flaw(day)?, 1)))) else {
            return Verdict::new(None, Code::NoSample, "no sample");
        };
        let flawed = || days().filter(|(day, finding)| finding.flaw(day) == Some(flaw));
        let expected = flawed().map(|(day, _)| day.expected).max().unwrap_or_default();
        let cadence = match self.shape.samples_per_day {
            Some(given) => format!("samples_per_day is {given}"),
            None => format!("a full day has {expected}"),
        };
        let why = match flaw {
            Flaw::Oversampled => {
                let samples = flawed().map(|(day, _)| day.tally.most_samples).max().unwrap_or_default();
                format!("up to {samples} samples a day, but {cadence}")
            }
            Flaw::Undersampled => {
                let samples = flawed().map(|(day, _)| day.tally.fewest_samples).max().unwrap_or_default();
                format!("at best {samples} samples a day, and {cadence}")
            }
            _ => {
                let counts =
                    flawed().map(|(_, finding)| ((finding.map.active().count(), finding.expected_cores), 1));
                let (cores, expected) = commonest(counts).unwrap_or_default();
                self.misfit(cores, expected)
            }
        };
        Verdict::new(None, Code::NoCleanDay, format!("no clean day: {why}"))
    }

    fn why_no_statement_holds(&self, record: &Record, findings: &[Finding]) -> Verdict {
        let flaws =
            each_day(record, findings).map(|(day, finding)| ((finding.flaw(day), finding.map.active()), 1));
        let (code, why) = match commonest(flaws) {
            None => return Verdict::new(None, Code::Unknown, "unknown: no core is active"),
            Some((Some(Flaw::Doubtful), _)) => (
                Code::Ambiguous,
                "the source has several maps for this socket; give each its own day, in a column day"
                    .to_owned(),
            ),
            Some((Some(Flaw::MissingMetric), _)) => {
                (Code::MissingMetric, "each day leaves out positions that are active on another".to_owned())
            }
            Some((_, cores)) => (
                Code::UnexpectedCount,
                format!(
                    "{} cores are present, but active is {}",
                    cores.count(),
                    self.shape.active_in_words()
                ),
            ),
        };
        Verdict::new(None, code, format!("doubtful: {why}"))
    }

    fn explain(&self, stay: &Stay, doubt: Doubt) -> (Code, String) {
        let count = stay.cores.count();
        let listed = |cores: CoreSet| format!("{:?}", cores.iter().collect::<Vec<_>>());
        let given = !self.shape.active.is_empty();
        match doubt {
            Doubt::UnexpectedCount | Doubt::NothingSilent if given => (Code::UnexpectedCount, self.misfit(count, stay.expected_cores)),
            Doubt::UnexpectedCount => (
                Code::UnexpectedCount,
                format!("{}; if the die has {count}, list that in active", self.misfit(count, stay.expected_cores)),
            ),
            Doubt::NothingSilent => (
                Code::UnexpectedCount,
                "every position reports, as when disabled cores give filler values; if none is disabled, set active".to_owned(),
            ),
            Doubt::BrokenSlice => (
                Code::UnexpectedCount,
                format!("{count} cores report, and part of a slice is silent; if dies are sold so, set slice_cores to 1"),
            ),
            Doubt::MissingMetric(cores) => (
                Code::MissingMetric,
                format!("positions {} are silent on other nodes too, so the collector may be missing them", listed(cores)),
            ),
            Doubt::UnusedPositions(end) => (
                Code::MissingMetric,
                format!("no socket reports from position {end} on; if a die has only {end} positions, set cores"),
            ),
            Doubt::Contradicted(cores) => {
                (Code::Ambiguous, format!("cores {} are silent, but this socket reports them on other days", listed(cores)))
            }
            Doubt::OneDay => (Code::Ambiguous, format!("only one day shows all {count} cores, and it may mix two dies")),
            Doubt::Renumbered => {
                (Code::Renumbered, "the cores' numbers have no gap, and the collector appears to renumber them".to_owned())
            }
            Doubt::NoGapInFleet => {
                (Code::Renumbered, "no die shows a gap between its cores, so they may be renumbered".to_owned())
            }
        }
    }

    fn misfit(&self, cores: u16, expected: u16) -> String {
        if self.shape.active.is_empty() {
            format!("{cores} cores report, but {expected} are expected")
        } else {
            format!("{cores} cores report, but active is {}", self.shape.active_in_words())
        }
    }
}

/// The value with the most weight. On a tie, the one that comes first.
pub(super) fn commonest<T: Eq + Hash>(values: impl Iterator<Item = (T, usize)>) -> Option<T> {
    let mut tally = FxHashMap::default();
    for (position, (value, weight)) in values.enumerate() {
        tally.entry(value).or_insert((0, Reverse(position))).0 += weight;
    }
    tally.into_iter().max_by_key(|(_, rank)| *rank).map(|(value, _)| value)
}
