//! The second step of a test: forward runs from the hidden matrix, in independent batches.
//! A draw depends only on the seed and its number.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::chains::{Chains, MARGINS_CHANGED, Watch};
use super::plan::Plan;
use super::records::Records;
use super::schedule::Schedule;
use super::statistic::Statistic;
use crate::simd::InstructionSet;

/// The statistics of one batch of draws, for [`Plan::conclude`].
#[derive(Serialize, Deserialize)]
pub struct Draws {
    pub(super) batch: u64,
    pub(super) records: Records,
    pub(super) drift: Drift,
}

/// One statistic in one draw.
pub struct Value {
    pub draw: u64,
    pub statistic: Statistic,
    /// The two columns of a pair.
    pub columns: Option<[usize; 2]>,
    /// `None` where the statistic is undefined.
    pub value: Option<f64>,
}

/// How far the draws have come from the hidden matrix, in cells, summed over draws.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Drift {
    /// The distance at the end of the schedule.
    distance: i128,
    /// The part of it that the second half of the schedule added, and its square.
    growth: i128,
    growth_squared: i128,
}

impl Drift {
    /// A chain that has mixed stands as far away halfway as at the end. Geometric forgetting that
    /// leaves this share to the second half leaves about its square unforgotten at the end.
    const TOLERATED_GROWTH: f64 = 0.05;

    pub fn add(&mut self, other: Self) {
        self.distance += other.distance;
        self.growth += other.growth;
        self.growth_squared += other.growth_squared;
    }

    /// Whether the draws never left the hidden matrix, or were beyond chance still leaving it.
    pub fn is_unfinished(self, draws: u64) -> bool {
        let growth = self.growth as f64;
        let noise = (self.growth_squared as f64 - growth * growth / draws as f64).max(0.0).sqrt();
        self.distance == 0 || growth > (Self::TOLERATED_GROWTH * self.distance as f64).max(4.0 * noise)
    }
}

impl Plan {
    /// The numbers of a batch's draws.
    pub(super) fn draws_of(&self, batch: u64) -> Range<u64> {
        let first = |batch: u64| batch.saturating_mul(self.batch_draws).min(self.test.draws);
        first(batch)..first(batch.saturating_add(1))
    }

    /// Runs the chains of a batch. `visit` gets each block of them, and which chains belong to the batch.
    fn run(
        &self,
        batch: u64,
        isa: InstructionSet,
        watch: &mut Watch,
        mut visit: impl FnMut(&mut dyn Chains, Range<usize>, &mut Watch) -> Result<()>,
    ) -> Result<Drift> {
        let (test, draws, width) = (self.test, self.draws_of(batch), self.engine.width() as u64);
        let mut chains = self.engine.chains(&self.margins, isa);
        let mut schedule = Schedule::new(&self.margins.groups, test.seed);
        let mut drift = Drift::default();
        for first in (draws.start / width * width..draws.end).step_by(width as usize) {
            let wanted = draws.start.saturating_sub(first) as usize..width.min(draws.end - first) as usize;
            chains.restart(&self.hidden, first, test.seed);
            let mut halfway = Vec::new();
            for round in 0..test.trades {
                if round == test.trades / 2 {
                    halfway = chains.distances(&self.hidden);
                }
                chains.round(schedule.global(round), watch)?;
            }
            let ends = chains.distances(&self.hidden);
            for chain in wanted.clone() {
                let growth = i128::from(ends[chain]) - i128::from(halfway[chain]);
                drift.add(Drift { distance: ends[chain].into(), growth, growth_squared: growth * growth });
            }
            visit(&mut *chains, wanted, watch)?;
        }
        Ok(drift)
    }

    pub fn draw(&self, batch: u64, isa: InstructionSet, watch: &mut Watch) -> Result<Draws> {
        let mut records = Records::default();
        records.overlaps.reserve_exact(self.draws_of(batch).count() * self.recording.words);
        let drift = self.run(batch, isa, watch, |chains, wanted, watch| {
            self.recording.record(&self.margins, chains, wanted, &mut records, isa, watch)
        })?;
        Ok(Draws { batch, records, drift })
    }

    /// Shows `visit` each statistic in each draw of a batch.
    pub fn values(
        &self,
        batch: u64,
        isa: InstructionSet,
        watch: &mut Watch,
        mut visit: impl FnMut(Value),
    ) -> Result<()> {
        let Draws { records, .. } = self.draw(batch, isa, watch)?;
        let overall = self.recording.overall.map(|overall| (overall, overall.denominator(&self.margins)));
        let (mut draws, fields) = (self.draws_of(batch), self.recording.fields(&self.margins));
        for block in self.recording.blocks(&records, self.engine.width()) {
            for ((index, numerator), draw) in block.numerators.iter().enumerate().zip(&mut draws) {
                if let Some((statistic, denominator)) = overall {
                    let value = (denominator > 0.0).then(|| numerator / denominator);
                    visit(Value { draw, statistic, columns: None, value });
                }
                for (&field, pair) in fields.iter().zip(self.margins.pairs()) {
                    visit(Value {
                        draw,
                        statistic: Statistic::Pair,
                        columns: Some(pair),
                        value: Some(block.overlap(field, index).into()),
                    });
                }
            }
        }
        Ok(())
    }

    /// Shows `visit` each row of each draw of a batch: the draw, the row's id, and its columns.
    pub fn matrices(
        &self,
        batch: u64,
        isa: InstructionSet,
        watch: &mut Watch,
        mut visit: impl FnMut(u64, u64, &[usize]),
    ) -> Result<()> {
        let (mut draws, mut columns) = (self.draws_of(batch), Vec::new());
        let visit_block = |chains: &mut dyn Chains, wanted: Range<usize>, watch: &mut Watch| {
            for (chain, draw) in wanted.zip(&mut draws) {
                let matrix = chains.matrix(chain);
                ensure!(self.margins.hold_for(&matrix), MARGINS_CHANGED);
                for (row, &id) in self.margins.ids.iter().enumerate() {
                    columns.clear();
                    columns.extend(matrix.ones(row));
                    visit(draw, id, &columns);
                }
                watch.spend(100 * matrix.words.len())?;
            }
            Ok(())
        };
        self.run(batch, isa, watch, visit_block).map(drop)
    }
}
