//! The memory of one chunk: a list of entities, and a column for each of their fragments.
//!
//! Invariant: every column has room for `capacity` rows, and holds a value in exactly the first
//! `entities.len()`. It holds again before any `Drop` runs, as one may panic.
#![expect(unsafe_code, reason = "owns the values in untyped columns")]

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::column::{Column, copy_values};
use super::{Element, Values};
use crate::Entity;
use crate::unwind::visit_all;

/// What a walk reads lies in its first cache line.
#[derive(Debug, Default)]
#[repr(C, align(64))]
pub struct Block {
    pub(super) entities: Vec<Entity>,
    pub(super) columns: Vec<Column>,
    pub(crate) archetype: usize,
    /// The block that follows it in its archetype's list.
    pub(crate) next: u32,
    /// One value for each chunk fragment.
    pub(crate) chunk_values: Vec<Values>,
    pub(super) capacity: usize,
    /// The store's clock when a row last came, went or moved.
    pub(crate) reshaped: u64,
}

impl Block {
    pub(super) fn new<'a>(
        archetype: usize,
        elements: impl Iterator<Item = &'a Arc<Element>>,
        capacity: usize,
    ) -> Self {
        let columns = elements.map(|element| Column::new(element, capacity)).collect();
        let entities = Vec::with_capacity(capacity);
        Self {
            entities,
            columns,
            chunk_values: Vec::new(),
            capacity,
            archetype,
            next: super::NO_BLOCK,
            reshaped: 0,
        }
    }

    /// A full block of these entities, with a value for each in every column. It is in no archetype.
    pub(super) fn of_columns(entities: &[Entity], columns: impl Iterator<Item = Values>) -> Self {
        let mut block = Self::new(0, std::iter::empty(), entities.len());
        block.entities.extend_from_slice(entities);
        columns.enumerate().for_each(|(position, values)| block.attach(position, values));
        block
    }

    #[inline]
    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    #[inline]
    pub(crate) fn columns(&self) -> &[Column] {
        &self.columns
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.entities.len()
    }

    /// Whether the values with this stamp may differ, in this block, from when the clock read `then`.
    #[inline]
    pub(crate) fn has_changed(&self, stamp: &AtomicU64, then: u64) -> bool {
        self.reshaped > then || stamp.load(Relaxed) > then
    }

    #[inline]
    pub(super) fn values_mut<T: 'static>(&mut self, column: usize) -> &mut [T] {
        let column = &self.columns[column];
        // SAFETY: the column holds `len` values of `T`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(column.first().as_ptr(), self.entities.len()) }
    }

    pub(super) fn resize(&mut self, capacity: usize) {
        let len = self.len();
        self.entities.reserve_exact(capacity - len);
        self.entities.shrink_to(capacity);
        // The smaller capacity is valid for every column, even if an allocation below panics.
        self.capacity = self.capacity.min(capacity);
        self.columns.iter_mut().for_each(|column| column.resize(capacity, len));
        self.capacity = capacity;
    }

    /// Drops every row.
    pub(super) fn clear(&mut self) {
        let len = self.len();
        self.entities.clear();
        // SAFETY: these rows held values, and no longer count.
        unsafe { self.drop_past_end(len) };
    }

    /// Drops `count` rows from `len` on, in every column even if a value panics.
    ///
    /// # Safety
    /// Those rows hold values, which are not used again.
    #[inline]
    pub(super) unsafe fn drop_past_end(&self, count: usize) {
        // SAFETY: the caller's promise, and each column is visited once.
        visit_all(&self.columns, |column| unsafe { column.drop_rows(self.len(), count) });
    }

    /// Adds a column that has a value for each row, and the block's capacity.
    pub(super) fn attach(&mut self, position: usize, values: Values) {
        assert!(values.len() == self.len() && values.column().capacity() == self.capacity);
        self.columns.insert(position, values.into_column());
    }

    /// Copies the values of the last row of `last` over those of `row`. If `keep`, the row's go to that last row.
    ///
    /// # Safety
    /// The row exists, `last` is its archetype's last block, and the caller has both to itself. It removes the last row
    /// before anything can panic, and then owns the values kept.
    #[inline(always)]
    pub(super) unsafe fn fill_hole(&self, row: usize, last: &Self, keep: bool) {
        let last_row = last.len() - 1;
        if ptr::eq(self, last) && row == last_row {
            return;
        }
        for (from, last) in self.columns.iter().zip(&last.columns) {
            let (hole, filler) =
                (from.address(row), last.data().as_ptr().wrapping_add(last_row * from.size()));
            // SAFETY: the caller's promise; blocks of one archetype have the same columns.
            unsafe {
                if !keep {
                    copy_values(from.size(), [(filler, hole)]);
                } else if from.size() > 0 {
                    ptr::swap_nonoverlapping(hole, filler, from.size());
                }
            }
        }
    }

    /// Decodes a column's encoding over its values. Panics unless its type allows that, and the bytes fit.
    #[cfg(feature = "derive")]
    pub(super) fn decode_over(&mut self, column: usize, bytes: &[u8]) {
        let column = &self.columns[column];
        let decode = column.element().decode_over.expect("the type allows it");
        // SAFETY: the column holds `len` values of its type, and `self` is borrowed exclusively.
        let fits = crate::encode::decode_fragments(|| unsafe {
            decode(column.address(0), self.len(), bytes)
        });
        assert!(fits, "bytes that fit a type's description decode");
    }

    pub(super) fn detach(&mut self, position: usize) -> Values {
        // SAFETY: the column holds `len` values, which the block no longer owns.
        unsafe { Values::adopt(self.columns.remove(position), self.len()) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.clear();
    }
}
