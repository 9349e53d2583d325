//! Evenly spaced times, which take the same work however many they are.

use std::ops::Range;

/// One or more times that ascend by `step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride {
    pub first: i64,
    /// Positive.
    pub step: i64,
    pub rows: usize,
}

impl Stride {
    pub fn single(time: i64) -> Self {
        Self { first: time, step: 1, rows: 1 }
    }

    #[inline]
    pub fn time(self, row: usize) -> i64 {
        // Every time fits, though its distance from the first may not.
        self.first.wrapping_add(self.step.wrapping_mul(row as i64))
    }

    pub fn last(self) -> i64 {
        self.time(self.rows - 1)
    }

    pub fn times(self) -> impl Iterator<Item = i64> {
        (0..self.rows).map(move |row| self.time(row))
    }

    /// Some of the rows, and at least one.
    pub fn slice(self, rows: Range<usize>) -> Self {
        Self { first: self.time(rows.start), step: self.step, rows: rows.len() }
    }

    /// Cuts at each multiple of `period`, such as midnight.
    pub fn split(self, period: i64) -> impl Iterator<Item = Self> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let room = (start < self.rows).then(|| period - 1 - self.time(start).rem_euclid(period))?;
            let rows = start..self.rows.min(start.saturating_add((room / self.step) as usize + 1));
            start = rows.end;
            Some(self.slice(rows))
        })
    }

    /// Both as one, if `next` goes on as this does.
    pub(super) fn joined(self, next: Self) -> Option<Self> {
        let step = next.first.checked_sub(self.last()).filter(|&step| step > 0)?;
        let keeps = |stride: Self| stride.rows == 1 || stride.step == step;
        (keeps(self) && keeps(next)).then_some(Self { first: self.first, step, rows: self.rows + next.rows })
    }
}
