//! `_harvest_statements(...)`: folds one socket's masks, patterns or listings.

use anyhow::{Context as _, Result, bail, ensure};
use harvest_kernels::fleets::text::{clean, is_missing};
use harvest_kernels::maps::{Map, Sensor, Statement, Statements, statement_of_listing};

use super::evidence::{BAD_DAY, Evidence, Fault, Summary, day_of};
use crate::ffi::{Aggregate, Blob, GroupedRows, Registry, Signature, sql_struct};
use crate::host::blobs;
use crate::host::memory::Reservation;

pub fn register(registry: &Registry) -> Result<()> {
    // A row has `sensors`, or else a `cell` of the column that `column` names, as text and with its type.
    let parameters =
        ["is_dated", "day_micros", "column", "cell", "type", "sensors", "memory_limit", "caller"];
    registry.aggregate::<Stated>(&Signature::internal("_harvest_statements", "").required(&parameters))
}

sql_struct! {
    struct SensorRow {
        core: Option<i32>,
        state: String,
        numbering: String,
    }
}

#[derive(Default)]
struct Stated {
    statements: Statements,
    is_undated: bool,
    fault: Fault,
    reservation: Reservation,
}

fn of_sensors(rows: Vec<SensorRow>) -> Result<Statement> {
    let sensor = |SensorRow { core, state, numbering }| Sensor { core, state, numbering };
    statement_of_listing(&rows.into_iter().map(sensor).collect::<Vec<_>>())
}

fn of_cell(column: &str, cell: &str, sql_type: &str) -> Result<Statement> {
    let cell = clean(cell);
    if is_missing(&cell) {
        return Ok(Statement::Unknown(format!("unknown: its {column} is empty")));
    }
    let is_text = sql_type == "VARCHAR" || sql_type.starts_with("ENUM");
    if column == "pattern" {
        ensure!(
            is_text || sql_type == "BIT",
            "column pattern must be text, not {sql_type}, since a number has lost its leading zeros"
        );
        return Map::parse(cell.as_bytes()).map(Statement::Pattern);
    }
    if is_text {
        return Statement::from_hexadecimal(&cell);
    }
    // pandas makes floats of a column of integers that has a gap. Past these limits a float has lost bits.
    let limit = match sql_type {
        "FLOAT" => 1 << f32::MANTISSA_DIGITS,
        "DOUBLE" => 1 << f64::MANTISSA_DIGITS,
        _ => u128::MAX,
    };
    let (whole, fraction) = cell.split_once('.').unwrap_or((&cell, ""));
    match whole.parse::<u128>() {
        Ok(bits) if (bits < limit || limit == u128::MAX) && fraction.bytes().all(|digit| digit == b'0') => {
            Ok(Statement::from_integer(bits))
        }
        _ => bail!(
            "column mask has the {sql_type} {cell:.80}, which is no exact set of bits; give it as an unsigned \
             integer or as hexadecimal text"
        ),
    }
}

impl Aggregate for Stated {
    const SERVES: &str = "";
    type Arguments = (bool, Option<i64>, String, Option<String>, String, Option<Vec<SensorRow>>, u64, String);
    type Result = Blob;

    fn update(rows: GroupedRows<Self>) -> Result<()> {
        rows.try_for_each(|state, (is_dated, micros, column, cell, sql_type, sensors, limit, caller)| {
            state.is_undated = !is_dated;
            let statement = match sensors {
                Some(sensors) => of_sensors(sensors),
                None => of_cell(&column, &cell.unwrap_or_default(), &sql_type),
            };
            match (statement, micros) {
                (Ok(statement), Some(micros)) => state.statements.add(day_of(micros), statement),
                (Ok(_), None) => state.fault.note(BAD_DAY),
                (Err(error), _) => state.fault.note(&error.to_string()),
            }
            state.reservation.resize(state.statements.bytes(), limit).context(caller)
        })
    }

    fn combine(&mut self, other: &Self) -> Result<()> {
        self.statements.merge(&other.statements);
        self.is_undated |= other.is_undated;
        self.fault.merge(&other.fault);
        self.reservation.record(self.statements.bytes());
        Ok(())
    }

    fn finish(&self) -> Result<Blob> {
        blobs::pack(&Evidence {
            summary: Summary {
                has_samples: false,
                is_undated: self.is_undated,
                width: self.statements.width,
            },
            fault: self.fault.clone(),
            unknown: self.statements.unknown.clone(),
            history: self.statements.history(),
        })
    }
}
