//! The last step of a test: compare the data with the draws.

use anyhow::{Result, bail, ensure};

use super::draws::{Draws, Drift};
use super::pairs;
use super::plan::Plan;
use super::statistic::Statistic;
use crate::simd::InstructionSet;

/// Two z-scores this close count as a tie, whatever rounding made of them.
const TIE_SLACK: f64 = 1e-12;

/// One statistic's test.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub statistic: Statistic,
    /// The two columns of a pair.
    pub columns: Option<[usize; 2]>,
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
            columns: None,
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
    /// The overall statistic and then the pairs, from all the batches in any order.
    pub fn conclude(&self, mut batches: Vec<&Draws>, isa: InstructionSet) -> Result<Vec<Outcome>> {
        batches.sort_unstable_by_key(|draws| draws.batch);
        if let Some(pair) = batches.windows(2).find(|pair| pair[0].batch == pair[1].batch) {
            bail!("batch {} is there twice; give each share once", pair[0].batch);
        }
        let draws: usize = batches.iter().map(|batch| batch.records.numerators.len()).sum();
        ensure!(
            draws as u64 == self.test.draws,
            "got {draws} of {} draws; a share is missing",
            self.test.draws
        );
        let mut outcomes =
            Vec::from_iter(self.recording.overall.map(|overall| self.overall(overall, &batches)));
        outcomes.extend(self.pairs(&batches, isa));

        let mut drift = Drift::default();
        batches.iter().for_each(|batch| drift.add(batch.drift));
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

    fn overall(&self, statistic: Statistic, batches: &[&Draws]) -> Outcome {
        let denominator = statistic.denominator(&self.margins);
        let values = || batches.iter().flat_map(|batch| &batch.records.numerators).copied();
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

    fn pairs(&self, batches: &[&Draws], isa: InstructionSet) -> Vec<Outcome> {
        let blocks = |records| self.recording.blocks(records, self.engine.width());
        let fields = self.recording.fields(&self.margins);
        let (Some(data), false) = (blocks(&self.observed).next(), fields.is_empty()) else {
            return Vec::new();
        };
        let drawn: Vec<_> = batches.iter().flat_map(|batch| blocks(&batch.records)).collect();
        let (nulls, largest) = pairs::compare(&fields, &data, &drawn, isa);
        let critical_z = largest[(largest.len() * 95).div_ceil(100) - 1];

        let outcomes = nulls.iter().zip(self.margins.pairs()).map(|(null, columns)| {
            let z = (0.0 - null.offsets) * null.scale;
            let smaller = largest.partition_point(|&largest| largest < z.abs() - TIE_SLACK);
            Outcome {
                columns: Some(columns),
                observed: Some(null.observed.into()),
                null_mean: Some(f64::from(null.observed) + null.offsets / (self.test.draws + 1) as f64),
                null_sd: Some(null.sd),
                z: (null.sd > 0.0).then_some(z),
                p_value: Some(self.p_value(null.as_extreme)),
                p_familywise: Some(self.p_value(largest.len() - smaller)),
                critical_z: (critical_z > 0.0).then_some(critical_z),
                ..Outcome::undefined(Statistic::Pair)
            }
        });
        outcomes.collect()
    }
}
