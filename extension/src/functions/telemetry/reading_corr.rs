//! `harvest_reading_corr(source, ...)`: `residual_corr` for a table of sensors, by the same arithmetic.

use anyhow::{Result, ensure};
use harvest_kernels::correlation::Moments;
use harvest_kernels::{MAX_CORES, marconi100};

use super::readings::with_columns;
use crate::ffi::{Aggregate, GroupedRows, Literal, Registry, Signature, sql_struct};

const NAME: &str = "harvest_reading_corr";

pub fn register(registry: &Registry) -> Result<()> {
    registry.aggregate::<Socket>(
        &Signature::internal("_harvest_residuals", NAME).required(&["values", "min_rows"]),
    )?;
    let signature = Signature::public(
        NAME,
        "residual_corr for any source of harvest_readings: one row a month, socket and pair of cores, with the \
         correlation of their temperatures less the socket's mean. cadence is the time between a sensor's readings.",
        "WITH wide AS (SELECT 7 AS node, to_timestamp(1.7e9 + 20 * i) AS timestamp, i % 3 AS p0_core0_temp, \
         i % 5 AS p0_core1_temp, i % 7 AS p0_core2_temp FROM range(200) AS slots(i)) FROM harvest_reading_corr('wide')",
    );
    let signature = signature
        .required(&["source"])
        .optional("cadence", Literal::Seconds(marconi100::CADENCE_SECONDS.into()))
        .optional("decimate", Literal::Integer(1))
        .optional("grid", Literal::Null)
        .optional("min_rows", Literal::Integer(100));
    registry.table_macro(&with_columns(signature), include_str!("reading_corr.sql"))
}

sql_struct! {
    struct Residuals {
        /// For each `a` and then each `b > a`.
        r: Option<Vec<f64>>,
        status: String,
    }
}

/// The slots of one socket and month, which all hold the same cores.
#[derive(Default)]
struct Socket {
    moments: Option<(usize, Moments)>,
    min_rows: u64,
}

impl Socket {
    fn moments_of(&mut self, cores: usize) -> Result<&mut Moments> {
        ensure!(cores <= MAX_CORES.into(), "a socket has more than {MAX_CORES} cores");
        let (known, moments) = self.moments.get_or_insert_with(|| (cores, Moments::new(cores)));
        ensure!(*known == cores, "the slots of a socket differ in their cores");
        Ok(moments)
    }
}

impl Aggregate for Socket {
    const SERVES: &str = NAME;
    type Arguments = (Vec<f64>, u64);
    type Result = Option<Residuals>;

    fn update(rows: GroupedRows<Self>) -> Result<()> {
        rows.try_for_each(|socket, (values, min_rows)| {
            socket.min_rows = min_rows;
            socket.moments_of(values.len()).map(|moments| moments.push(&values))
        })
    }

    fn combine(&mut self, other: &Self) -> Result<()> {
        let Some((cores, theirs)) = &other.moments else { return Ok(()) };
        self.min_rows = other.min_rows;
        self.moments_of(*cores).map(|moments| moments.merge(theirs))
    }

    fn finish(&self) -> Result<Option<Residuals>> {
        Ok(self.moments.as_ref().map(|(_, moments)| match moments.residual_correlations(self.min_rows) {
            Ok(r) => Residuals { r: Some(r), status: "ok".to_owned() },
            Err(unfit) => Residuals { r: None, status: unfit.status().to_owned() },
        }))
    }
}
