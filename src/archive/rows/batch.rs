//! What a decoder gives: columns that keep their runs and strides.

use std::ops::Range;

use crate::archive::{Run, Stride};

/// Consecutive samples of a row group, in the file's order. Rows whose value is NULL or NaN have
/// been left out, so a batch may be empty; repeated samples have not.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    pub times: Times<'a>,
    pub values: Values<'a>,
    pub nodes: NodeIds<'a>,
}

/// In the file's unit, and not yet [checked](crate::archive::SensorFile::check_times).
#[derive(Clone, Copy, Debug)]
pub enum Times<'a> {
    /// Where the file stores long regular stretches. They need not end where a node's rows do.
    Strides(&'a [Stride]),
    Each(&'a [i64]),
}

impl Times<'_> {
    pub fn iter(self) -> impl Iterator<Item = i64> {
        let (strides, each) = match self {
            Self::Strides(strides) => (strides, &[][..]),
            Self::Each(each) => (&[][..], each),
        };
        strides.iter().flat_map(|stride| stride.times()).chain(each.iter().copied())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Values<'a> {
    /// Only under [`Reading::Presence`](super::Reading::Presence).
    Unread,
    /// A column whose type fits an `i32`.
    Integers(&'a [i32]),
    /// The same, from a page whose values all fit a byte, where that is quicker to read.
    Bytes(&'a [u8]),
    /// Any other column: wider integers, floats, decimals or numbers written as text.
    Floats(&'a [f64]),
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

    /// The same, with the runs cut further so that each lies within one of the batch's `strides`.
    #[inline]
    pub fn for_each_stride(self, mut strides: &[Stride], mut visit: impl FnMut(u32, Range<usize>, Stride)) {
        let mut visited = 0;
        self.for_each_run(|node, mut run| {
            while let [stride, later @ ..] = strides
                && !run.is_empty()
            {
                let rows = run.len().min(stride.rows - visited);
                visit(node, run.start..run.start + rows, stride.slice(visited..visited + rows));
                (run.start, visited) = (run.start + rows, visited + rows);
                if visited == stride.rows {
                    (strides, visited) = (later, 0);
                }
            }
        });
    }

    pub fn iter(self) -> impl Iterator<Item = u32> {
        let (runs, each) = match self {
            Self::Runs(runs) => (runs, &[][..]),
            Self::Each(each) => (&[][..], each),
        };
        runs.iter().flat_map(|run| std::iter::repeat_n(run.id, run.rows as usize)).chain(each.iter().copied())
    }
}
