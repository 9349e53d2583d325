//! `harvest_counts(source, ...)`: the daily counts of `harvest_presence`, from a table of sensors.

use anyhow::{Result, ensure};
use harvest_kernels::{MAX_CORES, marconi100};

use super::readings::with_columns;
use crate::ffi::{Context, Literal, Registry, Signature};

const NAME: &str = "harvest_counts";

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar(
        &Signature::internal("_harvest_unobserved", NAME).required(&["recorded", "cores"]),
        unobserved,
    )?;
    let signature = Signature::public(
        NAME,
        "One row a core and UTC day with a reading, from any source of harvest_readings: node, socket, core, day, n, \
         unobserved. unobserved lists the positions below cores that the source has no sensor for, which disable_map \
         then never calls disabled. It is empty if omits_silent says that the source leaves silent sensors out.",
        "WITH wide AS (SELECT 7 AS node, now() AS timestamp, 38 AS p0_core3_temp) FROM harvest_counts('wide', cores := 4)",
    );
    let signature = signature
        .required(&["source"])
        .optional("omits_silent", Literal::Boolean(false))
        .optional("cores", Literal::Integer(marconi100::CORES.into()));
    registry.table_macro(&with_columns(signature), include_str!("counts.sql"))
}

fn unobserved(_: &Context, (recorded, cores): (Vec<i32>, Option<f64>)) -> Result<Vec<i32>> {
    let cores = cores.unwrap_or_default();
    ensure!(
        cores.fract() == 0.0 && (1.0..=MAX_CORES.into()).contains(&cores),
        "cores must be a whole number from 1 to {MAX_CORES}"
    );
    Ok((0..cores as i32).filter(|core| !recorded.contains(core)).collect())
}
