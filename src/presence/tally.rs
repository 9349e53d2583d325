//! The first pass: from rows to spans.

use rustc_hash::FxHashMap;

use super::recount::Key;
use crate::calendar::TimeUnit;
use crate::sample::{Value, any_filler};
use crate::scan::{Batch, NodeIds, Time, Times, Values, extremes};
use crate::simd::InstructionSet;

/// A run is checked a long block at a time, and where that fails a short one.
const LONG_BLOCK_ROWS: usize = 1024;
const SHORT_BLOCK_ROWS: usize = 33;
/// A span ends at a gap of more than about this many of its steps, since the rows that fill the gap
/// may be elsewhere in the file. Single samples that drop out do not end it.
const STEPS_IN_REACH: u64 = 4;
/// Rows that give more spans than this are in no useful order.
const SPARE_SPANS: usize = 8192;
const ROWS_PER_SPAN: usize = 64;

/// Samples of one node on one day whose times strictly ascend, from `first` to `last` nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub node: u32,
    pub day: i32,
    pub first: i64,
    pub last: i64,
    pub rows: u64,
}

/// A node's span that the next row may still extend. Times are in the file's unit.
#[derive(Clone, Copy)]
struct Open {
    last: i64,
    /// The longest step that extends it: a power of two, or 0 until the node has taken a step.
    reach: u64,
    /// The last tick of the hour.
    limit: i64,
    rows: u64,
    first: i64,
}

impl Open {
    /// No time extends this.
    const NONE: Self = Self { first: 0, last: i64::MAX, reach: 0, limit: i64::MIN, rows: 0 };

    #[inline(always)]
    fn extend(&mut self, time: i64) -> bool {
        // A step that wraps passes too, but its time fails the check at the end of the row group.
        let extends = step_less_one(self.last, time) < self.reach && time <= self.limit;
        if extends {
            (self.last, self.rows) = (time, self.rows + 1);
        }
        extends
    }

    /// The [steps](Time::steps) of `times`, if all go on within reach. The ends rule out that one wraps.
    #[inline(always)]
    fn steps_within_reach<T: Time>(&self, base: i64, times: &[T]) -> Option<u64> {
        let [first, .., last] = *times else { return None };
        let goes_on = step_less_one(self.last, base + first.into()) < self.reach && first < last;
        Some(T::steps(times)).filter(|&steps| goes_on && steps < self.reach.min(T::STEP_LIMIT))
    }

    /// Whether a sample is missing at the full hour before `time`. Daily exports are cut at such hours,
    /// and the M100 archive files the sample on the cut apart from its neighbours.
    fn skips_the_hour(&self, time: i64) -> bool {
        let hour = self.limit.saturating_add(1);
        // With no gap, one of the two is within half a step of the hour.
        let nearest = time.abs_diff(hour).min(self.last.abs_diff(hour));
        time > hour && nearest.saturating_mul(5 * (self.rows - 1)) > 3 * self.last.abs_diff(self.first)
    }
}

/// `step` is at most a day.
fn reach_of(step: i64) -> u64 {
    (step.unsigned_abs() * STEPS_IN_REACH).next_power_of_two()
}

#[inline(always)]
fn step_less_one(earlier: i64, later: i64) -> u64 {
    later.wrapping_sub(earlier).wrapping_sub(1).cast_unsigned()
}

pub struct Tally {
    instructions: InstructionSet,
    unit: TimeUnit,
    /// By node id.
    open: Vec<Open>,
    spans: Vec<Span>,
    rows: usize,
    /// How many of a day's rows are fillers.
    fillers: FxHashMap<Key, u64>,
    /// The earliest and latest time in the row group so far.
    pub extremes: Option<(i64, i64)>,
}

impl Tally {
    pub fn new(instructions: InstructionSet) -> Self {
        let (open, spans, rows, fillers, extremes) = Default::default();
        Self { instructions, unit: TimeUnit::Nanos, open, spans, rows, fillers, extremes }
    }

    pub fn add(&mut self, batch: &Batch, unit: TimeUnit) {
        if unit != self.unit {
            self.close_all();
            self.unit = unit;
        }
        self.instructions.run(
            #[inline(always)]
            || {
                match batch.times {
                    Times::Whole(times) => self.add_times(batch.nodes, 0, times),
                    Times::Narrow { base, lower_halves } => self.add_times(batch.nodes, base, lower_halves),
                }
                match batch.values {
                    Values::Unread => {}
                    Values::Bytes(values) => self.add_fillers(batch, values),
                    Values::Integers(values) => self.add_fillers(batch, values),
                    Values::Floats(values) => self.add_fillers(batch, values),
                }
            },
        );
    }

    /// Whether spans are of no use for these rows.
    pub fn is_disordered(&self) -> bool {
        self.spans.len() > SPARE_SPANS + self.rows / ROWS_PER_SPAN
    }

    /// The spans, and how many of each day's rows are fillers.
    pub fn finish(mut self) -> (Vec<Span>, FxHashMap<Key, u64>) {
        self.close_all();
        (self.spans, self.fillers)
    }

    #[inline(always)]
    fn add_times<T: Time>(&mut self, nodes: NodeIds, base: i64, mut times: &[T]) {
        match nodes {
            NodeIds::Each(nodes) => self.add_rows(nodes.iter().copied(), base, times),
            NodeIds::Runs(runs) => {
                for run in runs {
                    let own;
                    (own, times) = times.split_at(run.rows as usize);
                    self.add_run(run.id, base, own);
                }
            }
        }
    }

    #[inline(always)]
    fn add_run<T: Time>(&mut self, node: u32, base: i64, times: &[T]) {
        // These may start a span.
        let (head, rest) = times.split_at(times.len().min(2));
        self.add_rows(std::iter::repeat(node), base, head);
        for block in rest.chunks(LONG_BLOCK_ROWS) {
            if let Some(steps) = self.open[node as usize].steps_within_reach(base, block) {
                self.add_ascending(node, base, block, steps);
                continue;
            }
            for block in block.chunks(SHORT_BLOCK_ROWS) {
                match self.open[node as usize].steps_within_reach(base, block) {
                    Some(steps) => self.add_ascending(node, base, block, steps),
                    None => self.add_rows(std::iter::repeat(node), base, block),
                }
            }
        }
    }

    /// Adds times whose `steps` are within the reach of the node's span. Only the full hours need a look.
    fn add_ascending<T: Time>(&mut self, node: u32, base: i64, times: &[T], steps: u64) {
        let (time, last_row) = (|row: usize| base + times[row].into(), times.len() - 1);
        self.see(time(0), time(last_row), times.len());
        // Without a gap, not even those do.
        let is_regular = time(last_row).abs_diff(time(0)) == (steps + 1) * last_row as u64;
        let open = &mut self.open[node as usize];
        if is_regular && time(0) <= open.limit && self.unit.day(time(0)) == self.unit.day(time(last_row)) {
            open.limit = self.unit.end_of_hour(time(last_row));
        }
        let mut done = 0;
        while done <= last_row {
            let open = &mut self.open[node as usize];
            let mut end = times.len();
            while open.limit < time(last_row) {
                let next = times.partition_point(|&own| base + own.into() <= open.limit);
                if time(next) != open.limit + 1 || self.unit.day(open.limit) != self.unit.day(time(next)) {
                    end = next;
                    break;
                }
                open.limit = open.limit.saturating_add(self.unit.ticks_per_hour());
            }
            if done < end {
                (open.last, open.rows) = (time(end - 1), open.rows + (end - done) as u64);
            }
            if end <= last_row {
                self.step_or_reopen(node, time(end));
            }
            done = end + 1;
        }
    }

    #[inline(always)]
    fn add_rows<T: Time>(&mut self, nodes: impl Iterator<Item = u32>, base: i64, times: &[T]) {
        let mut rows = nodes.zip(times.iter().map(|&time| base + time.into()));
        loop {
            // The inner loop keeps the slice in registers.
            let open = &mut self.open[..];
            let misfit =
                rows.find(|&(node, time)| !open.get_mut(node as usize).is_some_and(|open| open.extend(time)));
            let Some((node, time)) = misfit else { break };
            self.step_or_reopen(node, time);
        }
        if let Some((least, most)) = extremes(base, times) {
            self.see(least, most, times.len());
        }
    }

    #[inline(always)]
    fn see(&mut self, first: i64, last: i64, rows: usize) {
        let (least, most) = self.extremes.unwrap_or((first, last));
        (self.extremes, self.rows) = (Some((least.min(first), most.max(last))), self.rows + rows);
    }

    /// For a row that is a node's second, or opens an hour, or belongs to no open span.
    #[inline(never)]
    fn step_or_reopen(&mut self, node: u32, time: i64) {
        self.open.resize(self.open.len().max(node as usize + 1), Open::NONE);
        let (open, limit) = (self.open[node as usize], self.unit.end_of_hour(time));
        let is_later = open.last < time && self.unit.day(open.last) == self.unit.day(time);
        let is_near = step_less_one(open.last, time) < open.reach;
        let longest = self.unit.ticks_per_hour() / 2;
        self.open[node as usize] = if is_later && open.reach == 0 && time - open.last <= longest {
            Open { last: time, reach: reach_of(time - open.last), limit, rows: open.rows + 1, ..open }
        } else if is_later && is_near && !open.skips_the_hour(time) {
            Open { last: time, limit, rows: open.rows + 1, ..open }
        } else {
            self.close(node);
            // A lone sample may be a straggler from a span elsewhere, so the reach grows only by degrees.
            let reach = match open.rows {
                0 | 1 => (2 * open.reach).min(reach_of(longest)),
                rows => reach_of((open.last - open.first) / (rows - 1).cast_signed()),
            };
            Open { first: time, last: time, reach, limit, rows: 1 }
        };
    }

    fn close_all(&mut self) {
        (0..self.open.len() as u32).for_each(|node| self.close(node));
    }

    fn close(&mut self, node: u32) {
        let Open { first, last, rows, .. } = std::mem::replace(&mut self.open[node as usize], Open::NONE);
        // A time that saturates fails the check at the end of the row group.
        let nanos = |time: i64| time.saturating_mul(self.unit.nanos());
        if rows > 0 {
            self.spans.push(Span {
                node,
                day: self.unit.day(first),
                first: nanos(first),
                last: nanos(last),
                rows,
            });
        }
    }

    #[inline(always)]
    fn add_fillers<T: Value>(&mut self, batch: &Batch, values: &[T]) {
        if !any_filler(values) {
            return;
        }
        let unit = self.unit;
        batch.nodes.for_each_run(|node, run| {
            let blocks = values[run.clone()].chunks(SHORT_BLOCK_ROWS).zip(run.step_by(SHORT_BLOCK_ROWS));
            for (values, start) in blocks.filter(|(values, _)| any_filler(values)) {
                let fillers = values.iter().zip(start..).filter(|(value, _)| value.is_filler());
                let mut days =
                    fillers.filter_map(|(_, row)| Some(unit.day(batch.times.get(row)?))).peekable();
                while let Some(day) = days.next() {
                    let more = std::iter::from_fn(|| days.next_if_eq(&day)).count();
                    *self.fillers.entry((day, node)).or_default() += 1 + more as u64;
                }
            }
        });
    }
}
