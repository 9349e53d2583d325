//! `_harvest_pairwise_fit`: the pairwise model with its errors and its goodness of fit.

use anyhow::Result;
use harvest_kernels::statistics::pairwise::{NoFit, fit};
use harvest_kernels::statistics::sets::ItemSet;

use super::monte_carlo::{count, monte_carlo, signature};
use crate::ffi::{Context, Registry, sql_struct};
use crate::host::memory::afford_draws;

sql_struct! {
    struct Observation { cluster: i64, items: Vec<i32> }
}

sql_struct! {
    /// Lists of terms have an entry for each item, then one for each kind of bond.
    #[derive(Default)]
    struct Answer {
        status: String,
        log_likelihood: Option<f64>,
        pearson: Option<f64>,
        estimates: Vec<f64>,
        model_errors: Vec<f64>,
        cluster_errors: Vec<f64>,
        /// The estimates of each bootstrap sample of the clusters.
        refits: Vec<Vec<f64>>,
        /// X² of each sample drawn from the fitted model.
        simulated_pearson: Vec<f64>,
    }
}

pub fn register(registry: &Registry) -> Result<()> {
    let parameters = ["sample", "items", "bond_terms", "refits", "simulations", "seed"];
    registry.scalar(&signature("_harvest_pairwise_fit", &parameters), pairwise_fit)
}

fn pairwise_fit(
    context: &Context,
    (sample, items, bond_terms, refits, simulations, seed): (Vec<Observation>, i64, Vec<i64>, i64, i64, i64),
) -> Result<Answer> {
    let sample =
        sample.iter().map(|row| Ok((row.cluster, ItemSet::new(&row.items)?))).collect::<Result<Vec<_>>>()?;
    let bond_terms =
        bond_terms.into_iter().map(|term| count("a bond's term", term)).collect::<Result<Vec<_>>>()?;
    let fit = match fit(&sample, count("items", items)?, &bond_terms)? {
        Ok(fit) => fit,
        Err(reason) => return Ok(Answer { status: explain(&reason), ..Answer::default() }),
    };
    afford_draws(context, count("refits", refits)?, fit.estimates().len())?;
    Ok(Answer {
        status: "ok".to_owned(),
        log_likelihood: Some(fit.log_likelihood()),
        pearson: Some(fit.pearson()),
        estimates: fit.estimates(),
        model_errors: fit.model_errors(),
        cluster_errors: fit.cluster_errors().unwrap_or_default(),
        refits: monte_carlo(context, refits, seed, |rng| fit.bootstrap(rng))?,
        simulated_pearson: monte_carlo(context, simulations, seed, |rng| fit.simulated_pearson(rng))?,
    })
}

fn explain(reason: &NoFit) -> String {
    match reason {
        NoFit::NeverChosen { item } => format!("no finite fit: slice {item} is never disabled"),
        NoFit::AlwaysChosen { item } => format!("no finite fit: slice {item} is always disabled"),
        NoFit::Unidentified => "no finite fit: the maps do not determine every term".to_owned(),
    }
}
