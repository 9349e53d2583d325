//! `harvest_timestamp(moment)`: the one way in which a value becomes a time.

use anyhow::Result;
use harvest_kernels::fleets::times;

use crate::ffi::{Context, Registry, Signature};

const NAME: &str = "harvest_timestamp";

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar(&Signature::internal("_harvest_micros", NAME).required(&["text", "number"]), micros)?;
    let signature = Signature::public(
        NAME,
        "A date, a time, the text of one, or a Unix time in any unit, as a TIMESTAMP in UTC, whatever the session's time \
         zone. A time without a zone is UTC. Text that is no time, or is ambiguous like 01/02/2022, is an error, which \
         TRY(...) turns into NULL.",
        "SELECT harvest_timestamp('31.08.2022 14:00+02'), harvest_timestamp(1661947200)",
    );
    registry.scalar_macro(&signature.required(&["moment"]), include_str!("timestamp.sql"))
}

fn micros(_: &Context, (text, number): (Option<String>, Option<f64>)) -> Result<Option<i64>> {
    number.map(times::of_number).or_else(|| text.as_deref().map(times::of_text)).transpose()
}
