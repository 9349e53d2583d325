//! `curveball_pvalue`: a macro that makes a plan, has DuckDB's threads draw its parts, and concludes.

use anyhow::{Context as _, Result};
use harvest_kernels::curveball::{Plan, Rows, Statistic, Test};

use super::{NAME, budget, watched, with_seed_and_columns};
use crate::ffi::{Arguments, Blob, Context, Literal, Registry, Signature, sql_struct};
use crate::host::blobs::{pack, unpack};
use crate::host::options::{FromArguments, Packed};
use crate::host::settings::instruction_set;

pub fn register(registry: &Registry) -> Result<()> {
    let step = |name: &str, parameters| {
        Signature::internal(&format!("_harvest_curveball_{name}"), NAME).required(parameters)
    };
    registry
        .bare_table::<Packed<Test>>(&step("options", &["draws", "trades", "statistic", "seed", "items"]))?;
    // It runs before the options are checked, so it takes anything.
    registry.scalar(&step("parts", &["draws"]), |_, (draws,): (Option<u64>,)| {
        Ok(Test::parts(draws.unwrap_or_default()))
    })?;
    registry.scalar(&step("plan", &["options", "lists"]), plan)?;
    registry.scalar(&step("draw", &["plan", "part"]), draw)?;
    registry.scalar(&step("conclude", &["plan", "parts"]), conclude)?;

    let signature = Signature::public(
        NAME,
        "Tests which items occur together more or less often than the row and column totals explain",
        "WITH maps(disabled_slices) AS (VALUES ([0, 1]), ([0, 1]), ([2, 3]), ([1, 3])) \
         FROM curveball_pvalue('maps', draws := 999)",
    )
    .required(&["source"])
    .optional("draws", Literal::Integer(100_000))
    .optional("trades", Literal::Integer(40));
    let signature = with_seed_and_columns(signature).optional("statistic", Literal::Null);
    registry.table_macro(&signature, include_str!("pvalue.sql"))
}

impl FromArguments for Test {
    fn parse(arguments: &Arguments) -> Result<Self> {
        super::check_items(arguments)?;
        let statistics = Statistic::ALL.map(|statistic| (statistic.name(), statistic));
        let named = arguments.get::<Option<String>>("statistic")?;
        Ok(Self {
            draws: arguments.integer("draws", 1..=Self::MAX_DRAWS)?,
            trades: arguments.integer("trades", 1..=Self::MAX_TRADES)?,
            seed: arguments.integer("seed", i64::MIN..=i64::MAX)?,
            statistic: named.map(|_| arguments.choice("statistic", &statistics)).transpose()?,
        })
    }
}

/// NULL for a source without lists, which the later steps pass on as an empty result.
fn plan(context: &Context, (test, rows): (Blob, Blob)) -> Result<Option<Vec<Blob>>> {
    let rows: Rows = unpack(&rows)?;
    if rows.count() == 0 {
        return Ok(None);
    }
    let (test, budget, isa) = (unpack(&test)?, budget(context)?, instruction_set(context)?);
    pack(&watched(context, |watch| Plan::new(rows, test, budget, isa, watch))?).map(|plan| Some(vec![plan]))
}

fn unpack_plan(mut list: Vec<Blob>) -> Result<Plan> {
    unpack(&list.pop().context("the plan is missing")?)
}

fn draw(context: &Context, (plan, part): (Vec<Blob>, i64)) -> Result<Blob> {
    let (plan, isa) = (unpack_plan(plan)?, instruction_set(context)?);
    pack(&watched(context, |watch| plan.draw(part.try_into()?, isa, watch))?)
}

sql_struct! {
    struct ResultRow {
        statistic: String,
        slice_a: Option<i64>,
        slice_b: Option<i64>,
        observed: Option<f64>,
        null_mean: Option<f64>,
        null_sd: Option<f64>,
        z: Option<f64>,
        p_value: Option<f64>,
        p_familywise: Option<f64>,
        n_rows: i64,
        draws: i64,
        trades: i64,
        seed: i64,
        status: String,
        critical_z: Option<f64>,
    }
}

fn conclude(context: &Context, (plan, parts): (Vec<Blob>, Vec<Blob>)) -> Result<Vec<ResultRow>> {
    let plan = unpack_plan(plan)?;
    let parts = parts.into_iter().map(|part| unpack(&part)).collect::<Result<_>>()?;
    let outcomes = watched(context, |watch| plan.conclude(parts, watch))?;
    let rows = outcomes.into_iter().map(|outcome| ResultRow {
        statistic: outcome.statistic.name().to_owned(),
        slice_a: outcome.items.map(|items| items[0]),
        slice_b: outcome.items.map(|items| items[1]),
        observed: outcome.observed,
        null_mean: outcome.null_mean,
        null_sd: outcome.null_sd,
        z: outcome.z,
        p_value: outcome.p_value,
        p_familywise: outcome.p_familywise,
        n_rows: plan.rows() as i64,
        draws: plan.test.draws as i64,
        trades: plan.test.trades as i64,
        seed: plan.test.seed,
        status: outcome.status.to_owned(),
        critical_z: outcome.critical_z,
    });
    Ok(rows.collect())
}
