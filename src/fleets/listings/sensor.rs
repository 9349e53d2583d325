//! What every format's parser gives, and the names and readings that formats share.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use crate::fleets::sensor_names::SensorNames;
use crate::fleets::text::{is_missing, regex};
use crate::marconi100;

const POWER8_CORES: u16 = 12;
/// The byte 0xff, signed and unsigned, which controllers give for no reading.
const FILLERS: [f64; 2] = [-1.0, 255.0];
const CREDIBLE_CELSIUS: RangeInclusive<f64> = -100.0..=150.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Numbering {
    /// Numbers are positions on the die.
    Physical,
    /// The operating system has numbered the survivors.
    Logical,
    /// Gaps may come from the numbering alone.
    Unproven,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// The core is there. Some listings give no temperature.
    Live(Option<f64>),
    Silent,
    /// Neither a temperature nor a known word for none.
    Unclear,
}

impl Reading {
    /// Reads `38.000`, `38 degrees C`, `+52,0°C  (high = ...)`, `100 F`, `na`, `no reading`.
    pub fn parse(text: &str) -> Self {
        static TEMPERATURE: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?i)^([+-]?[0-9]+(?:[.,][0-9]+)?(?:e[+-]?[0-9]+)?)\s*(?:(?:degrees|\S{0,2}°|\W)?\s*([CF]))?\s*(?:$|\(|\s(?:ALARM|ok))",
            )
        });
        const SILENCES: [&str; 6] =
            ["disabled", "no reading", "not reading", "not readable", "not present", "absent"];
        let text = text.trim();
        let word = text.split("  ").next().unwrap_or(text).trim_end_matches('.');
        if is_missing(word) || SILENCES.iter().any(|silence| silence.eq_ignore_ascii_case(word)) {
            return Self::Silent;
        }
        let Some(parts) = TEMPERATURE.captures(text) else { return Self::Unclear };
        let is_fahrenheit = parts.get(2).is_some_and(|unit| unit.as_str().eq_ignore_ascii_case("f"));
        let Ok(degrees) = parts[1].replace(',', ".").parse::<f64>() else { return Self::Unclear };
        match if is_fahrenheit { (degrees - 32.0) / 1.8 } else { degrees } {
            celsius if FILLERS.iter().any(|filler| (celsius - filler).abs() < 0.01) => Self::Silent,
            celsius if CREDIBLE_CELSIUS.contains(&celsius) => Self::Live(Some(celsius)),
            _ => Self::Unclear,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Sensor {
    /// Only where the listing names its node.
    pub node: Option<String>,
    pub name: String,
    /// The listing's own number for the processor, if it has one.
    pub chip: Option<u16>,
    pub core: u16,
    pub numbering: Numbering,
    /// The positions on such a die, where the name tells.
    pub positions: u16,
    /// The numbers below `positions` that stand for no core on such a die.
    pub reserved: &'static [u16],
    /// Whether chips are numbered by their place in the fabric, where a gap is no missing socket.
    pub has_fabric_id: bool,
    /// Whether the format leaves out the cores that are switched off.
    pub omits_absent: bool,
    pub reading: Reading,
    pub format: &'static str,
}

impl Sensor {
    pub fn new(name: &str, chip: Option<u16>, core: u16, numbering: Numbering, reading: Reading) -> Self {
        Self {
            node: None,
            name: name.to_owned(),
            chip,
            core,
            numbering,
            positions: 0,
            reserved: &[],
            has_fabric_id: false,
            omits_absent: false,
            reading,
            format: "",
        }
    }

    /// Neither this sensor's silence nor a gap beside it will count as an absent core.
    pub fn doubt_silence(&mut self) {
        self.omits_absent = false;
        if self.reading == Reading::Silent {
            self.reading = Reading::Unclear;
        }
    }

    /// A sensor under the name that a management controller or a driver gives it. `None` if it is no core's.
    pub fn named(name: &str, reading: &str) -> Result<Option<Self>> {
        static POWER9: LazyLock<SensorNames> =
            LazyLock::new(|| SensorNames::new(None).expect("the pattern is a constant"));
        static POWER8: LazyLock<Regex> =
            LazyLock::new(|| regex(r"(?i)^cpu[ _]core[ _]temp[ _]([0-9]{1,4})$"));
        static OTHER: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?xi) ^ (?:temp[\ _])? (?: (chip|cpu|proc|socket) [\ _]? ([0-9]{1,4}) [\ _] )? core [\ _]? ([0-9]{1,4})
                  (?: [\ _] cpu [\ _]? ([0-9]{1,2}) )? (?: [\ _] temp (?:erature)? )? $",
            )
        });
        let physical = |chip, core, positions| Self {
            positions,
            ..Self::new(name, Some(chip), core, Numbering::Physical, Reading::parse(reading))
        };
        if let Some(position) = POWER9.position(name)? {
            return Ok(Some(physical(position.socket, position.core, marconi100::CORES)));
        }
        if let Some(parts) = POWER8.captures(name) {
            let number: u16 = parts[1].parse()?;
            ensure!(number > 0, "sensor {name} is numbered from 0, but POWER8 controllers count from 1");
            return Ok(Some(physical(
                (number - 1) / POWER8_CORES,
                (number - 1) % POWER8_CORES,
                POWER8_CORES,
            )));
        }
        let Some(parts) = OTHER.captures(name) else { return Ok(None) };
        let chip = parts.get(2).or(parts.get(4)).map(|chip| chip.as_str().parse()).transpose()?;
        // Only ibmpowernv speaks of chips.
        let is_logical = parts.get(1).is_some_and(|word| word.as_str().eq_ignore_ascii_case("chip"));
        let numbering = if is_logical { Numbering::Logical } else { Numbering::Unproven };
        Ok(Some(Self::new(name, chip, parts[3].parse()?, numbering, Reading::parse(reading))))
    }
}

/// The sensors of a management controller, where `cpu0_core0` is no thermometer but says that a core is there.
#[derive(Default)]
pub struct Controller {
    thermometers: Vec<Sensor>,
    detected: HashSet<(Option<u16>, u16)>,
}

impl Controller {
    /// `description` is all that the listing says of the sensor.
    pub fn add(&mut self, sensor: Sensor, description: &str) {
        let description = description.to_ascii_lowercase();
        if description.contains("presence detected") {
            self.detected.insert((sensor.chip, sensor.core));
        } else if !description.contains("discrete") {
            self.thermometers.push(sensor);
        }
    }

    pub fn thermometers(mut self) -> Vec<Sensor> {
        let is_detected = |sensor: &&mut Sensor| self.detected.contains(&(sensor.chip, sensor.core));
        self.thermometers.iter_mut().filter(is_detected).for_each(Sensor::doubt_silence);
        self.thermometers
    }
}
