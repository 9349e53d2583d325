//! One sensor's temperatures within a window, in any order of arrival.

use super::fixed::{Cell, Cells, Fixed, Reading, with_cells};
use super::sampling::Window;
use crate::simd::prefetch;

/// A series gets a cell for each tick once it has a sample for one tick in this many.
const TICKS_PER_LISTED_SAMPLE: usize = 64;

/// Nanoseconds from the window's start, and a value.
pub type Sample = (i64, Fixed);

#[derive(Clone)]
pub struct Series {
    /// The first sample of each tick. Empty while the series is sparse.
    cells: Cells,
    /// How late in its tick each of those came. Empty while all are on time, or if that is not kept.
    lateness: Vec<u32>,
    /// The samples that are in no cell.
    listed: Vec<Sample>,
}

impl Default for Series {
    fn default() -> Self {
        Self { cells: Cells::Bytes(Vec::new()), lateness: Vec::new(), listed: Vec::new() }
    }
}

impl Series {
    pub fn bytes(&self) -> usize {
        self.cells.bytes() + size_of_val(&self.lateness[..]) + self.listed.capacity() * size_of::<Sample>()
    }

    pub fn has_cells(&self) -> bool {
        self.cells.len() > 0
    }

    pub fn is_empty(&self) -> bool {
        !self.has_cells() && self.listed.is_empty()
    }

    /// Whether some tick has two samples that differ.
    pub fn has_rivals(&self) -> bool {
        self.has_cells() && !self.listed.is_empty()
    }

    #[inline(always)]
    pub fn prefetch(&self, tick: usize) {
        with_cells!(&self.cells, cells => cells.get(tick).map(prefetch));
    }

    /// Adds a temperature at `offset` nanoseconds into the window.
    pub fn insert(&mut self, offset: i64, value: Fixed, window: &Window) {
        self.insert_at(window.place(offset), value, window);
    }

    /// The same, given its [place](Window::place).
    #[inline(always)]
    pub fn insert_at(&mut self, (tick, lateness): (usize, u32), value: Fixed, window: &Window) {
        let kept = window.kept(lateness);
        if !with_cells!(&mut self.cells, cells => fill_if_free(cells, &mut self.lateness, tick, kept, value))
        {
            self.insert_any(tick, lateness, value, window);
        }
    }

    /// The same for many, with the cells' type settled once.
    #[inline(always)]
    pub fn insert_all(&mut self, samples: impl Iterator<Item = (i64, Fixed)>, window: &Window) {
        let mut placed = samples.map(|(offset, value)| (window.place(offset), value));
        loop {
            let late = &mut self.lateness[..];
            let misfit = with_cells!(&mut self.cells, cells => {
                let cells = &mut cells[..];
                placed.find(|&((tick, lateness), value)| !fill_if_free(cells, late, tick, window.kept(lateness), value))
            });
            let Some(((tick, lateness), value)) = misfit else { return };
            self.insert_any(tick, lateness, value, window);
        }
    }

    #[inline(never)]
    fn insert_any(&mut self, tick: usize, lateness: u32, value: Fixed, window: &Window) {
        if !self.has_cells() {
            self.listed.push((window.offset(tick, lateness), value));
            return self.expect(0, window);
        }
        let (mut first, mut later) = ((window.kept(lateness), value), None);
        if let Some(earlier) = self.at(tick).filter(|&earlier| earlier != first) {
            (first, later) = (first.min(earlier), Some(first.max(earlier)));
        }
        self.listed.extend(later.map(|(lateness, value)| (window.offset(tick, lateness), value)));
        self.cells.make_room_for(first.1);
        with_cells!(&mut self.cells, cells => cells[tick] = Cell::truncate(first.1));
        self.set_lateness(tick..tick + 1, first.0, window);
    }

    /// Adds values that are `cadence` apart from `offset` on and lie within the window. Fillers are left out.
    #[inline(always)]
    pub fn extend<T: Reading>(&mut self, offset: i64, values: &[T], window: &Window) {
        if !self.has_cells() && values.iter().any(|value| value.is_temperature()) {
            self.expect(values.len(), window);
        }
        let (tick, lateness) = window.place(offset);
        let ticks = tick..tick + values.len();
        if self.has_cells() && with_cells!(&self.cells, cells => are_free(&cells[ticks.clone()])) {
            // A failed copy is overwritten by the next.
            while let Some(misfit) =
                with_cells!(&mut self.cells, cells => copy(&mut cells[ticks.clone()], values))
            {
                self.cells.make_room_for(misfit);
            }
            return self.set_lateness(ticks, window.kept(lateness), window);
        }
        for (tick, value) in ticks.zip(values).filter(|(_, value)| !value.is_filler()) {
            self.insert_at((tick, lateness), value.fixed(), window);
        }
    }

    pub fn add_all(&mut self, other: &Self, window: &Window) {
        if self.is_empty() {
            return self.clone_from(other);
        }
        other.samples(window).for_each(|(offset, value)| self.insert(offset, value, window));
    }

    /// A cell for each tick, with its first sample; or the time of two samples that disagree.
    pub fn into_cells(mut self, window: &Window) -> Result<Cells, i64> {
        if !self.has_cells() {
            self.make_cells(window);
        }
        let mut rivals = std::mem::take(&mut self.listed);
        let firsts: Vec<_> =
            rivals.iter().filter_map(|&(offset, _)| self.sample(window.place(offset).0, window)).collect();
        rivals.extend(firsts);
        sort_distinct(rivals, window).map(|_| self.cells)
    }

    /// The place and value of each slot in use, ascending; or the time of two samples that disagree.
    pub fn into_slots(self, window: &Window) -> Result<Vec<(i64, Fixed)>, i64> {
        let samples = sort_distinct(self.samples(window).collect(), window)?;
        let (mut slots, mut rest, length) = (Vec::new(), &samples[..], window.sampling.slot_length());
        while let Some(&(offset, first)) = rest.first() {
            let (slot, own);
            slot = offset / length;
            (own, rest) =
                rest.split_at(rest.iter().take_while(|sample| sample.0 < (slot + 1) * length).count());
            if window.uses(slot) {
                let mean =
                    |_| own.iter().map(|sample| i128::from(sample.1)).sum::<i128>() / own.len() as i128;
                slots.push((slot, window.sampling.grid.map(mean).map_or(first, |mean| mean as Fixed)));
            }
        }
        Ok(slots)
    }

    /// Makes the cells, if they are worth it with `more` samples.
    fn expect(&mut self, more: usize, window: &Window) {
        if self.listed.len() + more > window.ticks / TICKS_PER_LISTED_SAMPLE {
            self.make_cells(window);
        }
    }

    fn make_cells(&mut self, window: &Window) {
        self.cells = Cells::Bytes(vec![Cell::SILENT; window.ticks]);
        std::mem::take(&mut self.listed)
            .into_iter()
            .for_each(|(offset, value)| self.insert(offset, value, window));
    }

    fn set_lateness(&mut self, ticks: std::ops::Range<usize>, lateness: u32, window: &Window) {
        if lateness > 0 || !self.lateness.is_empty() {
            self.lateness.resize(window.ticks, 0);
            self.lateness[ticks].fill(lateness);
        }
    }

    /// The lateness and value in a tick's cell.
    fn at(&self, tick: usize) -> Option<(u32, Fixed)> {
        let value: Fixed = with_cells!(&self.cells, cells => cells[tick].widen());
        (value != Fixed::SILENT).then(|| (self.lateness.get(tick).copied().unwrap_or(0), value))
    }

    fn sample(&self, tick: usize, window: &Window) -> Option<Sample> {
        self.at(tick).map(|(lateness, value)| (window.offset(tick, lateness), value))
    }

    fn samples(&self, window: &Window) -> impl Iterator<Item = Sample> {
        (0..self.cells.len()).filter_map(|tick| self.sample(tick, window)).chain(self.listed.iter().copied())
    }
}

/// Sorts the samples and drops repeats, or gives the first time in a used slot with two values.
fn sort_distinct(mut samples: Vec<Sample>, window: &Window) -> Result<Vec<Sample>, i64> {
    samples.sort();
    samples.dedup();
    let shared = samples.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0);
    match shared.into_iter().find(|offset| window.uses(offset / window.sampling.slot_length())) {
        Some(offset) => Err(window.start + offset),
        None => Ok(samples),
    }
}

/// The usual case: a tick's first sample, which the series has room for.
#[inline(always)]
fn fill_if_free<C: Cell>(
    cells: &mut [C],
    late: &mut [u32],
    tick: usize,
    lateness: u32,
    value: Fixed,
) -> bool {
    let Some(cell) = cells.get_mut(tick).filter(|cell| **cell == C::SILENT && C::holds(value)) else {
        return false;
    };
    match late.get_mut(tick) {
        Some(own) => *own = lateness,
        None if lateness > 0 => return false,
        None => {}
    }
    *cell = C::truncate(value);
    true
}

#[inline(always)]
fn are_free<C: Cell>(cells: &[C]) -> bool {
    cells.iter().fold(true, |free, &cell| free & (cell == C::SILENT))
}

/// Gives a value that the cells are too narrow for, if there is one.
#[inline(always)]
fn copy<C: Cell, T: Reading>(cells: &mut [C], values: &[T]) -> Option<Fixed> {
    let fits = |value: &T| value.is_filler() | C::holds(value.fixed());
    let mut all_fit = true;
    for (cell, value) in cells.iter_mut().zip(values) {
        *cell = if value.is_filler() { C::SILENT } else { C::truncate(value.fixed()) };
        all_fit &= fits(value);
    }
    if all_fit { None } else { values.iter().find(|value| !fits(value)).map(|value| value.fixed()) }
}
