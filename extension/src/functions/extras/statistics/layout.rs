//! The null of a layout's score, and the best orderings on a line. Matrices are symmetric lists of rows.

use anyhow::{Result, ensure};
use harvest_kernels::statistics::layout::{best_orderings, score};
use harvest_kernels::statistics::linear::square;
use harvest_kernels::statistics::resampling::Strata;

use super::monte_carlo::{monte_carlo, signature};
use crate::ffi::{Context, Registry};

const MAX_KEPT: i64 = 10_000;

type Matrix = Vec<Vec<f64>>;

pub fn register(registry: &Registry) -> Result<()> {
    let parameters = ["distance", "similarity", "draws", "seed"];
    registry.scalar(&signature("_harvest_shuffled_scores", &parameters), shuffled_scores)?;
    registry.scalar(&signature("_harvest_best_orderings", &["similarity", "keep"]), orderings)
}

/// The correlation of distance with similarity in each draw, which deals the items to the places at random.
fn shuffled_scores(
    context: &Context,
    (distance, similarity, draws, seed): (Matrix, Matrix, i64, i64),
) -> Result<Vec<f64>> {
    ensure!(distance.len() == similarity.len(), "the two matrices differ in size");
    let (places, distance, similarity) =
        (Strata::single(distance.len()), square(&distance)?, square(&similarity)?);
    monte_carlo(context, draws, seed, |rng| score(&distance, &similarity, &places.permute(rng)))
}

fn orderings(_: &Context, (similarity, keep): (Matrix, i64)) -> Result<Vec<Vec<i32>>> {
    ensure!((0..=MAX_KEPT).contains(&keep), "keep must be from 0 to {MAX_KEPT}, not {keep}");
    let similarity = square(&similarity)?;
    ensure!(similarity == similarity.transpose(), "the matrix is not symmetric");
    Ok(best_orderings(&similarity, keep as usize)?.into_iter().map(super::sets::item_list).collect())
}
