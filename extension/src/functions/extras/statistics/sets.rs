//! `harvest_overlap_test` and `harvest_greedy_sets`.

use anyhow::Result;
use harvest_kernels::statistics::resampling::{Strata, stream};
use harvest_kernels::statistics::sets::{greedy_sets, item_set, mean_overlap, pairs_within};

use super::draws::{each_draw, with_draws};
use super::{PermutationTest, item_list};
use crate::ffi::{Context, Registry, Signature, sql_struct};
use crate::host::memory::{afford, afford_result};

sql_struct! { struct Member { id: i64, cluster: i64, stratum: String, items: Vec<i64> } }

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_overlap_test",
        "Do members of one cluster share more items than chance gives? Takes members {id, cluster, stratum, items}, and \
         gives {observed, draws}: the mean overlap of two members of a cluster, and the same after each shuffle of \
         the sets within their strata.",
        "SELECT harvest_overlap_test(list({id: i, cluster: i // 2, stratum: 'A', items: [i % 3, 3 + i // 4]}), \
         draws := 5) FROM range(8) AS members(i)",
    );
    registry.scalar(&with_draws(signature.required(&["members"]), 0), overlap_test)?;

    let signature = Signature::public(
        "harvest_greedy_sets",
        "Sets of the same sizes, with each item as often as before, but made alike: each set in turn takes the items \
         of which most are left. They are a far-off start for checking that a sampler mixes.",
        "SELECT harvest_greedy_sets([[0, 3], [1, 2], [0, 2], [1, 3]])",
    );
    registry.scalar(&signature.required(&["sets"]), greedy)
}

fn overlap_test(
    context: &Context,
    (members, draws, seed): (Vec<Member>, i64, i64),
) -> Result<PermutationTest> {
    let convert = |member: Member| Ok((member.cluster, member.id, member.stratum, item_set(&member.items)?));
    let mut members = members.into_iter().map(convert).collect::<Result<Vec<_>>>()?;
    members.sort_unstable();
    let strata = Strata::new(members.iter().map(|(_, _, stratum, _)| stratum));
    let (clusters, sets): (Vec<_>, Vec<_>) =
        members.iter().map(|&(cluster, _, _, set)| (cluster, set)).unzip();
    let squares = clusters.chunk_by(|a, b| a == b).map(|cluster| cluster.len().pow(2)).sum();
    afford(context, &[squares, size_of::<(usize, usize)>()], "use smaller clusters")?;
    let (pairs, rng) = (pairs_within(&clusters), &mut stream(seed, 0));
    Ok(PermutationTest {
        observed: mean_overlap(&sets, &pairs, &Vec::from_iter(0..sets.len())),
        draws: each_draw(context, ("draws", draws), 1, |_| {
            mean_overlap(&sets, &pairs, &strata.permute(rng))
        })?,
    })
}

fn greedy(context: &Context, (sets,): (Vec<Vec<i64>>,)) -> Result<Vec<Vec<i32>>> {
    afford_result(context, &[sets.iter().map(|items| items.len() + 2).sum(), 32], "use fewer sets")?;
    let sets = sets.iter().map(|items| item_set(items)).collect::<Result<Vec<_>>>()?;
    Ok(greedy_sets(&sets).into_iter().map(item_list).collect())
}
