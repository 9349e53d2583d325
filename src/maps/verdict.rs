//! A socket's map, or the reason why it has none.

use serde::{Deserialize, Serialize};

use super::Map;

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
}
