//! Small sets of items, and what neighbours share.

use anyhow::{Result, ensure};

use crate::MAX_CORES;

const WORDS: usize = (MAX_CORES as usize).div_ceil(64);

/// A set of items below [`MAX_CORES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemSet([u64; WORDS]);

impl ItemSet {
    pub fn new(items: &[i32]) -> Result<Self> {
        let mut set = Self::default();
        for &item in items {
            ensure!(
                (0..i32::from(MAX_CORES)).contains(&item),
                "item {item} is not from 0 to {}",
                MAX_CORES - 1
            );
            set.insert(item as usize);
        }
        Ok(set)
    }

    pub(super) fn insert(&mut self, item: usize) {
        self.0[item / 64] |= 1 << (item % 64);
    }

    pub(super) fn contains(&self, item: usize) -> bool {
        self.0.get(item / 64).is_some_and(|word| word >> (item % 64) & 1 == 1)
    }

    pub(super) fn size(&self) -> usize {
        self.shared(self)
    }

    fn shared(&self, other: &Self) -> usize {
        self.0.iter().zip(other.0).map(|(ours, theirs)| (ours & theirs).count_ones() as usize).sum()
    }
}

/// Every two places that lie in one group. `groups` holds each place's group, a group's places side by side.
pub fn pairs_within(groups: &[i64]) -> Vec<(usize, usize)> {
    let partners = |first: usize| {
        (first + 1..groups.len())
            .take_while(move |&other| groups[other] == groups[first])
            .map(move |other| (first, other))
    };
    (0..groups.len()).flat_map(partners).collect()
}

/// The mean number of items that the `pairs` of places share, once set `drawn[i]` stands in place `i`.
pub fn mean_overlap(sets: &[ItemSet], pairs: &[(usize, usize)], drawn: &[usize]) -> Option<f64> {
    let shared: usize = pairs.iter().map(|&(a, b)| sets[drawn[a]].shared(&sets[drawn[b]])).sum();
    (!pairs.is_empty()).then(|| shared as f64 / pairs.len() as f64)
}

/// Sets with the same sizes and item totals as `sets`, but as alike as can be: each in turn takes the items
/// with the most left, the lowest on a tie. By Gale and Ryser this never runs out.
pub fn greedy_sets(sets: &[ItemSet]) -> Vec<Vec<usize>> {
    let total = |item| (item, sets.iter().filter(|set| set.contains(item)).count());
    let mut remaining: Vec<_> =
        (0..usize::from(MAX_CORES)).map(total).filter(|&(_, left)| left > 0).collect();
    let deal = |set: &ItemSet| {
        remaining.sort_by_key(|&(item, left)| (std::cmp::Reverse(left), item));
        let taken = &mut remaining[..set.size()];
        taken.iter_mut().for_each(|(_, left)| *left -= 1);
        let mut items: Vec<_> = taken.iter().map(|&(item, _)| item).collect();
        items.sort_unstable();
        items
    };
    sets.iter().map(deal).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn overlap_runs_over_every_pair_in_a_group() {
        let sets =
            [&[0, 200][..], &[0, 200], &[0, 1], &[7], &[7], &[7]].map(|items| ItemSet::new(items).unwrap());
        let pairs = pairs_within(&[1, 1, 1, 2, 3, 3]);
        assert_eq!(pairs, [(0, 1), (0, 2), (1, 2), (4, 5)]);
        assert_eq!(mean_overlap(&sets, &pairs, &[0, 1, 2, 3, 4, 5]), Some(5.0 / 4.0));
        assert_eq!(mean_overlap(&sets, &pairs, &[3, 4, 5, 0, 1, 2]), Some(1.0));
        assert_eq!(mean_overlap(&sets, &[], &[]), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn greedy_sets_keep_both_margins(
            rows in prop::collection::vec(prop::collection::btree_set(0..9, 0..9), 0..30),
        ) {
            let sets: Vec<_> = rows.iter().map(|row| ItemSet::new(&Vec::from_iter(row.clone())).unwrap()).collect();
            let greedy = greedy_sets(&sets);
            prop_assert!(greedy.iter().map(Vec::len).eq(rows.iter().map(|row| row.len())));
            for item in 0..9 {
                let holders = greedy.iter().filter(|row| row.contains(&item)).count();
                prop_assert_eq!(holders, sets.iter().filter(|set| set.contains(item)).count());
            }
        }
    }
}
