//! Exact confidence limits for counts, and an exact test over strata.

use anyhow::{Result, ensure};
use statrs::distribution::{Beta, ContinuousCDF, Discrete, Gamma, Hypergeometric};

/// Beyond this count the series behind the incomplete beta function no longer converges to full precision.
const MAX_COUNT: u64 = 10_000_000;
/// The work of the exact test grows with the square of the marks that can be drawn.
const MAX_MARKS: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub low: f64,
    pub high: f64,
}

/// Garwood's two-sided limits for the mean of a Poisson count.
pub fn poisson_limits(events: u64, confidence: f64) -> Result<Limits> {
    let (events, tail) = (count("events", events)?, tail(confidence)?);
    Ok(Limits {
        low: if events == 0.0 { 0.0 } else { Gamma::new(events, 1.0)?.inverse_cdf(tail) },
        high: Gamma::new(events + 1.0, 1.0)?.inverse_cdf(1.0 - tail),
    })
}

/// Clopper and Pearson's two-sided limits for a share.
pub fn binomial_limits(successes: u64, trials: u64, confidence: f64) -> Result<Limits> {
    ensure!(successes <= trials, "successes ({successes}) must not exceed trials ({trials})");
    let (hits, tail) = (count("successes", successes)?, tail(confidence)?);
    let misses = count("trials", trials)? - hits;
    Ok(Limits {
        low: if hits == 0.0 { 0.0 } else { beta_quantile(&Beta::new(hits, misses + 1.0)?, tail) },
        high: if misses == 0.0 { 1.0 } else { beta_quantile(&Beta::new(hits + 1.0, misses)?, 1.0 - tail) },
    })
}

fn count(name: &str, value: u64) -> Result<f64> {
    ensure!(value <= MAX_COUNT, "{name} must be from 0 to {MAX_COUNT}, not {value}");
    Ok(value as f64)
}

fn tail(confidence: f64) -> Result<f64> {
    ensure!(
        confidence > 0.0 && confidence < 1.0,
        "confidence must lie between 0 and 1, such as 0.95, not {confidence}"
    );
    Ok((1.0 - confidence) / 2.0)
}

/// By bisection, because statrs 0.19's `inverse_cdf` is wrong in the fourth digit for a few successes in a
/// million trials, and never returns for a few in ten million.
fn beta_quantile(distribution: &Beta, p: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..100 {
        let middle = f64::midpoint(low, high);
        *(if distribution.cdf(middle) < p { &mut low } else { &mut high }) = middle;
    }
    high
}

/// `drawn` units out of `units`, of which `marked` carry a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stratum {
    pub units: u64,
    pub marked: u64,
    pub drawn: u64,
}

/// The chance that draws without replacement, independent between strata, hold at least `observed` marks.
pub fn stratified_upper_tail(mut strata: Vec<Stratum>, observed: usize) -> Result<f64> {
    let drawable =
        strata.iter().fold(0, |sum, stratum| stratum.marked.min(stratum.drawn).saturating_add(sum));
    ensure!(drawable <= MAX_MARKS, "up to {drawable} marks can be drawn, and the limit is {MAX_MARKS}");
    strata.sort_unstable();
    let mut total = vec![1.0];
    for Stratum { units, marked, drawn } in strata {
        ensure!(units <= MAX_COUNT, "a stratum has at most {MAX_COUNT} units, not {units}");
        ensure!(
            marked.max(drawn) <= units,
            "marked ({marked}) and drawn ({drawn}) must not exceed their stratum's units ({units})"
        );
        let marks = Hypergeometric::new(units, marked, drawn)?;
        let (fewest, most) = ((marked + drawn).saturating_sub(units), marked.min(drawn));
        let mut next = vec![0.0; total.len() + most as usize];
        for here in fewest..=most {
            let chance = marks.ln_pmf(here).exp();
            next[here as usize..].iter_mut().zip(&total).for_each(|(sum, before)| *sum += chance * before);
        }
        total = next;
    }
    Ok(total.iter().skip(observed).fold(0.0, |tail, chance| tail + chance).min(1.0))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use statrs::distribution::{Binomial, DiscreteCDF, Poisson};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn each_poisson_limit_leaves_half_the_rest(events in 1..2_000_u64, confidence in 0.5..0.999) {
            let Limits { low, high } = poisson_limits(events, confidence).unwrap();
            let tail = (1.0 - confidence) / 2.0;
            prop_assert!((Poisson::new(low).unwrap().sf(events - 1) - tail).abs() < 1e-9);
            prop_assert!((Poisson::new(high).unwrap().cdf(events) - tail).abs() < 1e-9);
        }

        #[test]
        fn each_binomial_limit_leaves_half_the_rest(hits in 1..200_u64, misses in 1..200_u64) {
            let Limits { low, high } = binomial_limits(hits, hits + misses, 0.9).unwrap();
            let mass = |share, range: std::ops::RangeInclusive<u64>| -> f64 {
                range.map(|k| Binomial::new(share, hits + misses).unwrap().pmf(k)).sum()
            };
            prop_assert!((mass(low, hits..=hits + misses) - 0.05).abs() < 1e-9);
            prop_assert!((mass(high, 0..=hits) - 0.05).abs() < 1e-9);
        }
    }

    #[test]
    fn the_stratified_tail_equals_an_enumeration() {
        let strata = [Stratum { units: 5, marked: 2, drawn: 2 }, Stratum { units: 4, marked: 3, drawn: 2 }];
        let marks = |stratum: Stratum| -> Vec<usize> {
            let draws =
                (0_u32..1 << stratum.units).filter(|set| u64::from(set.count_ones()) == stratum.drawn);
            draws.map(|set| (set % (1 << stratum.marked)).count_ones() as usize).collect()
        };
        let (first, second) = (marks(strata[0]), marks(strata[1]));
        let totals: Vec<_> = first.iter().flat_map(|a| second.iter().map(move |b| a + b)).collect();
        for observed in 0..6 {
            let share =
                totals.iter().filter(|&&total| total >= observed).count() as f64 / totals.len() as f64;
            assert!((stratified_upper_tail(strata.to_vec(), observed).unwrap() - share).abs() < 1e-12);
        }
    }
}
