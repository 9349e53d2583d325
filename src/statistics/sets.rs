//! Sets of items, such as the disabled slices of each die: what neighbours share, and the most alike sets.

use anyhow::{Context as _, Result};

use crate::MAX_CORES;
use crate::maps::CoreSet;

/// The set of the listed items.
pub fn item_set(items: &[i64]) -> Result<CoreSet> {
    let narrow = |&item: &i64| {
        u8::try_from(item)
            .ok()
            .with_context(|| format!("items must be from 0 to {}, not {item}", MAX_CORES - 1))
    };
    items.iter().map(narrow).collect()
}

/// How many of the `sets` hold each item.
pub(super) fn holders(sets: &[CoreSet]) -> [usize; MAX_CORES as usize] {
    let mut holders = [0; MAX_CORES as usize];
    sets.iter().flat_map(|set| set.iter()).for_each(|item| holders[usize::from(item)] += 1);
    holders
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
pub fn mean_overlap(sets: &[CoreSet], pairs: &[(usize, usize)], drawn: &[usize]) -> Option<f64> {
    let shared: usize =
        pairs.iter().map(|&(a, b)| sets[drawn[a]].intersection(sets[drawn[b]]).iter().count()).sum();
    (!pairs.is_empty()).then(|| shared as f64 / pairs.len() as f64)
}

/// Sets with the same sizes and item totals as `sets`, but as alike as can be: each in turn takes the items
/// with the most left, the lowest on a tie. By Gale and Ryser this never runs out.
pub fn greedy_sets(sets: &[CoreSet]) -> Vec<Vec<usize>> {
    let mut remaining: Vec<_> = holders(sets).into_iter().enumerate().filter(|&(_, left)| left > 0).collect();
    let deal = |set: &CoreSet| {
        remaining.sort_by_key(|&(item, left)| (std::cmp::Reverse(left), item));
        let taken = &mut remaining[..usize::from(set.count())];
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
            [&[0, 200][..], &[0, 200], &[0, 1], &[7], &[7], &[7]].map(|items| item_set(items).unwrap());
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
            rows in prop::collection::vec(prop::collection::btree_set(0..9_i64, 0..9), 0..30),
        ) {
            let sets: Vec<_> = rows.iter().map(|row| item_set(&Vec::from_iter(row.clone())).unwrap()).collect();
            let greedy = greedy_sets(&sets);
            prop_assert!(greedy.iter().map(Vec::len).eq(rows.iter().map(|row| row.len())));
            for item in 0..9 {
                let holders = greedy.iter().filter(|row| row.contains(&item)).count();
                prop_assert_eq!(holders, sets.iter().filter(|set| set.contains(item as u8)).count());
            }
        }
    }
}
