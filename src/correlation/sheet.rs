//! Takes one sensor's rows and keeps, by node, those within a window.

use std::collections::BTreeSet;

use super::sampling::Window;
use super::series::{Reading, Series};
use crate::archive::{Batch, NANOS_PER_DAY, Result, SensorFile, Sink, Stride, Times, Values};
use crate::simd::InstructionSet;

pub struct Sheet {
    window: Window,
    isa: InstructionSet,
    /// By node id.
    pub series: Vec<Option<Series>>,
    /// The memory that the series take.
    pub bytes: usize,
    /// The UTC days with a sample, for the gate.
    pub days: BTreeSet<i32>,
    /// The first and last time in the row group so far, in the file's unit.
    seen: Option<(i64, i64)>,
}

impl Sheet {
    pub fn new(window: Window, isa: InstructionSet) -> Self {
        Self { window, isa, series: Vec::new(), bytes: 0, days: BTreeSet::new(), seen: None }
    }

    fn add_batch<T: Reading>(&mut self, batch: &Batch, values: &[T], unit: i64) {
        match batch.times {
            Times::Strides(strides) => batch.nodes.for_each_stride(strides, |node, rows, stride| {
                self.isa.run(
                    #[inline(always)]
                    || self.add_stride(node as usize, stride, &values[rows], unit),
                )
            }),
            Times::Each(times) => batch.nodes.for_each_run(|node, rows| {
                self.isa.run(
                    #[inline(always)]
                    || self.add_run(node as usize, &times[rows.clone()], &values[rows.clone()], unit),
                )
            }),
        }
    }

    #[inline(always)]
    fn add_stride<T: Reading>(&mut self, node: usize, stride: Stride, values: &[T], unit: i64) {
        self.see(stride.first, stride.last());
        let on_cadence = stride.step.checked_mul(unit) == Some(self.window.sampling.cadence);
        let length = if on_cadence { stride.rows } else { 1 };
        for (first, values) in stride.times().zip(values.chunks(length)) {
            self.add_stretch(node, first.saturating_mul(unit), values);
        }
    }

    #[inline(always)]
    fn see(&mut self, first: i64, last: i64) {
        let (least, most) = self.seen.unwrap_or((first, first));
        self.seen = Some((least.min(first), most.max(first).max(last)));
    }

    /// `unit` is the nanoseconds in one of `times`.
    #[inline(always)]
    fn add_run<T: Reading>(&mut self, node: usize, mut times: &[i64], mut values: &[T], unit: i64) {
        let cadence = self.window.sampling.cadence;
        while let Some(&first) = times.first() {
            let length = if times
                .get(1)
                .is_some_and(|next| next.wrapping_sub(first).checked_mul(unit) == Some(cadence))
            {
                regular(times, cadence / unit)
            } else {
                1
            };
            self.see(first, times[length - 1]);
            self.add_stretch(node, first.saturating_mul(unit), &values[..length]);
            (times, values) = (&times[length..], &values[length..]);
        }
    }

    /// Adds values that are `cadence` apart from the time `first` on.
    #[inline(always)]
    fn add_stretch<T: Reading>(&mut self, node: usize, first: i64, values: &[T]) {
        let Window { start, length, sampling, .. } = self.window;
        let offset = first.saturating_sub(start);
        let count_before = |limit: i64| {
            let ahead = limit.saturating_sub(offset).max(0) as u64;
            // Nearly every stretch lies on one side of a limit, and needs no division.
            match ahead {
                0 => 0,
                _ if ahead > (values.len() as u64 - 1).saturating_mul(sampling.cadence as u64) => {
                    values.len()
                }
                _ => ahead.div_ceil(sampling.cadence as u64) as usize,
            }
        };
        let inside = count_before(0)..count_before(length);
        if inside.is_empty() {
            return;
        }
        let offset_of = |index: usize| offset + index as i64 * sampling.cadence;
        let day_of = |index: usize| (start + offset_of(index)).div_euclid(NANOS_PER_DAY) as i32;
        for day in day_of(inside.start)..day_of(inside.end - 1) + 1 {
            if self.days.last() != Some(&day) {
                self.days.insert(day);
            }
        }

        if self.series.len() <= node {
            self.series.resize_with(node + 1, || None);
        }
        self.bytes -= self.series[node].as_ref().map_or(0, Series::bytes);
        let series = self.series[node].get_or_insert_with(|| Series::new(self.window));
        series.extend(offset_of(inside.start), sampling.cadence, &values[inside]);
        self.bytes += series.bytes();
    }
}

/// How many of the leading times are exactly `step` apart.
#[inline(always)]
fn regular(times: &[i64], step: i64) -> usize {
    const BLOCK: usize = 256;
    let mut length = 0;
    for block in times.chunks(BLOCK) {
        let (mut error, mut expected) = (0, times[0].wrapping_add(step.wrapping_mul(length as i64)));
        for &time in block {
            error |= time ^ expected;
            expected = expected.wrapping_add(step);
        }
        if error != 0 {
            break;
        }
        length += block.len();
    }
    let length = length.max(1);
    length + times[length - 1..].windows(2).take_while(|pair| pair[1].wrapping_sub(pair[0]) == step).count()
}

impl Sink for Sheet {
    fn batch(&mut self, file: &SensorFile, batch: &Batch) {
        match batch.values {
            Values::Integers(values) => self.add_batch(batch, values, file.unit.nanos()),
            Values::Bytes(values) => self.add_batch(batch, values, file.unit.nanos()),
            Values::Floats(values) => self.add_batch(batch, values, file.unit.nanos()),
            Values::Unread => unreachable!("the decoders read values"),
        }
    }

    fn end_row_group(&mut self, file: &SensorFile, row_group: usize) -> Result<()> {
        self.seen.take().map_or(Ok(()), |(first, last)| file.check_times(row_group, first, last))
    }
}
