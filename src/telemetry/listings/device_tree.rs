//! The names under `/proc/device-tree/cpus` on POWER9: `PowerPC,POWER9@<PIR>` for each working core.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::sensor::{Numbering, Reading, Sensor};
use crate::marconi100;
use crate::telemetry::text::regex;

const THREADS: u32 = 4;

pub fn parse(lines: &[String]) -> Result<Vec<Sensor>> {
    // A name that is missed would be an absent core, so whatever became of its `PowerPC,` does not matter.
    static NAME: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)POWER9\s*@\s*([0-9a-f]{1,8})\b"));
    let mut sensors = Vec::new();
    for name in lines.iter().flat_map(|line| NAME.captures_iter(line)) {
        let register = u32::from_str_radix(&name[1], 16)?;
        let (chip, core) = ((register >> 8 & 0x7f) as u16, (register >> 2 & 0x3f) as u16);
        ensure!(
            register % THREADS == 0 && core < marconi100::CORES,
            "{} is no core of a POWER9 die; a virtual machine's device tree holds no map",
            &name[0]
        );
        let sensor = Sensor::new(&name[0], Some(chip), core, Numbering::Physical, Reading::Live(None));
        sensors.push(Sensor { positions: marconi100::CORES, omits_absent: true, ..sensor });
    }
    // A hypervisor numbers its virtual processors 0, 8, 16, ..., which would read as every other core disabled.
    if sensors.iter().all(|sensor| sensor.chip == Some(0) && sensor.core % 2 == 0)
        && sensors.iter().all(|sensor| usize::from(sensor.core) < 2 * sensors.len())
    {
        sensors.iter_mut().for_each(|sensor| sensor.numbering = Numbering::Unproven);
    }
    Ok(sensors)
}
