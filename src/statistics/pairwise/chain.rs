//! Sums over all sets of one size, without listing them.
//!
//! A set's weight is the product of a factor for each item in it and one for each bond, a pair (k, k + 1),
//! in it. Going through the items in order, all that the past passes on is how many were taken and whether
//! the last one was. So the forward-backward recursion applies, at a cost of items × size.

use rand::{Rng, RngExt};

use crate::maps::CoreSet;

/// By the number of items taken so far: the weight with the last item left out, and with it taken.
type Column = [[f64; 2]];

/// Features are numbered with the items first: `items + k` is the bond (k, k + 1).
pub struct Chain {
    /// By item: the factor for taking it, if the one before was left out and if it was taken.
    factors: Vec<[f64; 2]>,
    size: usize,
}

impl Chain {
    /// `log_weights` has an entry for each feature.
    pub fn new(log_weights: &[f64], size: usize) -> Self {
        let (items, bonds) = log_weights.split_at(log_weights.len().div_ceil(2));
        let bond_before = std::iter::once(&0.0).chain(bonds);
        let factors = items.iter().zip(bond_before).map(|(item, bond)| [*item, item + bond].map(libm::exp));
        Self { factors: factors.collect(), size }
    }

    /// The logarithm of the total weight, and each feature's probability, among the sets that have the
    /// feature `given`. Where no set has it, these are minus infinity and zeros.
    pub fn marginals(&self, given: Option<usize>) -> (f64, Vec<f64>) {
        let (items, width) = (self.factors.len(), self.size + 1);
        let forced = |item| match given {
            Some(bond) if bond >= items => item == bond - items || item == bond - items + 1,
            _ => given == Some(item),
        };
        let mut marginals = vec![0.0; 2 * items - 1];
        let Some((onward, scales)) = self.backward(forced) else { return (f64::NEG_INFINITY, marginals) };
        // The chance of each state: the recursion forward is the sampler's, with probabilities.
        let (mut chances, mut next) = (vec![[0.0; 2]; width], vec![[0.0; 2]; width]);
        chances[0][0] = 1.0;
        for item in 0..items {
            next.fill([0.0; 2]);
            for (taken, last) in (0..width).flat_map(|taken| [(taken, 0), (taken, 1)]) {
                let chance = chances[taken][last];
                if chance == 0.0 {
                    continue;
                }
                let takes = chance * self.chance_to_take(&onward, item, taken, last, forced(item));
                next[taken][0] += chance - takes;
                if takes > 0.0 {
                    next[taken + 1][1] += takes;
                    marginals[item] += takes;
                    if last == 1 {
                        marginals[items + item - 1] += takes;
                    }
                }
            }
            std::mem::swap(&mut chances, &mut next);
        }
        (scales + libm::log(onward[0][0]), marginals)
    }

    /// Draws `count` sets in proportion to their weights.
    pub fn sample(&self, count: usize, rng: &mut impl Rng) -> Vec<CoreSet> {
        let Some((onward, _)) = self.backward(|_| false) else { return Vec::new() };
        let chances_at = |item| {
            (0..=self.size)
                .map(|taken| [0, 1].map(|last| self.chance_to_take(&onward, item, taken, last, false)))
                .collect()
        };
        let chances: Vec<Vec<_>> = (0..self.factors.len()).map(chances_at).collect();
        let mut draw = || {
            let (mut set, mut taken, mut last) = (CoreSet::default(), 0, 0);
            for (item, chances) in chances.iter().enumerate() {
                last = usize::from(rng.random::<f64>() < chances[taken][last]);
                if last == 1 {
                    set.insert(item as u8);
                    taken += 1;
                }
            }
            set
        };
        (0..count).map(|_| draw()).collect()
    }

    /// For each item, a column with the weight of all ways to finish from just before it. Columns are
    /// scaled to a largest entry of one, and the sum of the scales' logarithms comes with them.
    fn backward(&self, forced: impl Fn(usize) -> bool) -> Option<(Vec<[f64; 2]>, f64)> {
        let (items, width) = (self.factors.len(), self.size + 1);
        let (mut onward, mut scales) = (vec![[0.0; 2]; (items + 1) * width], 0.0);
        onward[items * width + self.size] = [1.0; 2];
        for item in (0..items).rev() {
            let (column, after) = onward[item * width..].split_at_mut(width);
            // No more than `item` items come before this one.
            for (taken, entry) in column.iter_mut().enumerate().take(item + 1) {
                *entry = [0, 1].map(|last| self.choices(after, item, taken, last, forced(item)).iter().sum());
            }
            let scale = column.as_flattened().iter().copied().fold(0.0, f64::max);
            if scale == 0.0 {
                return None;
            }
            column.as_flattened_mut().iter_mut().for_each(|weight| *weight /= scale);
            scales += libm::log(scale);
        }
        Some((onward, scales))
    }

    /// The weight of going on by leaving `item` out, and by taking it.
    fn choices(&self, after: &Column, item: usize, taken: usize, last: usize, forced: bool) -> [f64; 2] {
        let leave = if forced { 0.0 } else { after[taken][0] };
        [leave, if taken < self.size { self.factors[item][last] * after[taken + 1][1] } else { 0.0 }]
    }

    fn chance_to_take(&self, onward: &Column, item: usize, taken: usize, last: usize, forced: bool) -> f64 {
        let [leave, take] = self.choices(&onward[(item + 1) * (self.size + 1)..], item, taken, last, forced);
        if take > 0.0 { take / (leave + take) } else { 0.0 }
    }
}
