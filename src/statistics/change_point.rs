//! Change points in rates: Welch's t for every item at every cut of an ordered series, such as a row of racks.

use anyhow::{Result, ensure};

use super::MAX_TERMS;
use super::resampling::Strata;

/// Keeps t finite when an item is constant on both sides.
const VARIANCE_FLOOR: f64 = 1e-9;

/// Some sets that stay together, such as the maps of a rack.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Block {
    /// Blocks of one position form a unit, which no cut divides.
    pub position: i64,
    /// How many sets it holds.
    pub size: u32,
    /// How many of them hold each item.
    pub counts: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// The first position after the cut.
    pub position: i64,
    /// The item whose rate differs most there.
    pub item: usize,
    /// Positive if the rate falls at the cut.
    pub t: f64,
}

/// Blocks in ascending order of position.
pub struct Series {
    blocks: Vec<Block>,
    items: usize,
}

/// Running totals: entry `u` covers the units before `u`.
pub(super) struct Totals {
    pub positions: Vec<i64>,
    pub sizes: Vec<u64>,
    counts: Vec<u64>,
    items: usize,
}

impl Totals {
    /// Each item's count in the units `from..to`.
    pub fn counts(&self, from: usize, to: usize) -> impl Iterator<Item = u64> {
        let row = |unit: usize| &self.counts[unit * self.items..][..self.items];
        row(to).iter().zip(row(from)).map(|(after, before)| after - before)
    }
}

impl Series {
    /// Blocks of one position stay in the order given.
    pub fn new(mut blocks: Vec<Block>) -> Result<Self> {
        blocks.sort_by_key(|block| block.position);
        let items = blocks.first().map_or(0, |block| block.counts.len());
        ensure!(items <= MAX_TERMS, "a block has at most {MAX_TERMS} counts, not {items}");
        for Block { position, size, counts } in &blocks {
            ensure!(
                counts.len() == items,
                "the block at place {position} has {} counts, but another has {items}; give each the same items",
                counts.len()
            );
            ensure!(
                counts.iter().all(|count| count <= size),
                "the block at place {position} has a count above its size, {size}"
            );
        }
        Ok(Self { blocks, items })
    }

    /// The blocks, grouped by a label of their position.
    pub fn strata(&self, label: impl Fn(i64) -> i64) -> Strata {
        Strata::new(self.blocks.iter().map(|block| label(block.position)))
    }

    /// Every cut that leaves `min_size` sets on each side.
    pub fn cuts(&self, min_size: u64) -> Vec<Cut> {
        cuts(&self.totals(0..self.blocks.len()), min_size)
    }

    /// The cut with the largest |t|, the lowest on a tie, once block `drawn[i]` stands in the place of block `i`.
    pub fn best_cut(&self, drawn: &[usize], min_size: u64) -> Option<Cut> {
        strongest(cuts(&self.totals(drawn.iter().copied()), min_size))
    }

    pub(super) fn own_totals(&self) -> Totals {
        self.totals(0..self.blocks.len())
    }

    fn totals(&self, drawn: impl Iterator<Item = usize>) -> Totals {
        let items = self.items;
        let mut totals = Totals { positions: Vec::new(), sizes: vec![0], counts: vec![0; items], items };
        for (place, block) in self.blocks.iter().zip(drawn.map(|index| &self.blocks[index])) {
            if totals.positions.last() != Some(&place.position) {
                totals.sizes.extend_from_within(totals.positions.len()..);
                totals.counts.extend_from_within(totals.positions.len() * items..);
                totals.positions.push(place.position);
            }
            let units = totals.positions.len();
            totals.sizes[units] += u64::from(block.size);
            for (total, &count) in totals.counts[units * items..].iter_mut().zip(&block.counts) {
                *total += u64::from(count);
            }
        }
        totals
    }
}

fn cuts(totals: &Totals, min_size: u64) -> Vec<Cut> {
    let units = totals.positions.len();
    let at = |unit: usize| {
        let (left, right) = (totals.sizes[unit], totals.sizes[units] - totals.sizes[unit]);
        // A side of one set has no variance to estimate.
        if left.min(right) < min_size.max(2) {
            return None;
        }
        let sides = totals.counts(0, unit).zip(totals.counts(unit, units));
        strongest(sides.enumerate().map(|(item, (before, after))| {
            let ((before, before_error), (after, after_error)) = (rate(before, left), rate(after, right));
            let t = (before - after) / (before_error + after_error + VARIANCE_FLOOR).sqrt();
            Cut { position: totals.positions[unit], item, t }
        }))
    };
    (1..units).filter_map(at).collect()
}

/// A rate and its squared standard error.
fn rate(count: u64, size: u64) -> (f64, f64) {
    let rate = count as f64 / size as f64;
    (rate, rate * (1.0 - rate) / (size - 1) as f64)
}

/// The cut with the largest |t|, and the first on a tie.
pub fn strongest(cuts: impl IntoIterator<Item = Cut>) -> Option<Cut> {
    cuts.into_iter().reduce(|best, cut| if cut.t.abs() > best.t.abs() { cut } else { best })
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// One block of ten sets for each entry, at positions 0, 10, 20, ...
    pub fn series(counts: &[Vec<u32>]) -> Series {
        let block = |(unit, counts): (i64, &Vec<u32>)| Block {
            position: unit * 10,
            size: 10,
            counts: counts.clone(),
        };
        Series::new((0..).zip(counts).map(block).collect()).unwrap()
    }

    #[test]
    fn t_is_welchs() {
        let cuts = series(&[vec![5, 9], vec![5, 7], vec![5, 2]]).cuts(10);
        let expected = (0.8 - 0.2) / (0.16_f64 / 19.0 + 0.16 / 9.0).sqrt();
        assert_eq!(cuts.iter().map(|cut| (cut.position, cut.item)).collect::<Vec<_>>(), [(10, 1), (20, 1)]);
        assert!((cuts[1].t - expected).abs() < 1e-6);
    }

    #[test]
    fn a_cut_leaves_enough_on_each_side() {
        let series = series(&vec![vec![3]; 5]);
        assert_eq!(series.cuts(11).iter().map(|cut| cut.position).collect::<Vec<_>>(), [20, 30]);
        assert_eq!(series.best_cut(&[0, 1, 2, 3, 4], 21), None);
    }

    #[test]
    fn drawn_blocks_take_the_positions_of_those_they_replace() {
        let series = series(&[vec![9], vec![1], vec![9], vec![1]]);
        assert_eq!(series.best_cut(&[0, 1, 2, 3], 1).unwrap().position, 10, "the lowest of a tie");
        assert_eq!(series.best_cut(&[0, 2, 1, 3], 1).unwrap().position, 20);
    }

    #[test]
    fn no_cut_divides_a_unit() {
        let blocks = [(0, 9), (1, 9), (1, 0), (2, 0)];
        let blocks = blocks.map(|(position, count)| Block { position, size: 10, counts: vec![count] });
        assert_eq!(Series::new(blocks.into()).unwrap().cuts(1).len(), 2);
    }
}
