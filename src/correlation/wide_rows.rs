//! One socket's rows of a wide table, folded as they come. Each row is taken for a slot of its own.

use super::census::Census;
use super::moments::Moments;
use crate::maps::CoreSet;
use crate::sample::Value;
use crate::simd::InstructionSet;

/// The rows that are best folded together.
pub const WIDE_BLOCK_ROWS: usize = 64;
/// Enough for the two dies of a month with a swap.
const MEASURED_SETS: usize = 2;

pub struct WideRows {
    pub socket: u16,
    /// Each core, ascending, with its column.
    columns: Vec<(u8, usize)>,
    /// The one set to measure, if it is known.
    winner: Option<CoreSet>,
    pub census: Census,
}

impl WideRows {
    pub fn new(socket: u16, columns: Vec<(u8, usize)>, winner: Option<CoreSet>) -> Self {
        Self { socket, columns, winner, census: Census::default() }
    }

    /// Adds up to [`WIDE_BLOCK_ROWS`] rows.
    #[inline(always)]
    pub fn add(&mut self, rows: &[&[f64]], isa: InstructionSet) {
        // For each core, its values and a bit for each row in which it reports.
        let mut values = vec![[0.0; WIDE_BLOCK_ROWS]; self.columns.len()];
        let mut reports = Vec::with_capacity(values.len());
        for (values, &(_, column)) in values.iter_mut().zip(&self.columns) {
            values.iter_mut().zip(rows).for_each(|(value, row)| *value = row[column]);
            reports.push(
                (0..)
                    .zip(&*values)
                    .fold(0, |bits, (row, value)| bits | u64::from(value.is_temperature()) << row),
            );
        }
        let mut left = reports.iter().fold(0, |any, bits| any | bits);
        while left != 0 {
            let is_in_first = |bits: u64| bits >> left.trailing_zeros() & 1 == 1;
            let alike = reports
                .iter()
                .fold(left, |alike, &bits| alike & if is_in_first(bits) { bits } else { !bits });
            let own =
                || self.columns.iter().zip(&values).zip(&reports).filter(|(_, bits)| is_in_first(**bits));
            let set: CoreSet = own().map(|(((core, _), _), _)| *core).collect();
            let series: Vec<_> = own().map(|((_, values), _)| values).collect();
            if let Some(moments) = self.moments_of(set) {
                moments.add_rows(&series, alike, isa);
            }
            *self.census.slots.entry(set).or_default() += u64::from(alike.count_ones());
            left &= !alike;
        }
    }

    /// `None` for a set that is only counted. Dropouts make sets smaller, so the largest ones are the
    /// likeliest to win.
    fn moments_of(&mut self, set: CoreSet) -> Option<&mut Moments> {
        let Census { slots, moments } = &mut self.census;
        let smallest = moments.iter().map(|(set, _)| *set).min_by_key(|set| set.count());
        let smallest = smallest.filter(|_| moments.len() == MEASURED_SETS);
        let is_promising = match self.winner {
            Some(winner) => set == winner,
            None => smallest.is_none_or(|smallest| smallest.count() < set.count()),
        };
        if is_promising && !slots.contains_key(&set) {
            moments.retain(|(known, _)| Some(*known) != smallest);
            moments.push((set, Moments::new(set.count().into())));
        }
        moments.iter_mut().find(|(known, _)| *known == set).map(|(_, moments)| moments)
    }
}
