//! The last step of a test: compare the data with the draws.

use anyhow::{Result, ensure};

use super::chains::Watch;
use super::draws::{Draws, Drift};
use super::plan::Plan;
use super::statistic::Statistic;

/// Two z-scores this close count as a tie, whatever rounding made of them.
const TIE_SLACK: f64 = 1e-12;

/// One statistic's test.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub statistic: Statistic,
    /// The two items of a pair.
    pub items: Option<[i64; 2]>,
    pub observed: Option<f64>,
    pub null_mean: Option<f64>,
    pub null_sd: Option<f64>,
    pub z: Option<f64>,
    pub p_value: Option<f64>,
    /// For a pair: how often a draw's largest |z| over all pairs reaches this pair's.
    pub p_familywise: Option<f64>,
    /// For a pair: the 95th percentile of the draws' largest |z|.
    pub critical_z: Option<f64>,
    pub status: &'static str,
}

impl Outcome {
    fn undefined(statistic: Statistic) -> Self {
        Self {
            statistic,
            items: None,
            observed: None,
            null_mean: None,
            null_sd: None,
            z: None,
            p_value: None,
            p_familywise: None,
            critical_z: None,
            status: "undefined: no two items to compare",
        }
    }
}

impl Plan {
    pub fn rows(&self) -> usize {
        self.margins.row_sums.len()
    }

    /// The overall statistic and then the pairs, from all the parts in any order.
    pub fn conclude(&self, mut parts: Vec<Draws>, watch: &mut Watch) -> Result<Vec<Outcome>> {
        parts.sort_unstable_by_key(|draws| draws.part);
        let draws: usize = parts.iter().map(|part| part.records.numerators.len()).sum();
        ensure!(draws as u64 == self.test.draws, "got {draws} of {} draws", self.test.draws);
        let mut outcomes =
            Vec::from_iter(self.recording.overall.map(|overall| self.overall(overall, &parts)));
        outcomes.extend(self.pairs(&parts, watch)?);

        let mut drift = Drift::default();
        parts.iter().for_each(|part| drift.add(part.drift));
        for outcome in outcomes.iter_mut().filter(|outcome| outcome.observed.is_some()) {
            outcome.status = if self.margins.groups.is_empty() {
                "no spread: only one matrix has these margins"
            } else if drift.is_unfinished(self.test.draws) {
                "slow mixing: the draws still resemble the hidden matrix; raise trades"
            } else if outcome.z.is_none() {
                "no spread: every draw gave the same value"
            } else {
                "ok"
            };
        }
        Ok(outcomes)
    }

    /// The data counts as one of the draws, so p is never zero.
    fn p_value(&self, as_extreme: usize) -> f64 {
        (as_extreme + 1) as f64 / (self.test.draws + 1) as f64
    }

    fn overall(&self, statistic: Statistic, parts: &[Draws]) -> Outcome {
        let denominator = statistic.denominator(&self.margins);
        let values = || parts.iter().flat_map(|part| &part.records.numerators).copied();
        let (Some(first), true) = (values().next(), denominator > 0.0) else {
            return Outcome::undefined(statistic);
        };
        let (observed, draws) = (self.observed.numerators[0], self.test.draws as f64);
        // Taken about one of the draws, the mean of equal values is exactly that value.
        let mean = first + values().map(|value| value - first).sum::<f64>() / draws;
        let squares: f64 = values().map(|value| (value - mean).powi(2)).sum();
        let sd = (draws > 1.0).then(|| (squares / (draws - 1.0)).sqrt());
        let as_extreme = match statistic {
            Statistic::MeanGap => values().filter(|&value| value <= observed).count(),
            _ => values().filter(|&value| value >= observed).count(),
        };
        Outcome {
            observed: Some(observed / denominator),
            null_mean: Some(mean / denominator),
            null_sd: sd.map(|sd| sd / denominator),
            z: sd.filter(|&sd| sd > 0.0).map(|sd| (observed - mean) / sd),
            p_value: Some(self.p_value(as_extreme)),
            ..Outcome::undefined(statistic)
        }
    }

    fn replay(&self, parts: &[Draws], watch: &mut Watch, mut visit: impl FnMut(&[u32])) -> Result<()> {
        parts.iter().try_for_each(|part| {
            self.recording.replay(&part.records, &mut visit);
            watch.spend(part.records.overlaps.len())
        })
    }

    /// Means and deviations include the data, which keeps its z exchangeable with the draws'.
    fn pairs(&self, parts: &[Draws], watch: &mut Watch) -> Result<Vec<Outcome>> {
        let mut observed = Vec::new();
        self.recording.replay(&self.observed, |overlaps| observed = overlaps.to_vec());
        if observed.is_empty() {
            return Ok(Vec::new());
        }

        // Everything is measured from the observed value, in exact integers.
        let mut sums = vec![(0i64, 0i128); observed.len()];
        self.replay(parts, watch, |overlaps| {
            for ((sum, squares), (&drawn, &observed)) in sums.iter_mut().zip(overlaps.iter().zip(&observed)) {
                let offset = i64::from(drawn) - i64::from(observed);
                *sum += offset;
                *squares += i128::from(offset * offset);
            }
        })?;
        let values = self.test.draws as i64 + 1;
        let mut pairs: Vec<_> = (observed.iter().zip(sums))
            .map(|(&observed, (sum, squares))| PairNull::new(observed, sum, squares, values))
            .collect();

        let mut largest = Vec::with_capacity(self.test.draws as usize);
        self.replay(parts, watch, |overlaps| {
            let scores = pairs.iter_mut().zip(overlaps).map(|(pair, &drawn)| pair.score(drawn, values));
            largest.push(scores.fold(0.0, |most, z| if z > most { z } else { most }));
        })?;
        largest.sort_unstable_by(f64::total_cmp);
        let critical_z = largest[(largest.len() * 95).div_ceil(100) - 1];

        let items = &self.margins.items;
        let names = items.iter().enumerate().flat_map(|(i, &a)| items[i + 1..].iter().map(move |&b| [a, b]));
        let outcomes = pairs.iter().zip(names).map(|(pair, items)| {
            let z = -pair.sum as f64 * pair.scale;
            let smaller = largest.partition_point(|&largest| largest < z.abs() - TIE_SLACK);
            Outcome {
                items: Some(items),
                observed: Some(pair.observed as f64),
                null_mean: Some(pair.observed as f64 + pair.sum as f64 / values as f64),
                null_sd: Some(pair.sd),
                z: (pair.sd > 0.0).then_some(z),
                p_value: Some(self.p_value(pair.as_extreme)),
                p_familywise: Some(self.p_value(largest.len() - smaller)),
                critical_z: (critical_z > 0.0).then_some(critical_z),
                ..Outcome::undefined(Statistic::Pair)
            }
        });
        Ok(outcomes.collect())
    }
}

/// One pair's null distribution.
struct PairNull {
    observed: i64,
    /// The sum of the draws' offsets from the observed value.
    sum: i64,
    sd: f64,
    /// From a deviation times the number of values to z; zero for a pair without spread.
    scale: f64,
    as_extreme: usize,
}

impl PairNull {
    fn new(observed: u32, sum: i64, squares: i128, values: i64) -> Self {
        let spread = (i128::from(values) * squares - i128::from(sum).pow(2)) as f64;
        let sd = (spread / (values * (values - 1)) as f64).sqrt();
        let scale = if sd > 0.0 { 1.0 / (sd * values as f64) } else { 0.0 };
        Self { observed: observed.into(), sum, sd, scale, as_extreme: 0 }
    }

    /// Counts a draw that is at least as far from the mean as the data, and gives its |z|.
    fn score(&mut self, drawn: u32, values: i64) -> f64 {
        let deviation = ((i64::from(drawn) - self.observed) * values - self.sum).abs();
        self.as_extreme += usize::from(deviation >= self.sum.abs());
        deviation as f64 * self.scale
    }
}
