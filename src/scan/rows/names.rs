//! From a node column, text or integer, to node ids.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{SortOrder, Type};
use parquet::schema::types::ColumnDescriptor;
use rustc_hash::FxHashMap;

use super::column::{Coded, Column, take_text, unknown_code};
use super::library::{Cells, unexpected_type};
use super::{Levels, NodeIds};
use crate::archive::{Nodes, Problem};
use crate::parquet::Run;

/// A dictionary entry that no row has used yet. Unused entries need not be valid nodes.
const UNRESOLVED: u32 = u32::MAX;

pub struct Names {
    known: Known,
    /// Where each entry of the chunk's dictionary lies, and the id that it stands for.
    entries: Vec<Range<usize>>,
    entry_ids: Vec<u32>,
    runs: Vec<Run>,
    each: Vec<u32>,
}

impl Names {
    pub fn new(nodes: Arc<Nodes>) -> Self {
        let known = Known {
            nodes,
            short_texts: FxHashMap::default(),
            texts: FxHashMap::default(),
            numbers: FxHashMap::default(),
        };
        Self { known, entries: Vec::new(), entry_ids: Vec::new(), runs: Vec::new(), each: Vec::new() }
    }

    pub fn forget_dictionary(&mut self) {
        self.entries.clear();
        self.entry_ids.clear();
    }

    pub fn read<'a>(
        &'a mut self,
        column: &'a mut Column,
        rows: usize,
        kind: &ColumnDescriptor,
    ) -> Result<(NodeIds<'a>, Levels<'a>), Problem> {
        if column.is_coded() {
            let coded = column.read_coded(rows).ok_or_else(unknown_code)?;
            return Ok((self.read_coded(coded, rows, kind)?, None));
        }
        if column.has_plain_text() {
            self.each.clear();
            let mut last = None;
            column.read_plain_text(rows, |name| {
                let (_, id) = match last.filter(|&(known, _)| is_same(known, name)) {
                    Some(same) => same,
                    None => *last.insert((name, self.known.text(name)?)),
                };
                self.each.push(id);
                Ok(())
            })?;
            return Ok((NodeIds::Each(&self.each), None));
        }
        let (cells, levels) = column.read(rows)?;
        let (known, unsigned) = (&mut self.known, kind.sort_order() == SortOrder::UNSIGNED);
        match cells {
            Cells::Bytes(names) => identify(names, &mut self.each, |name| known.text(name.data())),
            Cells::Int32(names) => {
                identify(names, &mut self.each, |name| known.number(&name.to_le_bytes(), unsigned))
            }
            Cells::Int64(names) => {
                identify(names, &mut self.each, |name| known.number(&name.to_le_bytes(), unsigned))
            }
            _ => Err(unexpected_type()),
        }?;
        Ok((NodeIds::Each(&self.each), levels))
    }

    fn read_coded(
        &mut self,
        coded: Coded,
        rows: usize,
        kind: &ColumnDescriptor,
    ) -> Result<NodeIds<'_>, Problem> {
        let Coded { codes, bytes, dictionary: (dictionary, count), has_runs } = coded;
        if self.entries.is_empty() {
            self.index_dictionary(dictionary, count, kind.physical_type()).ok_or_else(unknown_code)?;
        }
        let mut resolve = |ids: &mut [u32], code: &mut u32| {
            let id = ids.get_mut(*code as usize).ok_or_else(unknown_code)?;
            if *id == UNRESOLVED {
                *id = self.known.entry(&dictionary[self.entries[*code as usize].clone()], kind)?;
            }
            *code = *id;
            Ok::<_, Problem>(())
        };
        let ids = &mut self.entry_ids[..];
        if has_runs {
            codes.read_runs(bytes, rows as u32, &mut self.runs)?;
            self.runs.iter_mut().try_for_each(|run| resolve(ids, &mut run.id))?;
            Ok(NodeIds::Runs(&self.runs))
        } else {
            codes.read_each(bytes, rows, &mut self.each)?;
            for code in &mut self.each {
                match ids.get(*code as usize) {
                    Some(&id) if id != UNRESOLVED => *code = id,
                    _ => resolve(ids, code)?,
                }
            }
            Ok(NodeIds::Each(&self.each))
        }
    }

    fn index_dictionary(&mut self, dictionary: &[u8], count: usize, physical: Type) -> Option<()> {
        let mut rest = dictionary;
        for _ in 0..count {
            let entry = match physical {
                Type::INT32 => rest.split_off(..4),
                Type::INT64 => rest.split_off(..8),
                _ => take_text(&mut rest),
            }?;
            let end = dictionary.len() - rest.len();
            self.entries.push(end - entry.len()..end);
        }
        self.entry_ids.resize(count, UNRESOLVED);
        Some(())
    }
}

/// Names are too short for a call of `memcmp` to pay.
fn is_same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

/// Replaces `ids` with those of `names`, looking each run up once.
fn identify<T: PartialEq>(
    names: &[T],
    ids: &mut Vec<u32>,
    mut id: impl FnMut(&T) -> Result<u32, Problem>,
) -> Result<(), Problem> {
    ids.clear();
    for run in names.chunk_by(|a, b| a == b) {
        ids.resize(ids.len() + run.len(), id(&run[0])?);
    }
    Ok(())
}

/// The ids that this decoder has met, so that it seldom takes the shared table's lock.
struct Known {
    nodes: Arc<Nodes>,
    /// Names that fit a key, which then needs no pointer followed.
    short_texts: FxHashMap<u64, u32>,
    texts: FxHashMap<Box<[u8]>, u32>,
    numbers: FxHashMap<i128, u32>,
}

impl Known {
    #[inline(never)]
    fn entry(&mut self, bytes: &[u8], kind: &ColumnDescriptor) -> Result<u32, Problem> {
        match kind.physical_type() {
            Type::BYTE_ARRAY => self.text(bytes),
            _ => self.number(bytes, kind.sort_order() == SortOrder::UNSIGNED),
        }
    }

    fn text(&mut self, name: &[u8]) -> Result<u32, Problem> {
        if name.len() < size_of::<u64>() {
            let key = name.iter().fold(1, |key, &byte| key << 8 | u64::from(byte));
            return remember(&mut self.short_texts, key, || self.nodes.id(name));
        }
        match self.texts.get(name) {
            Some(&id) => Ok(id),
            None => remember(&mut self.texts, name.into(), || self.nodes.id(name)),
        }
    }

    #[inline]
    fn number(&mut self, little_endian: &[u8], unsigned: bool) -> Result<u32, Problem> {
        let negative = !unsigned && little_endian.last().is_some_and(|&top| top >= 0x80);
        let number = little_endian
            .iter()
            .rev()
            .fold(-i128::from(negative), |number, &byte| number << 8 | i128::from(byte));
        remember(&mut self.numbers, number, || self.nodes.id(number.to_string().as_bytes()))
    }
}

fn remember<K: Hash + Eq>(
    ids: &mut FxHashMap<K, u32>,
    key: K,
    find: impl FnOnce() -> Result<u32, Problem>,
) -> Result<u32, Problem> {
    match ids.get(&key) {
        Some(&id) => Ok(id),
        None => find().inspect(|&id| _ = ids.insert(key, id)),
    }
}
