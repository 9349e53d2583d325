//! What the `source` of `disable_map` and its relatives names, as far as paths tell.

use std::cell::OnceCell;

use anyhow::{Result, bail, ensure};
use harvest_kernels::archive::{self, ArchiveError, escape, is_hidden};
use harvest_kernels::fleets::columns::Named;
use harvest_kernels::fleets::files::{Format, without_compression};
use harvest_kernels::fleets::sensor_names::SensorNames;
use harvest_kernels::fleets::survey::{Kind, survey};
use harvest_kernels::fleets::text::{expand, file_name};
use harvest_kernels::marconi100;
use harvest_kernels::storage::Storage;

/// Folders that lie deeper are taken for a loop of links.
const MAX_DEPTH: usize = 8;

/// Files are given as globs.
pub enum Source {
    /// Tables, views, CTEs or dataframes.
    Relations,
    /// With room for every core sensor of its first month.
    Archive {
        sockets: u16,
        cores: u16,
    },
    Listings(Vec<String>),
    /// Files whose columns say what they hold. `months` are the files in a store's `months/`.
    Tables {
        files: Vec<String>,
        months: Vec<String>,
    },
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
    if let Some(tables) = as_count_tables(storage, names)? {
        return Ok(tables);
    }
    if names.iter().all(|name| may_be_archive(storage, name))
        && let Some(archive) = as_archive(storage, names)?
    {
        return Ok(archive);
    }
    as_files(storage, names)
}

/// Folders that have their counts in `daily/`.
fn as_count_tables(storage: &dyn Storage, names: &[String]) -> Result<Option<Source>> {
    let (mut files, mut months) = (Vec::new(), Vec::new());
    for name in names {
        let tables = |folder| {
            let found = visible(storage, &format!("{}/{folder}/*", name.trim_end_matches('/')));
            found.into_iter().filter(|file| Format::of(file).is_some()).map(|file| escape(&file))
        };
        let known = files.len();
        if Format::of(name).is_none() && !name.contains('*') {
            files.extend(tables("daily"));
        }
        if files.len() == known {
            return Ok(None);
        }
        months.extend(tables("months"));
    }
    Ok(Some(Source::Tables { files, months }))
}

/// Listing an archive opens a file that is named outright, which would drain a pipe.
fn may_be_archive(storage: &dyn Storage, name: &str) -> bool {
    let files = storage.glob(name).unwrap_or_default();
    let is_raw = |file: &String| {
        archive::tar_stem(file).is_some()
            || archive::in_month(file).and_then(|month| archive::plugin_and_metric(month.below)).is_some()
    };
    let may_be_folder = files.is_empty() || name.contains('*') || archive::is_url(name);
    files.iter().any(is_raw) || (Format::of(name).is_none() && may_be_folder)
}

fn as_archive(storage: &dyn Storage, paths: &[String]) -> Result<Option<Source>> {
    let first = OnceCell::new();
    let months = match archive::list(storage, paths, &|month| first.get_or_init(|| month.to_owned()) == month)
    {
        Err(ArchiveError::NotFound { .. }) => return Ok(None),
        months => months?,
    };
    let copies = || months.iter().flat_map(|month| &month.copies);
    // Counts that were saved with PARTITION_BY (year_month) have the folders of months, but no metrics.
    if copies().all(|copy| copy.files.is_empty())
        && copies().any(|copy| !visible(storage, &format!("{}/*.parquet", escape(&copy.path))).is_empty())
    {
        return Ok(None);
    }
    let (sensors, mut sockets, mut cores) = (SensorNames::new(None)?, marconi100::SOCKETS, marconi100::CORES);
    for file in copies().flat_map(|copy| &copy.files) {
        if let Some(position) = sensors.position(&file.metric)? {
            (sockets, cores) = (sockets.max(position.socket + 1), cores.max(position.core + 1));
        }
    }
    Ok(Some(Source::Archive { sockets, cores }))
}

/// A query has no way to say that it left a file out, so all must be tables, or all listings.
fn as_files(storage: &dyn Storage, names: &[String]) -> Result<Source> {
    let mut globs = Vec::new();
    for name in names {
        let inside = match Format::of(name).is_none() && !name.contains('*') {
            true => files_under(storage, name, 0)?,
            false => Vec::new(),
        };
        ensure!(
            !(inside.is_empty() && name.ends_with('/')),
            "{name} does not exist or holds no file; name a folder, a file or a table"
        );
        match inside.is_empty() {
            true => globs.push(name.clone()),
            false => globs.extend(inside.iter().map(|file| escape(file))),
        }
    }
    // One file stands for all of its format, since a look at each would cost as much as reading small ones.
    let mut files = expand(storage, &globs)?;
    files.sort_by_key(|file| Format::of(file));
    files.dedup_by_key(|file| Format::of(file));
    let (mut listing, mut table) = (None, None);
    for file in &files {
        *(if is_listing(storage, file)? { &mut listing } else { &mut table }) = Some(file);
    }
    match (listing, table) {
        (Some(other), Some(table)) => bail!(
            "{table} is a table, but {other} is none; name the files of one kind, with a glob such as 'folder/*.csv'"
        ),
        (Some(_), None) => Ok(Source::Listings(globs)),
        (None, _) => Ok(Source::Tables { files: globs, months: Vec::new() }),
    }
}

/// A file of no known kind goes to the reader that can best say what is wrong with it.
fn is_listing(storage: &dyn Storage, file: &str) -> Result<bool> {
    let ends_in = |ending| without_compression(file).to_ascii_lowercase().ends_with(ending);
    Ok(match Format::of(file) {
        Some(Format::Parquet) => false,
        None => !ends_in(".jsonl") && !ends_in(".ndjson"),
        Some(_) => match survey(storage, file, &Named::default(), &SensorNames::new(None)?) {
            Ok(verdict) if matches!(verdict.kind, Kind::ExamonLog | Kind::BlueWaters) => {
                bail!("{file} is a log, whose samples must be counted first; give it to `harvest run`")
            }
            Ok(verdict) => verdict.kind == Kind::Listings,
            Err(_) => ends_in(".txt"),
        },
    })
}

/// Level by level, since `**` would pass over linked folders.
fn files_under(storage: &dyn Storage, folder: &str, depth: usize) -> Result<Vec<String>> {
    ensure!(
        depth <= MAX_DEPTH,
        "{folder} lies more than {MAX_DEPTH} folders deep; name the files with a glob"
    );
    let folder = folder.trim_end_matches('/');
    let mut files = visible(storage, &format!("{folder}/*"));
    for inner in visible(storage, &format!("{folder}/*/")) {
        files.extend(files_under(storage, &escape(&inner), depth + 1)?);
    }
    Ok(files)
}

/// Sorted. Where nothing can be listed, as on a web server, there is no match.
fn visible(storage: &dyn Storage, pattern: &str) -> Vec<String> {
    let mut paths = storage.glob(pattern).unwrap_or_default();
    paths.retain(|path| path != pattern && !is_hidden(file_name(path.trim_end_matches('/'))));
    paths.sort();
    paths
}
