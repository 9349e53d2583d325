//! The input: lists of items, and the bit matrix that they make.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// The most distinct items. A draw visits every two of them.
const MAX_ITEMS: usize = 65_536;
const MAX_ROWS: usize = 100_000_000;
/// The most items in all lists together. It keeps a column's share of any statistic within 64 bits.
const MAX_CELLS: usize = 4_000_000_000;

/// A row's values in the columns that divide the rows into groups.
pub type Stratum = Vec<Option<String>>;

/// The lists of each stratum, gathered in any order. The items are all numbers or all names.
#[derive(Default)]
pub struct Rows {
    strata: BTreeMap<Stratum, Lists>,
    /// The number that stands for each name.
    names: FxHashMap<String, i64>,
}

#[derive(Default)]
struct Lists {
    items: Vec<i64>,
    /// The length and the id of each list.
    rows: Vec<(usize, u64)>,
}

fn sort_distinct<T: Ord + std::fmt::Debug>(items: &mut [T]) -> Result<()> {
    items.sort_unstable();
    if let Some(pair) = items.windows(2).find(|pair| pair[0] == pair[1]) {
        bail!(
            "a list holds item {:?} twice. A list names the items that a row has, not its 0/1 cells; \
             list_distinct() drops repeats",
            pair[0]
        );
    }
    Ok(())
}

impl Rows {
    /// `id` orders equal lists, and names the row in the drawn matrices.
    pub fn push(&mut self, stratum: Stratum, id: u64, mut items: Vec<i64>) -> Result<()> {
        sort_distinct(&mut items)?;
        let lists = self.strata.entry(stratum).or_default();
        lists.rows.push((items.len(), id));
        lists.items.extend(items);
        Ok(())
    }

    /// Call [`Self::sort_names`] after the last row.
    pub fn push_names(&mut self, stratum: Stratum, id: u64, mut names: Vec<String>) -> Result<()> {
        sort_distinct(&mut names)?;
        ensure!(
            self.names.len() <= MAX_ITEMS,
            "the lists hold more distinct items than the limit of {MAX_ITEMS}"
        );
        let number = |name| {
            let next = self.names.len() as i64;
            *self.names.entry(name).or_insert(next)
        };
        let items = names.into_iter().map(number).collect();
        self.push(stratum, id, items)
    }

    /// The name of each column. They ascend, so that the input's order leaves no trace.
    pub fn sort_names(&mut self) -> Vec<String> {
        let mut names: Vec<_> = self.names.iter_mut().collect();
        names.sort_unstable();
        let mut ranks = vec![0; names.len()];
        for (rank, (_, number)) in (0..).zip(&mut names) {
            ranks[std::mem::replace(*number, rank) as usize] = rank;
        }
        for lists in self.strata.values_mut().filter(|_| !ranks.is_empty()) {
            lists.items.iter_mut().for_each(|item| *item = ranks[*item as usize]);
            let mut rest = &mut lists.items[..];
            lists.rows.iter().filter_map(|&(n, _)| rest.split_off_mut(..n)).for_each(<[_]>::sort_unstable);
        }
        names.into_iter().map(|(name, _)| name.clone()).collect()
    }

    pub(super) fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    pub fn count(&self) -> usize {
        self.strata.values().map(|lists| lists.rows.len()).sum()
    }

    /// The items in all lists together.
    pub(super) fn cells(&self) -> usize {
        self.strata.values().map(|lists| lists.items.len()).sum()
    }

    /// The distinct items, ascending.
    pub(super) fn items(&self) -> Result<Vec<i64>> {
        let distinct: FxHashSet<_> = self.strata.values().flat_map(|lists| &lists.items).copied().collect();
        let (items, rows) = (distinct.len(), self.count());
        ensure!(items <= MAX_ITEMS, "the lists hold {items} distinct items, and the limit is {MAX_ITEMS}");
        ensure!(rows <= MAX_ROWS, "source has {rows} rows, and the limit is {MAX_ROWS}");
        ensure!(self.cells() <= MAX_CELLS, "the lists hold more than {MAX_CELLS} items in all");
        let mut items = Vec::from_iter(distinct);
        items.sort_unstable();
        Ok(items)
    }

    /// The matrix over `items`, its rows sorted so that the input's order leaves no trace.
    pub(super) fn into_matrix(self, items: Vec<i64>) -> (Margins, Bits) {
        let mut bits = Bits::zeros(self.count(), items.len());
        let mut margins = Margins { column_sums: vec![0; items.len()], items, ..Margins::default() };
        for lists in self.strata.into_values() {
            let mut rest = &lists.items[..];
            let rows = lists.rows.iter().filter_map(|&(n, id)| Some((n, rest.split_off(..n)?, id)));
            let mut rows: Vec<_> = rows.collect();
            rows.sort_unstable();
            let first = margins.row_sums.len();
            for (_, row, id) in rows {
                margins.ids.push(id);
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
#[derive(Default, Serialize, Deserialize)]
pub struct Margins {
    /// The item of each column, ascending.
    pub items: Vec<i64>,
    /// The id of each row.
    pub ids: Vec<u64>,
    pub row_sums: Vec<u32>,
    pub column_sums: Vec<u32>,
    /// For each stratum, the rows that a trade can change.
    pub groups: Vec<Range<u32>>,
}

impl Margins {
    /// A bound on the number of items in which two rows that trade can differ.
    pub fn largest_pool(&self) -> usize {
        let items = self.items.len();
        // A group's rows ascend in size.
        let pools = self.groups.iter().map(|group| {
            let [least, most] = [group.start, group.end - 1].map(|row| self.row_sums[row as usize] as usize);
            items.min(2 * most.min(items - least))
        });
        pools.max().unwrap_or(0)
    }

    /// Whether `bits` has these row and column sums.
    pub fn hold_for(&self, bits: &Bits) -> bool {
        let mut sums = vec![0; self.items.len()];
        let mut rows = self.row_sums.iter().enumerate();
        rows.all(|(row, &sum)| bits.ones(row).inspect(|&column| sums[column] += 1).count() == sum as usize)
            && sums == self.column_sums
    }

    /// Every two columns, in the order in which overlaps are recorded.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let items = self.items.len();
        (0..items).flat_map(move |a| (a + 1..items).map(move |b| [a, b]))
    }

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
    /// Words per row, at least one.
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
