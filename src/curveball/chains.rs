//! What the three engines have in common, and the choice among them.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::deal::LANES;
use super::lanes::{self, LaneChains};
use super::lockstep::{self, LockstepChains};
use super::matrix::{Bits, Margins};
use super::scalar::ScalarChain;
use super::schedule::Pair;
use crate::simd::InstructionSet;

/// Takes a column `a`, and for each later column `b` and each chain, the number of rows with both.
pub type OverlapVisitor<'v> = dyn FnMut(usize, &[u32]) + 'v;

pub const MARGINS_CHANGED: &str = "a draw changed the row or column sums; please report this bug";

/// Markov chains that share their pairings and deal independently.
pub trait Chains {
    /// How many chains run side by side.
    fn width(&self) -> usize {
        LANES
    }

    /// Puts every chain at `start`, with the random numbers of the draws from `first` on.
    fn restart(&mut self, start: &Bits, first: u64, seed: i64);

    /// Lets each pair trade, in order.
    fn trade(&mut self, pairs: &[Pair], watch: &mut Watch) -> Result<()>;

    /// The same for a whole round, which takes time even if no row can trade.
    fn round(&mut self, pairs: &[Pair], watch: &mut Watch) -> Result<()> {
        self.trade(pairs, watch)?;
        watch.spend(100)
    }

    /// For each chain, the number of cells in which it differs from `other`.
    fn distances(&self, other: &Bits) -> Vec<u64>;

    /// Checks both margins of every chain and shows its overlaps to `visit`, by ascending column.
    fn measure(&mut self, visit: &mut OverlapVisitor, watch: &mut Watch) -> Result<()>;

    /// Where one chain stands.
    fn matrix(&self, chain: usize) -> Bits;
}

/// The choice of an engine never depends on the instruction set or the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Engine {
    Lanes { mask_bytes: usize },
    Lockstep,
    Scalar,
}

impl Engine {
    /// With fewer draws, the idle lanes of the lockstep engine cost more than the busy ones gain.
    const FEWEST_IN_LOCKSTEP: u64 = 24;

    pub fn fastest(margins: &Margins, draws: u64) -> Self {
        match lanes::mask_bytes(margins) {
            Some(mask_bytes) => Self::Lanes { mask_bytes },
            None if draws >= Self::FEWEST_IN_LOCKSTEP && lockstep::fits(margins) => Self::Lockstep,
            None => Self::Scalar,
        }
    }

    /// The width of its chains.
    pub fn width(self) -> usize {
        if self == Self::Scalar { 1 } else { LANES }
    }

    pub fn chains<'a>(self, margins: &'a Margins, isa: InstructionSet) -> Box<dyn Chains + 'a> {
        match self {
            Self::Lanes { mask_bytes: 2 } => Box::new(LaneChains::<u16>::new(margins, isa)),
            Self::Lanes { mask_bytes: 4 } => Box::new(LaneChains::<u32>::new(margins, isa)),
            Self::Lanes { .. } => Box::new(LaneChains::<u64>::new(margins, isa)),
            Self::Lockstep => Box::new(LockstepChains::new(margins, isa)),
            Self::Scalar => Box::new(ScalarChain::new(margins, isa)),
        }
    }
}

/// The rows that trade a little after `pairs[index]`. Fetching them now hides the wait for memory.
#[inline(always)]
pub fn upcoming(pairs: &[Pair], index: usize) -> [usize; 2] {
    pairs[(index + 8).min(pairs.len() - 1)].map(|row| row as usize)
}

/// Asks the host every few milliseconds of work whether to go on.
pub struct Watch<'a> {
    poll: &'a mut dyn FnMut() -> Result<()>,
    spent: usize,
}

impl<'a> Watch<'a> {
    /// Pairs to trade between two calls of [`Self::spend`].
    pub(super) const PAIRS: usize = 4096;
    const NANOSECONDS_BETWEEN_POLLS: usize = 10_000_000;

    /// An error from `poll` stops the work and is passed on.
    pub fn new(poll: &'a mut dyn FnMut() -> Result<()>) -> Self {
        Self { poll, spent: 0 }
    }

    /// Books work at a rough guess of its cost.
    #[inline]
    pub(super) fn spend(&mut self, nanoseconds: usize) -> Result<()> {
        self.spent += nanoseconds;
        if self.spent < Self::NANOSECONDS_BETWEEN_POLLS {
            return Ok(());
        }
        self.spent = 0;
        (self.poll)()
    }
}
