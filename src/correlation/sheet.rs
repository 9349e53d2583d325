//! Takes one sensor's rows and keeps, by node, those within a window.

use std::ops::Range;

use super::fixed::Reading;
use super::sampling::Window;
use super::series::Series;
use crate::calendar::NANOS_PER_DAY;
use crate::scan::{Batch, NodeIds, SensorFile, Sink, Time, Times, Values, extremes};
use crate::simd::InstructionSet;

/// Times are checked for the cadence this many at a time. Shorter stretches go row by row.
const BLOCK_ROWS: usize = 64;

pub struct Sheet {
    window: Window,
    isa: InstructionSet,
    /// By node id.
    pub series: Vec<Series>,
    /// A bit for each UTC day with a row, from the day on which the window starts.
    days: u64,
    /// The nanoseconds of that day that come before the window.
    head: u64,
    /// The nanoseconds in a tick of the file's times.
    unit: i64,
    /// What the batch's times count from.
    base: i64,
    extremes: Option<(i64, i64)>,
}

impl Sheet {
    pub fn new(window: Window, isa: InstructionSet) -> Self {
        let head = window.start.rem_euclid(NANOS_PER_DAY).cast_unsigned();
        Self { window, isa, series: Vec::new(), days: 0, head, unit: 1, base: 0, extremes: None }
    }

    pub fn bytes(&self) -> usize {
        self.series.iter().map(Series::bytes).sum()
    }

    /// Whether two samples share a tick, and which came first has not been kept.
    pub fn lacks_lateness(&self) -> bool {
        !self.window.keeps_lateness && self.series.iter().any(Series::has_rivals)
    }

    /// The UTC days with a row, for the gate.
    pub fn days(&self) -> impl Iterator<Item = i32> {
        let first = self.window.start.div_euclid(NANOS_PER_DAY) as i32;
        (0..u64::BITS as i32).filter(|day| self.days >> day & 1 == 1).map(move |day| first + day)
    }

    fn add_batch<T: Reading>(&mut self, batch: &Batch, values: &[T]) {
        match batch.times {
            Times::Whole(times) => self.add_nodes(batch.nodes, times, values),
            Times::Narrow { base, lower_halves } => {
                self.base = base;
                self.add_nodes(batch.nodes, lower_halves, values)
            }
        }
    }

    fn add_nodes<T: Reading>(&mut self, nodes: NodeIds, times: &[impl Time], values: &[T]) {
        let isa = self.isa;
        match nodes {
            NodeIds::Each(nodes) if changes_often(nodes) && rarely_repeat(times) => isa.run(
                #[inline(always)]
                || self.add_scattered(nodes, times, values),
            ),
            NodeIds::Each(nodes) if changes_often(nodes) => isa.run(
                #[inline(always)]
                || self.add_interleaved(nodes, times, values),
            ),
            nodes => nodes.for_each_run(|node, rows| {
                isa.run(
                    #[inline(always)]
                    || self.add_run(node, &times[rows.clone()], &values[rows.clone()]),
                )
            }),
        }
    }

    #[inline(always)]
    fn add_run<T: Reading>(&mut self, node: u32, mut times: &[impl Time], mut values: &[T]) {
        let cadence = self.window.sampling.cadence;
        let step = (cadence % self.unit == 0).then_some(cadence / self.unit);
        while !times.is_empty() {
            let mut rows = step.map_or(0, |step| regular_rows(times, step));
            if rows > 0 {
                self.add_stretch(node, [times[0], times[rows - 1]], &values[..rows]);
            } else {
                rows = times.len().min(2 * BLOCK_ROWS);
                self.add_irregular(node, &times[..rows], &values[..rows]);
            }
            (times, values) = (&times[rows..], &values[rows..]);
        }
    }

    #[inline(always)]
    fn add_irregular<T: Reading>(&mut self, node: u32, times: &[impl Time], values: &[T]) {
        let (window, unit, base) = (self.window, self.unit, self.base);
        let Some((least, most)) = self.see(times) else { return };
        let offsets = times.iter().map(|&time| offset_in(&window, base + time.into(), unit));
        match [least, most].map(|time| Some(self.day_bit(offset_in(&window, time, unit)?))) {
            [Some(first), Some(last)] if first == last => self.days |= first,
            _ => offsets.clone().flatten().for_each(|offset| self.days |= self.day_bit(offset)),
        }
        let samples = offsets.zip(values).filter(|(_, value)| !value.is_filler());
        series_of(&mut self.series, node)
            .insert_all(samples.filter_map(|(offset, value)| Some((offset?, value.fixed()))), &window);
    }

    /// A file sorted by time gives all nodes for one time in a row, so each time is placed once.
    #[inline(always)]
    fn add_interleaved<T: Reading>(&mut self, nodes: &[u32], times: &[impl Time], values: &[T]) {
        let (window, unit) = (self.window, self.unit);
        self.see(times);
        series_of(&mut self.series, nodes.iter().fold(0, |most, &node| most.max(node)));
        let mut row = 0;
        while let Some(&time) = times.get(row) {
            let offset = offset_in(&window, self.base + time.into(), unit);
            self.days |= offset.map_or(0, |offset| self.day_bit(offset));
            let (place, series) = (offset.map(|offset| window.place(offset)), &mut self.series[..]);
            let rows = nodes[row..].iter().zip(&values[row..]).zip(&times[row..]);
            for ((&node, value), _) in rows.take_while(|(_, own)| **own == time) {
                if let Some(place) = place.filter(|_| !value.is_filler()) {
                    series[node as usize].insert_at(place, value.fixed(), &window);
                }
                row += 1;
            }
        }
    }

    /// Rows in no order each miss the cache, so a block's cells are asked for before any is filled.
    #[inline(always)]
    fn add_scattered<T: Reading>(&mut self, nodes: &[u32], times: &[impl Time], values: &[T]) {
        let (window, unit, base) = (self.window, self.unit, self.base);
        self.see(times);
        series_of(&mut self.series, nodes.iter().fold(0, |most, &node| most.max(node)));
        let (mut days, mut placed) = (0, [(0, (0, 0), 0); BLOCK_ROWS]);
        for ((nodes, times), values) in
            nodes.chunks(BLOCK_ROWS).zip(times.chunks(BLOCK_ROWS)).zip(values.chunks(BLOCK_ROWS))
        {
            let mut count = 0;
            for ((&node, &time), value) in nodes.iter().zip(times).zip(values) {
                let Some(offset) = offset_in(&window, base + time.into(), unit) else { continue };
                let place = window.place(offset);
                self.series[node as usize].prefetch(place.0);
                placed[count] = (node, place, value.fixed());
                (days, count) = (days | self.day_bit(offset), count + usize::from(!value.is_filler()));
            }
            for &(node, place, value) in &placed[..count] {
                self.series[node as usize].insert_at(place, value, &window);
            }
        }
        self.days |= days;
    }

    /// Notes the earliest and latest of the times, and gives them.
    #[inline(always)]
    fn see(&mut self, times: &[impl Time]) -> Option<(i64, i64)> {
        let (first, last) = extremes(self.base, times)?;
        let (least, most) = self.extremes.unwrap_or((first, last));
        self.extremes = Some((least.min(first), most.max(last)));
        Some((first, last))
    }

    #[inline(always)]
    fn day_bit(&self, offset: i64) -> u64 {
        1 << ((self.head + offset.cast_unsigned()) / NANOS_PER_DAY.cast_unsigned())
    }

    /// Adds values that are `cadence` apart, from the first of `ends` to the second.
    #[inline(always)]
    fn add_stretch<T: Reading>(&mut self, node: u32, ends: [impl Time; 2], values: &[T]) {
        self.see(&ends);
        let first = self.base + ends[0].into();
        let cadence = self.window.sampling.cadence;
        let offset = first.saturating_mul(self.unit).saturating_sub(self.window.start);
        let rows_before = |limit: i64| {
            let ahead = limit.saturating_sub(offset).max(0).cast_unsigned();
            (ahead.div_ceil(cadence.cast_unsigned()) as usize).min(values.len())
        };
        let inside @ Range { start, end } = rows_before(0)..rows_before(self.window.length);
        if !inside.is_empty() {
            let offset_of = |row: usize| offset + row as i64 * cadence;
            self.days |= 2 * self.day_bit(offset_of(end - 1)) - self.day_bit(offset_of(start));
            series_of(&mut self.series, node).extend(offset_of(start), &values[inside], &self.window);
        }
    }
}

/// The nanoseconds from the window's start, for a time within it. A time that wraps fails the check
/// at the end of the row group.
#[inline(always)]
fn offset_in(window: &Window, time: i64, unit: i64) -> Option<i64> {
    let offset = time.wrapping_mul(unit).wrapping_sub(window.start);
    (offset.cast_unsigned() < window.length.cast_unsigned()).then_some(offset)
}

#[inline(always)]
fn series_of(series: &mut Vec<Series>, node: u32) -> &mut Series {
    if series.len() <= node as usize {
        series.resize_with(node as usize + 1, Series::default);
    }
    &mut series[node as usize]
}

/// Whether the node changes too often for runs to pay.
fn changes_often(nodes: &[u32]) -> bool {
    nodes.windows(2).take(4 * BLOCK_ROWS).filter(|pair| pair[0] != pair[1]).count() > 8
}

/// Whether neighbouring rows share a time too rarely for one look-up per time to pay.
fn rarely_repeat(times: &[impl Time]) -> bool {
    times.windows(2).take(BLOCK_ROWS).filter(|pair| pair[0] == pair[1]).count() < 8
}

/// How many of the leading times are exactly `step` apart, in whole blocks.
#[inline(always)]
fn regular_rows<T: Time>(times: &[T], step: i64) -> usize {
    let mut rows = 0;
    while let Some(block) = times[rows..].first_chunk::<{ BLOCK_ROWS + 1 }>()
        && T::keep_step(block, step)
        // The ends rule out that a step wraps.
        && block[BLOCK_ROWS].into().checked_sub(block[0].into()) == Some(step * BLOCK_ROWS as i64)
    {
        rows += BLOCK_ROWS;
    }
    rows
}

impl Sink for Sheet {
    fn batch(&mut self, file: &SensorFile, batch: &Batch) {
        (self.unit, self.base) = (file.unit.nanos(), 0);
        match batch.values {
            Values::Integers(values) => self.add_batch(batch, values),
            Values::Bytes(values) => self.add_batch(batch, values),
            Values::Floats(values) => self.add_batch(batch, values),
            Values::Unread => unreachable!("the decoders read values"),
        }
    }

    fn take_extremes(&mut self) -> Option<(i64, i64)> {
        self.extremes.take()
    }
}
