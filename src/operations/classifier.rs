//! A support vector classifier with a radial kernel, from `smartcore`.

use anyhow::{Result, ensure};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::svm::Kernels;
use smartcore::svm::svc::{SVC, SVCParameters};
use statrs::statistics::Statistics;

/// Training takes quadratic time and cannot be interrupted. This is over three years of six-hour windows.
pub const MAX_TRAINING_ROWS: usize = 5_000;

/// Predicts a label for each of `queries`. Features are standardised on `examples` alone.
pub fn classify(
    examples: &[Vec<f64>],
    labels: &[bool],
    queries: &[Vec<f64>],
    penalty: f64,
    seed: u64,
) -> Result<Vec<bool>> {
    ensure!(penalty > 0.0 && penalty.is_finite(), "heat_penalty must be above 0, not {penalty}");
    ensure!(!labels.is_empty() && labels.len() == examples.len(), "each example needs one label");
    ensure!(
        examples.len() <= MAX_TRAINING_ROWS,
        "{} training windows are past the limit of {MAX_TRAINING_ROWS}; lengthen heat_window or set start",
        examples.len()
    );
    let width = examples[0].len();
    let is_sound = |row: &Vec<f64>| row.len() == width && row.iter().all(|value| value.is_finite());
    ensure!(
        width > 0 && examples.iter().chain(queries).all(is_sound),
        "rows must be finite and of one length"
    );
    if queries.is_empty() || !labels.contains(&!labels[0]) {
        return Ok(vec![labels[0]; queries.len()]);
    }

    let column = |index: usize| examples.iter().map(move |row| row[index]);
    let norms: Vec<_> =
        (0..width).map(|index| (column(index).mean(), column(index).population_std_dev())).collect();
    let standardised = |rows: &[Vec<f64>]| {
        let score =
            |(value, &(mean, sd)): (&f64, &(f64, f64))| if sd > 1e-12 { (value - mean) / sd } else { 0.0 };
        DenseMatrix::from_2d_vec(
            &rows.iter().map(|row| row.iter().zip(&norms).map(score).collect()).collect(),
        )
    };
    let (examples, queries) = (standardised(examples)?, standardised(queries)?);
    let signs: Vec<i32> = labels.iter().map(|&label| if label { 1 } else { -1 }).collect();
    let parameters = SVCParameters::default()
        .with_c(penalty)
        .with_kernel(Kernels::rbf().with_gamma(1.0 / width as f64))
        .with_seed(Some(seed));
    let predictions = SVC::fit(&examples, &signs, &parameters)?.predict(&queries)?;
    Ok(predictions.into_iter().map(|sign| sign > 0.0).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learns_a_disc_whatever_the_units() {
        let point = |x: i32, y: i32| vec![f64::from(x) * 1e3, f64::from(y) * 1e-3, 7.0];
        let grid = || (-6..=6).flat_map(|x| (-6..=6).map(move |y| (x, y)));
        let examples: Vec<_> = grid().map(|(x, y)| point(x, y)).collect();
        let labels: Vec<_> = grid().map(|(x, y)| x * x + y * y < 14).collect();
        let queries = [point(0, 0), point(1, -2), point(6, 0), point(-5, 5), point(0, -6)];
        assert_eq!(
            classify(&examples, &labels, &queries, 1.0, 0).unwrap(),
            [true, true, false, false, false]
        );
    }

    #[test]
    fn one_class_in_training_is_always_predicted() {
        assert_eq!(classify(&[vec![1.0], vec![2.0]], &[false; 2], &[vec![9.0]], 1.0, 0).unwrap(), [false]);
    }

    #[test]
    fn too_many_examples_are_refused() {
        let error = classify(&vec![vec![0.0]; 5_001], &[true; 5_001], &[], 1.0, 0).unwrap_err();
        assert!(error.to_string().contains("past the limit of 5000"));
    }
}
