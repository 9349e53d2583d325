//! Least squares with one set of fixed effects, from cross-products alone.
//!
//! Cross-products add up, so one pass over the rows serves the fit and every bootstrap sample of the clusters.

use anyhow::{Result, ensure};
use nalgebra::{DMatrix, DVector};
use rand::Rng;

use super::bootstrap::{ClusterSums, compare_rows};
use super::linear::factor;
use super::{MAX_TERMS, distinct, position};

/// Values are held as whole multiples of 1 / `SCALE` and must be smaller than `SCALE`: 48 bits in all, which
/// leaves an `i128` room for two billion products.
const SCALE: f64 = (1 << 24) as f64;
/// Below this share of its raw sum of squares, a regressor's variation is rounding error.
const TOLERANCE: f64 = 1e-10;

/// The sums of products of `[1, regressors..., response]`. They are integers, so the order of the rows cannot matter.
#[derive(Default)]
pub struct CrossProducts {
    /// The lower triangle, row by row.
    sums: Vec<i128>,
    row: Vec<i64>,
}

impl CrossProducts {
    pub fn add(&mut self, response: f64, regressors: &[f64]) -> Result<()> {
        let terms = regressors.len();
        ensure!(
            (1..=MAX_TERMS).contains(&terms),
            "a row needs from 1 to {MAX_TERMS} regressors, not {terms}"
        );
        self.row.clear();
        for &value in [1.0].iter().chain(regressors).chain([&response]) {
            ensure!(
                value.abs() < SCALE,
                "{value} is not a number below {SCALE}; rescale it or filter it out"
            );
            self.row.push((value * SCALE + 0.5_f64.copysign(value)) as i64);
        }
        self.make_room(triangle(self.row.len(), 0))?;
        for (index, &a) in self.row.iter().enumerate() {
            let sums = self.sums[triangle(index, 0)..].iter_mut();
            sums.zip(&self.row[..=index]).for_each(|(sum, &b)| *sum += i128::from(a) * i128::from(b));
        }
        Ok(())
    }

    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if !other.sums.is_empty() {
            self.make_room(other.sums.len())?;
            self.sums.iter_mut().zip(&other.sums).for_each(|(sum, more)| *sum += more);
        }
        Ok(())
    }

    pub fn to_vec(&self) -> Vec<f64> {
        self.sums.iter().map(|&sum| sum as f64 / (SCALE * SCALE)).collect()
    }

    fn make_room(&mut self, length: usize) -> Result<()> {
        ensure!(
            self.sums.is_empty() || self.sums.len() == length,
            "every row needs the same number of regressors"
        );
        self.sums.resize(length, 0);
        Ok(())
    }
}

fn triangle(a: usize, b: usize) -> usize {
    a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
}

/// The [`CrossProducts`] of some rows that share a cluster and a level of the fixed effect.
pub struct Cell {
    pub cluster: i64,
    pub level: i64,
    pub products: Vec<f64>,
}

pub struct Regression {
    /// For each cluster, the square of products of the columns, then each level's count and sums.
    clusters: ClusterSums,
    /// The regressors, and then the response.
    columns: usize,
}

impl Regression {
    pub fn new(mut cells: Vec<Cell>) -> Result<Self> {
        let columns = Self::columns(&cells);
        ensure!(
            cells.iter().all(|cell| cell.products.len() == triangle(columns + 1, 0)),
            "every cell's products must come from harvest_cross_products, with the same regressors"
        );
        cells.sort_unstable_by(|a, b| compare_rows(&a.products, &b.products));
        let clusters = distinct(cells.iter().map(|cell| cell.cluster));
        let levels = distinct(cells.iter().map(|cell| cell.level));
        let mut rows = vec![vec![0.0; columns * columns + levels.len() * (columns + 1)]; clusters.len()];
        for cell in &cells {
            let (square, by_level) = rows[position(&clusters, cell.cluster)].split_at_mut(columns * columns);
            for (index, sum) in square.iter_mut().enumerate() {
                *sum += cell.products[triangle(1 + index / columns, 1 + index % columns)];
            }
            let level = &mut by_level[position(&levels, cell.level) * (columns + 1)..][..=columns];
            level.iter_mut().enumerate().for_each(|(column, sum)| *sum += cell.products[triangle(0, column)]);
        }
        Ok(Self { clusters: ClusterSums::new(rows)?, columns })
    }

    /// The number of regressors, plus one for the response.
    pub fn columns(cells: &[Cell]) -> usize {
        let products = cells.first().map_or(0, |cell| cell.products.len());
        (2..=MAX_TERMS + 1).find(|columns| triangle(columns + 1, 0) == products).unwrap_or(2)
    }

    /// A slope for each regressor, or `None` where the levels and the other regressors determine it.
    pub fn slopes(&self) -> Vec<Option<f64>> {
        self.solve(&self.clusters.totals())
    }

    /// The slopes on one redrawn set of clusters.
    pub fn redrawn_slopes(&self, rng: &mut impl Rng) -> Vec<Option<f64>> {
        self.solve(&self.clusters.draw(rng))
    }

    fn solve(&self, totals: &[f64]) -> Vec<Option<f64>> {
        let regressors = self.columns - 1;
        let undetermined = vec![None; regressors];
        let Some((square, by_level)) = totals.split_at_checked(self.columns * self.columns) else {
            return undetermined;
        };
        let mut within = DMatrix::from_column_slice(self.columns, self.columns, square);
        let scale = within.diagonal().map(|squares| if squares > 0.0 { squares.sqrt().recip() } else { 0.0 });
        for level in by_level.chunks(self.columns + 1).filter(|level| level[0] > 0.0) {
            let sums = &level[1..];
            for (column, sum) in within.as_mut_slice().chunks_exact_mut(self.columns).zip(sums) {
                let mean = sum / level[0];
                column.iter_mut().zip(sums).for_each(|(product, other)| *product -= mean * other);
            }
        }
        let normal = DMatrix::from_fn(regressors, regressors, |a, b| within[(a, b)] * scale[a] * scale[b]);
        let moments = DVector::from_fn(regressors, |a, _| within[(a, regressors)] * scale[a]);
        // The decomposition below would never end on a sum that has overflowed.
        if !normal.iter().all(|product| product.abs() < 2.0) {
            return undetermined;
        }
        // The usual case, far from collinear, needs no singular values.
        let is_regular = |pivot: &f64| pivot * pivot > TOLERANCE.sqrt();
        if let Some(factor) = factor(normal.clone()).filter(|f| f.l_dirty().diagonal().iter().all(is_regular))
        {
            return factor
                .solve(&moments)
                .iter()
                .zip(&scale)
                .map(|(slope, scale)| Some(slope * scale))
                .collect();
        }
        let Ok(inverse) = normal.clone().pseudo_inverse(TOLERANCE) else { return undetermined };
        let slopes = &inverse * moments;
        // A slope is determined exactly when its axis lies in the row space of the normal equations.
        let projection = inverse * normal;
        (0..regressors).map(|a| (projection[(a, a)] > 0.9999).then(|| slopes[a] * scale[a])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::resampling::stream;

    /// y = 2a - 3b + an effect of the level; c repeats a, and d is constant within each level.
    fn cells(regressors: usize) -> Vec<Cell> {
        let cell = |index: i32| {
            let (mut products, level) = (CrossProducts::default(), index % 3);
            for row in index * 10..index * 10 + 10 {
                let (a, b, d) = (f64::from(row % 7), f64::from(row * row % 11), f64::from(level));
                products.add(2.0 * a - 3.0 * b + 50.0 * d * d, &[a, b, -a, d][..regressors]).unwrap();
            }
            Cell { cluster: (index / 3).into(), level: level.into(), products: products.to_vec() }
        };
        (0..12).map(cell).collect()
    }

    fn rounded(slopes: Vec<Option<f64>>) -> Vec<Option<f64>> {
        slopes.into_iter().map(|slope| slope.map(|slope| (slope * 1e8).round() / 1e8)).collect()
    }

    #[test]
    fn an_exact_relation_is_recovered_in_every_draw() {
        let regression = Regression::new(cells(2)).unwrap();
        assert_eq!(rounded(regression.slopes()), [Some(2.0), Some(-3.0)]);
        assert_eq!(rounded(regression.redrawn_slopes(&mut stream(0, 1))), [Some(2.0), Some(-3.0)]);
    }

    #[test]
    fn collinear_regressors_get_no_slope_and_spoil_no_other() {
        let regression = Regression::new(cells(4)).unwrap();
        assert_eq!(rounded(regression.slopes()), [None, Some(-3.0), None, None]);
    }

    #[test]
    fn values_that_would_overflow_are_refused() {
        for value in [f64::NAN, f64::INFINITY, -SCALE] {
            assert!(CrossProducts::default().add(value, &[1.0]).is_err());
        }
    }
}
