//! `curveball_draws`: the drawn matrices themselves.

use anyhow::Result;

use super::call::{Function, run};
use super::lists;
use super::plan::{self, Job, SAMPLER};
use crate::ffi::{Blob, Context, Registry, Signature, sql_struct};
use crate::host::memory::afford_result;

pub const NAME: &str = "curveball_draws";

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar(
        &Signature::internal("_harvest_curveball_matrices", "").required(&["batch", "job"]),
        matrices,
    )?;
    // Rows with equal lists are told apart by their other columns, never by the order in which they came.
    let lists = lists::sql("row_number() OVER (ORDER BY row(*COLUMNS(*)))", "MATERIALIZED");
    Function {
        name: NAME,
        description: "The random matrices behind curveball_pvalue: one row per draw and source row, with the \
                      drawn list in place of the row's own",
        example: "WITH maps(socket, disabled_slices) AS (VALUES (0, [0, 1]), (1, [0, 1]), (2, [2, 3]), (3, [1, 3])) \
                  FROM curveball_draws('maps', draws := 2)",
        required: &[],
        optional: &SAMPLER,
        constants: "source, items, strata, draws",
    }
    .register(registry, &(lists + &plan::sql_for_small_batches(1) + include_str!("draws.sql")))
}

sql_struct! {
    struct Row {
        draw: i64,
        id: i64,
        /// Where the drawn items are in the list of all items.
        places: Vec<i64>,
    }
}

fn matrices(context: &Context, (batch, job): (i64, Vec<Blob>)) -> Result<Vec<Row>> {
    run(context, NAME, |isa, watch| {
        let (plan, mut rows) = (Job::unpack(job)?.plan, Vec::new());
        afford_result(context, &[plan.batch_bytes()], "draw from fewer sources at once")?;
        plan.matrices(batch.try_into()?, isa, watch, |draw, id, columns| {
            let places = columns.iter().map(|&column| column as i64 + 1).collect();
            rows.push(Row { draw: draw as i64 + 1, id: id as i64, places });
        })?;
        Ok(rows)
    })
}
