//! The cluster bootstrap: redraw whole clusters with replacement.

use std::cmp::Ordering;

use anyhow::{Result, ensure};
use rand::Rng;

use super::resampling::multiplicities;

pub(super) fn compare_rows(a: &[f64], b: &[f64]) -> Ordering {
    a.iter().zip(b).map(|(a, b)| a.total_cmp(b)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// A row of sums for each cluster, from which any statistic of sums can be bootstrapped.
pub struct ClusterSums(Vec<Vec<f64>>);

impl ClusterSums {
    pub fn new(mut rows: Vec<Vec<f64>>) -> Result<Self> {
        ensure!(
            rows.windows(2).all(|pair| pair[0].len() == pair[1].len()),
            "the clusters' lists differ in length; give every cluster every sum, with 0 where it has no rows"
        );
        ensure!(
            rows.iter().flatten().all(|sum| sum.is_finite()),
            "a cluster's sum is NaN or infinite; filter such rows out first"
        );
        rows.sort_unstable_by(|a, b| compare_rows(a, b));
        Ok(Self(rows))
    }

    pub fn width(&self) -> usize {
        self.0.first().map_or(0, Vec::len)
    }

    /// The totals over the clusters as they are.
    pub fn totals(&self) -> Vec<f64> {
        self.weighted(vec![1.0; self.0.len()])
    }

    /// The totals over one redrawn set of clusters.
    pub fn draw(&self, rng: &mut impl Rng) -> Vec<f64> {
        self.weighted(multiplicities(self.0.len(), rng))
    }

    fn weighted(&self, weights: Vec<f64>) -> Vec<f64> {
        let mut totals = vec![0.0; self.width()];
        for (row, weight) in self.0.iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
            totals.iter_mut().zip(row).for_each(|(total, sum)| *total += weight * sum);
        }
        totals
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::resampling::stream;

    #[test]
    fn redrawn_totals_have_the_mean_and_variance_of_theory() {
        let values = [1.0, 2.0, 4.0, 8.0, 10.0];
        let clusters = ClusterSums::new(values.iter().map(|&value| vec![value, 1.0]).collect()).unwrap();
        let draws: Vec<_> = (0..20_000).map(|draw| clusters.draw(&mut stream(7, draw))).collect();
        assert!(draws.iter().all(|totals| totals[1] == 5.0));
        let mean = draws.iter().map(|totals| totals[0]).sum::<f64>() / 2e4;
        let variance = draws.iter().map(|totals| (totals[0] - mean).powi(2)).sum::<f64>() / 2e4;
        // Five times the population's mean (5) and variance (12).
        assert!((mean - 25.0).abs() < 0.2 && (variance - 60.0).abs() < 2.0, "{mean} {variance}");
    }
}
