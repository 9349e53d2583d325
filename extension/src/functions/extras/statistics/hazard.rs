//! `_harvest_hazard` fits and bootstraps the hazard model, and `_harvest_concordance` cross-validates it.

use anyhow::{Result, ensure};
use harvest_kernels::statistics::concordance::{self, cross_validate};
use harvest_kernels::statistics::hazard::{self, Cohort};

use super::Fit;
use super::bootstrap::each_draw;
use crate::ffi::{Context, Registry, Signature, sql_struct};

const SERVES: &str = "the hazard model";

sql_struct! {
    struct Subject { id: i64, cluster: i64, entry: u64, exit: u64, failed: bool, covariates: Vec<f64>, kind: i64 }
}
sql_struct! { struct Comparisons { cluster: u64, concordant: f64, pairs: f64 } }

pub fn register(registry: &Registry) -> Result<()> {
    let parameters = ["subjects", "draws", "seed"];
    registry.scalar(&Signature::internal("_harvest_hazard", SERVES).required(&parameters), fit)?;
    let parameters = ["subjects", "folds", "permuted", "draws", "seed"];
    registry.scalar(&Signature::internal("_harvest_concordance", SERVES).required(&parameters), validate)
}

fn fit(context: &Context, (subjects, draws, seed): (Vec<Subject>, i64, i64)) -> Result<Fit> {
    let cohort = cohort(subjects)?;
    let redrawn =
        each_draw(context, draws, cohort.width(), |draw| cohort.redrawn_log_hazard_ratios(seed, draw))?;
    Ok(Fit { estimates: cohort.log_hazard_ratios(), redrawn })
}

/// For each draw, the comparisons of each cluster.
fn validate(
    context: &Context,
    (subjects, folds, permuted, draws, seed): (Vec<Subject>, i64, bool, i64, i64),
) -> Result<Vec<Vec<Comparisons>>> {
    ensure!(folds >= 2, "cross-validation needs at least 2 folds, not {folds}");
    let cohort = cohort(subjects)?;
    each_draw(context, draws, 3 * cohort.clusters(), |draw| {
        let tallies = cross_validate(&cohort, folds as usize, permuted, seed, draw);
        (0..)
            .zip(tallies)
            .map(|(cluster, concordance::Comparisons { concordant, pairs })| Comparisons {
                cluster,
                concordant,
                pairs,
            })
            .collect()
    })
}

fn cohort(subjects: Vec<Subject>) -> Result<Cohort> {
    let subjects =
        subjects.into_iter().map(|Subject { id, cluster, entry, exit, failed, covariates, kind }| {
            hazard::Subject {
                id,
                cluster,
                entry: entry as usize,
                exit: exit as usize,
                failed,
                covariates,
                kind,
            }
        });
    Cohort::new(subjects.collect())
}
