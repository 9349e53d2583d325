//! Quadratic forms in a covariance matrix, and the distributions that they follow.

use anyhow::{Result, ensure};
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use super::MAX_TERMS;

/// The share of a variable's variance below which the others are taken to determine it.
const SINGULAR: f64 = 1e-10;
/// Beyond this, the series behind the distribution functions lose precision.
const MAX_DEGREES_OF_FREEDOM: f64 = 1e7;

/// A symmetric matrix from its rows. `name` is the argument that holds them.
pub fn symmetric(name: &str, rows: &[Vec<f64>]) -> Result<DMatrix<f64>> {
    let size = rows.len();
    ensure!(size <= MAX_TERMS, "{name} may have at most {MAX_TERMS} rows, not {size}");
    ensure!(rows.iter().all(|row| row.len() == size), "{name} has {size} rows, so each needs {size} numbers");
    ensure!(rows.iter().flatten().all(|cell| cell.is_finite()), "{name} holds NaN or infinity");
    let matrix = DMatrix::from_fn(size, size, |row, column| rows[row][column]);
    ensure!(
        (&matrix - matrix.transpose()).amax() <= 1e-12 * matrix.amax(),
        "{name} is not symmetric; fill in both triangles"
    );
    Ok(matrix)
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

pub struct WaldTest {
    /// dᵀV⁻¹d.
    pub statistic: f64,
    /// The statistic, scaled to follow F when V was estimated from few clusters, as Hotelling's T² is.
    pub f: f64,
    pub p_value: f64,
}

/// Tests that all `estimates` are zero. `None` if `covariance` is singular, or comes from too few `clusters`.
pub fn wald_test(estimates: &[f64], covariance: &[Vec<f64>], clusters: u32) -> Result<Option<WaldTest>> {
    ensure!(estimates.len() == covariance.len(), "covariance needs one row per estimate");
    ensure!(estimates.iter().all(|estimate| estimate.is_finite()), "estimates holds NaN or infinity");
    let (terms, clusters) = (estimates.len() as f64, f64::from(clusters));
    let factor = factor(symmetric("covariance", covariance)?);
    let Some(factor) = factor.filter(|_| terms > 0.0 && clusters > terms) else { return Ok(None) };
    let estimates = DVector::from_column_slice(estimates);
    let statistic = estimates.dot(&factor.solve(&estimates));
    let f = statistic * (clusters - terms) / (terms * (clusters - 1.0));
    let distribution = FisherSnedecor::new(terms, clusters - terms)?;
    Ok(f.is_finite().then(|| WaldTest { statistic, f, p_value: distribution.sf(f) }))
}

/// P(χ² ≥ x).
pub fn chi_squared_tail(x: f64, df: f64) -> Result<f64> {
    ensure!(
        df > 0.0 && df <= MAX_DEGREES_OF_FREEDOM,
        "df must be above 0 and at most {MAX_DEGREES_OF_FREEDOM}, not {df}"
    );
    Ok(if x.is_nan() { x } else { ChiSquared::new(df)?.sf(x) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wald_inverts_the_covariance() {
        let test = wald_test(&[1.0, 2.0], &[vec![2.0, 1.0], vec![1.0, 2.0]], 10).unwrap().unwrap();
        assert!((test.statistic - 2.0).abs() < 1e-12);
    }

    #[test]
    fn a_covariance_that_is_singular_but_for_rounding_gives_nothing() {
        assert!(wald_test(&[1.0, 2.0], &[vec![1.0, 1.0], vec![1.0, 1.0 + 1e-14]], 10).unwrap().is_none());
    }
}
