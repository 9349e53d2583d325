//! `harvest_change_point` and `harvest_segments`.

use anyhow::{Result, bail};
use harvest_kernels::statistics::change_point::{self, Series, strongest};
use harvest_kernels::statistics::resampling::stream;
use harvest_kernels::statistics::segmentation::{segment, working_bytes};

use super::count;
use super::draws::{each_draw, with_draws};
use crate::ffi::{Context, Literal, Registry, Signature, sql_struct};
use crate::host::memory::{afford, afford_result};

sql_struct! { struct Block { id: i64, place: i64, size: f64, counts: Vec<f64> } }
sql_struct! { struct Cut { place: i64, item: i32, t: f64 } }
sql_struct! { struct ChangePoint { best: Option<Cut>, cuts: Vec<Cut>, draws: Vec<Cut> } }

impl From<change_point::Cut> for Cut {
    fn from(cut: change_point::Cut) -> Self {
        Self { place: cut.position, item: cut.item as i32, t: cut.t }
    }
}

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_change_point",
        "Finds where rates change along an ordered series. Takes blocks {id, place, size, counts}, and gives Welch's t \
         at every cut, the best cut, and the best cut of each draw. scheme is 'permute', 'resample within places' \
         or 'resample within sides'.",
        "SELECT harvest_change_point([{id: 1, place: 1, size: 10, counts: [9]}, {id: 2, place: 2, size: 10, counts: [8]}, \
         {id: 3, place: 3, size: 10, counts: [1]}], min_size := 10).best",
    );
    let signature = signature.required(&["blocks"]).optional("min_size", Literal::Integer(2));
    registry.scalar(&with_draws(signature.optional("scheme", Literal::Text("permute")), 0), change_point)?;

    let signature = Signature::public(
        "harvest_segments",
        "The likeliest divisions of an ordered series into 1 to max_segments parts with rates of their own. Takes \
         blocks {id, place, size, counts}. Entry k of the result lists the places at which parts 2 to k start.",
        "SELECT harvest_segments([{id: 1, place: 1, size: 10, counts: [9]}, {id: 2, place: 2, size: 10, counts: [8]}, \
         {id: 3, place: 3, size: 10, counts: [1]}], max_segments := 2)",
    );
    registry.scalar(
        &signature.required(&["blocks", "max_segments"]).optional("min_size", Literal::Integer(2)),
        segments,
    )
}

fn change_point(
    context: &Context,
    (blocks, min_size, scheme, draws, seed): (Vec<Block>, f64, String, i64, i64),
) -> Result<ChangePoint> {
    afford_result(context, &[blocks.len(), 4 * size_of::<Cut>()], "use fewer blocks")?;
    let (series, min_size) = (series(blocks)?, count("min_size", min_size)?);
    let cuts = series.cuts(min_size);
    let best = strongest(cuts.iter().copied());
    let strata = match scheme.as_str() {
        "permute" => series.strata(|_| 0),
        "resample within places" => series.strata(|place| place),
        "resample within sides" => {
            series.strata(|place| best.is_some_and(|cut| place >= cut.position).into())
        }
        _ => bail!(
            "scheme must be 'permute', 'resample within places' or 'resample within sides', not '{scheme}'"
        ),
    };
    let rng = &mut stream(seed, 0);
    let draws = each_draw(context, ("draws", draws), 3, |_| {
        let drawn = if scheme == "permute" { strata.permute(rng) } else { strata.resample(rng) };
        series.best_cut(&drawn, min_size).map(Cut::from)
    })?;
    Ok(ChangePoint { best: best.map(Cut::from), cuts: cuts.into_iter().map(Cut::from).collect(), draws })
}

fn segments(
    context: &Context,
    (blocks, max_segments, min_size): (Vec<Block>, f64, f64),
) -> Result<Vec<Vec<i64>>> {
    context.check_interrupt()?;
    let (series, max_segments) = (series(blocks)?, count("max_segments", max_segments)?);
    afford(context, &[working_bytes(&series, max_segments)], "take a sample")?;
    segment(&series, max_segments, count("min_size", min_size)?)
}

fn series(blocks: Vec<Block>) -> Result<Series> {
    let convert = |block: Block| {
        let counts =
            block.counts.into_iter().map(|value| count("each of counts", value)).collect::<Result<_>>()?;
        Ok((
            block.id,
            change_point::Block { position: block.place, size: count("size", block.size)?, counts },
        ))
    };
    let mut blocks = blocks.into_iter().map(convert).collect::<Result<Vec<_>>>()?;
    blocks.sort_unstable();
    Series::new(blocks.into_iter().map(|(_, block)| block).collect())
}
