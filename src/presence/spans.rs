//! From all the spans of a sensor to its days.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::counts::Day;
use super::recount::Key;
use super::tally::{Span, Tally};

#[derive(Default)]
pub struct Spans {
    /// Each with the share of the sensor's row groups that holds it.
    spans: Vec<(Span, u32)>,
    fillers: FxHashMap<Key, u64>,
}

/// The days whose spans overlap, so that some of their rows may repeat others.
#[derive(Default)]
pub struct Tangles {
    /// By node.
    pub days: FxHashMap<u32, Vec<i32>>,
    /// The shares that hold their rows.
    pub shares: BTreeSet<u32>,
}

impl Spans {
    /// Adds what one share's tally found on `days`.
    pub fn add(&mut self, tally: Tally, share: u32, days: &Range<i32>) {
        let (spans, fillers) = tally.finish();
        self.spans
            .extend(spans.into_iter().filter(|span| days.contains(&span.day)).map(|span| (span, share)));
        for (key, rows) in fillers.into_iter().filter(|((day, _), _)| days.contains(day)) {
            *self.fillers.entry(key).or_default() += rows;
        }
    }

    /// The days that are settled, and those that are not. The first `own_shares` are the month's own.
    pub fn settle(mut self, own_shares: usize) -> (Vec<Day>, Tangles) {
        // One number, which sorts without branches. The day follows from the time.
        self.spans.sort_unstable_by_key(|(span, _)| (i128::from(span.node) << 64) + i128::from(span.first));
        let (mut days, mut tangles) = (Vec::new(), Tangles::default());
        for spans in self.spans.chunk_by(|(a, _), (b, _)| (a.node, a.day) == (b.node, b.day)) {
            let Span { node, day, .. } = spans[0].0;
            let rows = spans.iter().map(|(span, _)| span.rows).sum();
            let is_own = spans.iter().any(|&(_, share)| (share as usize) < own_shares);
            if self.fillers.get(&(day, node)) == Some(&rows) {
                days.push(Day { node, day, samples: 0, is_own });
            } else if spans.windows(2).all(|pair| pair[0].0.last < pair[1].0.first) {
                days.push(Day { node, day, samples: rows, is_own });
            } else {
                tangles.days.entry(node).or_default().push(day);
                tangles.shares.extend(spans.iter().map(|&(_, share)| share));
            }
        }
        (days, tangles)
    }
}
