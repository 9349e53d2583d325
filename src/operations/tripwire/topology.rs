//! Where Linux says that each CPU is.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::fleets::text::read_text;
use crate::storage::Storage;

const CPUS: &str = "/sys/devices/system/cpu";
const HOST_NAME: &str = "/proc/sys/kernel/hostname";

/// What an event records of the node's topology. The lists are as Linux prints them: `0-3,8`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    pub cpu: usize,
    /// From 0, in the order of the sockets' first CPUs.
    pub socket_id: usize,
    /// From 0 among the socket's online cores, in the order of the hardware's own ids, which the sensors follow.
    pub core_id: usize,
    /// How many cores of the socket are online.
    pub socket_cores: usize,
    /// The online threads of the core.
    pub core_cpus: String,
    pub online_cpus: String,
}

/// One CPU's files under `topology/`.
struct Listed {
    cpu: usize,
    package: String,
    /// The hardware's id, which some Arm machines repeat within a socket, and the core's CPUs.
    core: (i64, String),
}

pub fn host_name(storage: &dyn Storage) -> Result<String> {
    read(storage, HOST_NAME)
}

/// Every online CPU, since those that we may not use count in the numbering too.
pub fn places(storage: &dyn Storage) -> Result<Vec<Place>> {
    let (online, mut listed) = (read(storage, &format!("{CPUS}/online"))?, Vec::new());
    for cpu in cpu_list(&online).context("cannot parse the online CPUs")? {
        let topology = |name| read(storage, &format!("{CPUS}/cpu{cpu}/topology/{name}"));
        let id = topology("core_id")?.parse().with_context(|| format!("CPU {cpu} has no numeric core_id"))?;
        let core = (id, topology("thread_siblings_list")?);
        listed.push(Listed { cpu, package: topology("physical_package_id")?, core });
    }
    Ok(number(&listed, &online))
}

/// Takes the CPUs in ascending order.
fn number(listed: &[Listed], online: &str) -> Vec<Place> {
    let mut packages = Vec::new();
    let mut places = Vec::new();
    for Listed { cpu, package, core } in listed {
        let socket_id = packages.iter().position(|seen| *seen == package).unwrap_or_else(|| {
            packages.push(package);
            packages.len() - 1
        });
        let neighbours = listed.iter().filter(|other| other.package == *package);
        let cores: BTreeSet<_> = neighbours.map(|other| &other.core).collect();
        places.push(Place {
            cpu: *cpu,
            socket_id,
            core_id: cores.iter().take_while(|other| **other < core).count(),
            socket_cores: cores.len(),
            core_cpus: core.1.clone(),
            online_cpus: online.to_owned(),
        });
    }
    places
}

/// Parses `0-3,8`.
fn cpu_list(text: &str) -> Option<Vec<usize>> {
    let mut cpus = Vec::new();
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cpus.extend(first.parse::<usize>().ok()?..=last.parse().ok()?);
    }
    Some(cpus)
}

fn read(storage: &dyn Storage, path: &str) -> Result<String> {
    let text = read_text(storage, path, 64 << 10);
    Ok(text.with_context(|| format!("cannot read {path}"))?.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From each CPU's number, package and core id to its socket, its core and the socket's cores.
    fn numbered(cpus: &[(usize, u32, i64)]) -> Vec<(usize, usize, usize)> {
        let list = |&(cpu, package, id): &(usize, u32, i64)| Listed {
            cpu,
            package: package.to_string(),
            core: (id, String::new()),
        };
        let places = number(&cpus.iter().map(list).collect::<Vec<_>>(), "");
        places.iter().map(|place| (place.socket_id, place.core_id, place.socket_cores)).collect()
    }

    #[test]
    fn power9_chips_and_cores_with_gaps_count_from_zero() {
        let cpus = [(0, 0, 8), (1, 0, 8), (4, 0, 20), (8, 8, 2056), (9, 8, 2056)];
        assert_eq!(numbered(&cpus), [(0, 0, 2), (0, 0, 2), (0, 1, 2), (1, 0, 1), (1, 0, 1)]);
    }

    #[test]
    fn x86_cores_follow_their_ids_though_sockets_interleave_and_siblings_come_late() {
        let cpus = [(0, 0, 0), (1, 1, 0), (2, 0, 7), (3, 0, 1), (4, 0, 0), (5, 0, 7)];
        assert_eq!(numbered(&cpus), [(0, 0, 3), (1, 0, 1), (0, 2, 3), (0, 1, 3), (0, 0, 3), (0, 2, 3)]);
    }

    #[test]
    fn cpu_lists_have_ranges_and_single_numbers() {
        assert_eq!(cpu_list("0-2,8"), Some(vec![0, 1, 2, 8]));
        assert_eq!(cpu_list("0-"), None);
    }
}
