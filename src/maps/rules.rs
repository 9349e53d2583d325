//! Chooses one map from a socket's days.

use std::cmp::Reverse;
use std::hash::Hash;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{CoreSet, Day, Flaw, History, Shape};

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

#[derive(Clone, Copy)]
pub struct Map {
    pub cores: u16,
    pub disabled: CoreSet,
    pub unobserved: CoreSet,
}

impl Map {
    const ACTIVE: u8 = b'1';
    const DISABLED: u8 = b'0';
    const UNOBSERVED: u8 = b'?';

    /// A character a position, from core 0 on.
    pub fn pattern(&self) -> String {
        let mut marks = vec![Self::ACTIVE; usize::from(self.cores)];
        self.disabled.iter().for_each(|core| marks[usize::from(core)] = Self::DISABLED);
        self.unobserved.iter().for_each(|core| marks[usize::from(core)] = Self::UNOBSERVED);
        marks.into_iter().map(char::from).collect()
    }

    pub fn from_pattern(pattern: &str) -> Self {
        let marks = || (0..=u8::MAX).zip(pattern.bytes());
        let marked = |wanted| marks().filter(|(_, mark)| *mark == wanted).map(|(core, _)| core).collect();
        Self {
            cores: marks().count() as u16,
            disabled: marked(Self::DISABLED),
            unobserved: marked(Self::UNOBSERVED),
        }
    }

    pub fn active(&self) -> CoreSet {
        CoreSet::first(self.cores).without(self.disabled).without(self.unobserved)
    }

    /// The slices whose cores are all disabled.
    pub fn disabled_slices(&self, slice_cores: u16) -> CoreSet {
        let is_disabled = |slice: &u16| {
            (slice * slice_cores..(slice + 1) * slice_cores).all(|core| self.disabled.contains(core as u8))
        };
        (0..self.cores / slice_cores).filter(is_disabled).map(|slice| slice as u8).collect()
    }
}

/// A socket's map, or the reason why it has none.
pub struct Verdict {
    pub map: Option<Map>,
    /// Unknown where the rule takes no account of days.
    pub clean_days: Option<usize>,
    pub supporting_days: Option<usize>,
    pub status: String,
}

impl Verdict {
    pub(super) const OK: &str = "ok";

    pub(super) fn without_days(map: Option<Map>, status: impl Into<String>) -> Self {
        Self { map, clean_days: None, supporting_days: None, status: status.into() }
    }
}

pub fn map_of_history(history: &History, shape: &Shape, rule: Rule) -> Result<Verdict> {
    let shape = &shape.for_history(history)?;
    let mut verdict = match rule {
        Rule::Any => from_any_sample(history.ever_reporting(), shape),
        _ => from_clean_days(&history.days()?, shape, rule),
    };
    if !history.is_complete() {
        let caveat = "incomplete month: a missing metric would read as a disabled core";
        verdict.status = match verdict.status.as_str() {
            Verdict::OK => caveat.to_owned(),
            status => format!("{status}; {caveat}"),
        };
    }
    Ok(verdict)
}

fn from_any_sample(reporting: CoreSet, shape: &Shape) -> Verdict {
    let (map, count) = (shape.map(reporting), reporting.count());
    if count == 0 {
        Verdict::without_days(None, "no sample")
    } else if (count..=count + map.unobserved.count()).contains(&shape.active) {
        Verdict::without_days(Some(map), Verdict::OK)
    } else {
        Verdict::without_days(
            Some(map),
            format!("doubtful: {count} cores report, but active is {}", shape.active),
        )
    }
}

fn from_clean_days(days: &[Day], shape: &Shape, rule: Rule) -> Verdict {
    let clean: Vec<_> =
        days.iter().filter(|day| shape.flaw(day).is_none()).map(|day| day.reporting).collect();
    let chosen = match rule {
        Rule::First => clean.first().copied(),
        Rule::Last => clean.last().copied(),
        Rule::Strict => clean.first().copied().filter(|first| clean.iter().all(|cores| cores == first)),
        Rule::Modal | Rule::Any => commonest(clean.iter().copied()),
    };
    let status = match chosen {
        Some(_) => Verdict::OK.to_owned(),
        None if clean.is_empty() => why_none_is_clean(days, shape),
        None => "more than one map on clean days".to_owned(),
    };
    Verdict {
        map: chosen.map(|cores| shape.map(cores)),
        clean_days: Some(clean.len()),
        supporting_days: Some(clean.iter().filter(|cores| Some(**cores) == chosen).count()),
        status,
    }
}

/// Describes the commonest flaw by the argument that would change it.
fn why_none_is_clean(days: &[Day], shape: &Shape) -> String {
    let Some(flaw) = commonest(days.iter().filter_map(|day| shape.flaw(day))) else {
        return "no sample".to_owned();
    };
    let flawed = || days.iter().filter(|day| shape.flaw(day) == Some(flaw));
    let expected = shape.samples_per_day;
    match flaw {
        Flaw::TooManyCores | Flaw::TooFewCores => {
            let cores = commonest(flawed().map(|day| day.reporting.count())).unwrap_or_default();
            format!("no clean day: {cores} cores report, but active is {}", shape.active)
        }
        Flaw::Oversampled => {
            let samples = flawed().map(|day| day.tally.most_samples).max().unwrap_or_default();
            format!("no clean day: up to {samples} samples a day, but samples_per_day is {expected}")
        }
        Flaw::Undersampled => {
            let samples = flawed().map(|day| day.tally.fewest_samples).max().unwrap_or_default();
            format!("no clean day: at best {samples} samples a day, and samples_per_day is {expected}")
        }
    }
}

/// On a tie, the one that comes first.
fn commonest<T: Eq + Hash>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut tally = FxHashMap::default();
    for (position, value) in values.enumerate() {
        tally.entry(value).or_insert((0, Reverse(position))).0 += 1;
    }
    tally.into_iter().max_by_key(|(_, rank)| *rank).map(|(value, _)| value)
}
