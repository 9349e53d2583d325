//! Which metrics, plugins, months and times a call asks for.

use globset::{Glob, GlobMatcher};

use crate::archive::{ArchiveError, Result};
use crate::calendar::{MICROS_PER_DAY, month_start};

#[derive(Clone, Debug)]
pub struct Selection {
    pub paths: Vec<String>,
    pub metrics: Patterns,
    pub plugins: Patterns,
    pub months: Patterns,
}

/// Names or globs. A name that looks like a glob also matches itself.
#[derive(Clone, Debug)]
pub struct Patterns(Vec<GlobMatcher>);

impl Patterns {
    pub fn new(argument: &'static str, texts: &[String]) -> Result<Self> {
        let compile = |text: &String| {
            Glob::new(text).map(|glob| glob.compile_matcher()).map_err(|error| ArchiveError::Argument {
                name: argument,
                requirement: format!("must be names or globs, but '{text}' is neither: {}", error.kind()),
            })
        };
        texts.iter().map(compile).collect::<Result<_>>().map(Self)
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| is_match(pattern, name))
    }

    /// The first pattern that matches none of `names`.
    pub(super) fn unmatched<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Option<&str> {
        let unmatched = self.0.iter().find(|pattern| !names.clone().any(|name| is_match(pattern, name)));
        unmatched.map(|pattern| pattern.glob().glob())
    }
}

fn is_match(pattern: &GlobMatcher, name: &str) -> bool {
    pattern.glob().glob() == name || pattern.is_match(name)
}

/// A half-open range of UTC microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    pub start: Option<i64>,
    pub stop: Option<i64>,
}

impl Window {
    pub fn is_bounded(self) -> bool {
        self != Self::default()
    }

    pub fn contains(self, time: i64) -> bool {
        self.meets(time, time)
    }

    /// Whether any time from `first` to `last`, both included, is inside.
    pub fn meets(self, first: i64, last: i64) -> bool {
        self.start.is_none_or(|start| last >= start) && self.stop.is_none_or(|stop| first < stop)
    }

    /// Whether a month, widened by some days at each end, is touched. A label that is no date may be.
    pub(super) fn meets_month(self, label: &str, margin_days: i32) -> bool {
        let Some(first) = month_start(label) else { return true };
        let length = chrono::NaiveDate::from_epoch_days(first)
            .map_or(31, |date| chrono::Datelike::num_days_in_month(&date));
        let micros = |day: i32| i64::from(day) * MICROS_PER_DAY;
        self.meets(micros(first - margin_days), micros(first + i32::from(length) + margin_days) - 1)
    }
}
