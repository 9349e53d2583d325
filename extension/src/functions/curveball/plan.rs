//! The first step of every function that draws: check the arguments and find the hidden matrix.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context as _, Result};
use harvest_kernels::curveball::{Plan, Purpose, Statistic, Test};
use serde::{Deserialize, Serialize};

use super::call::{Call, Parameter, SEED_AND_COLUMNS, run, within_budget};
use super::lists::Lists;
use super::{draws, null, pvalue};
use crate::ffi::{Blob, Context, Literal, Registry, Signature, sql_struct};
use crate::host::blobs::{pack, unpack};
use crate::host::memory::afford_result;

/// The arguments that decide what is drawn.
pub const SAMPLER: [Parameter; 5] = {
    let [seed, items, strata] = SEED_AND_COLUMNS;
    [("draws", Literal::Integer(100_000)), ("trades", Literal::Integer(40)), seed, items, strata]
};
pub const SAMPLER_AND_STATISTIC: [Parameter; 6] = {
    let [draws, trades, seed, items, strata] = SAMPLER;
    [draws, trades, seed, items, strata, ("statistic", Literal::Null)]
};

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar(&Signature::internal("_harvest_curveball_plan", "").required(&["call", "lists"]), plan)
}

/// `ticks` is a SQL constant that is at least the number of batches.
pub fn sql(ticks: &str) -> String {
    include_str!("batches.sql").replace("{ticks}", ticks)
}

/// Ticks for batches that may be as small as `fewest` draws. A wrong `draws` is left for [`plan`] to refuse.
pub fn sql_for_small_batches(fewest: u64) -> String {
    sql(&format!("least(greatest(TRY_CAST(draws AS BIGINT), 1), {}) // {fewest} + 1", Test::MAX_DRAWS))
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    /// Tells the parts of this job from those of any other.
    pub fingerprint: u64,
    pub plan: Plan,
}

impl Job {
    pub fn unpack(mut list: Vec<Blob>) -> Result<Self> {
        unpack(&list.pop().context("the plan is missing")?)
    }
}

sql_struct! {
    struct Planned {
        /// A list of one, for the reason in `host/ticks.rs`.
        job: Vec<Blob>,
        batches: i64,
        numbers: Vec<i64>,
        names: Vec<String>,
    }
}

/// NULL for a source without lists, which the later steps pass on as an empty result.
fn plan(context: &Context, (call, Lists(rows)): (Call, Lists)) -> Result<Option<Planned>> {
    run(context, &call.function, |isa, watch| {
        let statistics = Statistic::ALL.map(|statistic| (statistic.name(), statistic));
        let test = Test {
            draws: call.integer("draws", 1..=Test::MAX_DRAWS)?,
            trades: call.integer("trades", 1..=Test::MAX_TRADES)?,
            seed: call.seed()?,
            statistic: call.text("statistic").map(|_| call.choice("statistic", &statistics)).transpose()?,
        };
        let purpose = match call.function.as_str() {
            draws::NAME => Purpose::Matrices,
            null::NAME => Purpose::Values,
            pvalue::SHARE => {
                call.integer("share", 0..=call.integer("shares", 1..=Test::MAX_DRAWS)? - 1)?;
                Purpose::Share
            }
            _ => Purpose::Test,
        };
        let mut rows = rows?;
        if rows.count() == 0 {
            return Ok(None);
        }
        let names = rows.sort_names();
        let plan = within_budget(context, |budget| Plan::new(rows, test, purpose, budget, isa, watch))?;
        let (batches, numbers) = (plan.batches() as i64, plan.items().to_vec());
        let mut hasher = DefaultHasher::new();
        (pack(&plan)?.0, &names).hash(&mut hasher);
        let job = pack(&Job { fingerprint: hasher.finish(), plan })?;
        // Under LATERAL, one chunk has a plan for each of many tests.
        afford_result(context, &[2, job.0.len()], "run fewer tests at once")?;
        Ok(Some(Planned { job: vec![job], batches, numbers, names }))
    })
}

/// The two columns of a pair as places in a SQL list, which start at 1.
pub fn places(columns: Option<[usize; 2]>) -> [Option<i64>; 2] {
    [0, 1].map(|side| columns.map(|columns| columns[side] as i64 + 1))
}
