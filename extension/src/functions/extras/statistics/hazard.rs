//! `harvest_hazard_fit` and `harvest_concordance`.

use anyhow::{Result, ensure};
use harvest_kernels::statistics::concordance::cross_validate;
use harvest_kernels::statistics::hazard::{self, Cohort};
use harvest_kernels::statistics::resampling::stream;

use super::draws::{each_draw, with_draws};
use super::{Fit, count};
use crate::ffi::{Context, Literal, Registry, Signature, sql_struct};

sql_struct! { struct Subject { id: i64, cluster: i64, entry: f64, exit: f64, failed: bool, covariates: Vec<f64> } }
sql_struct! {
    struct SubjectOfKind { id: i64, cluster: i64, entry: f64, exit: f64, failed: bool, covariates: Vec<f64>, kind: i64 }
}
sql_struct! { struct Comparisons { cluster: i64, concordant: f64, pairs: f64 } }

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_hazard_fit",
        "Proportional hazards in discrete time. Takes subjects {id, cluster, entry, exit, failed, covariates}, and \
         gives {estimates, draws}: the log hazard ratio of each covariate, and the same for each bootstrap sample \
         of the clusters.",
        "SELECT harvest_hazard_fit(list({id: i, cluster: i % 5, entry: 0, exit: i % 7 // (1 + i % 2), \
         failed: i % 3 = 0, covariates: [i % 2]})).estimates FROM range(200) AS subjects(i)",
    );
    registry.scalar(&with_draws(signature.required(&["subjects"]), 0), fit)?;

    let signature = Signature::public(
        "harvest_concordance",
        "Cross-validates harvest_hazard_fit over clusters. Subjects also have a kind, whose rarity is one more \
         covariate. Each draw deals the clusters into folds anew, and gives {cluster, concordant, pairs} per \
         cluster. With permuted, clusters first swap their covariates, which gives the null.",
        "SELECT harvest_concordance(list({id: i, cluster: i % 5, entry: 0, exit: i % 7 // (1 + i % 2), \
         failed: i % 3 = 0, covariates: [i % 2], kind: 0}), folds := 5) FROM range(200) AS subjects(i)",
    );
    let signature = signature.required(&["subjects", "folds"]).optional("permuted", Literal::Boolean(false));
    registry.scalar(&with_draws(signature, 1), concordance)
}

fn fit(context: &Context, (subjects, draws, seed): (Vec<Subject>, i64, i64)) -> Result<Fit> {
    let cohort =
        cohort(subjects.into_iter().map(|Subject { id, cluster, entry, exit, failed, covariates }| {
            SubjectOfKind { id, cluster, entry, exit, failed, covariates, kind: 0 }
        }))?;
    let (estimates, redraw) = cohort.bootstrap();
    let draws =
        each_draw(context, ("draws", draws), cohort.width(), |draw| Some(redraw(&mut stream(seed, draw))))?;
    Ok(Fit { estimates, draws })
}

fn concordance(
    context: &Context,
    (subjects, folds, permuted, draws, seed): (Vec<SubjectOfKind>, i64, bool, i64, i64),
) -> Result<Vec<Vec<Comparisons>>> {
    ensure!(folds >= 2, "folds must be at least 2, not {folds}");
    let cohort = cohort(subjects.into_iter())?;
    each_draw(context, ("draws", draws), 3 * cohort.clusters().len(), |draw| {
        // The null takes the odd streams, so that its folds are independent of those that it is compared with.
        let rng = &mut stream(seed, 2 * draw + usize::from(permuted));
        let tallies = cohort.clusters().iter().zip(cross_validate(&cohort, folds as usize, permuted, rng));
        Some(
            tallies
                .map(|(&cluster, tally)| Comparisons {
                    cluster,
                    concordant: tally.concordant,
                    pairs: tally.pairs,
                })
                .collect(),
        )
    })
}

fn cohort(subjects: impl Iterator<Item = SubjectOfKind>) -> Result<Cohort> {
    let convert = |SubjectOfKind { id, cluster, entry, exit, failed, covariates, kind }| {
        let (entry, exit) = (count("entry", entry)?, count("exit", exit)?);
        Ok(hazard::Subject { id, cluster, entry, exit, failed, covariates, kind })
    };
    Cohort::new(subjects.map(convert).collect::<Result<_>>()?)
}
