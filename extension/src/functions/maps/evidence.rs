//! What the fold knows of one socket, on its way to the judge.

use anyhow::{Result, bail};
use harvest_kernels::calendar::MICROS_PER_DAY;
use harvest_kernels::maps::{History, Width};
use serde::{Deserialize, Serialize};

use crate::ffi::Blob;
use crate::host::blobs;

pub const BAD_DAY: &str = "column day must hold dates, such as 2022-08-31; fix or filter out the others";

/// What the judge must know of every socket before it can read any.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Summary {
    /// If not, the source states its maps.
    pub has_samples: bool,
    pub is_undated: bool,
    pub width: Width,
}

impl Summary {
    pub fn join(self, other: Self) -> Self {
        Self {
            has_samples: self.has_samples || other.has_samples,
            is_undated: self.is_undated || other.is_undated,
            width: self.width.join(other.width),
        }
    }

    /// It comes first in packed [`Evidence`], so the rest stays packed.
    pub fn unpack(evidence: &Blob) -> Result<Self> {
        blobs::unpack(evidence)
    }
}

/// What is wrong with a row. It is reported by the judge, which knows the socket's name.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Fault(Option<Box<str>>);

impl Fault {
    /// Keeps the first in the alphabet, so that the order of the rows does not matter.
    #[cold]
    pub fn note(&mut self, message: &str) {
        if self.0.as_deref().is_none_or(|earlier| message < earlier) {
            self.0 = Some(message.into());
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|message| self.note(message));
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Evidence {
    pub summary: Summary,
    pub fault: Fault,
    /// The status of a listing that gives no map.
    pub unknown: Option<String>,
    pub history: History,
}

impl Evidence {
    pub fn unpack(blob: &Blob) -> Result<Self> {
        let evidence: Self = blobs::unpack(blob)?;
        match evidence.fault.0 {
            Some(message) => bail!("{message}"),
            None => Ok(evidence),
        }
    }
}

/// Days since 1970-01-01.
#[inline]
pub fn day_of(micros: i64) -> i32 {
    micros.div_euclid(MICROS_PER_DAY) as i32
}
