//! Which core a sensor's name stands for.

use anyhow::{Context, Result, bail, ensure};
use regex::{Regex, RegexBuilder};

use crate::{MAX_CORES, MAX_SOCKETS};

/// `p0_core3_temp`, `P0 Core3 Temp`, `p0_core3_temp_avg`, `P0 Core3 Temp (°C)`. Not `_min`, `_max` or `_std`.
const USUAL: &str = r"p(?<socket>[0-9]+)[ _.-]*core[ _.-]*(?<core>[0-9]+)[ _.-]*temp(?:erature)?(?:[ _.-]*(?:avg|mean))?(?:\s*[(\[][^()\[\]]{1,10}[)\]])?";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub socket: u16,
    pub core: u16,
}

pub struct SensorNames {
    regex: Regex,
    socket_group: Option<usize>,
    core_group: usize,
}

impl SensorNames {
    /// `pattern` replaces the usual spellings. It matches whole names, in any letter case.
    pub fn new(pattern: Option<&str>) -> Result<Self> {
        let pattern = pattern.unwrap_or(USUAL);
        let regex = RegexBuilder::new(&format!("^(?:{pattern})$")).case_insensitive(true).build();
        let regex = regex.context("pattern is no regular expression")?;
        let named = |name| regex.capture_names().position(|group| group == Some(name));
        let (socket_group, core_group) = match (named("socket"), named("core"), regex.captures_len() - 1) {
            (socket, Some(core), _) => (socket, core),
            (None, None, 1) => (None, 1),
            (None, None, 2) => (Some(1), 2),
            _ => bail!(
                r"pattern needs a group for the socket and one for the core, as in 'cpu(\d+)_core(\d+)', or groups named socket and core"
            ),
        };
        Ok(Self { regex, socket_group, core_group })
    }

    /// `None` for a sensor that is no core's.
    pub fn position(&self, name: &str) -> Result<Option<Position>> {
        let Some(groups) = self.regex.captures(name.trim()) else { return Ok(None) };
        let number = |group: usize, what: &str, limit: u16| {
            let digits = groups.get(group).map_or("", |digits| digits.as_str());
            let number = digits.parse().unwrap_or(u16::MAX);
            ensure!(
                number < limit,
                "sensor {name} has {what} '{digits}', which is no number from 0 to {}",
                limit - 1
            );
            Ok(number)
        };
        let socket = self.socket_group.map_or(Ok(0), |group| number(group, "socket", MAX_SOCKETS))?;
        Ok(Some(Position { socket, core: number(self.core_group, "core", MAX_CORES)? }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position(pattern: Option<&str>, name: &str) -> Option<(u16, u16)> {
        SensorNames::new(pattern).unwrap().position(name).unwrap().map(|at| (at.socket, at.core))
    }

    #[test]
    fn knows_the_usual_spellings_and_no_other_sensor() {
        for name in ["p1_core3_temp", "P1 Core3 Temp", "P1_CORE03_TEMP_AVG", " p1 core 3 temp (°C) "] {
            assert_eq!(position(None, name), Some((1, 3)), "{name}");
        }
        for name in
            ["gpu0_core_temp", "gp0_core1_temp", "p0_core3_temp_std", "p0_core3_temp_max", "cpu0_core3"]
        {
            assert_eq!(position(None, name), None, "{name}");
        }
    }

    #[test]
    fn a_pattern_has_named_or_numbered_groups() {
        assert_eq!(position(Some(r"cpu(\d+)_c(\d+)"), "CPU2_c70"), Some((2, 70)));
        assert_eq!(position(Some(r"c(?<core>\d+)_s(?<socket>\d+)"), "c7_s1"), Some((1, 7)));
        assert_eq!(position(Some(r"core (\d+)"), "Core 5"), Some((0, 5)));
        assert!(SensorNames::new(Some("core")).is_err());
        assert!(SensorNames::new(None).unwrap().position("p0_core256_temp").is_err());
    }
}
