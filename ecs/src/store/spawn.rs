//! Appends rows for new entities.
#![expect(unsafe_code, reason = "writes rows before they count")]

use super::moves::starts;
use super::transition::Route;
use super::{Batch, EntityList, Location, Store};
use crate::Entity;
use crate::bundle::Members;
use crate::fragment::Fragments;

impl Store {
    /// # Safety
    /// The transition is what `spawning` gives for this type.
    #[inline(always)]
    pub unsafe fn spawn<I: Members>(
        &mut self,
        number: usize,
        bundle: I,
        fragments: &Fragments,
    ) -> Entity {
        // SAFETY: the caller's promise. On this route all members have columns, and the block has room.
        unsafe {
            let transition = self.transitions.all.get_unchecked(number);
            if transition.route != Route::Move {
                return self.spawn_staged(number, bundle, fragments);
            }
            let block = self.make_room(transition.to, 1, fragments);
            let (rows, parts) = (
                self.blocks.get_unchecked(block),
                &self.transitions.all.get_unchecked(number).added,
            );
            bundle.write(starts::<I>(rows, parts, |it| it.to), rows.len());
            self.add_row(block)
        }
    }

    /// # Safety
    /// As for `spawn`.
    #[inline(never)]
    unsafe fn spawn_staged<I: Members>(
        &mut self,
        transition: usize,
        bundle: I,
        fragments: &Fragments,
    ) -> Entity {
        // SAFETY: the caller's promise, and the values are written as `stage` asks.
        unsafe {
            let staging = self.stage(None, transition, fragments);
            bundle.write(I::starts(0, &|at| staging.added[at]), 0);
            self.commit(staging, fragments)
        }
    }

    /// Gives an id to the row that has been written just past the end of a block.
    #[inline(always)]
    pub(super) fn add_row(&mut self, block: usize) -> Entity {
        let rows = &mut self.blocks[block];
        let entity = self.ids.allocate(Location { block, row: rows.len() });
        rows.entities.push(entity);
        self.note_rows(block, 1);
        entity
    }

    /// If the iterator panics, the entities made so far stay.
    #[inline]
    #[track_caller]
    pub fn spawn_batch<I: Members>(
        &mut self,
        bundles: impl Iterator<Item = I>,
        fragments: &mut Fragments,
    ) -> Batch {
        let number = self.spawning::<I>(fragments);
        let transition = &self.transitions.all[number];
        if transition.route != Route::Move {
            // `collect` would allocate by the iterator's hint, which may be absurd.
            let mut entities = EntityList::new();
            bundles.for_each(|bundle| {
                // SAFETY: the transition is this type's.
                entities.push(unsafe { self.spawn_staged(number, bundle, fragments) })
            });
            return Batch::listing(entities);
        }
        let (archetype, mut bundles) = (transition.to, bundles.fuse());
        self.ids.reserve(bundles.size_hint().0);
        let mut batch = Batch::default();
        while let Some(first) = bundles.next() {
            let block =
                self.make_room(archetype, bundles.size_hint().0.saturating_add(1), fragments);
            let rows = &self.blocks[block];
            let (start, end) = (rows.len(), rows.capacity);
            // SAFETY: on this route all members have columns, and each row is within the capacity. When `run` is
            // dropped, the written rows get their ids.
            unsafe {
                let starts = starts::<I>(rows, &self.transitions.all[number].added, |it| it.to);
                let mut run = WrittenRows { store: self, batch: &mut batch, block, rows: 1 };
                first.write(starts, start);
                let mut written = RowCounter(&mut run.rows, 1);
                for (row, bundle) in (start + 1..end).zip(&mut bundles) {
                    bundle.write(starts, row);
                    written.1 += 1;
                }
            }
        }
        batch
    }
}

/// Rows written past the end of a block. When this is dropped, even by a panic, it gives them ids.
struct WrittenRows<'a> {
    store: &'a mut Store,
    batch: &'a mut Batch,
    block: usize,
    rows: usize,
}

impl Drop for WrittenRows<'_> {
    fn drop(&mut self) {
        let block = &mut self.store.blocks[self.block];
        self.store.ids.allocate_many(self.block, self.rows, &mut block.entities, self.batch);
        self.store.note_rows(self.block, self.rows as i32);
        self.store.retire_if_empty(self.block);
    }
}

/// A count that can stay in a register, and is stored when dropped.
struct RowCounter<'a>(&'a mut usize, usize);

impl Drop for RowCounter<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.0 = self.1;
    }
}
