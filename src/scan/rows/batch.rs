//! What a decoder gives: columns that keep their runs.

use std::ops::Range;

use crate::parquet::Run;
use crate::sample::Value;

/// Consecutive samples of a row group, in the file's order. Rows whose value is NULL or not finite
/// have been left out, so a batch may be empty; repeated samples have not.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    pub times: Times<'a>,
    pub values: Values<'a>,
    pub nodes: NodeIds<'a>,
}

/// In the file's unit, and not yet [checked](crate::scan::SensorFile::check_times).
#[derive(Clone, Copy, Debug)]
pub enum Times<'a> {
    Whole(&'a [i64]),
    /// Counted from `base`, where that is quicker to read.
    Narrow {
        base: i64,
        lower_halves: &'a [u32],
    },
}

impl<'a> Times<'a> {
    #[inline(always)]
    pub fn get(self, row: usize) -> Option<i64> {
        match self {
            Self::Whole(times) => times.get(row).copied(),
            Self::Narrow { base, lower_halves } => {
                lower_halves.get(row).map(|&lower| base + i64::from(lower))
            }
        }
    }

    /// The earliest and the latest.
    pub fn extremes(self) -> Option<(i64, i64)> {
        match self {
            Self::Whole(times) => extremes(0, times),
            Self::Narrow { base, lower_halves } => extremes(base, lower_halves),
        }
    }

    /// All of them whole, written to `scratch` if need be.
    #[inline(always)]
    pub fn whole(self, scratch: &'a mut Vec<i64>) -> &'a [i64] {
        match self {
            Self::Whole(times) => times,
            Self::Narrow { base, lower_halves } => {
                scratch.resize(lower_halves.len(), 0);
                scratch
                    .iter_mut()
                    .zip(lower_halves)
                    .for_each(|(time, &lower)| *time = base + i64::from(lower));
                scratch
            }
        }
    }
}

/// A time less some base: [whole](Times::Whole) from 0, or [narrow](Times::Narrow).
pub trait Time: Copy + Ord + Into<i64> {
    /// A limit on steps below which 1,024 of them cannot add up to a full turn.
    const STEP_LIMIT: u64;

    /// The OR of the steps between neighbours, each less one and wrapping. Subtractions and ORs alone,
    /// so that it vectorises on every processor.
    fn steps(times: &[Self]) -> u64;

    /// Whether each is `step` after the one before, wrapping.
    fn keep_step(times: &[Self], step: i64) -> bool;
}

macro_rules! times {
    ($($time:ty: $unsigned:ty),*) => {$(
        impl Time for $time {
            const STEP_LIMIT: u64 = 1 << (Self::BITS - 11);

            #[inline(always)]
            fn steps(times: &[Self]) -> u64 {
                let pairs = times.iter().zip(&times[1..]);
                (pairs.fold(0, |all, (&earlier, &later)| all | later.wrapping_sub(earlier).wrapping_sub(1)) as $unsigned).into()
            }

            #[inline(always)]
            fn keep_step(times: &[Self], step: i64) -> bool {
                let pairs = times.iter().zip(&times[1..]);
                pairs.fold(0, |all, (&earlier, &later)| all | later.wrapping_sub(earlier) ^ step as Self) == 0
            }
        }
    )*};
}

times!(i64: u64, u32: u32);

/// The earliest and the latest.
#[inline(always)]
pub fn extremes<T: Time>(base: i64, times: &[T]) -> Option<(i64, i64)> {
    let first = *times.first()?;
    let (least, most) =
        times.iter().fold((first, first), |(least, most), &time| (least.min(time), most.max(time)));
    Some((base + least.into(), base + most.into()))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Values<'a> {
    /// Only under [`Reading::Presence`](super::Reading::Presence), and only if none is a filler.
    Unread,
    /// A column whose type fits an `i32`.
    Integers(&'a [i32]),
    /// The same, from a page whose values all fit a byte, where that is quicker to read.
    Bytes(&'a [u8]),
    /// Any other column: wider integers, floats, decimals or numbers written as text.
    Floats(&'a [f64]),
}

impl Values<'_> {
    #[inline]
    pub fn is_filler(self, row: usize) -> bool {
        match self {
            Self::Unread => false,
            Self::Integers(values) => values[row].is_filler(),
            Self::Bytes(values) => values[row].is_filler(),
            Self::Floats(values) => values[row].is_filler(),
        }
    }
}

/// The rows' nodes, as ids of the decoder's [`Nodes`](crate::archive::Nodes).
#[derive(Clone, Copy, Debug)]
pub enum NodeIds<'a> {
    /// Where the file stores long runs. A run may go on in the next batch.
    Runs(&'a [Run]),
    Each(&'a [u32]),
}

impl NodeIds<'_> {
    /// Calls `visit` with each node and the rows of the batch over which it repeats.
    #[inline]
    pub fn for_each_run(self, mut visit: impl FnMut(u32, Range<usize>)) {
        let mut end = 0;
        let mut next = |id, rows| {
            end += rows;
            visit(id, end - rows..end)
        };
        match self {
            Self::Runs(runs) => runs.iter().for_each(|run| next(run.id, run.rows as usize)),
            Self::Each(ids) => ids.chunk_by(|a, b| a == b).for_each(|run| next(run[0], run.len())),
        }
    }

    pub fn iter(self) -> impl Iterator<Item = u32> {
        let (runs, each) = match self {
            Self::Runs(runs) => (runs, &[][..]),
            Self::Each(each) => (&[][..], each),
        };
        runs.iter().flat_map(|run| std::iter::repeat_n(run.id, run.rows as usize)).chain(each.iter().copied())
    }
}
