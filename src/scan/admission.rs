//! Takes a month through the gate: one copy after another, until a scan confirms one.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::{MonthFiles, OnIncomplete, Sensor};
use crate::archive::{ArchiveError, Fault, FaultKind, Problem, Refusal, Result};

/// The copies of a month that are worth scanning. Scan [`next_copy`](Self::next_copy), hand the
/// outcome to [`judge`](Self::judge), and return no row before that accepts it.
#[derive(Debug)]
pub struct Admission {
    on_incomplete: OnIncomplete,
    /// The copy at the front is the one being scanned.
    candidates: VecDeque<Candidate>,
    /// Why the best of the copies that are out of the running failed.
    refusal: Option<Refusal>,
}

#[derive(Debug)]
struct Candidate {
    files: Arc<MonthFiles>,
    may_be_complete: bool,
}

impl Admission {
    /// `copies` are ranked, the best first.
    pub(super) fn new(on_incomplete: OnIncomplete, copies: Vec<MonthFiles>) -> Self {
        let mut admission = Self { on_incomplete, candidates: VecDeque::new(), refusal: None };
        for copy in copies {
            let may_be_complete = copy.refusal.is_empty();
            if may_be_complete
                || (on_incomplete == OnIncomplete::Allow && copy.refusal.problems().next().is_none())
            {
                admission.candidates.push_back(Candidate { files: Arc::new(copy), may_be_complete });
            } else {
                admission.refusal.get_or_insert(copy.refusal);
            }
        }
        admission
    }

    /// The copy to scan now. `None` means that the month is skipped, an error that it is refused.
    pub fn next_copy(&self) -> Result<Option<Arc<MonthFiles>>> {
        match (self.candidates.front(), &self.refusal) {
            (Some(candidate), _) => Ok(Some(candidate.files.clone())),
            (None, Some(refusal)) if !self.may_skip(refusal) => {
                Err(ArchiveError::Refused(Box::new(refusal.clone())))
            }
            (None, _) => Ok(None),
        }
    }

    /// Judges the scan of the last [`next_copy`](Self::next_copy): the UTC days on which each of
    /// its sensors has a sample, or the error that stopped it.
    ///
    /// `Some(complete)` accepts the scan. After `None`, drop its results and ask for the next copy.
    pub fn judge(&mut self, scan: Result<Vec<BTreeSet<i32>>>) -> Result<Option<bool>> {
        let Some(Candidate { files, may_be_complete }) = self.candidates.pop_front() else { return Ok(None) };
        let faults = match scan {
            Ok(days) => day_faults(&files, &days),
            Err(ArchiveError::File { metric, path, problem, .. }) if problem.is_damage() => {
                vec![Fault { metric, kind: FaultKind::Unreadable { path, problem } }]
            }
            Err(error) => return Err(error),
        };
        let refusal = Refusal { faults, ..files.refusal.clone() };
        if refusal.is_empty() {
            return Ok(Some(may_be_complete));
        }
        if self.on_incomplete == OnIncomplete::Allow && refusal.problems().next().is_none() {
            let hopeful = self.candidates.iter().take_while(|other| other.may_be_complete).count();
            if hopeful == 0 {
                return Ok(Some(false));
            }
            self.candidates.insert(hopeful, Candidate { files, may_be_complete: false });
        } else {
            self.refusal = Some(refusal);
        }
        Ok(None)
    }

    /// A file that is forbidden, compressed or of another schema needs the user, not a skip.
    fn may_skip(&self, refusal: &Refusal) -> bool {
        self.on_incomplete == OnIncomplete::Skip && refusal.problems().all(Problem::is_damage)
    }
}

/// The required sensors that lack a day that another has.
fn day_faults(files: &MonthFiles, days: &[BTreeSet<i32>]) -> Vec<Fault> {
    let all: BTreeSet<i32> = days.iter().flatten().copied().collect();
    // A period may fall in an outage.
    let is_cut = |sensor: &Sensor| sensor.files.iter().any(|file| file.period != (i64::MIN..=i64::MAX));
    if all.is_empty() && files.sensors.iter().any(is_cut) {
        return Vec::new();
    }
    let required = files.sensors.iter().zip(days).filter(|(sensor, _)| sensor.required);
    let faults = required.filter_map(|(sensor, own)| {
        let kind =
            if own.is_empty() { FaultKind::Empty } else { FaultKind::LacksDay(*all.difference(own).next()?) };
        Some(Fault { metric: sensor.metric.clone(), kind })
    });
    faults.collect()
}
