//! The input: lists of items, and the bit matrix that they make.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// The most distinct items. A draw visits every two of them.
const MAX_ITEMS: usize = 65_536;
const MAX_ROWS: usize = 100_000_000;

/// The lists of each stratum, gathered in any order.
#[derive(Default, Serialize, Deserialize)]
pub struct Rows(BTreeMap<Option<String>, Lists>);

#[derive(Default, Serialize, Deserialize)]
struct Lists {
    items: Vec<i64>,
    lengths: Vec<usize>,
}

impl Rows {
    pub fn push(&mut self, stratum: Option<String>, items: &[i64]) -> Result<()> {
        let lists = self.0.entry(stratum).or_default();
        let start = lists.items.len();
        lists.items.extend(items);
        lists.lengths.push(items.len());
        let row = &mut lists.items[start..];
        row.sort_unstable();
        if let Some(pair) = row.windows(2).find(|pair| pair[0] == pair[1]) {
            bail!(
                "a list holds item {} twice. A list names the items that a row has, not its 0/1 cells; \
                 list_distinct() drops repeats",
                pair[0]
            );
        }
        Ok(())
    }

    pub fn merge(&mut self, other: &Self) {
        for (stratum, theirs) in &other.0 {
            let ours = self.0.entry(stratum.clone()).or_default();
            ours.items.extend(&theirs.items);
            ours.lengths.extend(&theirs.lengths);
        }
    }

    pub fn count(&self) -> usize {
        self.0.values().map(|lists| lists.lengths.len()).sum()
    }

    /// The distinct items, ascending.
    pub(super) fn items(&self) -> Result<Vec<i64>> {
        let distinct: FxHashSet<_> = self.0.values().flat_map(|lists| &lists.items).copied().collect();
        let (items, rows) = (distinct.len(), self.count());
        ensure!(items <= MAX_ITEMS, "the lists hold {items} distinct items, and the limit is {MAX_ITEMS}");
        ensure!(rows <= MAX_ROWS, "source has {rows} rows, and the limit is {MAX_ROWS}");
        let mut items = Vec::from_iter(distinct);
        items.sort_unstable();
        Ok(items)
    }

    /// The matrix over `items`, its rows sorted so that the input's order leaves no trace.
    pub(super) fn into_matrix(self, items: Vec<i64>) -> (Margins, Bits) {
        let mut bits = Bits::zeros(self.count(), items.len());
        let mut margins =
            Margins { column_sums: vec![0; items.len()], items, row_sums: Vec::new(), groups: Vec::new() };
        for lists in self.0.into_values() {
            let mut rest = &lists.items[..];
            let mut rows: Vec<_> = lists.lengths.iter().filter_map(|&n| rest.split_off(..n)).collect();
            rows.sort_unstable_by_key(|row| (row.len(), *row));
            let first = margins.row_sums.len();
            for row in rows {
                for item in row {
                    let column = margins.items.partition_point(|other| other < item);
                    bits.set(margins.row_sums.len(), column);
                    margins.column_sums[column] += 1;
                }
                margins.row_sums.push(row.len() as u32);
            }
            let free = margins.free_rows(&bits, first..margins.row_sums.len());
            margins.groups.extend((!free.is_empty()).then_some(free.start as u32..free.end as u32));
        }
        (margins, bits)
    }
}

/// What every matrix of the null has in common with the data.
#[derive(Serialize, Deserialize)]
pub struct Margins {
    /// The item of each column, ascending.
    pub items: Vec<i64>,
    pub row_sums: Vec<u32>,
    pub column_sums: Vec<u32>,
    /// For each stratum, the rows that a trade can change.
    pub groups: Vec<Range<u32>>,
}

impl Margins {
    /// Peels from a stratum, sorted by row sum, the rows that the margins alone decide: those with
    /// every item that any remaining row has, or with only the items that all of them have.
    /// Pairing with such a row wastes the partner's turn.
    fn free_rows(&self, bits: &Bits, mut rows: Range<usize>) -> Range<usize> {
        let mut sums = vec![0; self.items.len()];
        rows.clone().flat_map(|row| bits.ones(row)).for_each(|column| sums[column] += 1);
        while !rows.is_empty() {
            let in_any = sums.iter().filter(|&&sum| sum > 0).count() as u32;
            let in_all = sums.iter().filter(|&&sum| sum == rows.len()).count() as u32;
            let sizes = &self.row_sums[rows.clone()];
            let start = rows.start + sizes.partition_point(|&size| size == in_all);
            let end = start.max(rows.start + sizes.partition_point(|&size| size < in_any));
            if rows == (start..end) {
                break;
            }
            let peeled = (rows.start..start).chain(end..rows.end);
            peeled.flat_map(|row| bits.ones(row)).for_each(|column| sums[column] -= 1);
            rows = start..end;
        }
        rows
    }
}

/// A 0/1 matrix, each row in whole 64-bit words.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bits {
    pub words: Vec<u64>,
    /// Words a row, at least one.
    pub stride: usize,
}

impl Bits {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let stride = columns.div_ceil(64).max(1);
        Self { words: vec![0; rows * stride], stride }
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, column: usize) {
        self.words[row * self.stride + column / 64] |= 1 << (column % 64);
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.stride..][..self.stride]
    }

    /// The columns in which `row` has a one, ascending.
    #[inline(always)]
    pub fn ones(&self, row: usize) -> impl Iterator<Item = usize> {
        ones(self.row(row).iter().copied())
    }
}

/// The places of the ones in consecutive words, ascending.
#[inline(always)]
pub fn ones(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(index, mut word)| {
        std::iter::from_fn(move || {
            let place = (word != 0).then(|| index * 64 + word.trailing_zeros() as usize);
            word &= word.wrapping_sub(1);
            place
        })
    })
}
