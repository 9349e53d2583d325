//! `harvest_bootstrap`.

use anyhow::Result;
use harvest_kernels::statistics::bootstrap::ClusterSums;
use harvest_kernels::statistics::resampling::stream;

use super::draws::{each_draw, with_draws};
use crate::ffi::{Registry, Signature};

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_bootstrap",
        "A seeded cluster bootstrap. Takes one list of sums per cluster, in any order, draws the clusters with \
         replacement, and gives one list of totals per draw.",
        "SELECT quantile_cont(totals[1] / totals[2], [0.025, 0.975]) FROM (\
         SELECT unnest(harvest_bootstrap(list([events, years]), draws := 2000)) AS totals \
         FROM (VALUES (0, 90), (3, 95), (1, 80), (5, 99)) AS racks(events, years))",
    );
    registry.scalar(
        &with_draws(signature.required(&["clusters"]), 2000),
        |context, (clusters, draws, seed): (Vec<Vec<f64>>, i64, i64)| {
            let clusters = ClusterSums::new(clusters)?;
            each_draw(context, ("draws", draws), clusters.width(), |draw| {
                Some(clusters.draw(&mut stream(seed, draw)))
            })
        },
    )
}
