//! The second step of a test: forward runs from the hidden matrix, in independent parts.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::chains::{self, Watch};
use super::plan::{Plan, Test};
use super::random::Stream;
use super::schedule::Schedule;
use super::statistic::Records;
use crate::simd::InstructionSet;

/// One part of the draws.
#[derive(Serialize, Deserialize)]
pub struct Draws {
    pub(super) part: u64,
    pub(super) records: Records,
    pub(super) drift: Drift,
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
    /// Makes the draws of one of the test's parts. A draw depends only on the seed and its number.
    pub fn draw(&self, part: u64, isa: InstructionSet, watch: &mut Watch) -> Result<Draws> {
        let test = self.test;
        let mut chains = chains::fastest(&self.margins, isa);
        let mut schedule = Schedule::new(&self.margins.groups, test.seed);
        let mut draws = Draws { part, records: Records::default(), drift: Drift::default() };
        let width = chains.width() as u64;
        let (blocks, parts) = (test.draws.div_ceil(width), Test::parts(test.draws));
        let first_block = |part: u64| part.min(parts) * blocks / parts;
        for block in first_block(part)..first_block(part.saturating_add(1)) {
            let first = block * width;
            let count = width.min(test.draws - first) as usize;
            chains.restart(&self.hidden, Stream::Forward(first), test.seed);
            let mut halfway = Vec::new();
            for round in 0..test.trades {
                if round == test.trades / 2 {
                    halfway = chains.distances(&self.hidden);
                }
                chains.trade(schedule.global(round), watch)?;
            }
            for (end, halfway) in chains.distances(&self.hidden).into_iter().zip(halfway).take(count) {
                let growth = i128::from(end) - i128::from(halfway);
                draws.drift.add(Drift { distance: end.into(), growth, growth_squared: growth * growth });
            }
            self.recording.record(&self.margins, &mut *chains, count, &mut draws.records, watch)?;
        }
        Ok(draws)
    }
}
