//! The aggregate that turns the parts of a test into its result.
//!
//! The parts are most of a test's memory. An aggregate holds them once, where `list()` and a scalar would
//! hold three copies.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use harvest_kernels::curveball::{Draws, Plan};
use harvest_kernels::simd::InstructionSet;
use serde::{Deserialize, Serialize};

use super::plan::places;
use crate::ffi::{Aggregate, Blob, GroupedRows, Registry, Signature, sql_struct};
use crate::host::blobs::{pack, unpack};
use crate::host::memory::Reservation;

pub fn register(registry: &Registry) -> Result<()> {
    let parameters = ["part", "function", "simd", "memory_limit"];
    registry
        .aggregate::<Conclude>(&Signature::internal("_harvest_curveball_conclude", "").required(&parameters))
}

/// One batch of draws. The first also carries the plan.
#[derive(Serialize, Deserialize)]
pub struct Part {
    pub fingerprint: u64,
    pub plan: Option<Plan>,
    pub draws: Draws,
}

impl Part {
    /// Users keep the parts of `curveball_share` in files, so each starts with its format.
    const FORMAT: [u8; 10] = *b"curveball1";

    pub fn pack(&self) -> Result<Blob> {
        pack(&(Self::FORMAT, self))
    }

    fn unpack(blob: &Blob) -> Result<Self> {
        let part = blob.0.starts_with(&Self::FORMAT).then(|| unpack::<([u8; 10], Self)>(blob).ok()).flatten();
        Ok(part
            .context("a part is damaged, or was not made by curveball_share of this release; draw it again")?
            .1)
    }
}

/// A plan checks its own needs up front, but cannot know how many tests run beside it, as under `LATERAL`.
struct Held {
    part: Part,
    _memory: Reservation,
}

impl Held {
    fn new(blob: &Blob, limit: u64) -> Result<Self> {
        let mut memory = Reservation::default();
        ensure!(
            memory.record(blob.0.len()) <= limit,
            "the draws of all the tests need more than memory_limit; lower draws, or run fewer tests at once"
        );
        Ok(Self { part: Part::unpack(blob)?, _memory: memory })
    }
}

#[derive(Default)]
struct Conclude {
    parts: Vec<Arc<Held>>,
    /// The function that the user called, and the setting `harvest_simd`.
    call: Option<(String, String)>,
}

sql_struct! {
    struct Row {
        statistic: String,
        column_a: Option<i64>,
        column_b: Option<i64>,
        test: TestColumns,
    }
}

sql_struct! {
    struct TestColumns {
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

impl Aggregate for Conclude {
    const SERVES: &str = "";
    type Arguments = (Blob, String, String, Option<u64>);
    type Result = Vec<Row>;

    fn update(rows: GroupedRows<Self>) -> Result<()> {
        rows.try_for_each(|state, (part, function, simd, limit)| {
            state
                .parts
                .push(Held::new(&part, limit.unwrap_or(u64::MAX)).with_context(|| function.clone())?.into());
            state.call = Some((function, simd));
            Ok(())
        })
    }

    fn combine(&mut self, other: &Self) -> Result<()> {
        self.parts.extend(other.parts.iter().cloned());
        self.call = self.call.take().or_else(|| other.call.clone());
        Ok(())
    }

    fn finish(&self) -> Result<Vec<Row>> {
        let Some((function, simd)) = &self.call else { return Ok(Vec::new()) };
        let parts: Vec<_> = self.parts.iter().map(|held| &held.part).collect();
        conclude(&parts, simd).with_context(|| function.clone())
    }
}

fn conclude(parts: &[&Part], simd: &str) -> Result<Vec<Row>> {
    ensure!(
        parts.iter().all(|part| part.fingerprint == parts[0].fingerprint),
        "the shares belong to different tests; give each the same source and arguments"
    );
    let plan = parts.iter().find_map(|part| part.plan.as_ref()).context("share 0 is missing")?;
    let outcomes =
        plan.conclude(parts.iter().map(|part| &part.draws).collect(), InstructionSet::choose(simd)?)?;
    let rows = outcomes.into_iter().map(|outcome| {
        let [column_a, column_b] = places(outcome.columns);
        let test = TestColumns {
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
        };
        Row { statistic: outcome.statistic.name().to_owned(), column_a, column_b, test }
    });
    Ok(rows.collect())
}
