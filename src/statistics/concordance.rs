//! How well the hazard model ranks subjects of clusters that it has not seen.

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand::seq::SliceRandom;

use super::hazard::Cohort;

/// The comparisons of one cluster's failed subjects with the subjects of their fold that outlived them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparisons {
    /// Those in which the failed subject had the higher hazard. A tie counts a half.
    pub concordant: f64,
    pub pairs: f64,
}

/// Deals the clusters into `folds` at random, and scores each fold by a fit to the others.
///
/// With `permuted`, the clusters first trade their covariates as whole blocks. That is the null: it keeps
/// what a cluster's subjects share, and breaks the link between covariates and failures.
pub fn cross_validate(cohort: &Cohort, folds: usize, permuted: bool, rng: &mut impl Rng) -> Vec<Comparisons> {
    let clusters = cohort.clusters().len();
    let mut shuffled_clusters = || {
        let mut ranks: Vec<_> = (0..clusters).collect();
        ranks.shuffle(rng);
        ranks
    };
    let subjects = &cohort.subjects;
    let cluster = |index: usize| subjects[index].cluster as usize;
    let fold_of: Vec<_> = shuffled_clusters().iter().map(|rank| rank % folds.max(1)).collect();
    let mut lenders: Vec<_> = (0..subjects.len()).collect();
    if permuted {
        let ranks = shuffled_clusters();
        lenders.sort_by_key(|&index| ranks[cluster(index)]);
    }
    let profiles: Vec<_> = lenders.iter().map(|&lender| cohort.profiles[lender]).collect();
    let design = cohort.design(&profiles);
    let mut covariates = cohort.covariates.clone().insert_row(cohort.width(), 0.0);

    let (mut comparisons, mut fit) = (vec![Comparisons::default(); clusters], None);
    for fold in 0..folds.min(clusters) {
        let (held_out, training): (Vec<_>, Vec<_>) =
            (0..subjects.len()).partition(|&index| fold_of[cluster(index)] == fold);
        set_rarity(&mut covariates, &cohort.kinds, training.iter().map(|&index| profiles[index]));
        let weights: Vec<_> = fold_of.iter().map(|&other| f64::from(other != fold)).collect();
        fit = design.fit(&covariates, &weights, fit.as_ref());
        let slopes = DVector::from_fn(covariates.nrows(), |row, _| {
            fit.as_ref().and_then(|fit| fit.log_hazard_ratios[row]).unwrap_or(0.0)
        });
        let scored: Vec<_> = held_out
            .iter()
            .map(|&index| (&subjects[index], covariates.column(profiles[index]).dot(&slopes)))
            .collect();
        for (failed, score) in scored.iter().filter(|(subject, _)| subject.failed) {
            let tally = &mut comparisons[failed.cluster as usize];
            for (other, other_score) in &scored {
                if (other.entry..other.survived_until()).contains(&failed.exit) {
                    tally.concordant +=
                        (f64::from(score > other_score) + f64::from(score >= other_score)) / 2.0;
                    tally.pairs += 1.0;
                }
            }
        }
    }
    comparisons
}

/// Fills the last row with -ln(training subjects of the same kind + ½). `training` gives their profiles.
fn set_rarity(covariates: &mut DMatrix<f64>, kinds: &[usize], training: impl Iterator<Item = usize>) {
    let mut counts = vec![0.5; kinds.iter().max().map_or(0, |last| last + 1)];
    training.for_each(|profile| counts[kinds[profile]] += 1.0);
    let rarities: Vec<_> = counts.into_iter().map(|count| -libm::log(count)).collect();
    let last = covariates.nrows() - 1;
    covariates.row_mut(last).iter_mut().zip(kinds).for_each(|(rarity, &kind)| *rarity = rarities[kind]);
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::super::hazard::Subject;
    use super::super::resampling::{Generator, stream};
    use super::*;

    /// Twenty clusters followed for ten periods, whose one 0/1 covariate multiplies the hazard by `ratio`.
    fn cohort(ratio: f64) -> Cohort {
        let mut random = stream(1, 0);
        let subject = |id: i64| {
            let exposed = random.random_bool(0.5);
            let hazard = 1.0 - (-0.02 * if exposed { ratio } else { 1.0 }).exp();
            let failure = (0..10).find(|_| random.random_bool(hazard));
            let (exit, failed) = (failure.unwrap_or(9), failure.is_some());
            Subject {
                id,
                cluster: id % 20,
                entry: 0,
                exit,
                failed,
                covariates: vec![exposed.into()],
                kind: 0,
            }
        };
        Cohort::new((0..2_000).map(subject).collect()).unwrap()
    }

    fn concordance(cohort: &Cohort, permuted: bool) -> f64 {
        let tallies: Vec<_> = (0..8)
            .flat_map(|draw| {
                cross_validate(cohort, 5, permuted, &mut stream(0, 2 * draw + usize::from(permuted)))
            })
            .collect();
        tallies.iter().map(|tally| tally.concordant).sum::<f64>()
            / tallies.iter().map(|tally| tally.pairs).sum::<f64>()
    }

    #[test]
    fn a_planted_hazard_ratio_is_recovered_and_ranks_unseen_clusters() {
        let cohort = cohort(4.0);
        assert!((cohort.bootstrap::<Generator>().0[0].unwrap() - 4_f64.ln()).abs() < 0.2);
        assert!(concordance(&cohort, false) > 0.63);
        assert!((concordance(&cohort, true) - 0.5).abs() < 0.02);
    }

    #[test]
    fn an_idle_covariate_ranks_no_better_than_chance() {
        assert!((concordance(&cohort(1.0), false) - 0.5).abs() < 0.04);
    }

    #[test]
    fn a_covariate_that_separates_the_failures_has_no_estimate() {
        assert_eq!(cohort(0.0).bootstrap::<Generator>().0, [None]);
    }
}
