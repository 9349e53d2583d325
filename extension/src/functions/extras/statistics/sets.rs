//! The null of the overlap between neighbours' maps, and the far-off start of the mixing check.

use anyhow::Result;
use harvest_kernels::statistics::resampling::Strata;
use harvest_kernels::statistics::sets::{ItemSet, greedy_sets, mean_overlap, pairs_within};

use super::monte_carlo::{monte_carlo, signature};
use crate::ffi::{Context, Registry, sql_struct};
use crate::host::memory::afford;

sql_struct! {
    struct Member { cluster: i64, stratum: String, items: Vec<i32> }
}

pub fn register(registry: &Registry) -> Result<()> {
    registry
        .scalar(&signature("_harvest_shuffled_overlaps", &["members", "draws", "seed"]), shuffled_overlaps)?;
    registry.scalar(&signature("_harvest_greedy_sets", &["sets"]), greedy)
}

/// The mean number of items that two members of a cluster share, in each draw. A draw permutes the sets
/// within their strata. A cluster's members are listed side by side.
fn shuffled_overlaps(context: &Context, (members, draws, seed): (Vec<Member>, i64, i64)) -> Result<Vec<f64>> {
    let sets = members.iter().map(|member| ItemSet::new(&member.items)).collect::<Result<Vec<_>>>()?;
    let clusters: Vec<_> = members.iter().map(|member| member.cluster).collect();
    let squares = clusters.chunk_by(|a, b| a == b).map(|cluster| cluster.len().pow(2)).sum();
    afford(context, &[squares, size_of::<(usize, usize)>()], "use smaller clusters")?;
    let pairs = pairs_within(&clusters);
    let strata = Strata::new(members.iter().map(|member| &member.stratum));
    monte_carlo(context, draws, seed, |rng| mean_overlap(&sets, &pairs, &strata.permute(rng)))
}

fn greedy(_: &Context, (sets,): (Vec<Vec<i32>>,)) -> Result<Vec<Vec<i32>>> {
    let sets = sets.iter().map(|items| ItemSet::new(items)).collect::<Result<Vec<_>>>()?;
    Ok(greedy_sets(&sets).into_iter().map(item_list).collect())
}

pub fn item_list(items: Vec<usize>) -> Vec<i32> {
    items.into_iter().map(|item| item as i32).collect()
}
