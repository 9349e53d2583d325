//! Long chains that start at the data, for diagnosing the sampler. They give no p-values.

use anyhow::{Result, ensure};

use super::chains::{Chains, Engine, Watch};
use super::matrix::Rows;
use super::plan::{Budget, FEWER_ROWS, GAP_NEEDS_NUMBERS, bytes_per_thread};
use super::records::{Recording, Records};
use super::schedule::Schedule;
use super::statistic::Statistic;
use crate::simd::InstructionSet;

/// What one trade is.
#[derive(Clone, Copy)]
pub enum Sampler {
    /// All rows trade, in pairs.
    Global,
    /// One random pair trades. This uses neither the pairing nor the lanes of the test's draws.
    Sequential,
}

/// Chains that discard `burn_in` trades and then record a step after every `thin`.
pub struct Trace {
    pub chains: u64,
    pub steps: u64,
    pub thin: u64,
    pub burn_in: u64,
    pub sampler: Sampler,
    pub seed: i64,
}

pub struct TracePoint {
    pub chain: u64,
    pub step: u64,
    /// `None` if no row has two items.
    pub mean_gap: Option<f64>,
}

impl Trace {
    /// What a point takes on its way to the host.
    pub const POINT_BYTES: usize = 160;

    pub fn run(
        &self,
        rows: Rows,
        budget: Budget,
        isa: InstructionSet,
        watch: &mut Watch,
    ) -> Result<Vec<TracePoint>> {
        let Self { chains: count, steps, thin, burn_in, .. } = *self;
        ensure!(!rows.has_names(), GAP_NEEDS_NUMBERS);
        let items = rows.items()?;
        budget.admit(&[
            (bytes_per_thread(rows.count(), items.len()), FEWER_ROWS),
            (Self::POINT_BYTES as f64 * count as f64 * steps as f64, "lower steps or chains"),
        ])?;
        let (margins, data) = rows.into_matrix(items);
        // Each block of chains goes on to new rounds, so the lockstep engine would give other values.
        let engine = match self.sampler {
            Sampler::Global if count > 1 => Engine::fastest(&margins, 1),
            _ => Engine::Scalar,
        };
        let mut chains = engine.chains(&margins, isa);

        let mut schedule = Schedule::new(&margins.groups, self.seed);
        let mut rounds = 0..;
        let mut advance = |chains: &mut dyn Chains, trades: u64, watch: &mut Watch| match self.sampler {
            Sampler::Global => rounds
                .by_ref()
                .take(trades as usize)
                .try_for_each(|round| chains.round(schedule.global(round), watch)),
            Sampler::Sequential => {
                chains.round(schedule.sequential(rounds.next().unwrap_or(0), trades as usize), watch)
            }
        };
        let recording = Recording { overall: Some(Statistic::MeanGap), words: 0 };
        let denominator = Statistic::MeanGap.denominator(&margins);
        let mut points = Vec::new();
        for first in (0..count).step_by(chains.width()) {
            let width = chains.width().min((count - first) as usize);
            chains.restart(&data, first, self.seed);
            advance(&mut *chains, burn_in, watch)?;
            for step in 0..steps {
                advance(&mut *chains, thin, watch)?;
                let mut records = Records::default();
                recording.record(&margins, &mut *chains, 0..width, &mut records, isa, watch)?;
                points.extend((first..).zip(records.numerators).map(|(chain, numerator)| TracePoint {
                    chain,
                    step,
                    mean_gap: (denominator > 0.0).then(|| numerator / denominator),
                }));
            }
        }
        points.sort_by_key(|point| point.chain);
        Ok(points)
    }
}
