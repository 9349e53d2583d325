//! The changes of a node's maps between clean days, and what each is consistent with.

use serde::{Deserialize, Serialize};

use super::findings::each_day;
use super::rules::commonest;
use super::{Flaw, Fleet, Map, Record};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    /// Sockets took each other's maps.
    Relabel,
    /// Every socket of the node changed.
    NodeSwap,
    /// Another socket kept its map.
    CpuSwap,
    /// No other socket was seen to keep its map.
    Unwitnessed,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::Relabel => "RELABEL",
            Self::NodeSwap => "NODE-SWAP",
            Self::CpuSwap => "CPU-SWAP",
            Self::Unwitnessed => "CPU-SWAP?",
        }
    }
}

/// A clean day, in days since 1970-01-01, and its map.
type CleanDay = (i32, Map);

#[derive(Serialize, Deserialize)]
pub struct Transition {
    pub before: CleanDay,
    pub after: CleanDay,
    pub class: Class,
    /// Whether, in a node swap, the socket took the old map of another.
    pub half_mirror: bool,
}

struct Change {
    /// An index into the node's records.
    socket: usize,
    before: CleanDay,
    after: CleanDay,
}

impl Fleet<'_> {
    /// The transitions of each of one node's records.
    pub fn transitions(&self, node: &[Record]) -> Vec<Vec<Transition>> {
        let sockets: Vec<_> = node.iter().map(|record| self.clean_days(record)).collect();
        let mut changes = Vec::new();
        for (socket, days) in sockets.iter().enumerate() {
            let steps = days.windows(2).filter(|step| step[0].1 != step[1].1);
            changes.extend(steps.map(|step| Change { socket, before: step[0], after: step[1] }));
        }
        changes.sort_by_key(|change| change.after.0);
        let mut transitions: Vec<_> = node.iter().map(|_| Vec::new()).collect();
        for event in changes.chunk_by(|a, b| a.after.0 == b.after.0) {
            for change @ &Change { socket, before, after } in event {
                let class = classify(change, event, &sockets);
                let half_mirror =
                    class == Class::NodeSwap && event.iter().any(|other| other.before.1 == after.1);
                transitions[socket].push(Transition { before, after, class, half_mirror });
            }
        }
        transitions
    }

    /// If there are days and none of them is clean, their number and their commonest flaw.
    pub fn lack_of_clean_days(&self, records: &[Record]) -> Option<(usize, Flaw)> {
        let mut flaws = Vec::new();
        for record in records {
            let findings = self.findings(record);
            let own: Vec<_> =
                each_day(record, &findings).map(|(day, finding)| finding.flaw(day)).collect::<Option<_>>()?;
            flaws.extend(own.chunk_by(|a, b| a == b).map(|alike| (alike[0], alike.len())));
        }
        Some((flaws.iter().map(|(_, days)| days).sum(), commonest(flaws.into_iter())?))
    }

    fn clean_days(&self, record: &Record) -> Vec<CleanDay> {
        let findings = self.findings(record);
        let clean = each_day(record, &findings).filter(|(day, finding)| finding.flaw(day).is_none());
        clean.map(|(day, finding)| (day.tally.day, finding.map)).collect()
    }
}

/// `event` holds all changes of the node that end on the same day.
fn classify(change: &Change, event: &[Change], sockets: &[Vec<CleanDay>]) -> Class {
    let sorted = |side: fn(&Change) -> Map| {
        let mut maps: Vec<_> = event.iter().map(side).collect();
        maps.sort_unstable();
        maps
    };
    let is_mirrored =
        event.iter().any(|other| (other.before.1, other.after.1) == (change.after.1, change.before.1));
    let is_passed_round = sorted(|change| change.before.1) == sorted(|change| change.after.1);
    let kept_its_map = |days: &Vec<CleanDay>| {
        let start = days.partition_point(|(day, _)| *day < change.before.0);
        let end = days.partition_point(|(day, _)| *day <= change.after.0);
        matches!(&days[start..end], [first, .., last] if first.1 == last.1)
    };
    if is_mirrored || is_passed_round {
        Class::Relabel
    } else if event.len() > 1 && event.len() == sockets.iter().filter(|days| !days.is_empty()).count() {
        Class::NodeSwap
    } else if sockets.iter().any(kept_its_map) {
        Class::CpuSwap
    } else {
        Class::Unwitnessed
    }
}
