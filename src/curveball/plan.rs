//! The first step of a test: check the request, measure the data and find the hidden matrix.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::chains::{Chains, Watch};
use super::deal::LANES;
use super::matrix::{Bits, Margins, Rows};
use super::random::Stream;
use super::scalar::ScalarChain;
use super::schedule::Schedule;
use super::statistic::{Recording, Records, Statistic, pairs_of};
use crate::simd::InstructionSet;

/// Above this many items, a row for every pair has to be asked for by name.
const MAX_ITEMS_BY_DEFAULT: usize = 256;
/// Enough parts to keep 64 cores evenly busy, and few enough that handing them out costs little.
const MAX_PARTS: u64 = 512;

/// What the user asked for.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Test {
    /// From 1 to [`Self::MAX_DRAWS`].
    pub draws: u64,
    /// Rounds from the data to the hidden matrix, and from there to each draw.
    pub trades: u64,
    pub seed: i64,
    /// With none, the test is of the mean gap and of every pair.
    pub statistic: Option<Statistic>,
}

impl Test {
    pub const MAX_DRAWS: u64 = 1_000_000_000;
    pub const MAX_TRADES: u64 = 1_000_000;

    /// The number of parts into which so many draws are split.
    pub fn parts(draws: u64) -> u64 {
        draws.div_ceil(8).clamp(1, MAX_PARTS)
    }
}

/// What the host allows.
#[derive(Clone, Copy)]
pub struct Budget {
    pub bytes: u64,
    pub threads: u64,
}

impl Budget {
    /// Refuses a request whose needs add up to too much, with the remedy for the largest of them.
    pub(super) fn admit(self, needs: &[(f64, &str)]) -> Result<()> {
        let total: f64 = needs.iter().map(|need| need.0).sum();
        let remedy = needs.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |need| need.1);
        let mebibytes = |bytes: f64| (bytes / f64::from(1 << 20)).ceil();
        ensure!(
            total <= self.bytes as f64,
            "this needs about {} MiB of memory, and memory_limit is {} MiB; {remedy}",
            mebibytes(total),
            mebibytes(self.bytes as f64)
        );
        Ok(())
    }
}

/// The bytes that one thread needs for its chains, its pairing and its copy of the plan.
pub(super) fn bytes_per_thread(rows: usize, items: usize) -> f64 {
    let lanes = if items <= 64 { items.max(16).next_power_of_two() / 8 * LANES } else { 0 };
    rows as f64 * (lanes + 16 + 4 * 8 * items.div_ceil(64)) as f64
}

/// Everything that a thread needs to make any of the draws.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub test: Test,
    pub(super) margins: Margins,
    pub(super) recording: Recording,
    pub(super) observed: Records,
    pub(super) hidden: Bits,
}

impl Plan {
    pub fn new(
        rows: Rows,
        test: Test,
        budget: Budget,
        isa: InstructionSet,
        watch: &mut Watch,
    ) -> Result<Self> {
        let items = rows.items()?;
        ensure!(
            test.statistic.is_some() || items.len() <= MAX_ITEMS_BY_DEFAULT,
            "the lists hold {} distinct items. Above {MAX_ITEMS_BY_DEFAULT}, name a statistic, \
             such as statistic := 's2'",
            items.len()
        );
        let working = bytes_per_thread(rows.count(), items.len());
        let matrix = (working, "give source fewer rows or items");
        budget.admit(&[matrix])?;
        let (margins, data) = rows.into_matrix(items);

        let overall = Some(test.statistic.unwrap_or(Statistic::MeanGap)).filter(|&s| s != Statistic::Pair);
        let overlap_bytes = test.statistic.is_none_or(|s| s == Statistic::Pair).then(|| {
            match margins.column_sums.iter().max().unwrap_or(&0) {
                ..=0xff => 1,
                0x100..=0xffff => 2,
                _ => 4,
            }
        });
        let pairs = overlap_bytes.map_or(0, |_| pairs_of(margins.items.len())) as f64;
        let per_draw = 16.0 + pairs * overlap_bytes.unwrap_or(0) as f64;
        budget.admit(&[
            matrix,
            (working * (budget.threads.min(Test::parts(test.draws)) as f64 - 1.0), "lower threads"),
            // The host copies the draws on their way to the summary.
            (3.0 * per_draw * test.draws as f64, "lower draws"),
            (400.0 * pairs, "choose a statistic other than 'pair'"),
        ])?;

        let recording = Recording { overall, overlap_bytes };
        let mut observed = Records::default();
        let mut chain = ScalarChain::new(&margins, isa);
        chain.restart(&data, Stream::Backward, test.seed);
        recording.record(&margins, &mut chain, 1, &mut observed, watch)?;
        let mut schedule = Schedule::new(&margins.groups, test.seed);
        for round in (0..test.trades).rev() {
            chain.trade(schedule.global(round), watch)?;
        }
        let hidden = chain.rows;
        Ok(Self { test, margins, recording, observed, hidden })
    }
}
