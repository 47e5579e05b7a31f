//! Appends rows for new entities.
#![expect(unsafe_code, reason = "writes rows before they count")]

use smallvec::SmallVec;

use super::moves::starts;
use super::transition::{Part, Route};
use super::{Batch, Block, Change, EntityList, Location, Member, Store, Values};
use crate::Entity;
use crate::bundle::Members;
use crate::fragment::{FragmentId, Fragments};

/// Values to clone, each as a list of one.
pub(crate) type Prototypes<'a> = SmallVec<[(FragmentId, &'a Values); 16]>;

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

    /// Makes an entity for each bundle, and appends it to `entities`. It also gets the `pooled` members, and a clone of
    /// each of `prototypes` whose type the bundle lacks. Nothing may be writing those, and none may clash with another.
    #[track_caller]
    pub fn spawn_composed<I: Members>(
        &mut self,
        bundles: impl Iterator<Item = I>,
        prototypes: &mut Prototypes<'_>,
        pooled: &[Member],
        entities: &mut EntityList,
        fragments: &mut Fragments,
    ) {
        let own = if I::LEN == 0 { Vec::new() } else { fragments.register_all(I::types) };
        let number = self.composing(&own, prototypes, pooled, fragments);
        let is_simple = self.transitions.all[number].route == Route::Move;
        for bundle in bundles {
            let (block, mut side_values) = self.clone_row(number, prototypes, fragments);
            // SAFETY: the block has room, `clone_row` has filled some columns, and the rest are written here.
            entities.push(unsafe {
                if is_simple {
                    let rows = &self.blocks[block];
                    bundle.write(
                        starts::<I>(rows, &self.transitions.all[number].added, |it| it.to),
                        rows.len(),
                    );
                    self.add_row(block)
                } else {
                    let staging = self.stage(None, number, fragments);
                    bundle.write(I::starts(0, &|at| staging.added[at]), 0);
                    side_values
                        .iter_mut()
                        .for_each(|(at, it)| it.swap_remove_to(0, Some(staging.added[*at])));
                    self.commit(staging, fragments)
                }
            });
        }
    }

    /// The transition that spawns the fragments of a bundle, and then the other prototypes, to which it cuts the list.
    #[track_caller]
    fn composing(
        &mut self,
        own: &[FragmentId],
        prototypes: &mut Prototypes<'_>,
        pooled: &[Member],
        fragments: &Fragments,
    ) -> usize {
        let mut added = SmallVec::<[FragmentId; 32]>::new();
        if !own.is_empty() {
            prototypes.retain(|(fragment, _)| !own.contains(fragment));
            added.extend_from_slice(own);
        }
        prototypes.iter().for_each(|it| added.push(it.0));
        let number = self.transition(
            None,
            Change { added: &added, joined: pooled, ..Change::default() },
            fragments,
        );
        fragments.refuse_links_in(&self.transitions.all[number]);
        number
    }

    /// Makes room for a spawn whose last parts are clones of `prototypes`, and writes those that have columns. Returns
    /// the block, and the other clones with their positions among the parts.
    #[inline]
    fn clone_row(
        &mut self,
        transition: usize,
        prototypes: &[(FragmentId, &Values)],
        fragments: &Fragments,
    ) -> (usize, Vec<(usize, Values)>) {
        let block = self.make_room(self.transitions.all[transition].to, 1, fragments);
        // If a `Clone` panics, `partial` drops the row's values, and `run` retires an empty block.
        let mut batch = Batch::default();
        let run = WrittenRows { store: self, batch: &mut batch, block, rows: 0 };
        let (rows, parts) =
            (&run.store.blocks[block], &run.store.transitions.all[transition].added);
        let (first, mut side_values) = (parts.len() - prototypes.len(), Vec::new());
        let mut partial = PartialRow { block: rows, parts: &parts[first..], written: 0 };
        for (&(fragment, prototype), part) in prototypes.iter().zip(partial.parts) {
            // SAFETY: the row is past the end, and will count. Nothing is writing a prototype.
            unsafe {
                match rows.columns.get(part.to as usize) {
                    Some(column) => prototype.clone_to(0, column, rows.len()),
                    None => side_values.push((
                        first + partial.written,
                        prototype.clone_one(0, &fragments[fragment].element),
                    )),
                }
            }
            partial.written += 1;
        }
        std::mem::forget(partial);
        std::mem::forget(run);
        (block, side_values)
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

/// The row just past the end of a block, which has a value for each of the first `written` parts that has a column.
struct PartialRow<'a> {
    block: &'a Block,
    parts: &'a [Part],
    written: usize,
}

impl Drop for PartialRow<'_> {
    fn drop(&mut self) {
        for part in self.parts[..self.written].iter().filter(|part| !part.is_side) {
            // SAFETY: what the struct says of its fields, and the row never comes to count.
            unsafe { self.block.columns[part.to as usize].drop_rows(self.block.len(), 1) };
        }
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
