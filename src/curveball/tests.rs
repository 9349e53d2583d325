//! The fast engines against enumeration, against `plain.rs`, and against each other.

use std::collections::{BTreeSet, HashMap};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::chains::{Chains, Engine};
use super::matrix::{Bits, Margins};
use super::scalar::ScalarChain;
use super::schedule::Schedule;
use super::*;
use crate::simd::InstructionSet;

const AMPLE: Budget = Budget { bytes: u64::MAX, threads: 1, afford: &|_, _| Ok(()) };

fn unwatched<T>(work: impl FnOnce(&mut Watch) -> anyhow::Result<T>) -> T {
    work(&mut Watch::new(&mut || Ok(()))).unwrap()
}

fn gather(lists: &[Vec<i64>]) -> Rows {
    let mut rows = Rows::default();
    lists.iter().for_each(|list| rows.push(vec![], 0, list.clone()).unwrap());
    rows
}

fn matrix(lists: &[Vec<i64>]) -> (Margins, Bits) {
    let rows = gather(lists);
    let items = rows.items().unwrap();
    rows.into_matrix(items)
}

fn plan(lists: &[Vec<i64>], test: Test, isa: InstructionSet) -> Plan {
    unwatched(|watch| Plan::new(gather(lists), test, Purpose::Test, AMPLE, isa, watch))
}

fn conclude(plan: &Plan, isa: InstructionSet) -> Vec<Outcome> {
    let batches =
        Vec::from_iter((0..plan.batches()).map(|batch| unwatched(|watch| plan.draw(batch, isa, watch))));
    plan.conclude(batches.iter().rev().collect(), isa).unwrap()
}

fn run(lists: &[Vec<i64>], test: Test, isa: InstructionSet) -> Vec<Outcome> {
    conclude(&plan(lists, test, isa), isa)
}

fn engines(margins: &Margins) -> [Box<dyn Chains + '_>; 3] {
    [Engine::fastest(margins, 1), Engine::Lockstep, Engine::Scalar]
        .map(|engine| engine.chains(margins, InstructionSet::best()))
}

fn plain_rows(lists: &[Vec<i64>]) -> Vec<plain::Row> {
    lists.iter().map(|list| list.iter().copied().collect()).collect()
}

/// Pearson's test of counts against exact probabilities, at a level that chance does not reach.
fn assert_distributed<K: std::hash::Hash + Eq>(counts: &HashMap<K, u32>, exact: &HashMap<K, f64>) {
    assert!(counts.keys().all(|key| exact.contains_key(key)), "an impossible outcome was drawn");
    let total = f64::from(counts.values().sum::<u32>());
    let term =
        |(key, p): (&K, &f64)| (f64::from(*counts.get(key).unwrap_or(&0)) - p * total).powi(2) / (p * total);
    let tail = ChiSquared::new(exact.len() as f64 - 1.0).unwrap().sf(exact.iter().map(term).sum());
    assert!(tail > 1e-5, "p = {tail} over {} outcomes", exact.len());
}

/// Every way to deal two rows anew, from the definition.
fn deals(a: u64, b: u64) -> Vec<(u64, u64)> {
    let pool = a ^ b;
    let hands = std::iter::successors(Some(pool), |&hand| (hand != 0).then(|| (hand - 1) & pool));
    let fair = hands.filter(|hand| hand.count_ones() == (a & pool).count_ones());
    fair.map(|hand| (a & b | hand, a & b | pool ^ hand)).collect()
}

#[test]
fn a_trade_deals_uniformly_at_every_pool_size() {
    // (shared items, items of the first row alone, items of the second alone)
    let shapes = [(0, 1, 1), (1, 1, 2), (2, 2, 2), (0, 1, 4), (1, 3, 3), (0, 4, 4), (3, 2, 7), (0, 5, 6)];
    for (shared, first, second) in
        shapes.into_iter().chain([(1, 1, 12), (0, 3, 12), (0, 8, 8), (20, 4, 4), (40, 2, 9), (0, 2, 17)])
    {
        let items = shared + first + second;
        let (margins, start) =
            matrix(&[(0..shared + first).collect(), (0..shared).chain(shared + first..items).collect()]);
        let outcomes = deals(start.words[0], start.words[1]);
        let exact = outcomes.iter().map(|&(a, b)| (vec![a, b], 1.0 / outcomes.len() as f64)).collect();
        for mut chains in engines(&margins) {
            let mut counts = HashMap::new();
            chains.restart(&start, 0, 1);
            // A uniform deal forgets the one before, so successive states are independent samples.
            for _ in 0..200_000 / chains.width() {
                unwatched(|watch| chains.trade(&[[0, 1]], watch));
                (0..chains.width())
                    .for_each(|chain| *counts.entry(chains.matrix(chain).words).or_default() += 1);
            }
            assert_distributed(&counts, &exact);
        }
    }
}

#[test]
fn lanes_take_every_matrix_whose_pools_fit() {
    let mask_bytes = |items: i64, size: i64| {
        let rotations: Vec<_> =
            (0..items).map(|first| (first..first + size).map(|item| item % items).collect()).collect();
        super::lanes::mask_bytes(&matrix(&rotations).0)
    };
    assert_eq!([mask_bytes(16, 9), mask_bytes(24, 8), mask_bytes(24, 16)], [Some(2), Some(4), Some(4)]);
    assert_eq!([mask_bytes(64, 8), mask_bytes(24, 9), mask_bytes(65, 1)], [Some(8), None, None]);
}

#[test]
fn a_deal_across_words_is_uniform() {
    for first in [2, 68] {
        let (margins, start) = matrix(&[(0..first).collect(), (first..70).collect()]);
        let mut chain = ScalarChain::new(&margins, InstructionSet::best());
        chain.restart(&start, 0, 2);
        let mut counts = HashMap::new();
        for _ in 0..100_000 {
            unwatched(|watch| chain.trade(&[if first == 2 { [0, 1] } else { [1, 0] }], watch));
            *counts.entry(chain.rows.ones(0).collect::<Vec<_>>()).or_default() += 1;
        }
        let exact = (0..70).flat_map(|a| (a + 1..70).map(move |b| (vec![a, b], 1.0 / 2415.0))).collect();
        assert_distributed(&counts, &exact);
    }
}

/// Adds the outcomes of one round among `rows`: a uniform pairing, then uniform deals.
fn enumerate_round(state: &[u64], rows: &[usize], weight: f64, exact: &mut HashMap<Vec<u64>, f64>) {
    let without =
        |skip: &[usize]| -> Vec<_> { rows.iter().copied().filter(|row| !skip.contains(row)).collect() };
    match rows {
        [] => *exact.entry(state.to_vec()).or_default() += weight,
        _ if rows.len() % 2 == 1 => {
            rows.iter().for_each(|&rest| {
                enumerate_round(state, &without(&[rest]), weight / rows.len() as f64, exact)
            });
        }
        &[a, ref partners @ ..] => {
            for &b in partners {
                let outcomes = deals(state[a], state[b]);
                for &deal in &outcomes {
                    let mut next = state.to_vec();
                    (next[a], next[b]) = deal;
                    let weight = weight / (partners.len() * outcomes.len()) as f64;
                    enumerate_round(&next, &without(&[a, b]), weight, exact);
                }
            }
        }
    }
}

#[test]
fn one_round_has_the_enumerated_probabilities() {
    let lists = [vec![0, 1, 2], vec![0, 1], vec![1, 3], vec![2, 4], vec![0, 3, 4]];
    for lists in [&lists[..], &lists[1..]] {
        let (margins, start) = matrix(lists);
        let mut exact = HashMap::new();
        enumerate_round(&start.words, &Vec::from_iter(0..lists.len()), 1.0, &mut exact);
        for mut chains in engines(&margins) {
            let (mut schedule, mut counts) = (Schedule::new(&margins.groups, 3), HashMap::new());
            for round in 0..40_000 {
                chains.restart(&start, round * chains.width() as u64, 3);
                unwatched(|watch| chains.trade(schedule.global(round), watch));
                // Lanes share the pairing, so only one of them is an independent sample.
                *counts.entry(chains.matrix(round as usize % chains.width()).words).or_default() += 1;
            }
            assert_distributed(&counts, &exact);
        }
    }
}

/// Every matrix with the row sums `sizes` and the column sums `sums`.
fn enumerate_matrices(sizes: &[u32], sums: &[u32]) -> Vec<Vec<Vec<i64>>> {
    let Some((&size, sizes)) = sizes.split_first() else { return vec![vec![]] };
    let mut matrices = Vec::new();
    for mask in (0u32..1 << sums.len()).filter(|mask| mask.count_ones() == size) {
        let left: Option<Vec<_>> =
            (0..).zip(sums).map(|(item, sum)| sum.checked_sub(mask >> item & 1)).collect();
        for mut matrix in left.map_or(vec![], |left| enumerate_matrices(sizes, &left)) {
            matrix.push((0..sums.len() as i64).filter(|item| mask >> item & 1 == 1).collect());
            matrices.push(matrix);
        }
    }
    matrices
}

#[test]
fn p_values_stay_valid_under_the_null_with_one_or_two_trades() {
    let null = enumerate_matrices(&[2; 6], &[3, 3, 2, 2, 2]);
    for trades in [1, 2] {
        let results: Vec<_> = (0..)
            .zip(&null)
            .map(|(seed, lists)| {
                run(lists, Test { draws: 39, trades, seed, statistic: None }, InstructionSet::best())
            })
            .collect();
        let smallest = |rows: &[Outcome]| rows.iter().filter_map(|row| row.p_familywise).reduce(f64::min);
        let p_values: Vec<_> =
            results.iter().map(|rows| [rows[0].p_value, rows[1].p_value, smallest(rows)]).collect();
        for (kind, level) in (0..3).flat_map(|kind| [0.05, 0.2, 0.5].map(|level| (kind, level))) {
            let n = null.len() as f64;
            let rate = p_values.iter().filter(|p| p[kind].unwrap() <= level).count() as f64 / n;
            assert!(rate <= level + 3.0 * (level * (1.0 - level) / n).sqrt(), "{rate} at level {level}");
            assert!(level < 0.5 || rate > 0.05, "the test never rejects");
        }
    }
}

/// The data must be one of the possible draws. A schedule run forward both times fails this.
#[test]
fn the_hidden_matrix_lies_backward_along_the_schedule() {
    let lists = [vec![0], vec![1], vec![2], vec![3], vec![4], vec![5], vec![6], vec![7]];
    let (_, data) = matrix(&lists);
    let isa = InstructionSet::best();
    for seed in 0..200 {
        let test = Test { draws: 1, trades: 2, seed, statistic: None };
        let plan = plan(&lists, test, isa);
        let mut chains = plan.engine.chains(&plan.margins, isa);
        let mut schedule = Schedule::new(&plan.margins.groups, seed);
        // Undoing eight coin flips returns to the data once in 256 runs, if the order is right.
        let returns = (0..100).any(|block| {
            chains.restart(&plan.hidden, block, seed);
            (0..2).for_each(|round| unwatched(|watch| chains.trade(schedule.global(round), watch)));
            chains.distances(&data).contains(&0)
        });
        assert!(returns, "seed {seed}");
    }
}

#[test]
fn a_changed_margin_is_caught() {
    let (margins, data) = matrix(&[vec![0, 1], vec![1, 2], vec![0, 2]]);
    let (mut wrong_rows, mut wrong_columns) = (data.clone(), data);
    wrong_rows.words = vec![0b111, 0b001, 0b110];
    wrong_columns.words = vec![0b011, 0b011, 0b110];
    for mut chains in engines(&margins) {
        for wrong in [&wrong_rows, &wrong_columns] {
            chains.restart(wrong, 0, 0);
            assert!(chains.measure(&mut |_, _| {}, &mut Watch::new(&mut || Ok(()))).is_err());
        }
    }
}

/// Users publish seeds, so the draws of each engine must not depend on the processor or the release.
#[test]
fn a_seed_gives_the_same_draws_on_every_path() {
    let test = Test { draws: 100, trades: 5, seed: 7, statistic: Some(Statistic::S2) };
    for isa in InstructionSet::available() {
        let means = [(12, 4), (40, 6), (150, 60)].map(|(items, longest)| {
            let list = |row: i64| {
                BTreeSet::from_iter((1..=longest).map(|k| (row * row + k * k * (row % 7 + 1)) % items))
            };
            run(&Vec::from_iter((0..70).map(|row| Vec::from_iter(list(row)))), test, isa)[0].null_mean
        });
        assert_eq!(means, [8.507878787878788, 2.179948717948718, 7.374641610738254].map(Some), "{isa:?}");
    }
}

#[test]
fn the_plain_trade_deals_uniformly() {
    let (a, b) = (plain::Row::from([0, 1, 2]), plain::Row::from([2, 3, 4, 5]));
    let (mut rng, mut counts) = (ChaCha8Rng::seed_from_u64(0), HashMap::new());
    let mask = |row: plain::Row| row.iter().map(|item| 1 << item).sum::<u64>();
    for _ in 0..10_000 {
        let (a, b) = plain::trade(&a, &b, &mut rng);
        *counts.entry((mask(a), mask(b))).or_default() += 1;
    }
    assert_distributed(&counts, &deals(mask(a), mask(b)).into_iter().map(|deal| (deal, 0.1)).collect());
}

/// Lists in which each item is there by chance, at a rate that differs from row to row.
fn random_lists(rows: usize, items: i64, rate: f64) -> Vec<Vec<i64>> {
    let mut rng = ChaCha8Rng::seed_from_u64(rows as u64);
    let mut list = |row: usize| {
        let rate = rate * [1.0, 0.15, 1.0, 1.9, 0.6][row % 5];
        (0..items).filter(|_| rand::RngExt::random_bool(&mut rng, rate)).collect()
    };
    (0..rows).map(&mut list).collect()
}

#[test]
fn every_engine_draws_from_the_null_of_the_plain_version() {
    const DRAWS: usize = 1000;
    let isa = InstructionSet::best();
    for (items, engine) in
        [(10, Engine::Lanes { mask_bytes: 2 }), (24, Engine::Lockstep), (24, Engine::Scalar)]
    {
        let lists = random_lists(9, items, 0.4);
        let data = plain_rows(&lists);
        let drawn = plain::draws(&data, DRAWS, 30, &mut ChaCha8Rng::seed_from_u64(1));
        let values: Vec<_> = drawn.iter().map(|draw| plain::measure(Statistic::S2, draw)[0]).collect();
        let p_value = plain::p_value(plain::measure(Statistic::S2, &data)[0], &values);

        let mut plan =
            plan(&lists, Test { draws: 20_000, trades: 30, seed: 1, statistic: Some(Statistic::S2) }, isa);
        plan.engine = engine;
        let fast = &conclude(&plan, isa)[0];
        let (mean, sd) = (fast.null_mean.unwrap(), fast.null_sd.unwrap());
        let moment =
            |power| values.iter().map(|value| ((value - mean) / sd).powi(power)).sum::<f64>() / DRAWS as f64;
        let error = 1.0 / (DRAWS as f64).sqrt();
        assert!(moment(1).abs() < 4.0 * error && (moment(2) - 1.0).abs() < 6.0 * error, "{engine:?}");
        assert!((fast.p_value.unwrap() - p_value).abs() < 2.0 * error, "{engine:?}");
    }
}

/// The shapes have hands of one, two and four words, and overlaps of few bits and of many.
#[test]
fn the_lockstep_engine_gives_the_results_of_the_scalar_one() {
    for (rows, items, rate) in
        [(19, 50, 0.3), (7, 64, 0.5), (30, 130, 0.5), (11, 256, 0.5), (9, 500, 0.1), (700, 20, 0.5)]
    {
        let test =
            Test { draws: 70, trades: 4, seed: 3, statistic: (items > 256).then_some(Statistic::CScore) };
        let mut plan = plan(&random_lists(rows, items, rate), test, InstructionSet::Portable);
        assert_eq!(plan.engine, Engine::Lockstep);
        let outcomes =
            Vec::from_iter(InstructionSet::available().into_iter().map(|isa| conclude(&plan, isa)));
        plan.engine = Engine::Scalar;
        let expected = conclude(&plan, InstructionSet::Portable);
        assert!(outcomes.iter().all(|outcomes| *outcomes == expected), "{rows} x {items}");
    }
}

/// Shapes for each width of lane, and for the lockstep engine.
fn lists() -> impl Strategy<Value = Vec<Vec<i64>>> {
    let shapes = prop_oneof![(2..=16i64, 16..=16i64), (17..=64i64, 2..=8i64), (17..150i64, 9..20i64)];
    shapes.prop_flat_map(|(items, longest)| {
        let list = prop::collection::btree_set(0..items, 0..=longest.min(items / 2 + 1) as usize);
        prop::collection::vec(
            list.prop_map(|set| set.into_iter().map(|item| item * item - 9).collect()),
            1..90,
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn instruction_sets_and_row_order_change_nothing(mut lists in lists(), seed: i64) {
        let test = Test { draws: 70, trades: 3, seed, statistic: None };
        let expected = run(&lists, test, InstructionSet::Portable);
        lists.reverse();
        for isa in InstructionSet::available() {
            prop_assert_eq!(&run(&lists, test, isa), &expected);
        }
    }

    #[test]
    fn observed_statistics_are_those_of_the_plain_version(lists in lists()) {
        for statistic in Statistic::ALL {
            let values = plain::measure(statistic, &plain_rows(&lists)).into_iter();
            let expected: Vec<_> = values.map(|value| Some(value).filter(|value| !value.is_nan())).collect();
            let test = Test { draws: 1, trades: 1, seed: 0, statistic: Some(statistic) };
            let observed: Vec<_> = run(&lists, test, InstructionSet::best()).iter().map(|row| row.observed).collect();
            prop_assert_eq!(observed, expected);
        }
    }
}
