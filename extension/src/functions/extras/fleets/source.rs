//! `harvest_table(source)`: the one way in which a macro reads the table or the files that the user names.

use anyhow::{Context as _, Result};
use encoding_rs::UTF_8;
use harvest_kernels::fleets::columns::{TIMESTAMP, among};
use harvest_kernels::fleets::csv::Hints;
use harvest_kernels::fleets::csv::column::{MARKS, ORDERS};
use harvest_kernels::fleets::files::{self, Format};
use harvest_kernels::fleets::node_names;
use harvest_kernels::fleets::text::expand;
use harvest_kernels::storage::Storage;

use super::csv;
use super::readings::Options;
use crate::ffi::{Context, Registry, Signature};
use crate::host::quoting::{identifier, list, literal, paths, union};

const NAME: &str = "harvest_table";
/// The columns that a table of sensors gains: each row's file, and the node to assume if it names none.
pub const FILE: &str = "_harvest_file";
pub const NODE_BY_PATH: &str = "_harvest_tag_node";

pub fn register(registry: &Registry) -> Result<()> {
    let parameters = ["names", "csv_options", "sensor_options"];
    registry
        .scalar(&Signature::internal("_harvest_source_statement", "").required(&parameters), statement)?;
    let signature = Signature::public(
        NAME,
        "The rows of a source, as every function reads it: a table, a view, or files by name, glob or list. CSV is \
         read as by harvest_csv, and may be mixed with Parquet and with answers of Prometheus's query_range. A folder \
         named key=value adds a column to the Parquet files that lack it.",
        "FROM harvest_table('exadata/*/*/metric=p0_core0_temp/*.parquet') LIMIT 3",
    );
    let body = "FROM query(_harvest_source_statement(_harvest_names(source), NULL, NULL))";
    registry.table_macro(&signature.required(&["source"]), body)
}

/// A file, and its node if the table is one of sensors.
type File = (String, Option<String>);

/// A query for some of the files, and the names of its columns as far as they are known.
type Part = (String, Vec<String>);

/// The query that reads `names`: for `harvest_csv`, for a table of sensors, or with neither options as they are.
fn statement(
    context: &Context,
    (names, csv_options, sensor_options): (Vec<Option<String>>, Option<csv::Options>, Option<Options>),
) -> Result<String> {
    let names = names.into_iter().collect::<Option<Vec<_>>>().filter(|names| !names.is_empty());
    if let Some(options) = csv_options {
        return csv::statement(context, names, options).context(csv::NAME);
    }
    let names = names.context("harvest: source is NULL or empty; name a table or a file")?;
    let of_sensors = sensor_options.is_some();
    let (node_column, timestamp_column) = sensor_options.map_or((None, None), |own| (own.node, own.time));
    if !names.iter().all(|name| Format::of(name).is_some() || name.contains('*')) {
        let extras = format!(", NULL::VARCHAR AS {FILE}, {} AS {NODE_BY_PATH}", literal(&names[0]));
        return Ok(format!(
            "SELECT *{} FROM query_table({}, true)",
            if of_sensors { &extras } else { "" },
            list(&names)
        ));
    }
    let paths = expand(context, &names).context(NAME)?;
    let mut nodes = if of_sensors { node_names::of_files(&paths) } else { Vec::new() }.into_iter();
    let mut files: Vec<File> = paths.into_iter().map(|path| (path, nodes.next())).collect();
    files.sort_by_key(|(path, _)| Format::of(path));
    let runs: Vec<_> = files.chunk_by(|a, b| Format::of(&a.0) == Format::of(&b.0)).collect();
    let mut selects = Vec::new();
    for &run in &runs {
        let (select, columns) = match Format::of(&run[0].0) {
            Some(Format::Csv) => csv(context, run, node_column.as_deref()).context(csv::NAME),
            Some(Format::Parquet) => {
                parquet(context, run, runs.len() > 1, of_sensors && node_column.is_none()).context(NAME)
            }
            _ => json(context, run).context(NAME),
        }?;
        // A union would read a time without a zone as local, and could not join a Unix time to either.
        let columns: Vec<_> = columns.iter().map(String::as_str).collect();
        let time = among(&columns, &[timestamp_column.as_deref().as_slice(), TIMESTAMP, &["day"]].concat());
        selects.push(match time.filter(|_| runs.len() > 1).map(identifier) {
            Some(time) => format!("SELECT * REPLACE (harvest_timestamp({time}) AS {time}) FROM ({select})"),
            None => select,
        });
    }
    Ok(union(&selects))
}

fn csv(context: &Context, files: &[File], node_column: Option<&str>) -> Result<Part> {
    let hints = Hints { conventions: MARKS | ORDERS, node_column, text_columns: Vec::new() };
    let paths: Vec<_> = files.iter().map(|(path, _)| path.clone()).collect();
    let mut judged = csv::judge(context, &paths, &hints, UTF_8)?;
    judged.iter_mut().zip(files).for_each(|(file, (_, node))| file.node = node.clone());
    Ok((csv::reading(&judged, files[0].1.as_ref().map(|_| FILE)), judged[0].header.names.clone()))
}

/// DuckDB would let a folder's `key=value` override a column, so such keys are left out.
fn parquet(context: &Context, files: &[File], needs_columns: bool, guesses_node: bool) -> Result<Part> {
    let columns_of = |path: &String| files::parquet_columns(context, path).with_context(|| path.clone());
    let mut keyed = Vec::new();
    for file in files {
        let mut keys: Vec<_> = files::folder_keys(&file.0).map(|(key, _)| key).collect();
        let (all, columns) = (keys.len(), if keys.is_empty() { Vec::new() } else { columns_of(&file.0)? });
        keys.retain(|key| !columns.iter().any(|column| column.eq_ignore_ascii_case(key)));
        keys.retain(|key| !(guesses_node && files::hides_nodes(key, &columns)));
        keyed.push((file.clone(), (all > 0 && keys.len() == all, keys)));
    }
    let select = |run: &[(File, (bool, Vec<&str>))]| {
        let files: Vec<_> = run.iter().map(|(file, _)| file.clone()).collect();
        let (is_hive, keys) = &run[0].1;
        let own_keys = keys.iter().filter(|_| !is_hive).map(|key| {
            let values =
                files.iter().filter_map(|(path, _)| files::folder_keys(path).find(|(own, _)| own == key));
            format!(", url_decode({}) AS {}", by_file(values.map(|(_, value)| value)), identifier(key))
        });
        let own_keys: String = own_keys.collect();
        format!(
            "SELECT *{own_keys}{}",
            reader("read_parquet", &files, &format!("hive_partitioning := {is_hive}"))
        )
    };
    let selects: Vec<_> = keyed.chunk_by(|a, b| a.1 == b.1).map(select).collect();
    Ok((union(&selects), if needs_columns { columns_of(&files[0].0)? } else { Vec::new() }))
}

/// Answers of Prometheus, or else whatever DuckDB makes of the files.
fn json(context: &Context, files: &[File]) -> Result<Part> {
    let mut largest = None;
    for (path, _) in files.iter().filter(|(path, _)| Format::of(path).is_some()) {
        let labels = |start: Vec<u8>| files::prometheus_labels(&String::from_utf8_lossy(&start));
        if files::read_start(context, path, 16 << 10)
            .and_then(labels)
            .with_context(|| path.clone())?
            .is_some()
        {
            // Each answer is one JSON value, which DuckDB must hold whole.
            let unpacking = if files::is_compressed(path) { 50 } else { 1 };
            largest = largest.max(Some((context.open(path)?.size() * unpacking + 1024).min(u32::MAX.into())));
        }
    }
    let Some(largest) = largest else {
        let select = |(path, node): &File| {
            let extras = node
                .as_ref()
                .map(|node| format!(", {} AS {FILE}, {} AS {NODE_BY_PATH}", literal(path), literal(node)));
            format!("SELECT *{} FROM query_table({})", extras.unwrap_or_default(), paths([path]))
        };
        return Ok((union(&files.iter().map(select).collect::<Vec<_>>()), Vec::new()));
    };
    let options = format!(
        "hive_partitioning := false, field_appearance_threshold := 0, map_inference_threshold := -1, \
         maximum_object_size := {largest}"
    );
    let extras = if files[0].1.is_some() { format!(", {FILE}, {NODE_BY_PATH}") } else { String::new() };
    let answers = format!("SELECT *{}", reader("read_json", files, &options));
    Ok((
        format!(include_str!("prometheus.sql"), answers = answers, extras = extras),
        vec!["timestamp".to_owned()],
    ))
}

/// The end of a query on one of DuckDB's readers, from the last of its columns on.
fn reader(function: &str, files: &[File], options: &str) -> String {
    let call =
        format!("{function}({}, union_by_name := true, {options}", paths(files.iter().map(|(path, _)| path)));
    match files[0].1 {
        Some(_) => {
            let nodes = by_file(files.iter().filter_map(|(_, node)| node.as_deref()));
            format!(", {nodes} AS {NODE_BY_PATH} FROM {call}, filename := '{FILE}')")
        }
        None => format!(" FROM {call})"),
    }
}

fn by_file<'a>(values: impl Iterator<Item = &'a str>) -> String {
    format!("{}[file_index::BIGINT + 1]", list(values))
}
