//! `harvest_mantel` and `harvest_best_orderings`. A matrix is a list of its rows.

use anyhow::{Result, ensure};
use harvest_kernels::statistics::layout::{best_orderings, score};
use harvest_kernels::statistics::linear::symmetric;
use harvest_kernels::statistics::resampling::{Strata, stream};

use super::draws::{each_draw, with_draws};
use super::{PermutationTest, item_list};
use crate::ffi::{Context, Literal, Registry, Signature};
use crate::host::memory::afford_result;

const MAX_KEPT: i64 = 10_000;

type Matrix = Vec<Vec<f64>>;

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_mantel",
        "Mantel's test. Gives {observed, draws}: the correlation of two symmetric matrices over all pairs of items, \
         and the same after each random permutation of the items of the second.",
        "SELECT harvest_mantel(distance := [[0, 1, 2], [1, 0, 1], [2, 1, 0]], \
         similarity := [[1, 0.6, 0.1], [0.6, 1, 0.5], [0.1, 0.5, 1]], draws := 5)",
    );
    registry.scalar(&with_draws(signature.required(&["distance", "similarity"]), 0), mantel)?;

    let signature = Signature::public(
        "harvest_best_orderings",
        "The orderings of up to 20 items on a line that put similar items closest, best first. The search is exact. \
         Items count from 0, and mirror images count once.",
        "SELECT harvest_best_orderings(similarity := [[1, 0.1, 0.6], [0.1, 1, 0.5], [0.6, 0.5, 1]], keep := 2)",
    );
    registry.scalar(&signature.required(&["similarity"]).optional("keep", Literal::Integer(1)), orderings)
}

fn mantel(
    context: &Context,
    (distance, similarity, draws, seed): (Matrix, Matrix, i64, i64),
) -> Result<PermutationTest> {
    let items = distance.len();
    ensure!(items == similarity.len(), "distance has {items} rows, but similarity has {}", similarity.len());
    let (distance, similarity) = (symmetric("distance", &distance)?, symmetric("similarity", &similarity)?);
    let (places, rng) = (Strata::single(items), &mut stream(seed, 0));
    Ok(PermutationTest {
        observed: score(&distance, &similarity, &Vec::from_iter(0..items)),
        draws: each_draw(context, ("draws", draws), 1, |_| {
            score(&distance, &similarity, &places.permute(rng))
        })?,
    })
}

fn orderings(context: &Context, (similarity, keep): (Matrix, i64)) -> Result<Vec<Vec<i32>>> {
    context.check_interrupt()?;
    ensure!((0..=MAX_KEPT).contains(&keep), "keep must be from 0 to {MAX_KEPT}, not {keep}");
    let orderings = best_orderings(&symmetric("similarity", &similarity)?, keep as usize)?;
    afford_result(context, &[orderings.len(), similarity.len() + 2, 32], "keep fewer")?;
    Ok(orderings.into_iter().map(item_list).collect())
}
