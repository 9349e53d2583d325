//! The processor id registers (PIR) of a POWER machine's working cores, which hold each core's chip and place.
//!
//! They name the nodes under `/proc/device-tree/cpus`, and the OPAL firmware logs them as it boots. Their
//! layouts are in skiboot's `include/chip.h`, and POWER8's core ids in QEMU's `hw/ppc/pnv.c`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::sensor::{Numbering, Reading, Sensor};
use crate::fleets::text::regex;
use crate::marconi100;

/// The ids that a POWER8 die of twelve cores lacks, and those that one of six lacks.
const RESERVED_OF_TWELVE: &[u16] = &[0, 7, 8];
const RESERVED_OF_SIX: &[u16] = &[0, 1, 2, 3, 7, 8, 9, 10, 11];

struct Register<'a> {
    name: &'a str,
    value: u32,
    reading: Reading,
}

/// How a generation of processors divides the register, and the core ids that its die has.
struct Layout {
    thread_bits: u32,
    chip_shift: u32,
    positions: u16,
    reserved: &'static [u16],
}

pub fn parse(lines: &[&str]) -> Result<Vec<Sensor>> {
    // A name that is missed would be an absent core, so whatever became of its `PowerPC,` does not matter.
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i)POWER(8|9|10)(?:E|NVL)?\s*@\s*([0-9a-f]{1,8})\b"));
    let (mut generations, mut registers) = (BTreeSet::new(), Vec::new());
    for found in lines.iter().flat_map(|line| NAME.captures_iter(line)) {
        let (name, [generation, value]) = found.extract();
        generations.insert(generation);
        registers.push(Register {
            name,
            value: u32::from_str_radix(value, 16)?,
            reading: Reading::Live(None),
        });
    }
    ensure!(generations.len() < 2, "it names processors of two generations; keep one listing in a file");
    generations.first().map_or(Ok(Vec::new()), |generation| sensors(generation, &registers))
}

/// `/sys/firmware/opal/msglog`. It wraps around, so it counts only with the line that precedes the cores.
pub fn parse_opal_log(lines: &[&str]) -> Result<Vec<Sensor>> {
    static GENERATION: LazyLock<Regex> = LazyLock::new(|| regex(r"CPU: P(8|9|10) generation processor"));
    static CORE: LazyLock<Regex> =
        LazyLock::new(|| regex(r"CPU from DT (PIR=0x([0-9a-f]{1,8})) .*State=([0-9]+)"));
    // skiboot's `cpu_state_present` was 3 until a state was inserted before it.
    const AVAILABLE: [&str; 2] = ["3", "4"];
    let last_boot =
        lines.iter().enumerate().rev().find_map(|(at, line)| Some((at, GENERATION.captures(line)?)));
    let Some((start, generation)) = last_boot else { return Ok(Vec::new()) };
    let mut registers = Vec::new();
    for found in lines[start..].iter().filter_map(|line| CORE.captures(line)) {
        let (_, [name, value, state]) = found.extract();
        let reading = if AVAILABLE.contains(&state) { Reading::Live(None) } else { Reading::Unclear };
        registers.push(Register { name, value: u32::from_str_radix(value, 16)?, reading });
    }
    sensors(&generation[1], &registers)
}

fn sensors(generation: &str, registers: &[Register]) -> Result<Vec<Sensor>> {
    let values: BTreeSet<_> = registers.iter().map(|register| register.value).collect();
    let has_eight_threads = values.iter().all(|value| value % 8 == 0);
    let fits_six = values.iter().all(|value| !RESERVED_OF_SIX.contains(&((value >> 3 & 15) as u16)));
    let layout = |thread_bits, chip_shift, positions, reserved| Layout {
        thread_bits,
        chip_shift,
        positions,
        reserved,
    };
    let layout = match generation {
        "8" => layout(3, 7, 15, if fits_six { RESERVED_OF_SIX } else { RESERVED_OF_TWELVE }),
        "9" => layout(2, 8, marconi100::CORES, &[]),
        _ if has_eight_threads => layout(3, 8, 16, &[]),
        _ => layout(2, 8, 32, &[]),
    };
    // A hypervisor spaces its processors evenly from 0, by their threads. It may leave gaps when some are removed.
    let is_even_run = (0..).zip(&values).all(|(rank, &value)| value == rank << layout.thread_bits);
    let has_one_chip = values.iter().all(|value| value >> layout.chip_shift == 0);
    let is_unproven = match generation {
        // Fused cores of eight threads look like a die on which every odd core is disabled.
        "9" => is_even_run || has_eight_threads,
        "10" => has_one_chip,
        _ => false,
    };
    let numbering = if is_unproven { Numbering::Unproven } else { Numbering::Physical };
    let sensor = |&Register { name, value, reading }: &Register| {
        let chip = (value >> layout.chip_shift & 0x7f) as u16;
        let core = ((value % (1 << layout.chip_shift)) >> layout.thread_bits) as u16;
        ensure!(
            value % (1 << layout.thread_bits) == 0
                && core < layout.positions
                && !layout.reserved.contains(&core),
            "{name} is no core of a POWER{generation} die; a virtual machine's device tree holds no map"
        );
        Ok(Sensor {
            positions: layout.positions,
            reserved: layout.reserved,
            has_fabric_id: true,
            omits_absent: true,
            ..Sensor::new(name, Some(chip), core, numbering, reading)
        })
    };
    registers.iter().map(sensor).collect()
}
