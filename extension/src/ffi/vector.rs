//! DuckDB's vectors. Every access checks the vector's type and bounds, so no caller can misread memory.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Result, ensure};

use super::sys::{self, DUCKDB_V2_LOGICAL_TYPE_ID as Kind, DUCKDB_V2_VECTOR_TYPE as Layout};

const INLINE_BYTES: usize = sys::DUCKDB_V2_BYTES_INLINE_LENGTH as usize;

/// A Rust type that a vector stores as it is.
///
/// # Safety
/// The type has the layout of an element of each of `KINDS`, and any bits are a valid value.
pub unsafe trait Stored: Copy {
    const KINDS: &[Kind];
}

macro_rules! stored {
    ($($rust:ty: $($kind:ident)|+;)*) => {$(
        // SAFETY: the layouts are those that the C API documents for `vector_get_view`.
        unsafe impl Stored for $rust {
            const KINDS: &[Kind] = &[$(Kind::$kind),+];
        }
    )*};
}

stored! {
    u8: DUCKDB_V2_LOGICAL_TYPE_ID_BOOLEAN;
    i32: DUCKDB_V2_LOGICAL_TYPE_ID_INTEGER | DUCKDB_V2_LOGICAL_TYPE_ID_DATE;
    i64: DUCKDB_V2_LOGICAL_TYPE_ID_BIGINT | DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_TZ | DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP;
    u64: DUCKDB_V2_LOGICAL_TYPE_ID_UBIGINT;
    f32: DUCKDB_V2_LOGICAL_TYPE_ID_FLOAT;
    f64: DUCKDB_V2_LOGICAL_TYPE_ID_DOUBLE;
    sys::duckdb_v2_interval_t: DUCKDB_V2_LOGICAL_TYPE_ID_INTERVAL;
    sys::duckdb_v2_list_entry: DUCKDB_V2_LOGICAL_TYPE_ID_LIST;
    sys::duckdb_v2_bytes: DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR | DUCKDB_V2_LOGICAL_TYPE_ID_BLOB;
}

/// The kind and the length of a vector.
///
/// # Safety
/// `vector` is live.
unsafe fn describe(vector: sys::duckdb_v2_vector_handle) -> Result<(Kind, usize)> {
    let kind = create!(duckdb_v2_vector_get_logical_type(vector))?.kind()?;
    Ok((kind, call!(duckdb_v2_vector_get_size(vector) -> _)? as usize))
}

/// A column to read.
pub struct Input {
    kind: Kind,
    view: sys::duckdb_v2_vector_view,
    rows: usize,
    is_constant: bool,
    children: Vec<Input>,
}

impl Input {
    /// # Safety
    /// `vector` has `rows` rows, and outlives the result.
    pub(super) unsafe fn new(vector: sys::duckdb_v2_vector_handle, rows: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (kind, _) = unsafe { describe(vector) }?;
        let child_count = call!(duckdb_v2_vector_get_child_count(vector) -> _)?;
        let layout = call!(duckdb_v2_vector_get_vector_type(vector) -> _)?;
        // A struct's fields are read by row, so they must lie as its rows do.
        let has_fields = child_count > 0 && kind != Kind::DUCKDB_V2_LOGICAL_TYPE_ID_LIST;
        let is_flat = layout == Layout::DUCKDB_V2_VECTOR_TYPE_FLAT;
        if (has_fields && !is_flat) || layout == Layout::DUCKDB_V2_VECTOR_TYPE_OTHER {
            call!(duckdb_v2_vector_flatten(vector))?;
        }
        let children = (0..child_count).map(|index| {
            let child = call!(duckdb_v2_vector_get_child(vector, index) -> _)?;
            // SAFETY: a child lives as long as its parent. A struct's fields have its rows.
            unsafe { Self::new(child, if has_fields { rows } else { describe(child)?.1 }) }
        });
        let children = children.collect::<Result<_>>()?;
        let is_constant = layout == Layout::DUCKDB_V2_VECTOR_TYPE_CONSTANT;
        Ok(Self { kind, view: call!(duckdb_v2_vector_get_view(vector) -> _)?, rows, is_constant, children })
    }

    /// # Safety
    /// As for [`new`](Self::new), for each vector that `argument` gives.
    pub(super) unsafe fn of_arguments(
        count: usize,
        rows: usize,
        argument: impl Fn(u64) -> Result<sys::duckdb_v2_vector_handle>,
    ) -> Result<Vec<Self>> {
        // SAFETY: the caller's promise.
        (0..count as u64).map(|index| unsafe { Self::new(argument(index)?, rows) }).collect()
    }

    /// Where a row is stored, unless it is NULL.
    #[inline]
    fn slot(&self, row: usize) -> Option<usize> {
        assert!(row < self.rows);
        let sys::duckdb_v2_vector_view { sel, validity, .. } = self.view;
        // SAFETY: a selection has an entry for each row, and a validity mask a bit for each slot.
        unsafe {
            let slot = if sel.is_null() { row } else { *sel.add(row) as usize };
            (validity.is_null() || *validity.add(slot / 64) >> (slot % 64) & 1 == 1).then_some(slot)
        }
    }

    #[inline]
    pub(super) fn get<T: Stored>(&self, row: usize) -> Option<&T> {
        assert!(T::KINDS.contains(&self.kind));
        // SAFETY: the vector stores `T`, and has this slot.
        self.slot(row).map(|slot| unsafe { &*self.view.data.cast::<T>().add(slot) })
    }

    /// Every row as it is stored, with `null` in place of a NULL.
    pub fn values_or<T: Stored>(&self, null: T) -> Cow<'_, [T]> {
        assert!(T::KINDS.contains(&self.kind));
        let value = |row| self.get(row).copied().unwrap_or(null);
        if self.rows == 0 {
            Cow::Borrowed(&[])
        } else if self.is_constant {
            vec![value(0); self.rows].into()
        } else if self.is_flat_without_nulls() {
            // SAFETY: the vector stores a `T` for each row, in order.
            unsafe { std::slice::from_raw_parts(self.view.data.cast(), self.rows) }.into()
        } else {
            (0..self.rows).map(value).collect()
        }
    }

    /// Writes some rows to every `step`th place of `cells`, with `null` in place of a NULL.
    pub fn scatter<T: Stored>(&self, rows: Range<usize>, null: T, cells: &mut [T], step: usize) {
        assert!(T::KINDS.contains(&self.kind) && rows.end <= self.rows);
        let sys::duckdb_v2_vector_view { sel, validity, data, .. } = self.view;
        for (row, cells) in rows.zip(cells.chunks_mut(step)) {
            // SAFETY: as in `slot` and `get`. Choosing the address keeps a NULL's slot unread without a branch.
            cells[0] = unsafe {
                let slot = if sel.is_null() { row } else { *sel.add(row) as usize };
                let is_valid = validity.is_null() || *validity.add(slot / 64) >> (slot % 64) & 1 == 1;
                *std::hint::select_unpredictable(
                    is_valid,
                    data.cast::<T>().wrapping_add(slot),
                    &raw const null,
                )
            };
        }
    }

    fn is_flat_without_nulls(&self) -> bool {
        let sys::duckdb_v2_vector_view { sel, validity, .. } = self.view;
        // SAFETY: without a selection, a validity mask has a bit for each row.
        let is_valid = |word| unsafe { *validity.add(word) == u64::MAX };
        sel.is_null() && (validity.is_null() || (0..self.rows.div_ceil(64)).all(is_valid))
    }

    pub fn is_all_null(&self) -> bool {
        (0..if self.is_constant { self.rows.min(1) } else { self.rows }).all(|row| self.is_null(row))
    }

    #[inline]
    pub fn bytes(&self, row: usize) -> Option<&[u8]> {
        let stored = &self.get::<sys::duckdb_v2_bytes>(row)?.value;
        // SAFETY: both arms of the union start with the length, which says which arm holds the bytes.
        unsafe {
            let length = stored.inlined.length as usize;
            let start =
                if length <= INLINE_BYTES { stored.inlined.inlined.as_ptr() } else { stored.pointer.ptr };
            Some(std::slice::from_raw_parts(start.cast(), length))
        }
    }

    pub fn is_null(&self, row: usize) -> bool {
        self.slot(row).is_none()
    }

    /// Where a list's elements are in its [`child`](Self::child). A NULL has none.
    #[inline]
    pub fn elements(&self, row: usize) -> Range<usize> {
        let entry = self.get::<sys::duckdb_v2_list_entry>(row);
        entry.map_or(0..0, |entry| entry.offset as usize..(entry.offset + entry.length) as usize)
    }

    /// A struct's fields.
    pub fn children(&self) -> &[Input] {
        &self.children
    }

    /// A struct's field, or a list's elements.
    pub fn child(&self, index: usize) -> &Input {
        &self.children[index]
    }
}

/// A range of rows of a column, to write.
pub struct Output {
    vector: sys::duckdb_v2_vector_handle,
    kind: Kind,
    start: usize,
    rows: usize,
}

impl Output {
    /// Grows the vector to hold the range.
    ///
    /// # Safety
    /// `vector` outlives the result.
    pub(super) unsafe fn new(
        vector: sys::duckdb_v2_vector_handle,
        start: usize,
        rows: usize,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (kind, size) = unsafe { describe(vector) }?;
        if size < start + rows {
            call!(duckdb_v2_vector_set_size(vector, (start + rows) as u64))?;
        }
        Ok(Self { vector, kind, start, rows })
    }

    /// Writes one value per row.
    pub(super) fn fill<T: Stored>(&self, values: impl Iterator<Item = Option<T>>) -> Result<()> {
        ensure!(T::KINDS.contains(&self.kind), "a column was written with another type than it declares");
        let data = call!(duckdb_v2_vector_get_data_mutable(self.vector) -> _)?.cast::<T>();
        for (row, value) in (0..self.rows).zip(values) {
            match value {
                // SAFETY: the vector stores `T`, and `new` made room for the range.
                Some(value) => unsafe { data.add(self.start + row).write(value) },
                None => self.set_null(row)?,
            }
        }
        Ok(())
    }

    pub(super) fn fill_bytes<'a>(&self, values: impl Iterator<Item = Option<&'a [u8]>>) -> Result<()> {
        let arena = call!(duckdb_v2_vector_get_arena(self.vector) -> _)?;
        // SAFETY: the arena lives as long as the vector.
        let stored = values.map(|bytes| bytes.map(|bytes| unsafe { store(arena, bytes) }).transpose());
        self.fill(stored.collect::<Result<Vec<_>>>()?.into_iter())
    }

    pub fn set_null(&self, row: usize) -> Result<()> {
        call!(duckdb_v2_vector_set_null(self.vector, (self.start + row) as u64))
    }

    pub(super) fn first_row(&self) -> Self {
        Self { rows: self.rows.min(1), ..*self }
    }

    pub(super) fn repeat_first_row(self) -> Result<()> {
        let value = create!(duckdb_v2_vector_get_value(self.vector, self.start as u64))?;
        call!(duckdb_v2_vector_make_constant(self.vector, value.get(), self.rows as u64))
    }

    /// The same rows of a struct's field.
    pub fn field(&self, index: usize) -> Result<Output> {
        let child = call!(duckdb_v2_vector_get_child(self.vector, index as u64) -> _)?;
        // SAFETY: a child lives as long as its parent.
        unsafe { Self::new(child, self.start, self.rows) }
    }

    /// Makes room for `count` more elements of a list, and says where they start.
    pub(super) fn append_elements(&self, count: usize) -> Result<(Output, usize)> {
        let child = call!(duckdb_v2_vector_get_child(self.vector, 0) -> _)?;
        // SAFETY: a child lives as long as its parent.
        unsafe {
            let (_, start) = describe(child)?;
            Ok((Self::new(child, start, count)?, start))
        }
    }
}

/// # Safety
/// `arena` is live.
unsafe fn store(arena: sys::duckdb_v2_arena_handle, bytes: &[u8]) -> Result<sys::duckdb_v2_bytes> {
    ensure!(bytes.len() <= u32::MAX as usize, "a value of {} bytes is past DuckDB's limit", bytes.len());
    let heap = match bytes.len() > INLINE_BYTES {
        true => Some(call!(duckdb_v2_arena_allocate(arena, bytes.len() as u64) -> _)?),
        false => None,
    };
    // SAFETY: zeroes are the empty string. Short values sit inline; a long one keeps its first four bytes
    // there and the whole in the arena, which has just given us that much.
    unsafe {
        let mut stored: sys::duckdb_v2_bytes = std::mem::zeroed();
        stored.value.inlined.length = bytes.len() as u32;
        let inline: *mut u8 = stored.value.inlined.inlined.as_mut_ptr().cast();
        inline.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len().min(INLINE_BYTES));
        if let Some(heap) = heap {
            heap.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            stored.value.pointer.ptr = heap.cast();
        }
        Ok(stored)
    }
}
