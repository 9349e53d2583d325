//! Values travel between the steps of a macro as BLOBs, which live for one query.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::ffi::Blob;

pub fn pack(value: &impl Serialize) -> Result<Blob> {
    Ok(Blob(postcard::to_stdvec(value)?))
}

pub fn unpack<T: DeserializeOwned>(blob: &Blob) -> Result<T> {
    Ok(postcard::from_bytes(&blob.0)?)
}
