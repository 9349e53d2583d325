//! Series, folds and merges against a direct computation. Whole scans are tested through SQL.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::census::Census;
use super::fixed::Reading;
use super::fold::{Conflict, fold};
use super::moments::Moments;
use super::sampling::Window;
use super::series::Series;
use super::*;
use crate::simd::InstructionSet;
use crate::testing::below;

/// Pearson's r of the residuals, by the definition.
fn direct(rows: &[Vec<f64>]) -> Vec<f64> {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let centred = |core: usize| {
        let residuals: Vec<_> = rows.iter().map(|row| row[core] - mean(row)).collect();
        let centre = mean(&residuals);
        residuals.iter().map(|residual| residual - centre).collect::<Vec<_>>()
    };
    let series: Vec<_> = (0..rows[0].len()).map(centred).collect();
    let dot = |a: usize, b: usize| series[a].iter().zip(&series[b]).map(|(a, b)| a * b).sum::<f64>();
    let pairs = (0..series.len()).flat_map(|a| (a + 1..series.len()).map(move |b| (a, b)));
    pairs.map(|(a, b)| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).collect()
}

fn moments(rows: &[Vec<f64>]) -> Moments {
    let mut moments = Moments::new(rows[0].len());
    // In every other place, so that rows have to move.
    for rows in rows.chunks(32) {
        let column =
            |core: usize| std::array::from_fn(|place| rows.get(place / 2).map_or(f64::NAN, |row| row[core]));
        let columns: Vec<[f64; 64]> = (0..rows[0].len()).map(column).collect();
        let chosen = (0..rows.len()).fold(0, |bits, row| bits | 2 << (2 * row));
        moments.add_rows(&Vec::from_iter(&columns), chosen, InstructionSet::best());
    }
    moments
}

fn is_close(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-9)
}

fn window(first_slot: i64, slots: usize, decimate: i64) -> Window {
    let sampling = Sampling { cadence: 20, grid: None, decimate };
    Window::new(0, first_slot, slots as i64, sampling)
}

#[test]
fn sockets_without_correlations_say_why() {
    let table = |row: fn(f64) -> Vec<f64>| moments(&Vec::from_iter((0..50).map(|slot| row(slot.into()))));
    let lively = table(|t| vec![t.sin(), t.cos(), t]);
    assert!(lively.residual_correlations(50).is_ok());
    assert_eq!(lively.residual_correlations(51), Err(Unfit::UnderSampled));
    assert_eq!(table(|t| vec![t]).residual_correlations(2), Err(Unfit::OneCore));
    assert_eq!(table(|_| vec![40.1, 41.7, 39.3]).residual_correlations(2), Err(Unfit::Frozen));
    // The cores move, but only together.
    let together = table(|t| [40.1, 41.7, 39.3].map(|base: f32| f64::from(base + t.sin() as f32)).to_vec());
    assert_eq!(together.residual_correlations(2), Err(Unfit::Frozen));
    assert_eq!(table(|t| vec![t, 1.0 / t, 2.0]).residual_correlations(2), Err(Unfit::TooLarge));
}

/// Sixteen cores in `unit`s of a degree that follow a load, or idle. `spoil` may replace a slot's reading.
fn verdict(load: f64, unit: f64, spoil: impl Fn(usize, usize) -> bool) -> Result<(), Unfit> {
    let mut state = 7;
    let mut noise = || (0..4).map(|_| below(&mut state, 1000) as f64 / 1000.0 - 0.5).sum::<f64>();
    let reading = |slot: usize, core: usize, noise: f64| {
        40.0 + core as f64 / 3.0 + load * (slot as f64 / 90.0).sin() + noise
    };
    let rows = (0..3000).map(|slot| {
        let degrees =
            |core| if spoil(slot, core) { reading(0, core, 0.0) } else { reading(slot, core, noise()) };
        (0..16).map(degrees).map(|degrees| degrees.round() * unit).collect()
    });
    moments(&Vec::from_iter(rows)).residual_correlations(2).map(drop)
}

#[test]
fn sensors_that_stick_give_no_correlation_and_quiet_ones_do() {
    for unit in [1.0, 0.1, 0.25, 1000.0] {
        for load in [0.0, 8.0] {
            assert_eq!(verdict(load, unit, |_, _| false), Ok(()));
            assert_eq!(verdict(load, unit, |_, core| core == 3), Err(Unfit::Stuck));
            assert_eq!(verdict(load, unit, |slot, core| core < 2 && slot > 30), Err(Unfit::Stuck));
            assert_eq!(verdict(load, unit, |slot, _| slot > 30), Err(Unfit::Stuck));
            assert_eq!(verdict(load, unit, |slot, _| slot > 2000), Err(Unfit::Stuck));
        }
        assert_eq!(verdict(8.0, unit, |slot, core| core < 2 && slot > 1500), Err(Unfit::Stuck));
    }
    assert_eq!(verdict(8.0, 7.0, |_, _| false), Ok(()));
}

#[test]
fn a_repeated_sample_counts_once_unless_it_differs() {
    let window = window(10, 4, 1);
    let census = |first: f64, repeat: f64| {
        let mut series = Series::default();
        series.extend(0, &[1.0, first, 3.0], &window);
        series.extend(20, &[repeat], &window);
        fold(vec![(7, series)], &window, None, InstructionSet::best())
            .map(|census| census.slots.values().sum())
    };
    assert_eq!([census(2.0, 2.0), census(2.5, 2.5)], [Ok(3u64), Ok(3)]);
    assert_eq!(census(2.0, 4.0), Err(Conflict { core: 7, time: 220 }));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn merged_moments_match_the_definition_whatever_the_offsets(
        rows in prop::collection::vec(prop::collection::vec(-1.0..1.0, 5), 20..60),
        offsets in prop::collection::vec(-1e5..1e5, 5),
        cut in 1..19usize,
    ) {
        let shifted: Vec<Vec<f64>> = rows.iter().map(|row| row.iter().zip(&offsets).map(|(x, o)| x + o).collect()).collect();
        let mut merged = moments(&shifted[..cut]);
        merged.merge(&moments(&shifted[cut..]));
        prop_assert!(is_close(&merged.residual_correlations(2).unwrap(), &direct(&rows)));
    }

    #[test]
    fn a_slot_holds_its_first_sample_whatever_their_order_and_width(
        samples in prop::collection::vec((0..400_i64, 1..4_i32), 1..300),
        slots in prop::sample::select(vec![20, 100_000]),
        unit in prop::sample::select(vec![1.0, 0.25, 0.1, 300.0]),
        agree: bool,
    ) {
        let (window, mut series, mut by_time) = (window(0, slots, 1), Series::default(), BTreeMap::new());
        for (time, value) in samples {
            let value = 30.0 + unit * f64::from(if agree { time as i32 % 7 } else { value });
            series.insert(time, value.fixed(), &window);
            by_time.entry(time).or_insert_with(BTreeSet::new).insert(value.fixed());
        }
        let firsts = by_time.iter().rev().map(|(time, values)| (time / 20, *values.first().unwrap()));
        let conflict = by_time.iter().find(|(_, values)| values.len() > 1).map(|(&time, _)| time);
        let expected = conflict.map_or(Ok(Vec::from_iter(BTreeMap::from_iter(firsts))), Err);
        let cells = series.clone().into_cells(&window).map(|cells| (0..).zip(cells.widened::<i64>()));
        prop_assert_eq!(&cells.map(|cells| cells.filter(|&(_, cell)| cell != i64::MIN).collect()), &expected);
        prop_assert_eq!(&series.into_slots(&window), &expected);
    }

    #[test]
    fn lateness_matters_only_to_a_series_with_rivals(
        samples in prop::collection::vec((0..4000_i64, 30..32_i32), 1..40),
        slots in prop::sample::select(vec![200, 1000, 100_000]),
    ) {
        let exact = window(0, slots, 1);
        let [kept, dropped] = [true, false].map(|keeps_lateness| {
            let (mut window, mut series) = (exact, Series::default());
            window.keeps_lateness = keeps_lateness;
            samples.iter().for_each(|&(time, value)| series.extend(time, &[value], &window));
            series
        });
        let cells = |series: Series| series.into_cells(&exact).map(|cells| cells.widened::<i64>());
        prop_assert!(dropped.has_rivals() || cells(dropped) == cells(kept));
    }

    #[test]
    fn windows_fold_to_the_commonest_set_on_every_path(
        table in prop::collection::vec(prop::collection::vec(prop::option::weighted(0.97, prop_oneof![-127..=-2, 1..=127i32]), 4), 300..2000),
        slots in 100..1800usize,
        decimate in 1..4i64,
        first_slot in -50..50i64,
    ) {
        let kept = (first_slot..).zip(&table).filter(|(slot, _)| slot % decimate == 0).map(|(_, row)| row);
        let full: Vec<Vec<f64>> = kept.filter_map(|row| row.iter().map(|cell| cell.map(f64::from)).collect()).collect();
        let mut results = BTreeMap::new();
        for (isa, on_grid) in InstructionSet::available().into_iter().flat_map(|isa| [(isa, false), (isa, true)]) {
            let mut month = Census::default();
            for (rows, first_slot) in table.chunks(slots).zip((first_slot..).step_by(slots)) {
                let sampling = Sampling { cadence: 20, grid: on_grid.then_some(20), decimate };
                let window = Window::new(0, first_slot, slots as i64, sampling);
                let series = |core: u8| {
                    let mut series = Series::default();
                    for (slot, row) in rows.iter().enumerate().rev() {
                        row[usize::from(core)].iter().for_each(|&value| series.extend(20 * slot as i64, &[value], &window));
                    }
                    (core, series)
                };
                month.merge(fold((0..4).map(series).collect(), &window, None, isa).unwrap());
            }
            results.insert((isa.name(), on_grid), month.whole_moments(month.commonest().unwrap()).unwrap().clone());
        }
        // Sums are exact, so every path gives the same bits.
        prop_assert!(results.values().all(|result| *result == moments(&full)));
        prop_assert!(is_close(&moments(&full).residual_correlations(2).unwrap(), &direct(&full)));
    }
}
