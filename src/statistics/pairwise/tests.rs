use rand::RngExt;

use super::chain::Chain;
use super::*;
use crate::statistics::resampling::stream;
use crate::statistics::sets::item_set;

/// Every set of `size` items, as its features (items, then bonds) and its weight.
fn enumerate(log_weights: &[f64], size: u32) -> Vec<(Vec<bool>, f64)> {
    let items = log_weights.len().div_ceil(2);
    let describe = |mask: u32| {
        let bonds = (0..items - 1).map(|bond| mask >> bond & 3 == 3);
        let features: Vec<_> = (0..items).map(|item| mask >> item & 1 == 1).chain(bonds).collect();
        let log_weight: f64 =
            log_weights.iter().zip(&features).filter(|(_, has)| **has).map(|(weight, _)| weight).sum();
        (features, log_weight.exp())
    };
    (0..1_u32 << items).filter(|mask| mask.count_ones() == size).map(describe).collect()
}

fn sample_of(sets: &[&[i64]]) -> Vec<(i64, CoreSet)> {
    (0..).zip(sets.iter().map(|items| item_set(items).unwrap())).collect()
}

#[test]
fn the_recursion_sums_what_enumeration_sums() {
    let mut rng = stream(5, 0);
    for (items, size) in [(2, 1), (5, 1), (5, 4), (8, 3), (9, 5)] {
        let log_weights: Vec<_> = (0..2 * items - 1).map(|_| rng.random_range(-2.0..2.0)).collect();
        for given in (0..log_weights.len()).map(Some).chain([None]) {
            let mut sets = enumerate(&log_weights, size);
            sets.retain(|(features, _)| given.is_none_or(|feature| features[feature]));
            let total: f64 = sets.iter().map(|(_, weight)| weight).sum();
            let (log_total, marginals) = Chain::new(&log_weights, size as usize).marginals(given);
            assert!((log_total.exp() - total).abs() <= 1e-12 * total);
            for (feature, marginal) in marginals.iter().enumerate() {
                let with: f64 = sets.iter().filter(|(has, _)| has[feature]).map(|(_, weight)| weight).sum();
                assert!((marginal * total - with).abs() <= 1e-12 * total);
            }
        }
    }
}

#[test]
fn samples_follow_the_weights() {
    let log_weights = [0.5, -0.5, 0.0, 1.0, -1.0, 0.8, 0.0, -0.6, 0.3];
    let drawn = Chain::new(&log_weights, 2).sample(40_000, &mut stream(6, 0));
    let sets = enumerate(&log_weights, 2);
    let total: f64 = sets.iter().map(|(_, weight)| weight).sum();
    for (features, weight) in sets {
        let count =
            drawn.iter().filter(|set| (0..5).all(|item| set.contains(item as u8) == features[item])).count();
        let expected = 40_000.0 * weight / total;
        assert!((count as f64 - expected).abs() < 4.5 * expected.sqrt());
    }
}

#[test]
fn planted_terms_come_back_where_the_sets_are_too_many_to_list() {
    let (items, size, gammas) = (64, 20, [0.9, -0.3]);
    let betas: Vec<_> = (0..items).map(|item| (item as f64 - 31.5) / 30.0).collect();
    let bond_terms: Vec<_> = (0..items - 1).map(|bond| bond % 2).collect();
    let log_weights: Vec<_> =
        betas.iter().copied().chain(bond_terms.iter().map(|&term| gammas[term])).collect();
    let sets = Chain::new(&log_weights, size).sample(3000, &mut stream(7, 0));
    let sample: Vec<_> = (0..200).cycle().zip(sets).collect();
    let fit = fit(&sample, items, &bond_terms).unwrap().unwrap();
    let (estimates, errors, cluster_errors) =
        (fit.estimates(), fit.model_errors(), fit.cluster_errors().unwrap());
    for (term, planted) in betas.iter().chain(&gammas).enumerate() {
        assert!((estimates[term] - planted).abs() < 4.0 * errors[term], "term {term}");
        assert!((cluster_errors[term] / errors[term] - 1.0).abs() < 0.25, "term {term}");
    }
}

#[test]
fn a_fit_that_does_not_exist_says_why() {
    let reason = |sets: &[&[i64]], bond_terms: &[usize]| fit(&sample_of(sets), 4, bond_terms).unwrap().err();
    assert_eq!(reason(&[&[0, 1], &[1, 3], &[0, 3]], &[]), Some(NoFit::NeverChosen { item: 2 }));
    assert_eq!(reason(&[&[0, 1], &[1, 3], &[1, 2]], &[]), Some(NoFit::AlwaysChosen { item: 1 }));
    let no_neighbours: &[&[i64]] = &[&[0, 2], &[1, 3], &[0, 3]];
    assert_eq!(reason(no_neighbours, &[]), None);
    assert_eq!(reason(no_neighbours, &[0, 0, 0]), Some(NoFit::Unidentified));
    assert_eq!(reason(&[&[0], &[1], &[2], &[3]], &[0, 0, 0]), Some(NoFit::Unidentified));
}

#[test]
fn malformed_samples_are_refused() {
    assert!(fit(&sample_of(&[&[0, 1], &[2]]), 4, &[]).is_err());
    assert!(fit(&sample_of(&[&[0, 4]]), 4, &[]).is_err());
    assert!(fit(&sample_of(&[&[0, 1]]), 4, &[0]).is_err());
}
