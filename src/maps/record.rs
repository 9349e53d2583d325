//! One socket's days, grouped so that most steps need not look at each of them.

use std::ops::Range;

use anyhow::Result;

use super::band::Tally;
use super::cadence::Sampling;
use super::stays::Stay;
use super::{CoreSet, History, Rule, Shape};

#[derive(Clone, Copy)]
pub(super) struct GradedDay {
    pub tally: Tally,
    /// The samples of a full day at the cadence in force.
    pub expected: u32,
    pub sampling: Sampling,
}

/// Successive reported days on which the same cores report.
pub(super) struct Run {
    pub cores: CoreSet,
    pub days: Range<usize>,
}

pub struct Record {
    pub(super) node: usize,
    pub(super) socket: usize,
    pub unobserved: CoreSet,
    pub(super) days: Vec<GradedDay>,
    pub(super) runs: Vec<Run>,
    pub(super) stays: Vec<Stay>,
}

impl Record {
    /// `node` is any number that the sockets of one node share.
    pub fn new(node: usize, socket: usize, history: &History, shape: &Shape, rule: Rule) -> Result<Self> {
        let days = if rule == Rule::Any { Vec::from_iter(history.pooled()) } else { history.days()? };
        let mut runs = Vec::with_capacity(1);
        let mut end = 0;
        for alike in days.chunk_by(|a, b| a.reporting == b.reporting) {
            end += alike.len();
            runs.push(Run { cores: alike[0].reporting, days: end - alike.len()..end });
        }
        let days =
            days.iter().map(|day| GradedDay { tally: day.tally, expected: 1, sampling: Sampling::Full });
        let unobserved = shape.unobserved.union(history.unobserved).intersection(CoreSet::first(shape.cores));
        let record = Self { node, socket, unobserved, days: days.collect(), runs, stays: Vec::new() };
        shape.check_positions(record.ever_reporting())?;
        Ok(record)
    }

    /// About the most memory that it holds while it is judged, when each run may become a stay.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.days.capacity() * size_of::<GradedDay>()
            + self.runs.capacity() * (size_of::<Run>() + size_of::<Stay>())
    }

    pub(super) fn ever_reporting(&self) -> CoreSet {
        self.runs.iter().fold(CoreSet::default(), |cores, run| cores.union(run.cores))
    }

    pub(super) fn days_of(&self, run: &Run) -> &[GradedDay] {
        &self.days[run.days.clone()]
    }

    /// The first and last day of some runs.
    pub(super) fn period(&self, runs: &Range<usize>) -> Period {
        let (first, last) = (self.runs[runs.start].days.start, self.runs[runs.end - 1].days.end - 1);
        Period { first: self.days[first].tally.day, last: self.days[last].tally.day }
    }

    /// The stay whose die the socket held during a run, unless that run mixes dies.
    pub(super) fn stay_of(&self, run: usize) -> Option<&Stay> {
        let stay = self.stays.get(self.stays.partition_point(|stay| stay.runs.end <= run))?;
        (stay.runs.contains(&run) && self.runs[run].cores.is_within(stay.cores)).then_some(stay)
    }
}

/// Both ends are included.
#[derive(Clone, Copy)]
pub(super) struct Period {
    pub first: i32,
    pub last: i32,
}

impl Period {
    pub fn covers(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }
}

/// The records of each node. They must be in order of node.
pub fn by_node(records: &[Record]) -> impl Iterator<Item = &[Record]> {
    records.chunk_by(|a, b| a.node == b.node)
}
