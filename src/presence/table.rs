//! One node's day in a table of readings, whose rows come in any order and perhaps twice.

use std::collections::BTreeMap;

use super::time_set::TimeSet;
use crate::sample::{Value, is_sample};

/// The rows of a wide table nearly all have samples in the same columns, and so can share their times.
/// This many such sets of columns are kept, and other rows are filed under each of their sensors.
const SHARED_SETS: usize = 4;

/// Sensors are known by their [numbers](crate::sample::position).
#[derive(Default)]
pub struct TableDay {
    /// Sorted by number.
    sensors: Vec<Sensor>,
    shared: Vec<Shared>,
}

#[derive(Clone, Default)]
struct Sensor {
    number: i32,
    has_temperature: bool,
    times: TimeSet,
}

#[derive(Clone)]
struct Shared {
    numbers: Vec<i32>,
    /// For each column, 0 for no sample, `FILLER` or `TEMPERATURE`.
    kinds: Vec<u8>,
    times: TimeSet,
}

const FILLER: u8 = 1;
const TEMPERATURE: u8 = 2;

#[inline(always)]
fn kind(value: f64) -> u8 {
    u8::from(is_sample(value)) + u8::from(value.is_temperature())
}

impl TableDay {
    /// Adds a row: a value for each sensor, at `time` nanoseconds from midnight. Rows of several
    /// sensors must all have the same ones.
    #[inline(always)]
    pub fn add(&mut self, time: u64, numbers: &[i32], values: &[f64]) {
        if values.len() > 1 {
            let fits = |shared: &&mut Shared| {
                shared
                    .kinds
                    .iter()
                    .zip(values)
                    .fold(true, |fits, (&known, &value)| fits & (known == kind(value)))
            };
            if let Some(shared) = self.shared.iter_mut().find(fits) {
                return shared.times.insert(time);
            } else if self.shared.len() < SHARED_SETS {
                let (kinds, mut times) = (values.iter().copied().map(kind).collect(), TimeSet::default());
                times.insert(time);
                return self.shared.push(Shared { numbers: numbers.to_vec(), kinds, times });
            }
        }
        for (&number, &value) in numbers.iter().zip(values) {
            let sensor = self.sensor(number);
            sensor.has_temperature |= value.is_temperature();
            if is_sample(value) {
                sensor.times.insert(time);
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for theirs in &other.sensors {
            let sensor = self.sensor(theirs.number);
            sensor.has_temperature |= theirs.has_temperature;
            sensor.times.add_all(&theirs.times);
        }
        for theirs in &other.shared {
            match self.shared.iter_mut().find(|shared| shared.kinds == theirs.kinds) {
                Some(shared) => shared.times.add_all(&theirs.times),
                None => self.shared.push(theirs.clone()),
            }
        }
    }

    /// Each sensor's number and count, ascending. A sensor that the table has, but without a
    /// temperature on this day, counts 0.
    pub fn counts(&self) -> impl Iterator<Item = (i32, u64)> {
        let mut sensors: BTreeMap<_, _> = self.sensors.iter().map(|own| (own.number, own.clone())).collect();
        for shared in &self.shared {
            for (&number, &kind) in shared.numbers.iter().zip(&shared.kinds) {
                let sensor = sensors.entry(number).or_default();
                sensor.has_temperature |= kind == TEMPERATURE;
                if matches!(kind, FILLER | TEMPERATURE) {
                    sensor.times.add_all(&shared.times);
                }
            }
        }
        sensors
            .into_iter()
            .map(|(number, own)| (number, if own.has_temperature { own.times.count() } else { 0 }))
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        let shared =
            self.shared.iter().map(|own| own.times.bytes() + size_of_val(&own.numbers[..]) + own.kinds.len());
        self.sensors.iter().map(|own| own.times.bytes()).chain(shared).sum()
    }

    fn sensor(&mut self, number: i32) -> &mut Sensor {
        let place =
            self.sensors.binary_search_by_key(&number, |sensor| sensor.number).unwrap_or_else(|place| {
                self.sensors.insert(place, Sensor { number, ..Sensor::default() });
                place
            });
        &mut self.sensors[place]
    }
}
