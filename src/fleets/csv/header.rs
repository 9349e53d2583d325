//! Which row of a file names its columns, and which rows are data.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::column::Cell;
use super::sample::{Row, rows};
use crate::fleets::columns::is_among;
use crate::fleets::text::is_missing;

pub const MAX_COLUMNS: usize = 5_000;
/// On a tie the last wins: commas may be decimal marks, and the others seldom occur by chance.
const DELIMITERS: [u8; 4] = *b",|;\t";
const ROWS_SEARCHED: usize = 200;

#[derive(Clone, PartialEq)]
pub struct Header {
    /// Empty for a column that has no name.
    pub names: Vec<String>,
    /// The rows that are no data wherever they stand: the header, and the titles above it.
    pub headings: Vec<Vec<String>>,
}

impl Header {
    /// The delimiter that most rows at the `start` of a file fit, and the first row that fills most of their
    /// width. Titles and export details fill a cell or two.
    pub fn find(start: &str) -> Result<(u8, Self)> {
        let tables = DELIMITERS.map(|delimiter| (delimiter, rows(start, delimiter, ROWS_SEARCHED)));
        let best = tables.iter().max_by_key(|(_, rows)| usual_width(rows).0);
        let (delimiter, rows) =
            best.filter(|(_, rows)| !rows.is_empty()).context("it is empty; export it again")?;
        let width = usual_width(rows).1;
        ensure!(
            width <= MAX_COLUMNS,
            "it has more than {MAX_COLUMNS} columns; split it, or save it as Parquet"
        );
        let header = find_row(rows, width).context("no line names the columns; add a header line")?;
        let names = header.cells.clone();
        for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            ensure!(
                !names[..index].iter().any(|earlier| earlier.eq_ignore_ascii_case(name)),
                "{header} has the column name '{name}' twice; rename one, or add the header line if it is missing"
            );
        }
        let above = rows.iter().take_while(|row| row.line <= header.line);
        let headings: Vec<_> = above.map(|row| row.cells.clone()).collect();
        ensure!(
            headings.len() == 1 || names.iter().any(|name| Cell::new(name, None).is_word()),
            "{header} is the first to fill the table, but names no column; add a header line, or quote decimal commas"
        );
        Ok((*delimiter, Self { names, headings }))
    }

    /// InfluxDB's annotated CSV: several tables, each under a header of its own.
    pub fn is_flux(&self) -> bool {
        is_flux_header(&self.names)
    }

    /// False for blank lines, remarks and headings. `row` says in a message where the cells are.
    pub fn is_data(&self, row: &Row) -> Result<bool> {
        let cells = &row.cells;
        let Some(first) = cells.iter().find(|cell| !is_missing(cell)) else { return Ok(false) };
        let is_remark = first.starts_with('#') || first.starts_with("```") || first.ends_with(['$', '#']);
        if is_remark && cells.len() < self.names.len()
            || self.headings.iter().any(|heading| filled(cells).eq(filled(heading)))
        {
            return Ok(false);
        }
        // A node or a metric may be called sum, but then its row is full.
        let named = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let is_total = is_among(first, &["total", "totals", "grand total"])
            || is_among(first, &["sum"]) && filled(cells).count() < filled(&self.names).count();
        ensure!(!is_total, "{row} is a row of totals, which would be read as data; delete it");
        ensure!(
            cells.len() >= named && cells.iter().skip(self.names.len()).all(String::is_empty),
            "{row} has {} fields where the header has {named}; look there for a cut line, a note, a stray quote \
             or an unquoted delimiter",
            cells.len()
        );
        Ok(true)
    }
}

pub(super) fn is_flux_header(cells: &[String]) -> bool {
    matches!(cells, [_, result, table, ..] if result == "result" && table == "table") && cells[0].is_empty()
}

/// The number of rows that have the commonest number of fields above one, and that number.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    for row in rows.iter().filter(|row| row.cells.len() > 1) {
        *counts.entry(row.cells.len()).or_insert(0) += 1;
    }
    counts.into_iter().map(|(width, support)| (support, width)).max().unwrap_or((0, 1))
}

fn filled(cells: &[String]) -> impl Iterator<Item = &String> {
    cells.iter().filter(|cell| !cell.is_empty())
}

fn find_row(rows: &[Row], width: usize) -> Option<&Row> {
    if let Some(header) = rows.iter().find(|row| is_flux_header(&row.cells)) {
        return Some(header);
    }
    let count = |row: &Row| filled(&row.cells).count();
    let fullest = rows.iter().filter(|row| row.cells.len() == width).map(count).max()?;
    // Only the first column, a data frame's index, commonly goes without a name.
    let named = |row: &Row| count(row) + usize::from(row.cells[0].is_empty());
    let spans =
        |row: &&Row| row.cells.len() + 1 >= width && named(row) >= fullest.min(3).max(fullest / 2 + 1);
    let first = rows.iter().find(spans)?;
    if fullest != 2 {
        return Some(first);
    }
    // Export details are as wide as a table of two columns, but a gap parts them from its header.
    let is_all_words =
        |row: &Row| filled(&row.cells).all(|cell| !is_missing(cell) && Cell::new(cell, None).is_word());
    let has_gap =
        |pair: &&[Row]| pair[0].line >= first.line && pair[1].line > pair[0].line.map(|line| line + 1);
    let heads_values = |row: &&Row| {
        let mut below = rows.iter().filter(|other| other.line > row.line).peekable();
        row.cells != first.cells && is_all_words(row) && below.peek().is_some() && !below.any(is_all_words)
    };
    let after_gap = rows.windows(2).take(8).find(has_gap).map(|pair| &pair[1]);
    after_gap.filter(spans).filter(heads_values).or(Some(first))
}
