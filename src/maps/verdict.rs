//! A socket's map, or the reason why it has none.

use serde::{Deserialize, Serialize};

use super::{Map, Shape};

/// A status without its particulars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    Ok,
    Incomplete,
    Renumbered,
    MissingMetric,
    UnexpectedCount,
    Ambiguous,
    NoCleanDay,
    SeveralMaps,
    NoSample,
    Unknown,
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Incomplete => "incomplete",
            Self::Renumbered => "renumbered",
            Self::MissingMetric => "missing_metric",
            Self::UnexpectedCount => "unexpected_count",
            Self::Ambiguous => "ambiguous",
            Self::NoCleanDay => "no_clean_day",
            Self::SeveralMaps => "several_maps",
            Self::NoSample => "no_sample",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Verdict {
    pub map: Option<Map>,
    /// Unknown where the rule takes no account of days.
    pub clean_days: Option<usize>,
    pub supporting_days: Option<usize>,
    pub status: String,
    pub code: Code,
}

impl Verdict {
    pub(super) const OK: &str = "ok";

    pub(super) fn new(map: Option<Map>, code: Code, status: impl Into<String>) -> Self {
        Self { map, clean_days: None, supporting_days: None, status: status.into(), code }
    }

    /// A listing's verdict: `OK`, or else that the listing does not tell.
    pub(super) fn without_days(map: Option<Map>, status: impl Into<String>) -> Self {
        let status = status.into();
        Self::new(map, if status == Self::OK { Code::Ok } else { Code::Unknown }, status)
    }

    /// Withdraws a map that cannot have any of the numbers of cores that the user gave.
    pub fn held_to_active(self, shape: &Shape) -> Self {
        let Some(map) = self.map.filter(|_| !shape.active.is_empty()) else { return self };
        let present = map.active().count();
        if shape.active.iter().any(|active| (present..=present + map.unobserved.count()).contains(active)) {
            return self;
        }
        let status =
            format!("doubtful: {present} cores are present, but active is {}", shape.active_in_words());
        Self::new(None, Code::UnexpectedCount, status)
    }
}
