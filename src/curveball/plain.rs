//! The curveball test, written for reading and with no thought for speed.
//!
//! It shares no code with the fast engines and uses its random numbers differently. The tests
//! require the same statistics of the data, and the same distribution of the draws.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::SliceRandom;

use super::Statistic;

/// The items that a row has.
pub type Row = BTreeSet<i64>;

/// Two rows keep the items they share. The rest are shuffled, and each gets back as many as it gave.
pub fn trade(a: &Row, b: &Row, rng: &mut impl Rng) -> (Row, Row) {
    let shared = a & b;
    let mut pool = Vec::from_iter(a ^ b);
    pool.shuffle(rng);
    let (for_a, for_b) = pool.split_at(a.len() - shared.len());
    let with_shared = |dealt: &[i64]| shared.iter().chain(dealt).copied().collect();
    (with_shared(for_a), with_shared(for_b))
}

/// One round: all rows in random pairs. With an odd number, one row rests.
fn pairing(rows: usize, rng: &mut impl Rng) -> Vec<[usize; 2]> {
    let mut order = Vec::from_iter(0..rows);
    order.shuffle(rng);
    order.as_chunks().0.to_vec()
}

fn run<'a>(start: &[Row], pairs: impl Iterator<Item = &'a [usize; 2]>, rng: &mut impl Rng) -> Vec<Row> {
    let mut rows = start.to_vec();
    for &[a, b] in pairs {
        (rows[a], rows[b]) = trade(&rows[a], &rows[b], rng);
    }
    rows
}

/// Random matrices with the margins of `data`: once backward along a schedule, then forward for each.
pub fn draws(data: &[Row], draws: usize, rounds: usize, rng: &mut impl Rng) -> Vec<Vec<Row>> {
    let schedule: Vec<_> = (0..rounds).flat_map(|_| pairing(data.len(), rng)).collect();
    let hidden = run(data, schedule.iter().rev(), rng);
    (0..draws).map(|_| run(&hidden, schedule.iter(), rng)).collect()
}

/// One value, or one per pair of items. NaN where the statistic is undefined.
pub fn measure(statistic: Statistic, rows: &[Row]) -> Vec<f64> {
    let items: Row = rows.iter().flatten().copied().collect();
    let pairs: Vec<_> = items.iter().flat_map(|&a| items.range(a + 1..).map(move |&b| (a, b))).collect();
    let both = |a, b| rows.iter().filter(|row| row.contains(&a) && row.contains(&b)).count() as f64;
    let sum = |term: &dyn Fn(i64, i64) -> f64| pairs.iter().map(|&(a, b)| term(a, b)).sum::<f64>();
    let mean = |term: &dyn Fn(i64, i64) -> f64| sum(term) / pairs.len() as f64;
    match statistic {
        Statistic::MeanGap => vec![sum(&|a, b| both(a, b) * (b - a) as f64) / sum(&both)],
        Statistic::Pair => pairs.iter().map(|&(a, b)| both(a, b)).collect(),
        Statistic::S2 => vec![mean(&|a, b| both(a, b).powi(2))],
        Statistic::CScore => vec![mean(&|a, b| (both(a, a) - both(a, b)) * (both(b, b) - both(a, b)))],
    }
}

/// For a statistic that is extreme when high. Ties count, and the data counts as one more draw.
pub fn p_value(observed: f64, drawn: &[f64]) -> f64 {
    let as_extreme = drawn.iter().filter(|&&value| value >= observed).count();
    (as_extreme + 1) as f64 / (drawn.len() + 1) as f64
}
