//! The change-point scan, its null and its stability, and the division into several runs.

use anyhow::{Result, bail};
use harvest_kernels::statistics::change_point::{self, Series};
use harvest_kernels::statistics::resampling::Strata;
use harvest_kernels::statistics::segmentation::{segment, working_bytes};

use super::monte_carlo::{count, monte_carlo, signature};
use crate::ffi::{Context, Registry, sql_struct};
use crate::host::memory::afford;

sql_struct! {
    struct Block { place: i64, size: i64, counts: Vec<i64> }
}

sql_struct! {
    struct Cut { place: i64, item: i32, t: f64 }
}

impl From<change_point::Cut> for Cut {
    fn from(cut: change_point::Cut) -> Self {
        Self { place: cut.position, item: cut.item as i32, t: cut.t }
    }
}

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar(&signature("_harvest_cuts", &["blocks", "min_size"]), cuts)?;
    let parameters = ["blocks", "strata", "min_size", "scheme", "draws", "seed"];
    registry.scalar(&signature("_harvest_redrawn_cuts", &parameters), redrawn_cuts)?;
    registry.scalar(&signature("_harvest_segments", &["blocks", "max_runs", "min_size"]), segments)
}

/// Every allowed cut, with the item that differs most there.
fn cuts(_: &Context, (blocks, min_size): (Vec<Block>, i64)) -> Result<Vec<Cut>> {
    Ok(series(blocks)?.cuts(count("min_size", min_size)?).into_iter().map(Cut::from).collect())
}

/// The best cut of each draw, in which blocks are permuted or resampled within their strata.
fn redrawn_cuts(
    context: &Context,
    (blocks, strata, min_size, scheme, draws, seed): (Vec<Block>, Vec<i64>, i64, String, i64, i64),
) -> Result<Vec<Cut>> {
    if strata.len() != blocks.len() {
        bail!("strata must have an entry for each of the {} blocks", blocks.len());
    }
    let redraw = match scheme.as_str() {
        "permute" => Strata::permute,
        "resample" => Strata::resample,
        other => bail!("scheme must be 'permute' or 'resample', not '{other}'"),
    };
    let (series, strata, min_size) = (series(blocks)?, Strata::new(strata), count("min_size", min_size)?);
    monte_carlo(context, draws, seed, |rng| series.best_cut(&redraw(&strata, rng), min_size).map(Cut::from))
}

/// Entry k holds the k − 1 cuts of the best division into k runs.
fn segments(
    context: &Context,
    (blocks, max_runs, min_size): (Vec<Block>, i64, i64),
) -> Result<Vec<Vec<i64>>> {
    context.check_interrupt()?;
    let (series, max_runs) = (series(blocks)?, count("max_runs", max_runs)?);
    afford(context, &[working_bytes(&series, max_runs)], "ask for fewer runs")?;
    segment(&series, max_runs, count("min_size", min_size)?)
}

fn series(blocks: Vec<Block>) -> Result<Series> {
    let convert = |block: Block| {
        let counts =
            block.counts.into_iter().map(|value| count("each of counts", value)).collect::<Result<_>>()?;
        Ok(change_point::Block { position: block.place, size: count("size", block.size)?, counts })
    };
    Series::new(blocks.into_iter().map(convert).collect::<Result<_>>()?)
}
