//! The distinct times of one day, in whichever form is smaller.

use crate::calendar::NANOS_PER_DAY;
use crate::divisor::Divisor;

const DAY: u64 = NANOS_PER_DAY as u64;
/// Fewer times than this say too little about their grid.
const FEWEST_FOR_GRID: usize = 16;
/// A grid is taken early, at up to this many times the size of the list, since more times will follow.
const GRID_HEADROOM: u64 = 8;

/// Times are in nanoseconds from midnight.
#[derive(Clone, Debug)]
pub enum TimeSet {
    /// In no order, and perhaps with repeats.
    List(Vec<u64>),
    /// A bit for each `step` from `first` on.
    Grid { first: u64, step: Divisor, bits: Box<[u64]> },
}

impl Default for TimeSet {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl TimeSet {
    #[inline(always)]
    pub fn insert(&mut self, time: u64) {
        match self {
            Self::Grid { first, step, bits } if step.divide(time).1 == *first => {
                let (slot, _) = step.divide(time);
                bits[slot as usize / 64] |= 1 << (slot % 64);
            }
            Self::List(times) if times.len() < times.capacity() => times.push(time),
            _ => self.rebuild_with(time),
        }
    }

    /// Chooses the form anew. A list grows only with distinct times, however often they repeat.
    #[inline(never)]
    fn rebuild_with(&mut self, time: u64) {
        let mut times = std::mem::take(self).into_list();
        times.push(time);
        times.sort();
        times.dedup();
        let step = times.windows(2).fold(0, |step, pair| common_divisor(step, pair[1] - pair[0]));
        let words = DAY / step.max(1) / 64 + 1;
        if times.len() < FEWEST_FOR_GRID || words > GRID_HEADROOM * times.len() as u64 {
            times.reserve(times.len());
            *self = Self::List(times);
        } else {
            *self = Self::Grid {
                first: time % step,
                step: Divisor::new(step),
                bits: vec![0; words as usize].into(),
            };
            times.into_iter().for_each(|time| self.insert(time));
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::List(times), _) if times.is_empty() => self.clone_from(other),
            (Self::Grid { first, step, bits }, Self::Grid { first: start, step: stride, bits: theirs })
                if (*first, *step) == (*start, *stride) =>
            {
                bits.iter_mut().zip(theirs).for_each(|(word, theirs)| *word |= theirs)
            }
            _ => other.clone().into_list().into_iter().for_each(|time| self.insert(time)),
        }
    }

    pub fn count(self) -> u64 {
        match self {
            Self::Grid { bits, .. } => bits.iter().map(|word| u64::from(word.count_ones())).sum(),
            Self::List(mut times) => {
                times.sort();
                times.chunk_by(|a, b| a == b).count() as u64
            }
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let words = match self {
            Self::Grid { bits, .. } => bits.len(),
            Self::List(times) => times.capacity(),
        };
        size_of::<Self>() + words * size_of::<u64>()
    }

    fn into_list(self) -> Vec<u64> {
        match self {
            Self::List(times) => times,
            Self::Grid { first, step, bits } => {
                let slots = (0..bits.len() * 64).filter(|slot| bits[slot / 64] >> (slot % 64) & 1 == 1);
                slots.map(|slot| first + slot as u64 * step.value).collect()
            }
        }
    }
}

fn common_divisor(mut a: u64, mut b: u64) -> u64 {
    while a != 0 {
        (a, b) = (b % a, a);
    }
    b
}

/// A time's UTC day, and its nanoseconds from midnight.
#[inline]
pub fn split_day(nanos: i64) -> (i32, u64) {
    (nanos.div_euclid(NANOS_PER_DAY) as i32, nanos.rem_euclid(NANOS_PER_DAY) as u64)
}
