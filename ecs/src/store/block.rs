//! The memory of one chunk: a list of entities, and a column for each of their fragments.
//!
//! Invariant: every column has room for `capacity` rows, and holds a value in exactly the first
//! `entities.len()`. Each method here keeps that, even if it or a `Drop` panics, so the code that
//! arranges rows into archetypes needs no `unsafe`.
#![expect(unsafe_code, reason = "moves values between untyped columns")]

use std::any::TypeId;
use std::ptr::{self, NonNull};

use rayon::prelude::*;

use super::column::{Column, Element};
use super::ids::Location;
use crate::Entity;
use crate::bundle::{Bundle, Receiver};
use crate::side::SideTables;

#[derive(Debug, Default)]
pub struct Block {
    entities: Vec<Entity>,
    columns: Box<[Column]>,
    capacity: usize,
}

impl Block {
    pub(super) fn new(elements: impl Iterator<Item = Element>, capacity: usize) -> Self {
        let columns = elements.map(|element| Column::new(element, capacity)).collect();
        Self { entities: Vec::with_capacity(capacity), columns, capacity }
    }

    #[inline]
    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.entities.len()
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.len() == self.capacity
    }

    /// The first of a column's `len` values. Panics if they are of another type.
    #[inline]
    pub(crate) fn first<T: 'static>(&self, column: usize) -> NonNull<T> {
        self.columns[column].first()
    }

    /// The bytes of a column's values.
    pub(crate) fn bytes(&self, column: usize) -> *mut [u8] {
        let column = &self.columns[column];
        ptr::slice_from_raw_parts_mut(column.address(0), self.len() * column.element().size())
    }

    #[inline]
    pub(super) fn values_mut<T: 'static>(&mut self, column: usize) -> &mut [T] {
        // SAFETY: the column holds `len` values of `T`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.first(column).as_ptr(), self.len()) }
    }

    pub(super) fn grow(&mut self, capacity: usize) {
        assert!(capacity >= self.capacity);
        self.entities.reserve_exact(capacity - self.len());
        for column in &mut self.columns {
            let larger = Column::new(*column.element(), capacity);
            let size = self.entities.len() * column.element().size();
            // SAFETY: both have room for `size` bytes. The old column frees only its memory.
            unsafe { ptr::copy_nonoverlapping(column.address(0), larger.address(0), size) };
            *column = larger;
        }
        self.capacity = capacity;
    }

    /// Appends a row. `columns` gives each member's column, or `None` to send it to `sides`.
    #[inline]
    pub(super) fn push(
        &mut self,
        entity: Entity,
        bundle: impl Bundle,
        columns: &[Option<u32>],
        sides: &mut SideTables,
    ) {
        assert!(!self.is_full());
        let mut row = NewRow { block: self, entity, columns: columns.iter(), sides, filled: 0 };
        bundle.unpack(&mut row);
        // A bundle's types all differ, so no column was filled twice.
        assert!(row.filled == self.columns.len());
        self.entities.push(entity);
    }

    /// Exchanges `row` with the last row of `other`, or of this block if there is no other.
    #[inline]
    pub(super) fn swap_with_last(&mut self, row: usize, other: Option<&mut Self>) {
        let last = other.as_deref().unwrap_or(self).len() - 1;
        assert!(row < self.len() && (other.is_some() || row != last));
        let theirs = &other.as_deref().unwrap_or(self).columns;
        assert!(types(&self.columns).eq(types(theirs)));
        for (ours, theirs) in self.columns.iter().zip(theirs) {
            let size = ours.element().size();
            // SAFETY: two different rows, each with a value of one type, borrowed exclusively.
            unsafe { ptr::swap_nonoverlapping(ours.address(row), theirs.address(last), size) };
        }
        match other {
            Some(other) => std::mem::swap(&mut self.entities[row], &mut other.entities[last]),
            None => self.entities.swap(row, last),
        }
    }

    /// Removes the last row. If one of its values panics while dropping, the later ones leak.
    #[inline]
    pub(super) fn drop_last(&mut self) {
        self.entities.pop().expect("the block has a row");
        for column in &mut self.columns {
            // SAFETY: the row held values, and is now past the end.
            unsafe { column.drop_rows(self.entities.len(), 1) };
        }
    }

    /// Moves the last row to `to`, which has one more column, at `added`, for `value`.
    #[inline]
    pub(super) fn move_adding<T: 'static>(&mut self, to: &mut Self, added: usize, value: T) {
        assert!(self.len() > 0 && !to.is_full() && to.columns.len() == self.columns.len() + 1);
        let shared = self.columns.iter().zip(all_but(&to.columns, added));
        // SAFETY: both rows were checked above. Every column of `to` is filled before its row
        // counts, and the row here stops counting, so each value keeps one owner.
        unsafe {
            copy_row(shared, self.len() - 1, to.len());
            to.first::<T>(added).add(to.len()).write(value);
        }
        to.entities.extend(self.entities.pop());
    }

    /// Moves the last row to `to`, which lacks the column at `removed`, and returns that value.
    #[inline]
    pub(super) fn move_removing<T: 'static>(&mut self, to: &mut Self, removed: usize) -> T {
        assert!(self.len() > 0 && !to.is_full() && to.columns.len() + 1 == self.columns.len());
        let shared = all_but(&self.columns, removed).zip(&to.columns);
        // SAFETY: as in `move_adding`; the caller becomes the owner of the removed value.
        let value = unsafe {
            copy_row(shared, self.len() - 1, to.len());
            self.first::<T>(removed).add(self.len() - 1).read()
        };
        to.entities.extend(self.entities.pop());
        value
    }

    /// Rearranges rows among blocks of one archetype. Counting through all of them, row `n` gets
    /// the values of `sources[n]`, whose `block` is a position in `blocks`.
    ///
    /// # Panics
    /// Unless `sources` names every row once.
    pub(super) fn permute(blocks: &mut [Self], sources: &[Location]) {
        let Some(model) = blocks.first() else { return };
        let columns = model.columns.len();
        assert!(blocks.iter().all(|block| types(&block.columns).eq(types(&model.columns))));
        let mut taken: Vec<_> = blocks.iter().map(|block| vec![false; block.len()]).collect();
        for source in sources {
            assert!(!std::mem::replace(&mut taken[source.block()][source.row()], true));
        }
        let mut rest = sources;
        let parts: Vec<_> = (blocks.iter())
            .map(|block| rest.split_off(..block.len()).expect("every row has a source"))
            .collect();

        let gather = |(block, part): (&Self, &&[Location])| {
            let mut entities = Vec::with_capacity(block.capacity);
            entities.extend(part.iter().map(|from| blocks[from.block()].entities[from.row()]));
            entities
        };
        let entities: Vec<_> = blocks.par_iter().zip(&parts).map(gather).collect();
        blocks.iter_mut().zip(entities).for_each(|(block, entities)| block.entities = entities);

        // One column at a time, so that little memory is held twice.
        for at in 0..columns {
            let gather = |(block, part): (&Self, &&[Location])| {
                let column = Column::new(*block.columns[at].element(), block.capacity);
                for (row, from) in part.iter().enumerate() {
                    let from = blocks[from.block()].columns[at].address(from.row());
                    // SAFETY: the source row exists and has this type. Each is copied once, and
                    // the old columns are then freed without dropping their values.
                    unsafe { column.copy_in(row, from) };
                }
                column
            };
            let sorted: Vec<_> = blocks.par_iter().zip(&parts).map(gather).collect();
            blocks.iter_mut().zip(sorted).for_each(|(block, column)| block.columns[at] = column);
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        for column in &mut self.columns {
            // SAFETY: these rows hold values, and the block is not used again.
            unsafe { column.drop_rows(0, self.entities.len()) };
        }
    }
}

/// Fills the row past the end of a block that is not full.
struct NewRow<'a> {
    block: &'a Block,
    entity: Entity,
    columns: std::slice::Iter<'a, Option<u32>>,
    sides: &'a mut SideTables,
    filled: usize,
}

impl Receiver for NewRow<'_> {
    #[inline]
    fn receive<T: Send + Sync + 'static>(&mut self, value: T) {
        if let Some(&Some(column)) = self.columns.next() {
            // SAFETY: `first` checks the type, and `push` that the row is within the capacity.
            unsafe { self.block.first::<T>(column as usize).add(self.block.len()).write(value) };
            self.filled += 1;
        } else {
            self.sides.table::<T>().insert(self.entity, value);
        }
    }
}

#[inline]
fn types(columns: &[Column]) -> impl Iterator<Item = TypeId> {
    columns.iter().map(|column| column.element().type_id())
}

#[inline]
fn all_but(columns: &[Column], skipped: usize) -> impl Iterator<Item = &Column> {
    columns[..skipped].iter().chain(&columns[skipped + 1..])
}

/// Copies a row's bytes from the first column of each pair to the second.
///
/// # Safety
/// `from_row` holds values, `to_row` is within the capacity, and nothing else is using either.
#[inline]
unsafe fn copy_row<'a>(
    pairs: impl Iterator<Item = (&'a Column, &'a Column)>,
    from_row: usize,
    to_row: usize,
) {
    for (from, to) in pairs {
        assert!(from.element().type_id() == to.element().type_id());
        // SAFETY: the caller's promise, and the types are the same.
        unsafe { to.copy_in(to_row, from.address(from_row)) };
    }
}
