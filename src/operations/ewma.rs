//! An exponentially weighted baseline (Finch, "Incremental calculation of weighted mean and variance", 2009).

use anyhow::{Result, ensure};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Baseline {
    pub mean: f64,
    pub variance: f64,
}

/// The baseline after each value, of which the newest has the weight `alpha`.
///
/// The first 1/`alpha` values weigh the same, so that the very first does not linger.
pub fn baselines(values: &[f64], alpha: f64) -> Result<Vec<Baseline>> {
    ensure!(alpha > 0.0 && alpha < 1.0, "drift_alpha must be above 0 and below 1, not {alpha}");
    let update = |baseline: &mut Baseline, (seen, value): (usize, &f64)| {
        let (weight, gap) = (alpha.max(1.0 / (seen + 1) as f64), value - baseline.mean);
        baseline.mean += weight * gap;
        baseline.variance = (1.0 - weight) * (baseline.variance + weight * gap * gap);
        Some(*baseline)
    };
    Ok(values.iter().enumerate().scan(Baseline::default(), update).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn equals_the_moments_under_explicit_weights(values in prop::collection::vec(-9.0..9.0, 5..60)) {
            let weight = |index: usize| 0.2 * 0.8_f64.powi((values.len() - 1 - index.max(4)) as i32);
            let weighted = |term: &dyn Fn(f64) -> f64| -> f64 {
                values.iter().enumerate().map(|(index, &value)| weight(index) * term(value)).sum()
            };
            let mean = weighted(&|value| value);
            let last = baselines(&values, 0.2).unwrap()[values.len() - 1];
            prop_assert!((last.mean - mean).abs() < 1e-9);
            prop_assert!((last.variance - weighted(&|value| (value - mean).powi(2))).abs() < 1e-9);
        }
    }
}
