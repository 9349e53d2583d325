//! Maps that a source states outright, as a mask, a pattern or a listing does. There silence is proof.

use anyhow::{Context, Result, ensure};

use super::{CoreSet, Day, History, Map, Tally, Width};
use crate::MAX_CORES;

/// What a source says about one socket at one time.
pub enum Statement {
    /// The active positions. All others are disabled.
    Mask(CoreSet),
    Pattern(Map),
    /// Positions in neither set are unobserved.
    Listing {
        active: CoreSet,
        disabled: CoreSet,
    },
    /// No map, and the status that says why.
    Unknown(String),
}

impl Statement {
    /// Hexadecimal digits, with or without `0x`. Bit k stands for position k.
    pub fn from_hexadecimal(text: &str) -> Result<Self> {
        let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
        let refusal = || {
            format!(
                "column mask must hold whole numbers or hexadecimal text such as 0x0fef77bf, but it has '{text:.80}'"
            )
        };
        ensure!(!digits.is_empty(), refusal());
        let mut active = CoreSet::default();
        for (place, digit) in digits.chars().rev().enumerate() {
            let bits = digit.to_digit(16).with_context(refusal)?;
            for bit in (0..4).filter(|bit| bits >> bit & 1 == 1) {
                let core = u8::try_from(4 * place + bit).ok();
                active.insert(core.with_context(|| format!("a mask has more than {MAX_CORES} positions"))?);
            }
        }
        Ok(Self::Mask(active))
    }

    pub fn from_integer(bits: u128) -> Self {
        Self::Mask(CoreSet::from_word(0, bits as u64).union(CoreSet::from_word(1, (bits >> 64) as u64)))
    }
}

/// All that a source states about one socket.
#[derive(Default)]
pub struct Statements {
    /// The active cores, by day. A day may come more than once.
    days: Vec<(i32, CoreSet)>,
    unobserved: CoreSet,
    pub width: Width,
    /// The status of a statement that gave no map.
    pub unknown: Option<String>,
}

impl Statements {
    pub fn add(&mut self, day: i32, statement: Statement) {
        let all = CoreSet::first(MAX_CORES);
        let (active, disabled, width) = match statement {
            Statement::Mask(active) => (active, all.without(active), Width::OfMasks),
            Statement::Pattern(map) => (map.active(), map.disabled, Width::of_pattern(map.cores)),
            Statement::Listing { active, disabled } => {
                (active, disabled, Width::OfListings { at_least: active.union(disabled).end() })
            }
            Statement::Unknown(status) => return self.note_unknown(status),
        };
        self.width = self.width.join(width);
        // No working die has no core, so that is a reading that failed.
        if !active.is_empty() {
            self.unobserved = self.unobserved.union(all.without(active).without(disabled));
            self.days.push((day, active));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.days.extend(&other.days);
        self.unobserved = self.unobserved.union(other.unobserved);
        self.width = self.width.join(other.width);
        other.unknown.iter().for_each(|status| self.note_unknown(status.clone()));
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.days.capacity() * size_of::<(i32, CoreSet)>()
    }

    /// Each different map of a day counts as one sample of its cores, so a conflict shows in `most_samples`.
    pub fn history(&self) -> History {
        let mut days = self.days.clone();
        days.sort_unstable();
        days.dedup();
        let mut history = History::default();
        history.unobserved = self.unobserved;
        for maps in days.chunk_by(|a, b| a.0 == b.0) {
            let reporting = maps.iter().fold(CoreSet::default(), |all, (_, cores)| all.union(*cores));
            let tally =
                Tally { day: maps[0].0, fewest_samples: 1, most_samples: maps.len() as u32, complete: true };
            history.add_day(Day { reporting, tally });
        }
        history
    }

    /// Keeps the first in the alphabet, so that the order of the rows does not matter.
    fn note_unknown(&mut self, status: String) {
        self.unknown = self.unknown.take().into_iter().chain([status]).min();
    }
}
