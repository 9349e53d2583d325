//! `curveball_pvalue`, and its two halves for several machines: `curveball_share` and `curveball_combine`.

use anyhow::Result;
use harvest_kernels::curveball::Test;

use super::call::{Function, run};
use super::conclude::Part;
use super::lists;
use super::plan::{self, Job, SAMPLER_AND_STATISTIC};
use crate::ffi::{Blob, Context, Registry, Signature};
use crate::host::memory::afford_result;

pub const SHARE: &str = "curveball_share";

const READ_PARTS: &str = "
    WITH _harvest_arguments AS (SELECT source::VARCHAR AS _harvest_source_name),
    _harvest_parts AS (
        SELECT
            coalesce(*COLUMNS('^(part|_harvest_none)$'))::BLOB AS part,
            coalesce(*COLUMNS('^(item_names|_harvest_none)$')) AS item_names
        FROM _harvest_arguments, (SELECT *, NULL AS _harvest_none FROM harvest_table(source)),
            _harvest_columns(source) AS _harvest_found
        WHERE _harvest_require(
            '{function}', _harvest_source_name, _harvest_found.names, ['part', 'item_names'],
            'give it the rows of curveball_share'
        )
    )";

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar(
        &Signature::internal("_harvest_curveball_draw", "").required(&["batch", "job", "function"]),
        draw,
    )?;
    let batches = lists::sql("0", "NOT MATERIALIZED") + &plan::sql(&Test::BATCHES.to_string());
    let parts = |wanted| batches.clone() + &include_str!("parts.sql").replace("{wanted}", wanted);
    let conclude = include_str!("conclude.sql");

    Function {
        name: "curveball_pvalue",
        description: "Tests which items occur together more or less often than the row and column totals explain",
        example: "WITH maps(disabled_slices) AS (VALUES ([0, 1]), ([0, 1]), ([2, 3]), ([1, 3])) \
                  FROM curveball_pvalue('maps', draws := 999)",
        required: &[],
        optional: &SAMPLER_AND_STATISTIC,
        constants: "source, items, strata",
    }
    .register(registry, &(parts("_harvest_batch IS NOT NULL") + conclude))?;

    let in_share = "_harvest_batch % TRY_CAST(shares AS BIGINT) = TRY_CAST(share AS BIGINT)";
    Function {
        name: SHARE,
        description: "Makes one of several shares of the draws of curveball_pvalue, so that machines can divide \
                      the work. share runs from 0 to shares - 1. The rows are for curveball_combine.",
        example: "WITH maps(disabled_slices) AS (VALUES ([0, 1]), ([0, 1]), ([2, 3]), ([1, 3])) \
                  SELECT count(*) FROM curveball_share('maps', share := 0, shares := 2, draws := 999)",
        required: &["share", "shares"],
        optional: &SAMPLER_AND_STATISTIC,
        constants: "source, items, strata",
    }
    .register(registry, &(parts(in_share) + "FROM _harvest_parts"))?;

    Function {
        name: "curveball_combine",
        description: "Gives the result of curveball_pvalue from the rows of all the shares of curveball_share",
        example: "WITH maps(disabled_slices) AS (VALUES ([0, 1]), ([0, 1]), ([2, 3]), ([1, 3])), \
                  shares AS (FROM curveball_share('maps', 0, 2, draws := 999) \
                  UNION ALL FROM curveball_share('maps', 1, 2, draws := 999)) \
                  FROM curveball_combine('shares')",
        required: &[],
        optional: &[],
        constants: "source",
    }
    .register(registry, &format!("{READ_PARTS}\n{conclude}"))
}

fn draw(context: &Context, (batch, job, function): (i64, Vec<Blob>, String)) -> Result<Blob> {
    run(context, &function, |isa, watch| {
        let Job { fingerprint, plan } = Job::unpack(job)?;
        let draws = plan.draw(batch.try_into()?, isa, watch)?;
        let part = Part { fingerprint, plan: (batch == 0).then_some(plan), draws }.pack()?;
        // Under LATERAL, one chunk has a part for each of many tests.
        afford_result(context, &[2, part.0.len()], "lower draws")?;
        Ok(part)
    })
}
