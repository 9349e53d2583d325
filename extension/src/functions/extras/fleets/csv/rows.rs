//! A query for the rows of data in a group of files: `file`, and its columns as the texts `v0`, `v1`, ...

use harvest_kernels::fleets::columns::NODE;
use harvest_kernels::fleets::csv_layout::spelling::Kind;

use super::group::{Decoding, File, Group};
use super::quoting::{joined, list, literal};

/// A table of Flux may have tags that the sample did not show.
const SPARE_FLUX_COLUMNS: usize = 32;

pub fn query(group: &Group) -> String {
    let first = &group.files[0];
    let indexes = |file: &File| file.fields.iter().map(|field| field.index).collect::<Vec<_>>();
    let is_like_first = |file: &File| file.header == first.header && indexes(file) == indexes(first);
    if group.dialect.is_flux {
        under_each_header(group)
    } else if group.files.iter().all(is_like_first) {
        under_one_header(group, first)
    } else {
        under_own_headers(group)
    }
}

fn under_one_header(group: &Group, file: &File) -> String {
    // DuckDB then refuses a row that is too wide itself. Otherwise it takes a spare column to see one.
    let is_strict = group.files.iter().all(|file| file.is_strict)
        && matches!(group.dialect.decoding, Decoding::ByDuckDb(_));
    let (names, width) = (&file.header.names, file.header.names.len() + usize::from(!is_strict));
    let spare = if is_strict { "''".to_owned() } else { format!("c{}", names.len()) };
    let witness = witness(file).map_or("NULL".to_owned(), |index| format!("c{index}"));
    format!(
        "SELECT file, {} FROM {} WHERE CASE WHEN {} THEN true ELSE _harvest_csv_is_data({}, file, {}, [{}]) END",
        joined(file.fields.iter().enumerate().map(|(place, field)| format!("c{} AS v{place}", field.index))),
        records(group, width, is_strict),
        is_plain(&witness, &format!("c{}", last_named(file)), &spare),
        cells(width),
        list(names),
        joined(file.header.headings.iter().map(|heading| list(heading))),
    )
}

/// As when each node's file lacks the columns of its silent sensors.
fn under_own_headers(group: &Group) -> String {
    let layout = |file: &File| {
        let mut places = vec![None; group.columns.len()];
        for (field, place) in file.fields.iter().filter_map(|field| Some((field, group.place(field)?))) {
            places[place] = Some(field.index + 1);
        }
        serde_json::json!({
            "places": places, "names": file.header.names, "headings": file.header.headings,
            "witness": witness(file).map(|index| index + 1), "last": last_named(file) + 1,
        })
    };
    let width = group.files.iter().map(|file| file.header.names.len()).max().unwrap_or(0) + 1;
    format!(
        include_str!("own_headers.sql"),
        columns = joined(
            (0..group.columns.len()).map(|place| format!("cells[layout.places[{}]] AS v{place}", place + 1))
        ),
        cells = cells(width),
        layouts = list(&group.files.iter().map(|file| layout(file).to_string()).collect::<Vec<_>>()),
        paths = paths(group, str::to_owned),
        records = records(group, width, false),
        is_plain = is_plain("cells[layout.witness]", "cells[layout.last]", "cells[len(layout.names) + 1]"),
    )
}

fn under_each_header(group: &Group) -> String {
    let (names, width) =
        (group.columns.iter().map(|(name, _)| name), group.columns.len() + SPARE_FLUX_COLUMNS);
    let unseen: Vec<_> = NODE.iter().filter(|&node| !names.clone().any(|name| name == node)).collect();
    format!(
        include_str!("flux.sql"),
        columns = joined(
            names
                .enumerate()
                .map(|(place, name)| format!("cells[list_position(names, {})] AS v{place}", literal(name)))
        ),
        cells = cells(width),
        records = records(group, width, false),
        unseen = list(&unseen),
    )
}

/// A row is data beyond doubt if its witness starts with a digit, and it is as wide as the header.
fn is_plain(witness: &str, last: &str, spare: &str) -> String {
    format!("{witness} >= '0' AND {witness} < ':' AND {last} IS NOT NULL AND coalesce({spare}, '') = ''")
}

/// The first field of numbers or dates in which no title or header starts with a digit.
fn witness(file: &File) -> Option<usize> {
    let is_numeric = |cell: &String| cell.starts_with(|first: char| first.is_ascii_digit());
    let typed = file.fields.iter().filter(|field| !matches!(field.spelling.kind, Kind::Empty | Kind::Text));
    typed
        .map(|field| field.index)
        .find(|&index| !file.header.headings.iter().any(|row| row.get(index).is_some_and(is_numeric)))
}

fn last_named(file: &File) -> usize {
    file.header.names.iter().rposition(|name| !name.is_empty()).unwrap_or(0)
}

/// Every record, titles and headers too, as `file` and `c0`, `c1`, ... A cell is NULL only past its row's end.
fn records(group: &Group, width: usize, is_strict: bool) -> String {
    let delimiter = literal(&group.dialect.delimiter.to_string());
    match group.dialect.decoding {
        Decoding::ByDuckDb(encoding) => format!(
            "read_csv({}, auto_detect = false, header = false, columns = {{{}}}, delim = {delimiter}, quote = '\"', \
             escape = '\"', encoding = '{encoding}', compression = 'none', nullstr = chr(1), null_padding = true, \
             strict_mode = {is_strict}, parallel = {}, max_line_size = 1000000, buffer_size = 4000000, \
             filename = 'file', hive_partitioning = false)",
            paths(group, |path| path.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")),
            joined((0..width).map(|index| format!("c{index}: 'VARCHAR'"))),
            !group.dialect.has_quoted_line_ends,
        ),
        Decoding::ByUs(encoding) => format!(
            "(SELECT file, {} FROM (SELECT file, unnest(_harvest_csv_decoded(file, '{encoding}', {delimiter})) AS record \
             FROM unnest({}) AS files(file)))",
            joined((0..width).map(|index| format!("record[{}] AS c{index}", index + 1))),
            paths(group, str::to_owned),
        ),
    }
}

fn paths(group: &Group, spell: impl Fn(&str) -> String) -> String {
    list(&group.files.iter().map(|file| spell(&file.path)).collect::<Vec<_>>())
}

fn cells(width: usize) -> String {
    format!("[{}]", joined((0..width).map(|index| format!("c{index}"))))
}
