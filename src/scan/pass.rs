//! A read of some row groups that can stop after any batch and go on later, on any thread.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::{Batch, Decoder, Reading, Sensor, SensorFile};
use crate::archive::{Nodes, Result};
use crate::lock::lock;
use crate::simd::InstructionSet;
use crate::storage::Storage;

/// A file and one of its row groups.
pub type Group = (Arc<SensorFile>, usize);

pub fn groups(sensor: &Sensor) -> impl Iterator<Item = Group> {
    sensor.files.iter().flat_map(|file| file.wanted_groups().map(|group| (file.clone(), group)))
}

/// Idle decoders. There are only ever about as many as threads.
pub struct Decoders {
    pub nodes: Arc<Nodes>,
    reading: Reading,
    isa: InstructionSet,
    idle: Mutex<Vec<Decoder>>,
}

impl Decoders {
    pub fn new(nodes: Nodes, reading: Reading, isa: InstructionSet) -> Self {
        Self { nodes: Arc::new(nodes), reading, isa, idle: Mutex::default() }
    }

    fn take(&self) -> Decoder {
        let idle = lock(&self.idle).pop();
        idle.unwrap_or_else(|| Decoder::new(self.nodes.clone(), self.reading, self.isa))
    }
}

/// What a pass feeds.
pub trait Sink {
    fn batch(&mut self, file: &SensorFile, batch: &Batch);

    /// The earliest and latest time since the last call, in the file's unit. The pass holds them to
    /// the footer; a sink knows them for less than a look at every row.
    fn take_extremes(&mut self) -> Option<(i64, i64)>;
}

pub struct Pass<S> {
    groups: VecDeque<Group>,
    /// Stands within the first of `groups`.
    decoder: Option<Decoder>,
    pub sink: S,
}

impl<S: Sink> Pass<S> {
    pub fn new(groups: impl IntoIterator<Item = Group>, sink: S) -> Self {
        Self { groups: groups.into_iter().collect(), decoder: None, sink }
    }

    pub fn is_done(&self) -> bool {
        self.groups.is_empty()
    }

    /// Reads at least a batch, and on until the deadline. Gives the number of rows read.
    pub fn advance(&mut self, storage: &dyn Storage, decoders: &Decoders, deadline: Instant) -> Result<u64> {
        let mut rows = 0;
        let mut started = self.decoder.is_some();
        let mut decoder = self.decoder.take().unwrap_or_else(|| decoders.take());
        while let Some((file, group)) = self.groups.front() {
            if !started {
                decoder.start(storage, file, *group)?;
            }
            let before = decoder.rows_left();
            if let Some(batch) = decoder.next_batch()? {
                self.sink.batch(file, &batch);
            }
            rows += before - decoder.rows_left();
            started = decoder.rows_left() > 0;
            if !started {
                if let Some((first, last)) = self.sink.take_extremes() {
                    file.check_times(*group, first, last)?;
                }
                self.groups.pop_front();
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        if started {
            self.decoder = Some(decoder);
        } else {
            lock(&decoders.idle).push(decoder);
        }
        Ok(rows)
    }
}
