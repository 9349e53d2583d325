//! `_harvest_curveball_trace`: `chain, step, mean_gap` along chains that start at the source's matrix.

use anyhow::Result;
use harvest_kernels::curveball::{Sampler, Test, Trace};

use super::{budget, watched, with_seed_and_columns};
use crate::ffi::{Arguments, Blob, Context, Literal, Registry, Signature, sql_struct};
use crate::host::blobs::unpack;
use crate::host::options::{FromArguments, Packed};
use crate::host::settings::instruction_set;

const NAME: &str = "_harvest_curveball_trace";
const BODY: &str = "
    SELECT unnest(_harvest_curveball_walk(options, lists), recursive := true)
    FROM _harvest_curveball_walk_options(chains, steps, thin, burn_in, sampler, seed, items, strata),
        _harvest_curveball_rows(source, items, strata)";

pub fn register(registry: &Registry) -> Result<()> {
    let with_options = |signature: Signature| {
        with_seed_and_columns(
            signature
                .optional("chains", Literal::Integer(1))
                .optional("steps", Literal::Integer(200))
                .optional("thin", Literal::Integer(1))
                .optional("burn_in", Literal::Integer(0))
                .optional("sampler", Literal::Text("global")),
        )
    };
    let options = with_options(Signature::internal("_harvest_curveball_walk_options", NAME));
    registry.bare_table::<Packed<Trace>>(&options)?;
    registry.scalar(
        &Signature::internal("_harvest_curveball_walk", NAME).required(&["options", "lists"]),
        walk,
    )?;
    registry.table_macro(&with_options(Signature::internal(NAME, NAME).required(&["source"])), BODY)
}

impl FromArguments for Trace {
    fn parse(arguments: &Arguments) -> Result<Self> {
        super::check_items(arguments)?;
        let samplers = [("global", Sampler::Global), ("sequential", Sampler::Sequential)];
        Ok(Self {
            chains: arguments.integer("chains", 1..=Test::MAX_DRAWS)?,
            steps: arguments.integer("steps", 1..=Test::MAX_DRAWS)?,
            thin: arguments.integer("thin", 1..=Test::MAX_TRADES)?,
            burn_in: arguments.integer("burn_in", 0..=Test::MAX_TRADES)?,
            sampler: arguments.choice("sampler", &samplers)?,
            seed: arguments.integer("seed", i64::MIN..=i64::MAX)?,
        })
    }
}

sql_struct! {
    struct Point {
        chain: i64,
        step: i64,
        mean_gap: Option<f64>,
    }
}

fn walk(context: &Context, (trace, rows): (Blob, Blob)) -> Result<Vec<Point>> {
    let (trace, rows): (Trace, _) = (unpack(&trace)?, unpack(&rows)?);
    let (budget, isa) = (budget(context)?, instruction_set(context)?);
    let points = watched(context, |watch| trace.run(rows, budget, isa, watch))?.into_iter();
    Ok(points
        .map(|at| Point { chain: at.chain as i64, step: at.step as i64, mean_gap: at.mean_gap })
        .collect())
}
