//! Where Linux says that each CPU is, in the logical numbers that events use.

use anyhow::{Context, Result};

use crate::fleets::text::read_text;
use crate::storage::Storage;

const CPUS: &str = "/sys/devices/system/cpu";
const HOST_NAME: &str = "/proc/sys/kernel/hostname";

/// Sockets, and the cores of a socket, count from 0 in the order of their first CPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub cpu: usize,
    pub socket: usize,
    pub core: usize,
}

pub fn host_name(storage: &dyn Storage) -> Result<String> {
    read(storage, HOST_NAME)
}

/// Every online CPU, since those that we may not use count in the numbering too.
pub fn places(storage: &dyn Storage) -> Result<Vec<Place>> {
    let mut cpus = Vec::new();
    for cpu in cpu_list(&read(storage, &format!("{CPUS}/online"))?).context("cannot parse the online CPUs")? {
        let topology = |name| read(storage, &format!("{CPUS}/cpu{cpu}/topology/{name}"));
        cpus.push((cpu, topology("physical_package_id")?, topology("thread_siblings_list")?));
    }
    Ok(number(cpus))
}

/// Takes each CPU, ascending, with any names for its socket and its core.
fn number<T: PartialEq>(cpus: Vec<(usize, T, T)>) -> Vec<Place> {
    let (mut sockets, mut cores) = (Vec::new(), Vec::new());
    let place = |(cpu, socket, core)| {
        let socket = rank(&mut sockets, socket);
        cores.resize_with(sockets.len(), Vec::new);
        Place { cpu, socket, core: rank(&mut cores[socket], core) }
    };
    cpus.into_iter().map(place).collect()
}

fn rank<T: PartialEq>(seen: &mut Vec<T>, name: T) -> usize {
    seen.iter().position(|known| *known == name).unwrap_or_else(|| {
        seen.push(name);
        seen.len() - 1
    })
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

    fn numbered(cpus: &[(usize, u32, u32)]) -> Vec<(usize, usize)> {
        number(cpus.to_vec()).iter().map(|place| (place.socket, place.core)).collect()
    }

    #[test]
    fn power9_chips_and_cores_with_gaps_count_from_zero() {
        let cpus = [(0, 0, 8), (1, 0, 8), (4, 0, 20), (8, 8, 2056), (9, 8, 2056), (12, 8, 2060)];
        assert_eq!(numbered(&cpus), [(0, 0), (0, 0), (0, 1), (1, 0), (1, 0), (1, 1)]);
    }

    #[test]
    fn interleaved_sockets_and_late_siblings_share_their_numbers() {
        let cpus = [(0, 0, 0), (1, 1, 1), (2, 0, 2), (3, 0, 0), (4, 1, 1), (5, 0, 2)];
        assert_eq!(numbered(&cpus), [(0, 0), (1, 0), (0, 1), (0, 0), (1, 0), (0, 1)]);
    }

    #[test]
    fn cpu_lists_have_ranges_and_single_numbers() {
        assert_eq!(cpu_list("0-2,8"), Some(vec![0, 1, 2, 8]));
        assert_eq!(cpu_list("0-"), None);
    }
}
