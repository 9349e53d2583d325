//! The first step of a test: check the request, measure the data and find the hidden matrix.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::chains::{Chains, Engine, Watch};
use super::deal::LANES;
use super::lockstep;
use super::matrix::{Bits, Margins, Rows};
use super::random::Stream;
use super::records::{Recording, Records};
use super::scalar::ScalarChain;
use super::schedule::Schedule;
use super::statistic::{Statistic, pairs_of};
use crate::simd::InstructionSet;

/// Above this many items, a row for every pair has to be asked for by name.
const MAX_ITEMS_BY_DEFAULT: usize = 256;
/// The most that a batch of rows may take, however much memory there is.
const MAX_BATCH_BYTES: f64 = (1 << 26) as f64;
/// What one value of a statistic takes on its way to the host.
const VALUE_BYTES: f64 = 240.0;

pub(super) const FEWER_ROWS: &str = "give source fewer rows or items";
const FEWER_DRAWS: &str = "lower draws";
const NO_PAIRS: &str = "choose a statistic other than 'pair'";
pub(super) const GAP_NEEDS_NUMBERS: &str = "mean_gap needs items that are numbers, and these are text; if they are digits, cast the lists to INTEGER[]";

/// What the user asked for.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Test {
    /// From 1 to [`Self::MAX_DRAWS`].
    pub draws: u64,
    /// Rounds from the data to the hidden matrix, and from there to each draw.
    pub trades: u64,
    pub seed: i64,
    /// With none, the test is of every pair, and of the mean gap if the items are numbers.
    pub statistic: Option<Statistic>,
}

impl Test {
    pub const MAX_DRAWS: u64 = 1_000_000_000;
    pub const MAX_TRADES: u64 = 1_000_000;
    /// Enough batches to keep 64 cores evenly busy, and few enough that handing them out costs little.
    pub const BATCHES: u64 = 512;
    /// The fewest draws in a batch of statistics.
    pub const FEWEST_IN_BATCH: u64 = 8;
}

/// What the draws are for. It decides their batches and the memory that they need, never what is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// [`Plan::draw`] for every batch, and [`Plan::conclude`].
    Test,
    /// [`Plan::draw`] for batches that another machine concludes. They are those of [`Self::Test`].
    Share,
    /// [`Plan::values`].
    Values,
    /// [`Plan::matrices`].
    Matrices,
}

/// What the host allows.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    /// The memory limit, to which batches are fitted.
    pub bytes: u64,
    pub threads: u64,
    /// Fails, with the remedy that it is given, unless the host has room for so many bytes.
    pub afford: &'a dyn Fn(usize, &str) -> Result<()>,
}

impl Budget<'_> {
    /// Refuses a request whose needs add up to too much, with the remedy for the largest of them.
    pub(super) fn admit(self, needs: &[(f64, &str)]) -> Result<()> {
        let total: f64 = needs.iter().map(|need| need.0).sum();
        let remedy = needs.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |need| need.1);
        (self.afford)(total as usize, remedy)
    }
}

/// The bytes that one thread needs for its chains, its pairing and its copy of the plan.
pub(super) fn bytes_per_thread(rows: usize, items: usize) -> f64 {
    let lanes = if items <= 64 { items.max(16).next_power_of_two() / 8 * LANES } else { 0 };
    let chains = (rows * lanes).max(lockstep::bytes(rows, items).filter(|_| items > 16).unwrap_or(0));
    chains as f64 + rows as f64 * (24 + 4 * 8 * items.div_ceil(64)) as f64
}

/// Everything that a thread needs to make any of the draws.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub test: Test,
    pub(super) margins: Margins,
    pub(super) engine: Engine,
    pub(super) batch_draws: u64,
    batch_bytes: usize,
    pub(super) recording: Recording,
    pub(super) observed: Records,
    pub(super) hidden: Bits,
}

impl Plan {
    pub fn new(
        rows: Rows,
        test: Test,
        purpose: Purpose,
        budget: Budget,
        isa: InstructionSet,
        watch: &mut Watch,
    ) -> Result<Self> {
        let items = rows.items()?;
        let statistics = match test.statistic {
            _ if purpose == Purpose::Matrices => vec![],
            None if items.len() > MAX_ITEMS_BY_DEFAULT => bail!(
                "the lists hold {} distinct items. Above {MAX_ITEMS_BY_DEFAULT}, name a statistic, \
                 such as statistic := 's2'",
                items.len()
            ),
            None if rows.has_names() => vec![Statistic::Pair],
            None => vec![Statistic::MeanGap, Statistic::Pair],
            Some(Statistic::MeanGap) if rows.has_names() => bail!(GAP_NEEDS_NUMBERS),
            Some(named) => vec![named],
        };
        let pairs = if statistics.contains(&Statistic::Pair) { pairs_of(items.len()) as f64 } else { 0.0 };
        budget.admit(&[
            (bytes_per_thread(rows.count(), items.len()), FEWER_ROWS),
            (VALUE_BYTES * pairs, NO_PAIRS),
        ])?;
        let (margins, hidden) = rows.into_matrix(items);

        let overall = statistics.into_iter().find(|&statistic| statistic != Statistic::Pair);
        let recording = Recording { overall, words: 0 };
        let recording = if pairs > 0.0 { recording.with_overlaps(&margins) } else { recording };
        let engine = Engine::fastest(&margins, test.draws);
        let mut plan = Self {
            test,
            margins,
            engine,
            batch_draws: 1,
            batch_bytes: 0,
            recording,
            observed: Records::default(),
            hidden,
        };
        (plan.batch_draws, plan.batch_bytes) = plan.size_batches(purpose, pairs, budget)?;

        let mut chain = ScalarChain::new(&plan.margins, isa);
        (chain.rows, chain.rng) = (plan.hidden, Stream::Backward.scalar(test.seed));
        if purpose != Purpose::Matrices {
            recording.record(&plan.margins, &mut chain, 0..1, &mut plan.observed, isa, watch)?;
        }
        let mut schedule = Schedule::new(&plan.margins.groups, test.seed);
        for round in (0..test.trades).rev() {
            chain.round(schedule.global(round), watch)?;
        }
        plan.hidden = chain.rows;
        Ok(plan)
    }

    /// The draws and the bytes of a batch, or a refusal if they cannot be made within the budget.
    fn size_batches(&self, purpose: Purpose, pairs: f64, budget: Budget) -> Result<(u64, usize)> {
        let (Margins { row_sums, items, .. }, draws) = (&self.margins, self.test.draws);
        let record = 16.0 + 4.0 * self.recording.words as f64;
        let cells: f64 = row_sums.iter().map(|&sum| f64::from(sum)).sum();
        let even = draws
            .div_ceil(Test::BATCHES)
            .max(Test::FEWEST_IN_BATCH)
            .next_multiple_of(self.engine.width() as u64);
        // Rows are made in batches that fit. A power of two of draws runs no block of chains needlessly.
        let fitting = |bytes_per_draw: f64, fewest: u64| {
            let room = (budget.bytes as f64 / (4 * budget.threads) as f64).min(MAX_BATCH_BYTES);
            1 << ((room / bytes_per_draw) as u64).clamp(fewest, even).ilog2()
        };
        // The bytes of a draw on its way to the host, which copies it.
        let (passing, remedy) = match purpose {
            Purpose::Test | Purpose::Share => (3.0 * record, FEWER_DRAWS),
            Purpose::Values => (VALUE_BYTES * (pairs + 1.0), NO_PAIRS),
            Purpose::Matrices => (160.0 * row_sums.len() as f64 + 24.0 * cells, FEWER_ROWS),
        };
        let batch = match purpose {
            Purpose::Test | Purpose::Share => even,
            Purpose::Values => fitting(passing, Test::FEWEST_IN_BATCH),
            Purpose::Matrices => fitting(passing, 1),
        };
        let (working, passing) =
            (bytes_per_thread(row_sums.len(), items.len()), passing * batch.min(draws) as f64);
        let more_threads = budget.threads.min(draws.div_ceil(batch)) as f64 - 1.0;
        let concludes = f64::from(purpose == Purpose::Test);
        budget.admit(&[
            (working, FEWER_ROWS),
            (passing, remedy),
            ((working + passing) * more_threads, "lower threads"),
            (concludes * record * draws as f64, FEWER_DRAWS),
            (concludes * 500.0 * pairs, NO_PAIRS),
        ])?;
        Ok((batch, passing as usize))
    }

    pub fn batches(&self) -> u64 {
        self.test.draws.div_ceil(self.batch_draws)
    }

    /// What the result of a batch takes on its way to the host.
    pub fn batch_bytes(&self) -> usize {
        self.batch_bytes
    }

    pub fn rows(&self) -> usize {
        self.margins.row_sums.len()
    }

    /// The item of each column.
    pub fn items(&self) -> &[i64] {
        &self.margins.items
    }
}
