//! Reads row groups as the columns of a [`Plan`].

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cells::ChunkReader;
use super::{Kind, NODE, Piece, Plan, Values};
use crate::archive::{Nodes, Problem, Result, Slice};
use crate::storage::{ReadAt, Storage};

/// Keeps its buffers and its last file, so make one for each thread. It holds a page a column.
#[derive(Default)]
pub struct Reader {
    open: Option<(Piece, Slice)>,
    rows_left: u64,
    /// For each of the plan's columns, its place in the file.
    places: Vec<Option<usize>>,
    /// The file's columns that are read: those in `places`, and the clock.
    chunks: FxHashMap<usize, ChunkReader>,
    /// The node names that have passed the scan's [`Nodes`].
    numbers: FxHashMap<String, i64>,
}

impl Reader {
    pub fn start(&mut self, storage: &dyn Storage, plan: &Plan, piece: &Piece) -> Result<()> {
        let file = &piece.file;
        self.rows_left = 0;
        let bytes = match self.open.take() {
            Some((last, bytes)) if Arc::ptr_eq(&last.file, file) => bytes,
            _ => file.entry.open(storage)?,
        };
        if bytes.size() != file.size {
            return Err(file.entry.error(Problem::Io("it changed after the query was prepared".into())));
        }
        self.places = plan.columns.iter().map(|(name, _)| file.find(name)).collect();
        let needed = || self.places.iter().flatten().chain(&file.clock);
        self.chunks.retain(|place, _| needed().any(|needed| needed == place));
        for &place in needed() {
            self.chunks
                .entry(place)
                .or_default()
                .start(&file.groups[piece.group].chunks[place], &file.columns[place]);
        }
        self.rows_left = piece.rows();
        self.open = Some((piece.clone(), bytes));
        Ok(())
    }

    /// The rows of the row group that have not been decoded yet.
    pub fn rows_left(&self) -> u64 {
        self.rows_left
    }

    /// Decodes up to `most` more rows, and returns those inside the period, which may be none.
    pub fn read(&mut self, plan: &Plan, nodes: &Nodes, most: usize) -> Result<Vec<Values>> {
        let Some((piece, bytes)) = self.open.clone() else { return Ok(Vec::new()) };
        self.decode(plan, nodes, &piece, &bytes, most).map_err(|problem| piece.file.entry.error(problem))
    }

    fn decode(
        &mut self,
        plan: &Plan,
        nodes: &Nodes,
        piece: &Piece,
        bytes: &Slice,
        most: usize,
    ) -> Result<Vec<Values>, Problem> {
        let file = &piece.file;
        let mut rows = self.rows_left.min(most as u64) as usize;
        for chunk in self.chunks.values_mut() {
            rows = rows.min(chunk.ready(bytes, self.rows_left)?);
        }
        self.rows_left -= rows as u64;
        let mut decoded = FxHashMap::default();
        for (&place, chunk) in &mut self.chunks {
            decoded.insert(place, chunk.read(rows, &file.columns[place])?);
        }
        let keep = match file.clock.and_then(|clock| decoded.get(&clock)) {
            Some(Values::Timestamp(times)) => inside_window(plan, piece, times)?,
            _ => None,
        };
        let kept = keep.as_ref().map_or(rows, |keep| keep.iter().filter(|&&keep| keep).count());
        let mut columns = Vec::with_capacity(plan.columns.len());
        for ((name, kind), place) in plan.columns.iter().zip(&self.places) {
            let Some(mut values) = place.and_then(|place| decoded.remove(&place)) else {
                columns.push(Values::nulls(*kind, kept));
                continue;
            };
            keep.iter().for_each(|keep| values.retain(keep));
            columns.push(match name.eq_ignore_ascii_case(NODE) {
                true => as_nodes(values, *kind, nodes, &mut self.numbers)?,
                false => values.widen(*kind)?,
            });
        }
        Ok(columns)
    }
}

/// Which rows to keep, or `None` for all.
fn inside_window(plan: &Plan, piece: &Piece, times: &[Option<i64>]) -> Result<Option<Vec<bool>>, Problem> {
    // Most writers add no checksum, so this is how a corrupt page that still decompresses shows.
    if let Some((first, last)) = piece.file.groups[piece.group].bounds
        && times.iter().flatten().any(|time| !(first..=last).contains(time))
    {
        return Err(Problem::damaged("a page has timestamps outside the range in the footer"));
    }
    let inside = || times.iter().map(|time| time.is_some_and(|time| plan.period.contains(time)));
    Ok((plan.period.is_bounded() && !inside().all(|inside| inside)).then(|| inside().collect()))
}

fn as_nodes(
    values: Values,
    kind: Kind,
    nodes: &Nodes,
    numbers: &mut FxHashMap<String, i64>,
) -> Result<Values, Problem> {
    let texts = match (values, kind) {
        (values @ Values::Integer(_), _)
        | (values @ Values::Bigint(_), Kind::Bigint)
        | (values, Kind::Text) => {
            return values.widen(kind);
        }
        (values, _) => values.into_texts(),
    };
    let mut number = |name: &str| {
        if let Some(&number) = numbers.get(name) {
            return Ok(number);
        }
        // Refuses a name that does not fit the type, and a second spelling of one number.
        nodes.id(name.as_bytes())?;
        let number = name.parse().map_err(Problem::damaged)?;
        numbers.insert(name.to_owned(), number);
        Ok(number)
    };
    Ok(match kind {
        Kind::Integer => Values::Integer(texts.try_map(|name| number(name).map(|number| number as i32))?),
        _ => Values::Bigint(texts.try_map(number)?),
    })
}
