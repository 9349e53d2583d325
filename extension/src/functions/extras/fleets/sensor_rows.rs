//! `_harvest_sensor_rows(source, options)`, and what the aggregates over its rows share.
//!
//! A wide table keeps its rows, since a row for each reading costs twenty times as much.

use anyhow::{Context as _, Result, bail, ensure};
use harvest_kernels::simd::InstructionSet;
use harvest_kernels::{MAX_CORES, MAX_SOCKETS};
use serde::{Deserialize, Serialize};

use crate::ffi::{Aggregate, Blob, Context, FromSql, GroupedRows, Input, Registry, Signature};
use crate::host::blobs::{pack, unpack};
use crate::host::memory::Reservation;
use crate::host::settings::instruction_set;

const TILE_ROWS: usize = 32;
/// Late in 2261, which leaves room for the arithmetic of a month.
const LATEST_NANOS: u64 = 9_212_000_000_000_000_000;

/// The arguments that say where a source keeps its readings, as one value. DuckDB allows no operator, such as
/// `[1]`, in an expression that has `UNPACK`.
const OPTIONS: &str = "{
    'source': if(len(_harvest_names(source)) > 3, list_extract(_harvest_names(source), 1) || ' and other files', source::VARCHAR),
    'pattern': pattern::VARCHAR, 'node': node_column::VARCHAR, 'time': timestamp_column::VARCHAR,
    'sensor': sensor_column::VARCHAR, 'value': value_column::VARCHAR
}";
/// Never true. Sensor names that nothing matches would otherwise pass for a fleet without readings.
const NO_SENSORS: &str = "CASE WHEN count(*) = 0 THEN error(
    'harvest_readings: ' || source::VARCHAR || ' has no row of a core''s sensor, such as p0_core3_temp; '
    || 'give pattern for other sensor names. Without a sensor for each core, telemetry holds no map'
) END";

/// The body of a macro, with the parts that several share filled in.
pub fn completed(body: &str) -> String {
    body.replace("{tagged_rows}", include_str!("tagged_rows.sql"))
        .replace("{no_sensors}", NO_SENSORS)
        .replace("{options}", OPTIONS)
        .replace("{cores}", &MAX_CORES.to_string())
        .replace("{sockets}", &MAX_SOCKETS.to_string())
}

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, "").required(parameters);
    let rows = internal("_harvest_sensor_rows", &["source", "options"]);
    registry.table_macro(&rows, &completed(include_str!("sensor_rows.sql")))?;
    // An aggregate cannot ask for settings, so they reach it as an argument.
    registry.scalar(&internal("_harvest_host_settings", &["wanted"]), |context: &Context, (_,): (bool,)| {
        let instructions = instruction_set(context)?.name().to_owned();
        pack(&Settings { memory_limit: context.memory_limit()?, instructions })
    })
}

#[derive(Serialize, Deserialize)]
struct Settings {
    memory_limit: u64,
    instructions: String,
}

/// A row of `_harvest_sensor_rows`.
pub struct SensorRow<'a> {
    /// In nanoseconds since 1970.
    pub time: i64,
    pub numbers: &'a [i32],
    /// NaN for NULL.
    pub readings: &'a [f64],
    /// The aggregate's further arguments, and the row's place in them.
    pub others: (&'a [Input], usize),
}

/// The state of an aggregate whose arguments start with `micros, numbers, fields, _harvest_host_settings(true)`.
pub trait NodeState: Aggregate {
    fn add(&mut self, row: SensorRow, isa: InstructionSet) -> Result<()>;

    /// Roughly the memory that it takes.
    fn bytes(&self) -> usize;

    fn meter(&mut self) -> &mut Meter;
}

pub fn add_rows<T: NodeState>(rows: GroupedRows<T>) -> Result<()> {
    let [micros, numbers, fields, host, others @ ..] = rows.columns else {
        bail!("the arguments do not fit the signature")
    };
    let micros = micros.values_or(i64::MIN);
    if micros.is_empty() {
        return Ok(());
    }
    let Settings { memory_limit, instructions } = unpack(&Blob::read(host, 0)?.context("no settings")?)?;
    let isa = InstructionSet::choose(&instructions)?;
    let all_numbers = numbers.child(0).values_or(0);
    // Turning a few rows at a time stays in the cache, unlike DuckDB's making a list of each row.
    let columns = fields.children();
    let (mut tile, mut tiled) = (vec![0.0; TILE_ROWS * columns.len()], 0..0);
    rows.try_for_each_run(|state, rows| {
        for row in rows {
            let time = micros[row].checked_mul(1000).filter(|time| time.unsigned_abs() < LATEST_NANOS);
            let time =
                time.context("a reading's time is outside the years 1678 to 2261; fix or delete that row")?;
            if !tiled.contains(&row) {
                tiled = row..micros.len().min(row + TILE_ROWS);
                for (index, column) in columns.iter().enumerate() {
                    column.scatter(tiled.clone(), f64::NAN, &mut tile[index..], columns.len());
                }
            }
            let readings = &tile[(row - tiled.start) * columns.len()..][..columns.len()];
            let numbers = &all_numbers[numbers.elements(row)];
            ensure!(numbers.len() == readings.len(), "a row has not one reading for each sensor");
            isa.run(
                #[inline(always)]
                || state.add(SensorRow { time, numbers, readings, others: (others, row) }, isa),
            )?;
            if state.meter().is_due() {
                let bytes = state.bytes();
                state.meter().resize(bytes, memory_limit)?;
            }
        }
        Ok(())
    })
}

/// Measuring a state is slow, so it is done whenever its rows have grown by an eighth.
#[derive(Default)]
pub struct Meter {
    held: Reservation,
    rows: u64,
    next_check: u64,
}

impl Meter {
    /// Counts a row.
    #[inline]
    fn is_due(&mut self) -> bool {
        self.rows += 1;
        self.rows > self.next_check
    }

    fn resize(&mut self, bytes: usize, limit: u64) -> Result<()> {
        self.next_check = self.rows + self.rows / 8;
        self.held.resize(bytes, limit)
    }
}
