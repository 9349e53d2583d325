//! `harvest_poisson_limits`, `harvest_binomial_limits` and `harvest_stratified_tail`.

use anyhow::Result;
use harvest_kernels::statistics::exact;

use super::count;
use crate::ffi::{Context, Literal, Registry, Signature, sql_struct};

const CONFIDENCE: Literal = Literal::Double(0.95);

sql_struct! { struct Limits { low: f64, high: f64 } }
sql_struct! { struct Stratum { units: f64, marked: f64, drawn: f64 } }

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
        |_, (events, confidence): (f64, f64)| {
            exact::poisson_limits(count("events", events)?, confidence).map(Limits::from)
        },
    )?;

    let binomial = Signature::public(
        "harvest_binomial_limits",
        "Exact two-sided Clopper-Pearson limits (low, high) for the share of successes among trials.",
        "SELECT harvest_binomial_limits(20, 105, confidence := 0.9)",
    );
    registry.scalar(
        &binomial.required(&["successes", "trials"]).optional("confidence", CONFIDENCE),
        |_, (successes, trials, confidence): (f64, f64, f64)| {
            exact::binomial_limits(count("successes", successes)?, count("trials", trials)?, confidence)
                .map(Limits::from)
        },
    )?;

    let tail = Signature::public(
        "harvest_stratified_tail",
        "The exact one-sided p-value of Fisher's test over strata {units, marked, drawn}: the chance that at least \
         `observed` of all the drawn units are marked, if each stratum draws at random without replacement.",
        "SELECT harvest_stratified_tail(strata := [{units: 100, marked: 20, drawn: 5}], observed := 4)",
    );
    registry.scalar(&tail.required(&["strata", "observed"]), stratified_tail)
}

fn stratified_tail(_: &Context, (strata, observed): (Vec<Stratum>, f64)) -> Result<f64> {
    let convert = |Stratum { units, marked, drawn }| {
        Ok(exact::Stratum {
            units: count("units", units)?,
            marked: count("marked", marked)?,
            drawn: count("drawn", drawn)?,
        })
    };
    exact::stratified_upper_tail(
        strata.into_iter().map(convert).collect::<Result<_>>()?,
        count("observed", observed)?,
    )
}
