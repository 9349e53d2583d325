//! One sensor's samples within a window, kept without loss and in any order of arrival.

use super::sampling::Window;

/// Marks a tick without a sample.
pub const SILENT: i8 = i8::MIN;
/// Above this many ticks in a window, a byte for each wastes too much on a sparse sensor.
const MOST_TICKS: usize = 200_000;

/// Nanoseconds from the window's start, and a value.
pub type Sample = (i64, f64);

pub enum Series {
    /// Whole degrees that arrive exactly on the cadence, a byte for each tick.
    Bytes(Vec<i8>),
    /// Anything else, at sixteen times the size.
    Listed(Vec<Sample>),
}

/// A value as a file holds it.
pub trait Reading: Copy + Into<f64> {
    /// Whether a byte holds each of them exactly.
    fn fit_bytes(values: &[Self]) -> bool;
    fn byte(self) -> i8;
}

impl Reading for u8 {
    #[inline(always)]
    fn fit_bytes(values: &[Self]) -> bool {
        let mut all = 0;
        for value in values {
            all |= value;
        }
        all <= i8::MAX as u8
    }

    #[inline(always)]
    fn byte(self) -> i8 {
        self as i8
    }
}

impl Reading for i32 {
    #[inline(always)]
    fn fit_bytes(values: &[Self]) -> bool {
        let mut most = 0;
        for value in values {
            most = value.unsigned_abs().max(most);
        }
        most <= i8::MAX as u32
    }

    #[inline(always)]
    fn byte(self) -> i8 {
        self as i8
    }
}

impl Reading for f64 {
    #[inline(always)]
    fn fit_bytes(values: &[Self]) -> bool {
        values.iter().all(|&value| f64::from(value.byte()) == value && value.byte() != SILENT)
    }

    #[inline(always)]
    fn byte(self) -> i8 {
        self as i8
    }
}

impl Series {
    pub fn new(window: Window) -> Self {
        match window.ticks() {
            ticks @ ..=MOST_TICKS => Self::Bytes(vec![SILENT; ticks]),
            _ => Self::Listed(Vec::new()),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Listed(samples) => size_of_val(&samples[..]),
        }
    }

    /// Adds `values`, which are `cadence` apart from `offset` on and lie within the window.
    #[inline(always)]
    pub fn extend<T: Reading>(&mut self, offset: i64, cadence: i64, values: &[T]) {
        if let Self::Bytes(bytes) = self
            && offset % cadence == 0
        {
            let cells = &mut bytes[(offset / cadence) as usize..][..values.len()];
            // A repeat of the same value changes nothing, so it counts once.
            let mut taken = 0;
            for &cell in &*cells {
                taken |= cell ^ SILENT;
            }
            let mut pairs = cells.iter().zip(values);
            if T::fit_bytes(values)
                && (taken == 0 || pairs.all(|(&cell, value)| cell == SILENT || cell == value.byte()))
            {
                for (cell, value) in cells.iter_mut().zip(values) {
                    *cell = value.byte();
                }
                return;
            }
        }
        let mut samples = std::mem::replace(self, Self::Listed(Vec::new())).into_samples(cadence);
        samples.extend((0..).zip(values).map(|(tick, &value)| (offset + tick * cadence, value.into())));
        *self = Self::Listed(samples);
    }

    fn into_samples(self, cadence: i64) -> Vec<Sample> {
        match self {
            Self::Listed(samples) => samples,
            Self::Bytes(bytes) => {
                let heard = (0..).zip(bytes).filter(|&(_, byte)| byte != SILENT);
                heard.map(|(tick, byte)| (tick * cadence, byte.into())).collect()
            }
        }
    }

    /// The number and value of each slot in use, ascending; or the time of two samples that disagree.
    pub fn into_slots(self, window: Window) -> Result<Vec<(i64, f64)>, i64> {
        let sampling = window.sampling;
        let mut samples = self.into_samples(sampling.cadence);
        samples.sort_by_key(|sample| sample.0);
        samples.dedup();
        if let Some(pair) = samples.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(window.start + pair[0].0);
        }
        let (mut slots, mut rest) = (Vec::new(), &samples[..]);
        while let Some(&(offset, first)) = rest.first() {
            let slot = offset / sampling.slot_length();
            let end = (slot + 1) * sampling.slot_length();
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|sample| sample.0 < end).count());
            if (window.first_slot + slot) % sampling.decimate == 0 {
                let mean = |_| own.iter().map(|sample| sample.1).sum::<f64>() / own.len() as f64;
                slots.push((slot, sampling.grid.map_or(first, mean)));
            }
        }
        Ok(slots)
    }
}
