//! What a fleet's dies and days look like, and so which days are clean.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::{CoreSet, Day, History, Map};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shape {
    pub cores: u16,
    pub active: u16,
    pub slice_cores: u16,
    pub samples_per_day: u32,
    /// Positions that the source never records.
    pub unobserved: CoreSet,
}

/// Why a day is not clean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Flaw {
    TooManyCores,
    TooFewCores,
    Oversampled,
    Undersampled,
}

impl Flaw {
    pub fn name(self) -> &'static str {
        match self {
            Self::TooManyCores => "too many cores",
            Self::TooFewCores => "too few cores",
            Self::Oversampled => "oversampled",
            Self::Undersampled => "undersampled",
        }
    }
}

impl Shape {
    /// The shape as one socket's source records it, if that has no core past the die's last.
    pub fn for_history(&self, history: &History) -> Result<Self> {
        self.check_positions(history.ever_reporting())?;
        let unobserved = self.unobserved.union(history.unobserved).intersection(CoreSet::first(self.cores));
        Ok(Self { unobserved, ..*self })
    }

    /// `None` for a clean day.
    pub fn flaw(&self, day: &Day) -> Option<Flaw> {
        let reporting = day.reporting.count();
        if reporting > self.active {
            Some(Flaw::TooManyCores)
        } else if reporting + self.unobserved.without(day.reporting).count() < self.active {
            Some(Flaw::TooFewCores)
        } else if day.tally.most_samples > self.samples_per_day {
            Some(Flaw::Oversampled)
        } else if day.tally.full_cores < reporting {
            Some(Flaw::Undersampled)
        } else {
            None
        }
    }

    /// The map in which exactly these cores report.
    pub fn map(&self, reporting: CoreSet) -> Map {
        let unobserved = self.unobserved.without(reporting);
        let disabled = CoreSet::first(self.cores).without(reporting).without(unobserved);
        Map { cores: self.cores, disabled, unobserved }
    }

    pub(super) fn check_positions(&self, cores: CoreSet) -> Result<()> {
        match cores.without(CoreSet::first(self.cores)).iter().last() {
            Some(core) => bail!(
                "core {core} is past the {} positions of a die, which count from 0; raise cores to at least {}",
                self.cores,
                u16::from(core) + 1
            ),
            None => Ok(()),
        }
    }
}
