//! What a listing proves. A core is absent only under physical numbering, and beside live siblings.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::sensor::{Numbering, Reading, Sensor};
use crate::{MAX_CORES, MAX_SOCKETS};

/// POWER9 chips in different groups have ids that are multiples of this.
const CHIPS_PER_GROUP: u16 = 8;
/// One short line can stand for thousands of positions.
const MAX_ROWS: usize = 1_000_000;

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
    pub format: &'static str,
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
        let judged = judge_node(&sensors, expected);
        cores.extend(match node {
            Some(node) => judged.with_context(|| format!("node {node}"))?,
            None => judged?,
        });
        ensure!(cores.len() <= MAX_ROWS, "it describes more than {MAX_ROWS} cores; split the file");
    }
    Ok(cores)
}

fn judge_node(sensors: &[Sensor], expected: Expected) -> Result<Vec<Core>> {
    let Some(model) = sensors.first() else { return Ok(Vec::new()) };
    refuse_joined_listings(sensors)?;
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
    let is_ranked = model.has_fabric_id || chips.keys().flatten().any(|&chip| chip >= MAX_SOCKETS);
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
    let mut positions = 0;
    if model.numbering == Numbering::Physical {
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
    Ok(sockets.iter().flat_map(|(socket, listed)| judge_socket(*socket, listed, model, positions)).collect())
}

/// Where absent cores have no line, two nodes' listings in one would add up to a die that never was.
fn refuse_joined_listings(sensors: &[Sensor]) -> Result<()> {
    let mut mentions = BTreeMap::new();
    for run in sensors.chunk_by(|a, b| (a.chip, a.core) == (b.chip, b.core)).filter(|run| run[0].omits_absent)
    {
        mentions.entry((run[0].chip, run[0].core)).or_insert((0, &run[0].name)).0 += 1;
    }
    match (mentions.values().max(), mentions.values().min()) {
        (Some((most, often)), Some((fewest, seldom))) if most > fewest => bail!(
            "{often} is listed more often than {seldom}, as when listings are joined; keep one in a file, or \
             start each line with its node's name and a colon"
        ),
        _ => Ok(()),
    }
}

/// `model` is any sensor of the same node.
fn judge_socket(
    socket: Option<u16>,
    listed: &BTreeMap<u16, &Sensor>,
    model: &Sensor,
    positions: u16,
) -> Vec<Core> {
    let any = listed.values().next();
    let unlisted =
        if any.is_some_and(|sensor| sensor.omits_absent) { Reading::Silent } else { Reading::Unclear };
    let reading = |core: &u16| listed.get(core).map_or(unlisted, |sensor| sensor.reading);
    let is_physical = model.numbering == Numbering::Physical;
    let cores: Vec<u16> = match is_physical {
        true => (0..positions).filter(|core| !model.reserved.contains(core)).collect(),
        false => listed.keys().copied().collect(),
    };
    let is_alive = cores.iter().any(|core| matches!(reading(core), Reading::Live(_)));
    // A sleeping core may read 0. But unless absent cores show in another way, 0 may be how they show.
    let zero_is_live = !is_physical || cores.iter().any(|core| reading(core) == Reading::Silent);
    let judge = |core: u16| {
        let (state, celsius) = match reading(&core) {
            Reading::Live(Some(0.0)) if !zero_is_live => (State::Unknown, Some(0.0)),
            Reading::Live(celsius) => (State::Present, celsius),
            Reading::Silent if is_physical && is_alive => (State::Absent, None),
            Reading::Silent | Reading::Unclear => (State::Unknown, None),
        };
        Core {
            node: model.node.clone(),
            socket,
            core,
            state,
            numbering: model.numbering,
            chip: any.and_then(|sensor| sensor.chip),
            sensor: listed.get(&core).map(|sensor| sensor.name.clone()).filter(|name| !name.is_empty()),
            celsius,
            format: model.format,
        }
    };
    cores.iter().copied().map(judge).collect()
}
