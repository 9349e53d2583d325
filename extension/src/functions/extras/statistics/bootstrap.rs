//! `harvest_bootstrap(clusters, draws, seed)`.

use anyhow::Result;
use harvest_kernels::statistics::bootstrap::{ClusterSums, checked_draws};

use crate::ffi::{Context, Literal, Registry, Signature};
use crate::host::memory::afford_draws;

const DRAWS_BETWEEN_INTERRUPT_CHECKS: usize = 64;

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_bootstrap",
        "A seeded cluster bootstrap. Takes one list of sums for each cluster, in any order, redraws the \
         clusters with replacement, and gives one list of totals for each draw.",
        "SELECT quantile_cont(totals[1] / totals[2], [0.025, 0.975]) FROM (\
         SELECT unnest(harvest_bootstrap(list([events, years]), draws := 2000)) AS totals \
         FROM (VALUES (0, 90), (3, 95), (1, 80), (5, 99)) AS racks(events, years))",
    )
    .required(&["clusters"])
    .optional("draws", Literal::Integer(2000))
    .optional("seed", Literal::Integer(0));
    registry.scalar(&signature, |context, (clusters, draws, seed): (Vec<Vec<f64>>, i64, i64)| {
        let clusters = ClusterSums::new(clusters)?;
        each_draw(context, draws, clusters.width(), |draw| clusters.draw(seed, draw))
    })
}

/// Runs `draws` draws of `width` numbers each, and hears Ctrl-C meanwhile.
pub(super) fn each_draw<T>(
    context: &Context,
    draws: i64,
    width: usize,
    body: impl Fn(usize) -> T,
) -> Result<Vec<T>> {
    let draws = checked_draws(draws, width)?;
    afford_draws(context, draws, width)?;
    (0..draws)
        .map(|draw| {
            if draw % DRAWS_BETWEEN_INTERRUPT_CHECKS == 0 {
                context.check_interrupt()?;
            }
            Ok(body(draw))
        })
        .collect()
}
