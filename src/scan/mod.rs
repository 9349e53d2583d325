//! Reads the core sensors of an [archive](crate::archive), a month at a time.
//!
//! 1. The [`Gate`] picks a copy of the month that holds every core sensor, through an [`Admission`].
//! 2. A [`Decoder`] turns a row group into [`Batch`]es of time, value and node.
//!
//! To spread such work over threads in short steps, give a [`MonthTask`] to a [`Scan`].
//!
//! ```no_run
//! use std::collections::BTreeSet;
//! use std::sync::Arc;
//! use harvest_kernels::archive::{self, ArchiveError, Nodes};
//! use harvest_kernels::scan::{Decoder, Gate, MonthFiles, Reading};
//! use harvest_kernels::simd::InstructionSet;
//! use harvest_kernels::storage::Storage;
//!
//! /// The days on which each sensor has a sample.
//! fn scan(storage: &dyn Storage, gate: &Gate, month: &MonthFiles) -> archive::Result<Vec<BTreeSet<i32>>> {
//!     let nodes = Arc::new(Nodes::new(gate.node_type)); // one for all threads
//!     let mut decoder = Decoder::new(nodes, Reading::Values, InstructionSet::best()); // one per thread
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
mod footers;
mod gate;
mod joined_reads;
mod pass;
pub(crate) mod rows;
mod scheduler;
pub(crate) mod sensor_file;

pub use admission::Admission;
pub use gate::{Gate, MonthFiles, OnIncomplete, Sensor};
pub use pass::{Decoders, Group, Pass, Sink, groups};
pub use rows::{Batch, Decoder, NodeIds, Reading, Time, Times, Values, extremes};
pub use scheduler::{MonthTask, Next, Rows, Scan, Step, Turn};
pub use sensor_file::{RowGroup, SensorFile};
