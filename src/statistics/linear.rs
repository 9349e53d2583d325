//! Quadratic forms in a covariance matrix, and the distributions that they follow.

use anyhow::{Result, ensure};
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

/// The share of a variable's variance below which the others are taken to determine it.
const SINGULAR: f64 = 1e-10;

/// A square matrix from its rows.
pub fn square(rows: &[Vec<f64>]) -> Result<DMatrix<f64>> {
    ensure!(rows.iter().all(|row| row.len() == rows.len()), "the matrix is not square");
    ensure!(
        rows.iter().flatten().all(|cell| cell.is_finite()),
        "the matrix holds a number that is not finite"
    );
    Ok(DMatrix::from_fn(rows.len(), rows.len(), |row, column| rows[row][column]))
}

/// `None` if the covariance is singular, rounding error aside.
pub(super) fn factor(covariance: DMatrix<f64>) -> Option<Cholesky<f64, Dyn>> {
    let variances = covariance.diagonal();
    let factor = covariance.cholesky()?;
    let pivots = factor.l_dirty().diagonal();
    pivots
        .iter()
        .zip(&variances)
        .all(|(pivot, variance)| pivot * pivot > SINGULAR * variance)
        .then_some(factor)
}

/// Wald's statistic dᵀV⁻¹d, or `None` if V is singular.
pub fn wald(deviation: &[f64], covariance: &[Vec<f64>]) -> Result<Option<f64>> {
    ensure!(deviation.len() == covariance.len(), "the vector and the matrix differ in size");
    let deviation = DVector::from_column_slice(deviation);
    Ok(factor(square(covariance)?).map(|factor| deviation.dot(&factor.solve(&deviation))))
}

/// P(χ² ≥ x). `None` unless `x` is finite and `df` positive.
pub fn chi_squared_tail(x: f64, df: f64) -> Option<f64> {
    ChiSquared::new(df).ok().filter(|_| (x + df).is_finite()).map(|distribution| distribution.sf(x))
}

/// P(F ≥ x). `None` unless `x` is finite and both degrees of freedom are positive.
pub fn f_tail(x: f64, df1: f64, df2: f64) -> Option<f64> {
    FisherSnedecor::new(df1, df2).ok().filter(|_| x.is_finite()).map(|distribution| distribution.sf(x))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wald_inverts_the_covariance() {
        let statistic = wald(&[1.0, 2.0], &[vec![2.0, 1.0], vec![1.0, 2.0]]).unwrap().unwrap();
        assert!((statistic - 2.0).abs() < 1e-12);
    }

    #[test]
    fn a_covariance_that_is_singular_but_for_rounding_gives_nothing() {
        assert_eq!(wald(&[1.0, 2.0], &[vec![1.0, 1.0], vec![1.0, 1.0 + 1e-14]]).unwrap(), None);
    }
}
