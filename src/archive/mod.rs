//! Reads a telemetry archive in place: Hive trees and tars of
//! `year_month=YY-MM/plugin=…/metric=…/*.parquet`.
//!
//! There are three layers, and each can be used without the ones after it.
//!
//! 1. [`list`] finds the [`Month`]s, each month's [`MonthCopy`]s and their [`FileEntry`]s, of any
//!    plugin and metric. [`FileEntry::open_parquet`] reads a footer.
//! 2. The [`Gate`] picks a copy that holds every core sensor, through an [`Admission`].
//! 3. A [`Decoder`] turns a row group into [`Batch`]es of time, value and node.
//!
//! To spread such work over threads in short steps, give a [`MonthTask`] to a [`Scan`].
//!
//! ```no_run
//! use std::collections::BTreeSet;
//! use std::sync::Arc;
//! use harvest_kernels::archive::{self, ArchiveError, Decoder, Gate, MonthFiles, Nodes, Reading};
//! use harvest_kernels::simd::InstructionSet;
//! use harvest_kernels::storage::Storage;
//!
//! /// The days on which each sensor has a sample.
//! fn scan(storage: &dyn Storage, gate: &Gate, month: &MonthFiles) -> archive::Result<Vec<BTreeSet<i32>>> {
//!     let nodes = Arc::new(Nodes::new(gate.node_type)); // one for all threads
//!     let mut decoder = Decoder::new(nodes, Reading::Values, InstructionSet::best()); // one a thread
//!     let mut days = vec![BTreeSet::new(); month.sensors.len()];
//!     for (sensor, days) in month.sensors.iter().zip(&mut days) {
//!         for file in &sensor.files {
//!             for row_group in 0..file.row_groups.len() {
//!                 decoder.start(storage, file, row_group)?;
//!                 while let Some(batch) = decoder.next_batch()? {
//!                     days.extend(batch.times.whole(&mut Vec::new()).iter().map(|&time| file.unit.day(time)));
//!                 }
//!             }
//!         }
//!     }
//!     Ok(days)
//! }
//!
//! fn run(storage: &dyn Storage, gate: &Gate) -> Result<(), ArchiveError> {
//!     for month in archive::list(storage, &["exadata/".into()], &|_month| true)? {
//!         let mut admission = gate.admit(storage, &month);
//!         while let Some(files) = admission.next_copy()? {
//!             if let Some(complete) = admission.judge(scan(storage, gate, &files))? {
//!                 println!("{} stands; complete: {complete}", month.label);
//!                 break;
//!             }
//!         }
//!     }
//!     Ok(())
//! }
//! ```

mod admission;
mod calendar;
mod error;
mod file;
mod footers;
mod gate;
mod in_memory;
pub mod limits;
mod listing;
mod nodes;
pub mod pages;
mod partition;
mod pass;
pub(crate) mod rows;
mod scan;
mod sensor_file;
pub mod tar;
#[cfg(test)]
pub(crate) mod testing;

pub use admission::Admission;
pub use calendar::{NANOS_PER_DAY, TimeUnit, adjacent_months, date, month_days, month_of, month_start};
pub use error::{ArchiveError, Fault, FaultKind, Problem, Refusal, Result};
pub use file::{FileEntry, ParquetFile, Slice, contain_panic};
pub use gate::{Gate, MonthFiles, OnIncomplete, Sensor};
pub use in_memory::InMemory;
pub use listing::{Month, MonthCopy, list};
pub use nodes::{Node, NodeType, Nodes};
pub use pages::Run;
pub use pass::{Decoders, Group, Pass, Sink, groups};
pub use rows::{Batch, Decoder, NodeIds, Reading, Time, Times, Values, extremes};
pub use scan::{MonthTask, Next, Rows, Scan, Step, Turn, lock};
pub use sensor_file::{RowGroup, SensorFile};
