//! The memory of one chunk: a list of entities, and a column for each of their fragments.
//!
//! Invariant: every column has room for `capacity` rows, and holds a value in exactly the first
//! `entities.len()`. It holds again before any `Drop` runs, as one may panic.
#![expect(unsafe_code, reason = "owns the values in untyped columns")]

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::column::{Column, copy_values};
use super::{Element, Values};
use crate::Entity;
use crate::unwind::visit_all;

#[derive(Debug, Default)]
pub struct Block {
    pub(super) entities: Vec<Entity>,
    pub(super) columns: Vec<Column>,
    /// One value for each chunk fragment.
    pub(crate) chunk_values: Vec<Values>,
    pub(super) capacity: usize,
    pub(crate) archetype: usize,
    /// The store's clock when a row last came, went or moved.
    pub(crate) reshaped: u64,
}

/// How the columns of the block that a row moves to differ from those that it has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Same,
    Added(usize),
    Removed(usize),
}

impl Block {
    pub(super) fn new<'a>(
        archetype: usize,
        elements: impl Iterator<Item = &'a Arc<Element>>,
        capacity: usize,
    ) -> Self {
        let columns = elements.map(|element| Column::new(element, capacity)).collect();
        let entities = Vec::with_capacity(capacity);
        Self { entities, columns, chunk_values: Vec::new(), capacity, archetype, reshaped: 0 }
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

    /// Whether one of its columns may differ from when the clock read `then`.
    pub(crate) fn has_changed(&self, column: &Column, then: u64) -> bool {
        self.reshaped > then || column.changed.load(Relaxed) > then
    }

    #[inline]
    pub(super) fn values_mut<T: 'static>(&mut self, column: usize, now: u64) -> &mut [T] {
        let column = &mut self.columns[column];
        *column.changed.get_mut() = now;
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

    /// Replaces the rows with these entities and their encoded columns, which must all be plain.
    pub(super) fn load_plain<'a>(
        &mut self,
        entities: &[Entity],
        mut columns: impl Iterator<Item = &'a [u8]>,
    ) {
        self.clear();
        if self.capacity < entities.len() {
            self.resize(entities.len());
        }
        for column in &mut self.columns {
            column.decode_plain(entities.len(), columns.next().expect("bytes for each column"));
        }
        self.entities.extend_from_slice(entities);
    }

    /// Adds a column that has a value for each row, and the block's capacity.
    pub(super) fn attach(&mut self, position: usize, values: Values) {
        assert!(values.len() == self.len() && values.column().capacity() == self.capacity);
        self.columns.insert(position, values.into_column());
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

/// A row that is about to leave its archetype, whose last row will fill the hole.
#[derive(Clone, Copy)]
pub(super) struct LeavingRow<'a> {
    pub from: &'a Block,
    pub row: usize,
    /// The archetype's last block, which may be `from`.
    pub last: &'a Block,
}

impl LeavingRow<'_> {
    /// Copies the row's values to the end of `to`, and the last row's over them.
    ///
    /// # Safety
    /// The row exists. `to` is not full, and its columns differ from the row's by `change`. The
    /// caller has the blocks to itself, has filled an added column or taken a removed value, and
    /// moves the entities in the same way before anything can panic.
    #[inline(always)]
    pub unsafe fn move_values(self, to: &Block, change: Change) {
        let (last_row, to_row) = (self.last.len() - 1, to.len());
        let mut target = to.columns.as_ptr();
        for (at, (from, last)) in self.from.columns.iter().zip(&self.last.columns).enumerate() {
            let (hole, filler) =
                (from.address(self.row), last.data().as_ptr().wrapping_add(last_row * from.size()));
            // SAFETY: the caller's promise. `target` steps through the columns that `to` shares.
            unsafe {
                if change == Change::Removed(at) {
                    copy_values(from.size(), [(filler, hole)]);
                    continue;
                }
                target = target.add(usize::from(change == Change::Added(at)));
                debug_assert!(Arc::ptr_eq(from.element(), (*target).element()));
                let place = (*target).data().as_ptr().add(to_row * from.size());
                copy_values(from.size(), [(hole, place), (filler, hole)]);
                target = target.add(1);
            }
        }
    }

    /// Copies the last row's values over the row's. If `keep`, the row's go to the last row.
    ///
    /// # Safety
    /// The row exists, and the caller has the blocks to itself. It removes the last row before
    /// anything can panic, and then owns the values kept.
    #[inline(always)]
    pub unsafe fn fill_hole(self, keep: bool) {
        let last_row = self.last.len() - 1;
        for (from, last) in self.from.columns.iter().zip(&self.last.columns) {
            let (hole, filler) =
                (from.address(self.row), last.data().as_ptr().wrapping_add(last_row * from.size()));
            // SAFETY: the caller's promise; blocks of one archetype have the same columns.
            unsafe {
                if !keep {
                    copy_values(from.size(), [(filler, hole)]);
                } else if hole != filler {
                    ptr::swap_nonoverlapping(hole, filler, from.size());
                }
            }
        }
    }
}
