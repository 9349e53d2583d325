//! What the `source` of `disable_map` and its relatives names, as far as paths tell.

use std::cell::OnceCell;

use anyhow::Result;
use harvest_kernels::archive::{self, ArchiveError};
use harvest_kernels::fleets::sensor_names::SensorNames;
use harvest_kernels::marconi100;
use harvest_kernels::storage::Storage;

pub enum Source {
    /// Tables, views, CTEs or dataframes.
    Relations,
    /// With room for every core sensor of its first month.
    Archive { sockets: u16, cores: u16 },
    /// Files whose columns say what they hold. `months` are the files in a store's `months/`.
    Tables { files: Vec<String>, months: Vec<String> },
}

pub fn find(storage: &dyn Storage, names: &[String]) -> Result<Source> {
    // `main.counts` is a table, and `22-08.tar` a file.
    let is_path = |name: &String| {
        name.contains(['/', '\\', '*'])
            || (name.contains('.') && storage.glob(name).is_ok_and(|files| !files.is_empty()))
    };
    if !names.iter().any(is_path) {
        return Ok(Source::Relations);
    }
    let tables = || Source::Tables { files: names.to_vec(), months: Vec::new() };
    if names.iter().all(|name| name.ends_with('/') || name.ends_with(".tar")) {
        return Ok(as_archive(storage, names)?.unwrap_or_else(tables));
    }
    Ok(tables())
}

fn as_archive(storage: &dyn Storage, paths: &[String]) -> Result<Option<Source>> {
    let first = OnceCell::new();
    let months = match archive::list(storage, paths, &|month| first.get_or_init(|| month.to_owned()) == month)
    {
        Err(ArchiveError::NotFound { .. }) => return Ok(None),
        months => months?,
    };
    let (sensors, mut sockets, mut cores) = (SensorNames::new(None)?, marconi100::SOCKETS, marconi100::CORES);
    for file in months.iter().flat_map(|month| &month.copies).flat_map(|copy| &copy.files) {
        if let Some(position) = sensors.position(&file.metric)? {
            (sockets, cores) = (sockets.max(position.socket + 1), cores.max(position.core + 1));
        }
    }
    Ok(Some(Source::Archive { sockets, cores }))
}
