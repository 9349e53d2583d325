//! The kernels that store known words and read them back: on the same CPU much later, or on another at once.

use std::array;
use std::collections::VecDeque;
use std::hint::black_box;
use std::sync::Mutex;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::tally::{Plan, Tally, Words};
use crate::lock::lock;

/// So few that a CPU still has its old copy of a block in its cache when the block comes round again.
const SHARED_BLOCKS: usize = 8;

/// The words of the block with this serial number. No two blocks are alike, so a wrong address shows too.
fn pattern(serial: u64) -> Words {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(serial);
    array::from_fn(|_| random.next_u64())
}

/// One CPU's blocks, oldest first. Once the queue outgrows the caches, each block is read from main memory.
pub struct Queue {
    blocks: VecDeque<Words>,
    capacity: usize,
    oldest: u64,
}

impl Queue {
    pub fn new(bytes: usize, cpu: usize) -> Self {
        let capacity = (bytes / size_of::<Words>()).max(2);
        Self { blocks: VecDeque::with_capacity(capacity), capacity, oldest: (cpu as u64 + 1) << 48 }
    }

    /// Writes two blocks for each that it checks until the queue is full, so a short run checks some too.
    pub fn exercise(&mut self, plan: Plan) -> Tally {
        Tally::of(plan, |tally, fault| {
            for _ in 0..(self.capacity - self.blocks.len()).min(2) {
                self.blocks.push_back(pattern(self.oldest + self.blocks.len() as u64));
            }
            if let Some(fault) = fault {
                self.blocks[0][fault.index] ^= fault.mask;
            }
            tally.compare(&pattern(self.oldest), black_box(&self.blocks[0]), fault);
            self.blocks.pop_front();
            self.oldest += 1;
        })
    }
}

/// Blocks that the CPUs hand to each other. Each must see what the last one wrote, not its own old copy.
pub struct Relay([Mutex<Shared>; SHARED_BLOCKS]);

struct Shared {
    writer: Option<usize>,
    serial: u64,
    words: Words,
}

impl Default for Relay {
    fn default() -> Self {
        Self(array::from_fn(|block| {
            let serial = (block as u64 + 1) << 40;
            Mutex::new(Shared { writer: None, serial, words: pattern(serial) })
        }))
    }
}

impl Relay {
    /// Checks and rewrites the blocks that `cpu` did not write last. An injected fault is a stale word.
    pub fn exercise(&self, cpu: usize, plan: Plan) -> Tally {
        let mut blocks = self.0.iter().cycle();
        Tally::of(plan, |tally, fault| {
            let mut one_round = blocks.by_ref().take(SHARED_BLOCKS).map(lock);
            let Some(mut block) = one_round.find(|block| block.writer != Some(cpu)) else { return };
            if let Some(fault) = fault {
                block.words[fault.index] = pattern(block.serial - 1)[fault.index];
            }
            tally.compare(&pattern(block.serial), black_box(&block.words), fault);
            let serial = block.serial + 1;
            *block = Shared { writer: Some(cpu), serial, words: pattern(serial) };
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::super::tally::BATCH;
    use super::*;

    const ONCE: Plan = Plan { duration: Duration::ZERO, inject: 0.0, seed: 0 };

    fn mismatches(queue: &mut Queue, batches: usize) -> u64 {
        (0..batches).map(|_| queue.exercise(ONCE).mismatches).sum()
    }

    #[test]
    fn the_queue_fills_its_bytes_and_finds_what_changed_while_it_waited() {
        let mut queue = Queue::new(64 << 10, 0);
        assert_eq!(mismatches(&mut queue, 200), 0);
        assert_eq!((queue.blocks.len(), queue.blocks.capacity()), (63, 64));
        queue.blocks[40][7] ^= 1 << 9;
        assert_eq!((mismatches(&mut queue, 40), mismatches(&mut queue, 1)), (0, 1));
        // A write that went to the wrong address.
        queue.blocks[5] = queue.blocks[37];
        assert_eq!(mismatches(&mut queue, 200), BATCH as u64);
    }

    #[test]
    fn a_cpu_checks_only_what_another_wrote_and_finds_a_stale_cache_line() {
        let relay = Relay::default();
        let round = |cpu| {
            let tallies = (0..2 * SHARED_BLOCKS).map(|_| relay.exercise(cpu, ONCE));
            tallies.fold((0, 0), |sum, tally| (sum.0 + tally.checks as usize, sum.1 + tally.mismatches))
        };
        assert_eq!((round(0), round(0)), ((SHARED_BLOCKS * BATCH, 0), (0, 0)));
        let old_copy = lock(&relay.0[3]).words;
        assert_eq!(round(1), (SHARED_BLOCKS * BATCH, 0));
        lock(&relay.0[3]).words[8..16].copy_from_slice(&old_copy[8..16]);
        assert_eq!(round(0), (SHARED_BLOCKS * BATCH, 8));
    }
}
