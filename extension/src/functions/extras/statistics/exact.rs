//! `harvest_poisson_limits`, `harvest_binomial_limits` and the exact test over strata.

use anyhow::Result;
use harvest_kernels::statistics::exact;

use crate::ffi::{Literal, Registry, Signature, sql_struct};

const CONFIDENCE: Literal = Literal::Double(0.95);

sql_struct! { struct Limits { low: f64, high: f64 } }
sql_struct! { struct Stratum { units: u64, marked: u64, drawn: u64 } }

impl From<exact::Limits> for Limits {
    fn from(exact::Limits { low, high }: exact::Limits) -> Self {
        Self { low, high }
    }
}

pub fn register(registry: &Registry) -> Result<()> {
    let poisson = Signature::public(
        "harvest_poisson_limits",
        "Exact two-sided limits (low, high) for the mean of a Poisson count. Divide by the exposure for a rate.",
        "SELECT harvest_poisson_limits(9).high / 3500 AS most_per_socket_year",
    );
    registry.scalar(
        &poisson.required(&["events"]).optional("confidence", CONFIDENCE),
        |_, (events, confidence): (i64, f64)| exact::poisson_limits(events, confidence).map(Limits::from),
    )?;

    let binomial = Signature::public(
        "harvest_binomial_limits",
        "Exact two-sided Clopper-Pearson limits (low, high) for the share of successes among trials.",
        "SELECT harvest_binomial_limits(20, 105, confidence := 0.9)",
    );
    registry.scalar(
        &binomial.required(&["successes", "trials"]).optional("confidence", CONFIDENCE),
        |_, (successes, trials, confidence): (i64, i64, f64)| {
            exact::binomial_limits(successes, trials, confidence).map(Limits::from)
        },
    )?;

    let tail = Signature::internal("_harvest_stratified_tail", "the exact test over strata");
    registry.scalar(&tail.required(&["strata", "observed"]), |_, (strata, observed): (Vec<Stratum>, u64)| {
        let strata = strata.into_iter().map(|Stratum { units, marked, drawn }| exact::Stratum {
            units,
            marked,
            drawn,
        });
        exact::stratified_upper_tail(strata.collect(), observed as usize)
    })
}
