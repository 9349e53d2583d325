//! The first pass: from rows to spans.

use rustc_hash::FxHashMap;

use crate::archive::{Batch, NodeIds, Stride, TimeUnit, Times};
use crate::simd::InstructionSet;

/// Runs shorter than this are cheaper to take row by row.
const SHORTEST_RUN: usize = 16;
/// How many spans a tally keeps apart. Beyond that it joins those of a day, which bounds its
/// memory when rows come in no order.
const SEPARATE_SPANS: usize = 8192;

/// Samples of one node on one day, with the first and last of their times in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub node: u32,
    pub day: i32,
    pub first: i64,
    pub last: i64,
    pub rows: u64,
    /// Whether some of the rows may repeat others.
    pub tangled: bool,
}

impl Span {
    fn join(&mut self, other: &Self) {
        self.tangled |= other.tangled || (other.first <= self.last && self.first <= other.last);
        self.first = self.first.min(other.first);
        self.last = self.last.max(other.last);
        self.rows += other.rows;
    }
}

/// Joins a sensor's spans into one for each node and day, in that order.
pub fn join_days(spans: &mut [Span]) -> Vec<Span> {
    // One number, which sorts without branches. The day follows from the time.
    spans.sort_unstable_by_key(|span| (i128::from(span.node) << 64) + i128::from(span.first));
    let days = spans.chunk_by(|a, b| (a.node, a.day) == (b.node, b.day)).map(|spans| {
        let mut day = spans[0];
        spans[1..].iter().for_each(|span| day.join(span));
        day
    });
    days.collect()
}

/// A node's span that the next row may still extend. Times are in the file's unit.
#[derive(Clone, Copy)]
struct Open {
    first: i64,
    last: i64,
    /// The last tick of the day.
    limit: i64,
    rows: u64,
}

impl Open {
    /// No time extends this.
    const NONE: Self = Self { first: 0, last: i64::MAX, limit: i64::MIN, rows: 0 };

    #[inline]
    fn is_extended_by(&self, time: i64) -> bool {
        self.last < time && time <= self.limit
    }
}

pub struct Tally {
    instructions: InstructionSet,
    /// By node id.
    open: Vec<Open>,
    open_nodes: Vec<u32>,
    /// The earliest and latest time in the row group's closed spans.
    seen: Option<(i64, i64)>,
    separate: Vec<Span>,
    joined: FxHashMap<(u32, i32), Span>,
}

impl Tally {
    pub fn new(instructions: InstructionSet) -> Self {
        Self {
            instructions,
            open: Vec::new(),
            open_nodes: Vec::new(),
            seen: None,
            separate: Vec::new(),
            joined: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, batch: &Batch, unit: TimeUnit) {
        match (batch.nodes, batch.times) {
            (nodes, Times::Strides(strides)) => {
                nodes.for_each_stride(strides, |node, _, stride| self.add_stride(node, stride, unit))
            }
            (NodeIds::Each(nodes), Times::Each(times)) => {
                nodes.iter().zip(times).for_each(|(&node, &time)| self.add_row(node, time, unit))
            }
            (runs, Times::Each(times)) => {
                runs.for_each_run(|node, rows| self.add_run(node, &times[rows], unit))
            }
        }
    }

    /// Ends a row group, and gives the earliest and latest time in it.
    pub fn close_all(&mut self, unit: TimeUnit) -> Option<(i64, i64)> {
        while let Some(node) = self.open_nodes.pop() {
            self.close(node, unit);
        }
        self.seen.take()
    }

    pub fn into_spans(self) -> impl Iterator<Item = Span> {
        self.separate.into_iter().chain(self.joined.into_values())
    }

    fn add_stride(&mut self, node: u32, stride: Stride, unit: TimeUnit) {
        for same_day in stride.split(unit.ticks_per_day()) {
            self.add_row(node, same_day.first, unit);
            let open = &mut self.open[node as usize];
            open.last = same_day.last();
            open.rows += same_day.rows as u64 - 1;
        }
    }

    fn add_run(&mut self, node: u32, mut times: &[i64], unit: TimeUnit) {
        if times.len() < SHORTEST_RUN
            || !self.instructions.run(
                #[inline(always)]
                || ascends(times),
            )
        {
            return times.iter().for_each(|&time| self.add_row(node, time, unit));
        }
        while let [first, rest @ ..] = times {
            self.add_row(node, *first, unit);
            let open = &mut self.open[node as usize];
            let same_day;
            (same_day, times) = rest.split_at(rest.partition_point(|&time| time <= open.limit));
            open.last = *same_day.last().unwrap_or(first);
            open.rows += same_day.len() as u64;
        }
    }

    #[inline]
    fn add_row(&mut self, node: u32, time: i64, unit: TimeUnit) {
        match self.open.get_mut(node as usize) {
            Some(open) if open.is_extended_by(time) => (open.last, open.rows) = (time, open.rows + 1),
            _ => self.reopen(node, time, unit),
        }
    }

    #[inline(never)]
    fn reopen(&mut self, node: u32, time: i64, unit: TimeUnit) {
        self.open.resize(self.open.len().max(node as usize + 1), Open::NONE);
        if self.open[node as usize].rows == 0 {
            self.open_nodes.push(node);
        } else {
            self.close(node, unit);
        }
        let ticks_per_day = unit.ticks_per_day();
        let limit = time.saturating_add(ticks_per_day - 1 - time.rem_euclid(ticks_per_day));
        self.open[node as usize] = Open { first: time, last: time, limit, rows: 1 };
    }

    fn close(&mut self, node: u32, unit: TimeUnit) {
        let Open { first, last, rows, .. } = std::mem::replace(&mut self.open[node as usize], Open::NONE);
        self.seen = Some(self.seen.map_or((first, last), |(min, max)| (min.min(first), max.max(last))));
        // A time that saturates fails the check at the end of the row group.
        let nanos = |time: i64| time.saturating_mul(unit.nanos());
        let span =
            Span { node, day: unit.day(first), first: nanos(first), last: nanos(last), rows, tangled: false };
        if self.separate.len() < SEPARATE_SPANS {
            self.separate.push(span);
        } else {
            self.joined.entry((node, span.day)).and_modify(|day| day.join(&span)).or_insert(span);
        }
    }
}

/// Whether a batch's times strictly ascend. It may deny that for steps of over 2^47 ticks.
///
/// Subtractions and ORs alone, so that it vectorises on every processor. Steps that small cannot
/// add up to a full turn of 64 bits within a batch, so comparing the ends rules out wrapping.
#[inline(always)]
fn ascends(times: &[i64]) -> bool {
    let steps =
        times.iter().zip(&times[1..]).map(|(earlier, later)| later.wrapping_sub(*earlier).wrapping_sub(1));
    steps.fold(0, |all, step| all | step) >> 47 == 0 && times.first() < times.last()
}
