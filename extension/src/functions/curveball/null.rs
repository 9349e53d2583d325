//! `curveball_null`: each draw's value of the built-in statistics.

use anyhow::Result;
use harvest_kernels::curveball::{Test, Value};

use super::call::{Function, run};
use super::lists;
use super::plan::{self, Job, SAMPLER_AND_STATISTIC, places};
use crate::ffi::{Blob, Context, Registry, Signature, sql_struct};
use crate::host::memory::afford_result;

pub const NAME: &str = "curveball_null";

pub fn register(registry: &Registry) -> Result<()> {
    registry
        .scalar(&Signature::internal("_harvest_curveball_values", "").required(&["batch", "job"]), values)?;
    let body = lists::sql("0", "NOT MATERIALIZED") + &plan::sql_for_small_batches(Test::FEWEST_IN_BATCH);
    Function {
        name: NAME,
        description: "The null distribution behind curveball_pvalue: one row per draw and statistic",
        example: "WITH maps(disabled_slices) AS (VALUES ([0, 1]), ([0, 1]), ([2, 3]), ([1, 3])) \
                  SELECT histogram(value) FROM curveball_null('maps', draws := 999, statistic := 'mean_gap')",
        required: &[],
        optional: &SAMPLER_AND_STATISTIC,
        constants: "source, items, strata, draws",
    }
    .register(registry, &(body + include_str!("null.sql")))
}

sql_struct! {
    struct Row {
        draw: i64,
        statistic: String,
        column_a: Option<i64>,
        column_b: Option<i64>,
        value: Option<f64>,
    }
}

fn values(context: &Context, (batch, job): (i64, Vec<Blob>)) -> Result<Vec<Row>> {
    run(context, NAME, |isa, watch| {
        let (plan, mut rows) = (Job::unpack(job)?.plan, Vec::new());
        afford_result(context, &[plan.batch_bytes()], "run fewer tests at once")?;
        plan.values(batch.try_into()?, isa, watch, |Value { draw, statistic, columns, value }| {
            let [column_a, column_b] = places(columns);
            rows.push(Row {
                draw: draw as i64 + 1,
                statistic: statistic.name().to_owned(),
                column_a,
                column_b,
                value,
            });
        })?;
        Ok(rows)
    })
}
