//! The second pass: the distinct timestamps of the days whose spans overlap.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::tally::Span;
use crate::archive::{Batch, NANOS_PER_DAY, TimeUnit};

/// The memory that one recount may plan to use. A fleet's month on a 20 s grid takes half of it.
const BUDGET_BYTES: u64 = 32 << 20;

/// Some of a sensor's tangled days.
pub struct Recount {
    /// The spacing, in nanoseconds, that the sensor's samples seem to keep.
    step: i64,
    days: Vec<Span>,
    seen: FxHashMap<(u32, i32), Seen>,
}

impl Recount {
    /// The spacing that the ends of all spans keep. Only a guess: [`Seen`] copes with a wrong one.
    fn guess_step(spans: &[Span]) -> i64 {
        let ends = spans.iter().flat_map(|span| [span.first, span.last]);
        ends.fold(NANOS_PER_DAY, |mut step, mut time| {
            while step != 0 {
                (time, step) = (step, time.rem_euclid(step));
            }
            time
        })
    }

    /// Divides the tangled ones among `days` into recounts that fit the budget, each of as few
    /// dates as can be, so that it reads few row groups.
    pub fn plan(days: &[Span], spans: &[Span]) -> Vec<Self> {
        let mut tangled: Vec<_> = days.iter().filter(|day| day.tangled).collect();
        if tangled.is_empty() {
            return Vec::new();
        }
        let step = Self::guess_step(spans);
        tangled.sort_by_key(|span| span.day);
        let (mut plans, mut bytes) = (Vec::new(), u64::MAX);
        for day in tangled {
            let needed = (size_of::<Seen>() as u64).saturating_add(Seen::words(day, step).min(day.rows) * 8);
            bytes = bytes.saturating_add(needed);
            if bytes > BUDGET_BYTES {
                plans.push(Self { step, days: Vec::new(), seen: FxHashMap::default() });
                bytes = needed;
            }
            plans.last_mut().into_iter().for_each(|plan| plan.days.push(*day));
        }
        plans
    }

    pub fn dates(&self) -> RangeInclusive<i32> {
        self.days.first().map_or(0, |span| span.day)..=self.days.last().map_or(0, |span| span.day)
    }

    pub fn add(&mut self, batch: &Batch, unit: TimeUnit) {
        // Allocated late, since a recount may wait long for its turn.
        if self.seen.is_empty() {
            self.seen
                .extend(self.days.iter().map(|span| ((span.node, span.day), Seen::new(span, self.step))));
        }
        for (node, time) in batch.nodes.iter().zip(batch.times.iter()) {
            let time = time.saturating_mul(unit.nanos());
            if let Some(seen) = self.seen.get_mut(&(node, TimeUnit::Nanos.day(time))) {
                seen.insert(time);
            }
        }
    }

    /// The distinct samples of each node and day.
    pub fn into_counts(self) -> impl Iterator<Item = ((u32, i32), u64)> {
        self.seen.into_iter().map(|(key, seen)| (key, seen.count()))
    }
}

/// A set of times, in whichever form is smaller.
enum Seen {
    /// A bit for each `step` from `first` on.
    Grid {
        first: i64,
        step: i64,
        bits: Vec<u64>,
    },
    List(Vec<i64>),
}

impl Seen {
    fn words(span: &Span, step: i64) -> u64 {
        span.last.abs_diff(span.first) / step.unsigned_abs() / 64 + 1
    }

    fn new(span: &Span, step: i64) -> Self {
        /// A claimed row count is not allocated in advance beyond this.
        const RESERVED_ROWS: u64 = 1 << 17;
        match Self::words(span, step) {
            words if words <= span.rows.min(BUDGET_BYTES / 8) => {
                Self::Grid { first: span.first, step, bits: vec![0; words as usize] }
            }
            _ => Self::List(Vec::with_capacity(span.rows.min(RESERVED_ROWS) as usize)),
        }
    }

    fn insert(&mut self, time: i64) {
        match self {
            Self::Grid { first, step, bits } => {
                let (slot, rest) = ((time - *first) / *step, (time - *first) % *step);
                match bits.get_mut(slot as usize / 64) {
                    Some(word) if rest == 0 => *word |= 1 << (slot % 64),
                    _ => {
                        let slots =
                            (0..bits.len() * 64).filter(|slot| bits[slot / 64] >> (slot % 64) & 1 == 1);
                        *self = Self::List(
                            slots.map(|slot| *first + slot as i64 * *step).chain([time]).collect(),
                        );
                    }
                }
            }
            Self::List(times) => {
                // Grows only with distinct times, however often they repeat.
                if times.len() == times.capacity() {
                    times.sort_unstable();
                    times.dedup();
                    times.reserve(times.len());
                }
                times.push(time);
            }
        }
    }

    fn count(self) -> u64 {
        match self {
            Self::Grid { bits, .. } => bits.iter().map(|word| u64::from(word.count_ones())).sum(),
            Self::List(mut times) => {
                times.sort_unstable();
                times.chunk_by(|a, b| a == b).count() as u64
            }
        }
    }
}
