//! `harvest_counts(source, ...)`: the daily counts of `harvest_presence`, from a table of sensors.

use std::collections::BTreeMap;

use anyhow::Result;
use harvest_kernels::marconi100;
use harvest_kernels::presence::{TableDay, split_day};
use harvest_kernels::sample::position;
use harvest_kernels::simd::InstructionSet;

use super::readings::with_columns;
use super::sensor_rows::{Meter, NodeState, SensorRow, add_rows, completed};
use crate::ffi::{Aggregate, Any, Blob, Date, GroupedRows, Literal, Registry, Signature, sql_struct};

const NAME: &str = "harvest_counts";

pub fn register(registry: &Registry) -> Result<()> {
    registry.aggregate::<NodeDays>(
        &Signature::internal("_harvest_node_days", NAME).required(&["micros", "numbers", "fields", "host"]),
    )?;
    let signature = Signature::public(
        NAME,
        "One row per core and UTC day with a temperature, from any source of harvest_readings: node, socket, core, day, n, \
         unobserved. n counts distinct times. unobserved lists the positions below cores that the source has no sensor for, which disable_map \
         then never calls disabled. It is empty if omits_silent says that the source leaves silent sensors out.",
        "WITH wide AS (SELECT 7 AS node, now() AS timestamp, 38 AS p0_core3_temp) FROM harvest_counts('wide', cores := 4)",
    );
    let signature = signature
        .required(&["source"])
        .optional("omits_silent", Literal::Boolean(false))
        .optional("cores", Literal::Integer(marconi100::CORES.into()));
    registry.table_macro(&with_columns(signature), &completed(include_str!("counts.sql")))
}

sql_struct! {
    struct Count {
        socket: i32,
        core: i32,
        day: Date,
        n: i64,
    }
}

#[derive(Default)]
struct NodeDays {
    days: BTreeMap<i32, TableDay>,
    meter: Meter,
}

impl NodeState for NodeDays {
    #[inline(always)]
    fn add(&mut self, row: SensorRow, _: InstructionSet) -> Result<()> {
        let (day, time) = split_day(row.time);
        self.days.entry(day).or_default().add(time, row.numbers, row.readings);
        Ok(())
    }

    fn bytes(&self) -> usize {
        self.days.values().map(TableDay::bytes).sum()
    }

    fn meter(&mut self) -> &mut Meter {
        &mut self.meter
    }
}

impl Aggregate for NodeDays {
    const SERVES: &str = NAME;
    type Arguments = (i64, Vec<i32>, Any, Blob);
    type Result = Vec<Count>;

    fn update(rows: GroupedRows<Self>) -> Result<()> {
        add_rows(rows)
    }

    fn combine(&mut self, other: &Self) -> Result<()> {
        other.days.iter().for_each(|(&day, theirs)| self.days.entry(day).or_default().merge(theirs));
        Ok(())
    }

    fn finish(&self) -> Result<Vec<Count>> {
        let counts = self.days.iter().flat_map(|(&day, own)| {
            own.counts().map(move |(number, n)| {
                let (socket, core) = position(number);
                Count { socket: socket.into(), core: core.into(), day: Date(day), n: n.cast_signed() }
            })
        });
        Ok(counts.collect())
    }
}
