//! `/proc/cpuinfo`: a block for each hardware thread.

use anyhow::{Context, Result};

use super::sensor::{Numbering, Reading, Sensor};

pub fn parse(lines: &[&str]) -> Result<Vec<Sensor>> {
    let fields = || {
        lines.iter().filter_map(|line| line.split_once(':')).map(|(key, value)| (key.trim(), value.trim()))
    };
    // Under a hypervisor the number of threads per core is not the processor's own.
    let is_bare_metal = fields().any(|field| field == ("platform", "PowerNV"));
    let mut sensors = Vec::new();
    let (mut processor, mut package) = (None, None);
    for (key, value) in fields() {
        let number = || value.parse::<u16>().with_context(|| format!("{key} '{value}' is no number"));
        let core = |name: String, chip, core, numbering| {
            Sensor::new(&name, chip, core, numbering, Reading::Live(None))
        };
        match key {
            "processor" => processor = value.parse::<u16>().ok(),
            "physical id" => package = Some(number()?),
            "core id" => {
                sensors.push(core(format!("core id {value}"), package, number()?, Numbering::Unproven))
            }
            // POWER names neither core nor chip. A core's threads have consecutive numbers, online or not.
            "cpu" if is_bare_metal && (value.starts_with("POWER8") || value.starts_with("POWER9")) => {
                let threads = if value.starts_with("POWER8") { 8 } else { 4 };
                let first = processor.map(|processor| processor / threads * threads);
                sensors.extend(
                    first.map(|first| core(format!("processor {first}"), None, first, Numbering::Logical)),
                );
            }
            _ => {}
        }
    }
    Ok(sensors)
}
