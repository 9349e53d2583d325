//! Series, folds and merges against a direct computation. Whole scans are tested through SQL.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::census::Census;
use super::fold::{Conflict, fold};
use super::sampling::Window;
use super::series::Series;
use super::*;
use crate::simd::InstructionSet;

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
    rows.iter().for_each(|row| moments.push(row));
    moments
}

fn is_close(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-9)
}

fn window(first_slot: i64, slots: usize, decimate: i64) -> Window {
    let sampling = Sampling { cadence: 20, grid: None, decimate };
    Window { start: 20 * first_slot, length: 20 * slots as i64, first_slot, sampling }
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
    assert_eq!(table(|t| vec![t, 1.0 / t, 2.0]).residual_correlations(2), Err(Unfit::NotFinite));
}

#[test]
fn a_repeated_sample_counts_once_unless_it_differs() {
    let window = window(10, 4, 1);
    let census = |first: f64, repeat: f64| {
        let mut series = Series::new(window);
        series.extend(0, 20, &[1.0, first, 3.0]);
        series.extend(20, 20, &[repeat]);
        fold(vec![(7, series)], window, None, InstructionSet::best())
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
    fn windows_fold_to_the_commonest_set_on_every_path(
        table in prop::collection::vec(prop::collection::vec(prop::option::weighted(0.97, -127..=127i32), 4), 300..2000),
        slots in 100..1800usize,
        decimate in 1..4i64,
        first_slot in -50..50i64,
    ) {
        let kept = (first_slot..).zip(&table).filter(|(slot, _)| slot % decimate == 0).map(|(_, row)| row);
        let full: Vec<Vec<f64>> = kept.filter_map(|row| row.iter().map(|cell| cell.map(f64::from)).collect()).collect();
        let mut results = BTreeMap::new();
        for (isa, listed) in InstructionSet::available().into_iter().flat_map(|isa| [(isa, false), (isa, true)]) {
            let mut month = Census::default();
            for (rows, first_slot) in table.chunks(slots).zip((first_slot..).step_by(slots)) {
                let window = window(first_slot, slots, decimate);
                let series = |core: u8| {
                    let mut series = if listed { Series::Listed(Vec::new()) } else { Series::new(window) };
                    for (slot, row) in rows.iter().enumerate().rev() {
                        series.extend(20 * slot as i64, 20, row[usize::from(core)].as_slice());
                    }
                    (core, series)
                };
                month.merge(fold((0..4).map(series).collect(), window, None, isa).unwrap());
            }
            results.insert((isa.name(), listed), month.whole_moments(month.commonest().unwrap()).unwrap().clone());
        }
        // Whole degrees are exact, so every path gives the same bits.
        prop_assert!(results.values().all(|result| *result == moments(&full)));
        prop_assert!(is_close(&moments(&full).residual_correlations(2).unwrap(), &direct(&full)));
    }
}
