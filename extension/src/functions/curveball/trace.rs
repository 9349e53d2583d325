//! `curveball_trace`: the mean gap along chains that start at the source's matrix.

use anyhow::Result;
use harvest_kernels::curveball::{Sampler, Test, Trace};

use super::call::{Call, Function, SEED_AND_COLUMNS, run, within_budget};
use super::lists::{self, Lists};
use crate::ffi::{Context, Literal, Registry, Signature, sql_struct};

const WALK: &str = "SELECT unnest(_harvest_curveball_walk(_harvest_call, _harvest_rows), recursive := true) FROM _harvest_lists";

pub fn register(registry: &Registry) -> Result<()> {
    registry
        .scalar(&Signature::internal("_harvest_curveball_walk", "").required(&["call", "lists"]), walk)?;
    let chains = [
        ("chains", Literal::Integer(1)),
        ("steps", Literal::Integer(200)),
        ("thin", Literal::Integer(1)),
        ("burn_in", Literal::Integer(0)),
        ("sampler", Literal::Text("global")),
    ];
    Function {
        name: "curveball_trace",
        description: "The mean gap along Markov chains that start at the data, to see how fast the trades mix: \
                      one row per chain and step",
        example: "WITH maps(disabled_slices) AS (VALUES ([0, 1]), ([0, 1]), ([2, 3]), ([1, 3])) \
                  FROM curveball_trace('maps', steps := 5)",
        required: &[],
        optional: &[&chains[..], &SEED_AND_COLUMNS].concat(),
        constants: "source, items, strata",
    }
    .register(registry, &(lists::sql("0", "NOT MATERIALIZED") + WALK))
}

sql_struct! {
    struct Point {
        chain: i64,
        step: i64,
        mean_gap: Option<f64>,
    }
}

fn walk(context: &Context, (call, Lists(rows)): (Call, Lists)) -> Result<Vec<Point>> {
    run(context, &call.function, |isa, watch| {
        let trace = Trace {
            chains: call.integer("chains", 1..=Test::MAX_DRAWS)?,
            steps: call.integer("steps", 1..=Test::MAX_DRAWS)?,
            thin: call.integer("thin", 1..=Test::MAX_TRADES)?,
            burn_in: call.integer("burn_in", 0..=Test::MAX_TRADES)?,
            sampler: call
                .choice("sampler", &[("global", Sampler::Global), ("sequential", Sampler::Sequential)])?,
            seed: call.seed()?,
        };
        let points = within_budget(context, |budget| trace.run(rows?, budget, isa, watch))?;
        context.hold((Trace::POINT_BYTES * points.len()) as u64);
        Ok(points
            .iter()
            .map(|at| Point { chain: at.chain as i64, step: at.step as i64, mean_gap: at.mean_gap })
            .collect())
    })
}
