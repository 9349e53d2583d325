//! `harvest_pairwise_fit`: the pairwise model with its errors and its goodness of fit.

use anyhow::Result;
use harvest_kernels::statistics::pairwise::{NoFit, fit};
use harvest_kernels::statistics::resampling::stream;
use harvest_kernels::statistics::sets::item_set;

use super::count;
use super::draws::each_draw;
use crate::ffi::{Context, Literal, Registry, Signature, sql_struct};

sql_struct! {
    struct Observation { cluster: i64, items: Vec<i64> }
}

sql_struct! {
    /// Lists of terms have an entry for each item, then one for each term of neighbours.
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
    let signature = Signature::public(
        "harvest_pairwise_fit",
        "Fits a log-linear model to sets {cluster, items} of one size: a term per item, and terms for neighbours \
         that occur together. neighbour_terms numbers the term of each pair (k, k + 1), from 0. Gives the estimates \
         with their errors, bootstrap refits over clusters, and Pearson's X2 with its simulated null.",
        "SELECT harvest_pairwise_fit(list({cluster: i % 5, items: [i % 4, (i % 4 + 1 + i % 7 % 3) % 4]}), \
         item_count := 4, neighbour_terms := [0, 0, 0]).estimates FROM range(100) AS sets(i)",
    )
    .required(&["sets", "item_count"])
    .optional("neighbour_terms", Literal::EmptyList)
    .optional("refits", Literal::Integer(0))
    .optional("simulations", Literal::Integer(0))
    .optional("seed", Literal::Integer(0));
    registry.scalar(&signature, pairwise_fit)
}

fn pairwise_fit(
    context: &Context,
    (sets, item_count, terms, refits, simulations, seed): (Vec<Observation>, f64, Vec<f64>, i64, i64, i64),
) -> Result<Answer> {
    context.check_interrupt()?;
    let sample =
        sets.iter().map(|row| Ok((row.cluster, item_set(&row.items)?))).collect::<Result<Vec<_>>>()?;
    let bond_terms =
        terms.into_iter().map(|term| count("each of neighbour_terms", term)).collect::<Result<Vec<_>>>()?;
    let fit = match fit(&sample, count("item_count", item_count)?, &bond_terms)? {
        Ok(fit) => fit,
        Err(reason) => return Ok(Answer { status: explain(&reason), ..Answer::default() }),
    };
    let (refit_rng, simulation_rng) = (&mut stream(seed, 0), &mut stream(seed, 0));
    Ok(Answer {
        status: "ok".to_owned(),
        log_likelihood: Some(fit.log_likelihood()),
        pearson: Some(fit.pearson()),
        estimates: fit.estimates(),
        model_errors: fit.model_errors(),
        cluster_errors: fit.cluster_errors().unwrap_or_default(),
        refits: each_draw(context, ("refits", refits), fit.estimates().len(), |_| fit.bootstrap(refit_rng))?,
        simulated_pearson: each_draw(context, ("simulations", simulations), 1, |_| {
            fit.simulated_pearson(simulation_rng)
        })?,
    })
}

fn explain(reason: &NoFit) -> String {
    match reason {
        NoFit::NeverChosen { item } => format!("no finite fit: slice {item} is never disabled"),
        NoFit::AlwaysChosen { item } => format!("no finite fit: slice {item} is always disabled"),
        NoFit::Unidentified => "no finite fit: the maps do not determine every term".to_owned(),
    }
}
