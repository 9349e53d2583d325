//! What one listing of a socket's sensors states.

use anyhow::{Context, Result, bail};

use super::{CoreSet, Statement};

/// A row of `harvest_sensors`.
pub struct Sensor {
    pub core: Option<i32>,
    pub state: String,
    pub numbering: String,
}

/// Only a physical `absent` is disabled. A position that the listing leaves out is unobserved.
pub fn statement_of_listing(sensors: &[Sensor]) -> Result<Statement> {
    for Sensor { state, numbering, .. } in sensors {
        if !["present", "absent", "unknown"].contains(&state.as_str()) {
            bail!("column state holds '{state}'; use 'present', 'absent' or 'unknown'");
        }
        if !["physical", "logical", "unproven"].contains(&numbering.as_str()) {
            bail!("column numbering holds '{numbering}'; use 'physical', 'logical' or 'unproven'");
        }
    }
    let in_state = |state: &'static str| sensors.iter().filter(move |sensor| sensor.state == state);
    let no_map = |status: String| Ok(Statement::Unknown(status));
    let (present, unknown) = (in_state("present").count(), in_state("unknown").count());
    if unknown > 0 {
        return no_map(format!("unknown: the state of {unknown} of {} cores cannot be told", sensors.len()));
    }
    if present == 0 {
        return no_map("unknown: no core reports".to_owned());
    }
    if let Some(numbering) =
        sensors.iter().map(|sensor| &sensor.numbering).filter(|name| *name != "physical").min()
    {
        return no_map(format!("{present} cores, but their numbering is {numbering}: positions unknown"));
    }

    let positions = |state| {
        let cores =
            in_state(state).map(|sensor| u8::try_from(sensor.core?).ok()).collect::<Option<CoreSet>>();
        cores.context("column core must hold a position from 0 to 255 where numbering is physical")
    };
    let (present, absent) = (positions("present")?, positions("absent")?);
    if let Some(core) = present.intersection(absent).iter().next() {
        return no_map(format!("core {core} is listed as both present and absent"));
    }
    Ok(Statement::Listing { active: present, disabled: absent })
}
