//! The statement that reads some files: `read_csv` gives text, and each column is then cast.
//!
//! DuckDB's casts would round `2.6` to an integer, take `01/02/22` for the year 1, and drop an offset from UTC.
//! So a cell is first tried in its plain spelling, and goes to `cells.rs` if it has another.

use std::collections::HashMap;

use harvest_kernels::fleets::csv_layout::spelling::{Kind, Spelling};
use harvest_kernels::fleets::dates::DateOrder;
use harvest_kernels::fleets::numbers::DecimalMark;

use super::group::Group;
use super::quoting::{identifier, joined, literal};
use super::rows;

/// The files' columns are matched by name, and each takes a type that holds its values in all of them.
pub fn reading(groups: &[Group], file_column: Option<&str>) -> String {
    let (mut kinds, mut names) = (HashMap::new(), Vec::new());
    for (name, spelling) in groups.iter().flat_map(|group| &group.columns) {
        let kind = kinds.entry(name.to_ascii_lowercase()).or_insert_with(|| {
            names.push(identifier(name));
            Kind::Empty
        });
        *kind = spelling.kind.join(*kind);
    }
    let select = |group: &Group| {
        let columns = group.columns.iter().enumerate();
        let columns = columns
            .map(|(place, (name, spelling))| cast(place, name, *spelling, kinds[&name.to_ascii_lowercase()]));
        let file = file_column.map(|name| format!("file AS {}", identifier(name)));
        format!("SELECT {} FROM ({})", joined(columns.chain(file)), rows::query(group))
    };
    let selects: Vec<_> = groups.iter().map(select).collect();
    names.extend(file_column.map(identifier));
    format!("SELECT {} FROM ({})", names.join(", "), union(&selects))
}

/// In halves, since DuckDB limits how deep a statement nests.
fn union(selects: &[String]) -> String {
    match selects.split_at(selects.len() / 2) {
        ([], only) => only.concat(),
        (first, second) => format!("({}) UNION ALL BY NAME ({})", union(first), union(second)),
    }
}

/// The text at a place in the rows, as a column of the given kind.
fn cast(place: usize, name: &str, spelling: Spelling, kind: Kind) -> String {
    let (cell, Spelling { is_name, mark, order, .. }) = (format!("v{place}"), spelling);
    let slowly = |function: &str, spelling: Option<&str>| {
        // Silent sensors fill a third of a wide table.
        let missing = if is_name { "''" } else { "'', 'NaN', 'nan', 'NA'" };
        let (name, spelling) = (literal(name), spelling.map_or("NULL".to_owned(), literal));
        format!(
            "CASE WHEN {cell} NOT IN ({missing}) THEN _harvest_csv_{function}({cell}, file, {name}, {spelling}) END"
        )
    };
    let (mark_text, order_text) = (mark.map(DecimalMark::as_str), order.map(DateOrder::as_str));
    let value = match kind {
        Kind::Whole => {
            let otherwise = slowly(if is_name { "id" } else { "whole" }, mark_text);
            format!("coalesce(_harvest_plain_integer({cell}), {otherwise})")
        }
        Kind::Real => {
            let digits = match mark {
                Some(DecimalMark::Point) => cell.clone(),
                Some(DecimalMark::Comma) => {
                    format!("if(contains({cell}, '.'), NULL, replace({cell}, ',', '.'))")
                }
                None => format!("if(contains({cell}, '.'), NULL, {cell})"),
            };
            // A cast would let NaN and infinities through, but they start with no digit.
            format!(
                "coalesce(CASE WHEN {cell} BETWEEN '0' AND ':' OR {cell} BETWEEN '-0' AND '-:' THEN TRY_CAST({digits} AS DOUBLE) END, {})",
                slowly("real", mark_text)
            )
        }
        Kind::Date => format!(
            "coalesce(_harvest_plain_date({cell}), make_timestamp({})::DATE)",
            slowly("day", order_text)
        ),
        Kind::Timestamp | Kind::Instant => {
            let make = if kind == Kind::Instant { "make_timestamptz" } else { "make_timestamp" };
            format!("{make}(coalesce(_harvest_plain_time({cell}), {}))", slowly("time", order_text))
        }
        // Plain text is ASCII without padding, and starts with no #.
        Kind::Text if is_name && spelling.kind == Kind::Text => format!(
            "CASE WHEN {cell} >= '$' AND NOT suffix({cell}, ' ') AND NOT suffix({cell}, chr(9)) \
             AND strlen({cell}) = length({cell}) THEN {cell} ELSE {} END",
            slowly("word", None)
        ),
        Kind::Empty | Kind::Text if is_name => slowly("word", None),
        Kind::Empty | Kind::Text => slowly("mixed", mark_text),
    };
    format!("{value} AS {}", identifier(name))
}
