//! How well positions explain the similarity of items, and the exact best positions on a line.

use anyhow::{Result, ensure};
use nalgebra::DMatrix;

/// The search keeps a number for every subset of the items.
pub const MAX_ORDERED_ITEMS: usize = 20;

/// Pearson's correlation, over all pairs, of the distance between two places with the similarity of their
/// items, once item `drawn[i]` stands in place `i`. `None` if either is constant.
pub fn score(distance: &DMatrix<f64>, similarity: &DMatrix<f64>, drawn: &[usize]) -> Option<f64> {
    let pairs = || (0..drawn.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let values = || pairs().map(|(a, b)| (distance[(a, b)], similarity[(drawn[a], drawn[b])]));
    // Taken about the first pair, constant values have a variance of exactly zero.
    let (first_x, first_y) = values().next()?;
    let (mut n, mut x, mut y, mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
    for (dx, dy) in values().map(|(distance, similarity)| (distance - first_x, similarity - first_y)) {
        (n, x, y, xx, xy, yy) = (n + 1.0, x + dx, y + dy, xx + dx * dx, xy + dx * dy, yy + dy * dy);
    }
    let spread = (n * xx - x * x) * (n * yy - y * y);
    (spread > 0.0).then(|| (n * xy - x * y) / spread.sqrt())
}

/// The `keep` orderings on a line with the least Σ similarity × distance, best first. Of two mirror images
/// only the one that starts with the lower item counts.
///
/// That sum is also the total, over an ordering's prefixes, of the similarity between the prefix and the
/// rest. So the best way to go on from a prefix depends only on its set, and a table over sets gives a
/// depth-first search an exact bound.
pub fn best_orderings(similarity: &DMatrix<f64>, keep: usize) -> Result<Vec<Vec<usize>>> {
    let items = similarity.nrows();
    ensure!(items <= MAX_ORDERED_ITEMS, "it can order at most {MAX_ORDERED_ITEMS} items, not {items}");
    if items < 2 || keep == 0 {
        return Ok(Vec::new());
    }
    let all = (1_usize << items) - 1;
    let mut crossing = vec![0.0; all + 1];
    for set in 1..all {
        let (item, rest) = (set.trailing_zeros() as usize, set & (set - 1));
        let towards = |others| members(others).map(|other| similarity[(item, other)]).sum::<f64>();
        crossing[set] = crossing[rest] - towards(rest) + towards(all ^ set);
    }
    let mut onward = vec![0.0; all + 1];
    for set in (0..all).rev() {
        let best_next = members(all ^ set).map(|item| onward[set | 1 << item]).fold(f64::INFINITY, f64::min);
        onward[set] = crossing[set] + best_next;
    }
    let slack = 1e-12 * similarity.iter().map(|cell| cell.abs()).sum::<f64>();
    let mut search = Search { crossing, onward, all, keep, slack, prefix: Vec::new(), found: Vec::new() };
    search.extend(0, 0.0);
    Ok(search.found.into_iter().map(|(_, ordering)| ordering).collect())
}

struct Search {
    /// By set: its similarity with the other items.
    crossing: Vec<f64>,
    /// By set: the least cost of it and all longer prefixes.
    onward: Vec<f64>,
    all: usize,
    keep: usize,
    /// Costs this close are ties, of which there may be billions.
    slack: f64,
    prefix: Vec<usize>,
    /// The best so far, with their costs, ascending.
    found: Vec<(f64, Vec<usize>)>,
}

impl Search {
    /// `cost` is that of the prefix, whose items are `set`, and of all shorter ones.
    fn extend(&mut self, set: usize, cost: f64) {
        if set == self.all {
            let rank = self.found.partition_point(|(other, _)| *other <= cost + self.slack);
            self.found.insert(rank, (cost, self.prefix.clone()));
            self.found.truncate(self.keep);
            return;
        }
        if self.prefix.first().is_some_and(|&first| (self.all ^ set) >> first == 0) {
            return; // Whatever comes last is below the first: a mirror image.
        }
        let bound = |item: usize| (cost + self.onward[set | 1 << item], item);
        let mut next: Vec<_> = members(self.all ^ set).map(bound).collect();
        next.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (bound, item) in next {
            if self.found.get(self.keep - 1).is_some_and(|(worst, _)| bound >= worst - self.slack) {
                break;
            }
            self.prefix.push(item);
            self.extend(set | 1 << item, cost + self.crossing[set | 1 << item]);
            self.prefix.pop();
        }
    }
}

fn members(mut set: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let item = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(item)
    })
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::statistics::resampling::stream;

    fn line(items: usize) -> DMatrix<f64> {
        DMatrix::from_fn(items, items, |a, b| a.abs_diff(b) as f64)
    }

    fn orderings(items: usize) -> Vec<Vec<usize>> {
        let Some(last) = items.checked_sub(1) else { return vec![Vec::new()] };
        let insertions =
            |rest: Vec<usize>| (0..items).map(move |at| [&rest[..at], &[last], &rest[at..]].concat());
        orderings(last).into_iter().flat_map(insertions).collect()
    }

    #[test]
    fn the_best_orderings_are_those_that_enumeration_scores_lowest() {
        let mut rng = stream(4, 0);
        for items in [3, 4, 5, 6, 7, 7, 7] {
            let half = DMatrix::from_fn(items, items, |_, _| rng.random_range(-1.0..1.0));
            let similarity = &half + half.transpose();
            let mut expected = orderings(items);
            expected.retain(|ordering| ordering[0] < ordering[items - 1]);
            let score = |ordering: &[usize]| score(&line(items), &similarity, ordering).unwrap();
            expected.sort_by(|a, b| score(a).total_cmp(&score(b)));
            expected.truncate(25);
            assert_eq!(best_orderings(&similarity, 25).unwrap(), expected);
        }
    }

    #[test]
    fn ties_do_not_make_the_search_visit_every_ordering() {
        assert_eq!(best_orderings(&DMatrix::from_element(16, 16, 0.1), 100).unwrap().len(), 100);
    }

    #[test]
    fn a_score_is_a_correlation() {
        let perfect = score(&line(4), &line(4).map(|distance| 1.0 - 0.1 * distance), &[3, 2, 1, 0]);
        assert!((perfect.unwrap() + 1.0).abs() < 1e-12);
        assert_eq!(score(&line(4), &DMatrix::from_element(4, 4, 0.1), &[0, 1, 2, 3]), None);
    }

    #[test]
    fn too_many_items_are_refused() {
        assert!(best_orderings(&line(MAX_ORDERED_ITEMS + 1), 1).is_err());
    }
}
