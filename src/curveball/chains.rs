//! What the two engines have in common.

use anyhow::Result;

use super::lanes::{self, LaneChains};
use super::matrix::{Bits, Margins};
use super::random::Stream;
use super::scalar::ScalarChain;
use super::schedule::Pair;
use crate::simd::InstructionSet;

/// Takes a chain, a column `a`, and for each later column `b` the number of rows with both.
pub type OverlapVisitor<'v> = dyn FnMut(usize, usize, &[u32]) + 'v;

pub const MARGINS_CHANGED: &str = "a draw changed the row or column sums; please report this bug";

/// Markov chains that share their pairings and deal independently.
pub trait Chains {
    /// How many chains run side by side.
    fn width(&self) -> usize;

    /// Puts every chain at `start`.
    fn restart(&mut self, start: &Bits, stream: Stream, seed: i64);

    /// Lets each pair trade, in order.
    fn trade(&mut self, pairs: &[Pair], watch: &mut Watch) -> Result<()>;

    /// For each chain, the number of cells in which it differs from `other`.
    fn distances(&self, other: &Bits) -> Vec<u64>;

    /// Checks both margins of every chain and shows its overlaps to `visit`, by ascending column.
    fn measure(&mut self, visit: &mut OverlapVisitor, watch: &mut Watch) -> Result<()>;

    /// The words of each chain's matrix.
    #[cfg(test)]
    fn states(&self) -> Vec<Vec<u64>>;
}

/// The fastest engine for these margins. The choice never depends on the instruction set.
pub fn fastest<'a>(margins: &'a Margins, isa: InstructionSet) -> Box<dyn Chains + 'a> {
    match lanes::mask_bytes(margins) {
        Some(2) => Box::new(LaneChains::<u16>::new(margins, isa)),
        Some(4) => Box::new(LaneChains::<u32>::new(margins, isa)),
        Some(_) => Box::new(LaneChains::<u64>::new(margins, isa)),
        None => Box::new(ScalarChain::new(margins, isa)),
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
