//! What a listing proves. A core is absent only under physical numbering, and beside live siblings.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::sensor::{Numbering, Reading, Sensor};
use crate::{MAX_CORES, MAX_SOCKETS};

/// POWER9 chips in different groups have ids that are multiples of this.
const CHIPS_PER_GROUP: u16 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Present,
    Absent,
    Unknown,
}

/// What the user knows of the node. Sockets and positions that the listing lacks are unknown.
#[derive(Clone, Copy, Default)]
pub struct Expected {
    pub sockets: Option<u16>,
    pub cores: Option<u16>,
    /// The user vouches that unproven numbers are positions.
    pub is_physical: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Core {
    pub node: Option<String>,
    /// `None` if the listing does not say which processor a core is on.
    pub socket: Option<u16>,
    pub core: u16,
    pub state: State,
    pub numbering: Numbering,
    pub chip: Option<u16>,
    pub sensor: Option<String>,
    pub celsius: Option<f64>,
}

pub fn judge(sensors: Vec<Sensor>, expected: Expected) -> Result<Vec<Core>> {
    let mut nodes = BTreeMap::<_, Vec<Sensor>>::new();
    for mut sensor in sensors {
        if expected.is_physical && sensor.numbering == Numbering::Unproven && sensor.chip.is_some() {
            sensor.numbering = Numbering::Physical;
        }
        nodes.entry(sensor.node.clone()).or_default().push(sensor);
    }
    let mut cores = Vec::new();
    for (node, mut sensors) in nodes {
        // A scrape may show the same cores through the controller and through the kernel.
        let best = sensors.iter().map(|sensor| sensor.numbering).min();
        sensors.retain(|sensor| Some(sensor.numbering) == best);
        cores.extend(
            judge_node(&sensors, expected)?.into_iter().map(|core| Core { node: node.clone(), ..core }),
        );
    }
    Ok(cores)
}

fn judge_node(sensors: &[Sensor], expected: Expected) -> Result<Vec<Core>> {
    let mut chips = BTreeMap::<_, BTreeMap<u16, &Sensor>>::new();
    for sensor in sensors {
        if let Some(earlier) = chips.entry(sensor.chip).or_default().insert(sensor.core, sensor) {
            ensure!(
                std::mem::discriminant(&earlier.reading) == std::mem::discriminant(&sensor.reading),
                "{} is listed twice, with and without a reading; keep one listing of one node in a file",
                sensor.name
            );
        }
    }
    let is_grouped = chips.keys().flatten().all(|chip| chip % CHIPS_PER_GROUP == 0);
    let mut sockets = BTreeMap::new();
    let is_ranked = chips.keys().flatten().any(|&chip| chip >= MAX_SOCKETS);
    for (rank, (chip, cores)) in (0..).zip(chips) {
        let socket = chip.map(|chip| {
            if is_grouped {
                chip / CHIPS_PER_GROUP
            } else if is_ranked {
                rank
            } else {
                chip
            }
        });
        ensure!(socket.is_none_or(|socket| socket < MAX_SOCKETS), "it has more than {MAX_SOCKETS} sockets");
        sockets.insert(socket, cores);
    }
    let numbering = sensors.first().map_or(Numbering::Unproven, |sensor| sensor.numbering);
    let mut positions = 0;
    if numbering == Numbering::Physical {
        let listed = sensors.iter().map(|sensor| sensor.core + 1).max().unwrap_or(0);
        let usual = sensors.iter().map(|sensor| sensor.positions).max().unwrap_or(0);
        positions = expected.cores.unwrap_or(listed.max(usual).min(MAX_CORES));
        ensure!(
            listed <= positions,
            "it lists core {}, but a die has {positions} positions; see cores",
            listed - 1
        );
        let last = sockets.keys().flatten().max().copied().unwrap_or(0);
        for socket in 0..expected.sockets.unwrap_or(0).max(last) {
            sockets.entry(Some(socket)).or_default();
        }
    }
    Ok(sockets
        .iter()
        .flat_map(|(socket, listed)| judge_socket(*socket, listed, numbering, positions))
        .collect())
}

fn judge_socket(
    socket: Option<u16>,
    listed: &BTreeMap<u16, &Sensor>,
    numbering: Numbering,
    positions: u16,
) -> Vec<Core> {
    let any = listed.values().next();
    let is_alive = listed.values().any(|sensor| matches!(sensor.reading, Reading::Live(_)));
    let unlisted =
        if any.is_some_and(|sensor| sensor.omits_absent) { Reading::Silent } else { Reading::Unclear };
    let is_physical = numbering == Numbering::Physical;
    let cores: Vec<u16> =
        if is_physical { (0..positions).collect() } else { listed.keys().copied().collect() };
    let judge = |core| {
        let sensor = listed.get(&core);
        let (state, celsius) = match sensor.map_or(unlisted, |sensor| sensor.reading) {
            Reading::Live(celsius) => (State::Present, celsius),
            Reading::Silent if is_physical && is_alive => (State::Absent, None),
            Reading::Silent | Reading::Unclear => (State::Unknown, None),
        };
        let (chip, sensor) = (any.and_then(|sensor| sensor.chip), sensor.map(|sensor| sensor.name.clone()));
        Core { node: None, socket, core, state, numbering, chip, sensor, celsius }
    };
    cores.into_iter().map(judge).collect()
}
