//! What a file holds, judged from its first bytes or its footer.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, ensure};
use encoding_rs::UTF_8;
use regex::Regex;

use super::columns::{Columns, Named, Shape, among};
use super::csv::Header;
use super::files::{self, Format};
use super::listings;
use super::sensor_names::SensorNames;
use super::text::{regex, whole_lines};
use crate::storage::Storage;

const TABLE_BYTES: u64 = 256 << 10;
const LISTING_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Readings,
    Counts,
    Maps,
    /// Any other table.
    Table,
    Listings,
    ExamonLog,
    BlueWaters,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        ["readings", "counts", "maps", "table", "listings", "examon log", "blue waters"][self as usize]
    }
}

pub struct Verdict {
    pub kind: Kind,
    /// The columns of the node, the time, the sensor's name and the value.
    pub columns: [Option<String>; 4],
    /// Why a table is not one of readings.
    pub problem: Option<String>,
}

impl From<Kind> for Verdict {
    fn from(kind: Kind) -> Self {
        Self { kind, columns: Default::default(), problem: None }
    }
}

/// An error says why the file is of no known kind.
pub fn survey(storage: &dyn Storage, path: &str, named: &Named, sensors: &SensorNames) -> Result<Verdict> {
    static BLUE_WATERS: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^\s*(#?Time[,\s]+Time_usec[,\s]+CompId[,\s]+Ctr|[0-9]{10}\.[0-9]{6}(, *[0-9]+){3})")
    });
    let format = Format::of(path);
    if format == Some(Format::Parquet) {
        let own = files::parquet_columns(storage, path)?;
        let with_keys = |keeps_all: bool| {
            let keys =
                files::folder_keys(path).filter(|(key, _)| keeps_all || !files::hides_nodes(key, &own));
            let names: Vec<_> = own.iter().cloned().chain(keys.map(|(key, _)| key.to_owned())).collect();
            of_columns(&names, named, sensors)
        };
        let verdict = with_keys(true);
        return Ok(if verdict.kind == Kind::Counts { verdict } else { with_keys(named.node.is_some()) });
    }
    let start = text(storage, path, TABLE_BYTES)?;
    ensure!(!start.trim().is_empty(), "it is empty");
    ensure!(
        !start.contains("\0\0") && start.matches('\u{fffd}').count() <= start.len() / 20,
        "it is not text"
    );
    if start.contains("/chnl/data/") {
        return Ok(Kind::ExamonLog.into());
    } else if BLUE_WATERS.is_match(&start) {
        return Ok(Kind::BlueWaters.into());
    }
    let is_plain_text = files::without_compression(path).to_ascii_lowercase().ends_with(".txt");
    let names = match format {
        Some(Format::Csv) => Some(Header::find(&start).map(|(_, header)| header.names)),
        Some(Format::Json) => files::prometheus_labels(&start)?
            .map(|labels| Ok([labels, vec!["timestamp".to_owned(), "value".to_owned()]].concat())),
        _ => None,
    };
    let table = match names.map(|names| names.map(|names| of_columns(&names, named, sensors))) {
        Some(Ok(table)) if table.kind != Kind::Table => return Ok(table),
        // Any text passes for a table, so a .txt file must have a column of nodes or times.
        Some(Ok(table)) if is_plain_text && table.columns[..2] == [None, None] => None,
        Some(Err(_)) if is_plain_text => None,
        table => table,
    };
    let listing = listings::read(&text(storage, path, LISTING_BYTES)?, listings::Expected::default());
    match (listing, table) {
        (Ok(_), _) => Ok(Kind::Listings.into()),
        (_, Some(table)) => table,
        (Err(error), _) if error.to_string().contains("not recognised") => {
            Err(anyhow!("it is no table, listing or log that harvest knows"))
        }
        (Err(error), _) => Err(error),
    }
}

fn text(storage: &dyn Storage, path: &str, limit: u64) -> Result<String> {
    let bytes = files::read_start(storage, path, limit)?;
    let text = UTF_8.decode(&bytes).0;
    let lines = whole_lines(&text);
    Ok(if bytes.len() as u64 == limit && !lines.is_empty() { lines } else { &text }.to_owned())
}

/// What a table with these columns is.
pub fn of_columns(names: &[String], named: &Named, sensors: &SensorNames) -> Verdict {
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let has = |wanted: &[&str]| wanted.iter().all(|name| among(&names, &[name]).is_some());
    let verdict = |kind, columns: [Option<&str>; 4], problem| Verdict {
        kind,
        columns: columns.map(|name| name.map(str::to_owned)),
        problem,
    };
    if has(&["node", "socket", "core", "day", "n"]) {
        return verdict(Kind::Counts, [among(&names, &["node"]), among(&names, &["day"]), None, None], None);
    }
    let (columns, problem) = match Columns::choose(&names, sensors, named) {
        Ok(found) => {
            let (sensor, value) = match found.shape {
                Some(Shape::Long { sensor, value }) => (Some(sensor), Some(value)),
                Some(Shape::Placed { value, .. }) => (None, Some(value)),
                _ => (None, None),
            };
            // Grafana puts the node into the name of a series.
            let node = found.node.or(sensor.filter(|name| name.eq_ignore_ascii_case("series")));
            (
                [node, found.timestamp, sensor, value],
                found.require_shape().and(found.require_timestamp()).err(),
            )
        }
        Err(error) => ([None; 4], Some(error)),
    };
    match problem {
        None => verdict(Kind::Readings, columns, None),
        Some(_) if has(&["core", "n"]) => verdict(
            Kind::Table,
            columns,
            Some("daily counts need the columns node, socket, core, day and n".to_owned()),
        ),
        Some(_) if has(&["mask"]) || has(&["pattern"]) => verdict(Kind::Maps, columns, None),
        Some(problem) => verdict(Kind::Table, columns, Some(problem.to_string())),
    }
}
