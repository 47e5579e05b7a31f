//! Moves one entity to another archetype, or out of the store.
#![expect(
    unsafe_code,
    reason = "moves rows between blocks whose columns the transitions vouch for"
)]

use std::ptr;

use super::column::copy_values;
use super::transition::{NONE, Part, Route};
use super::{Block, Location, Loose, NO_BLOCK, Store};
use crate::bundle::Members;
use crate::fragment::Fragments;
use crate::{AccessError, Entity};

/// Where the columns of a bundle's members start in a block.
///
/// # Safety
/// `parts` has one for each member, and `column` gives one of the block's columns for each.
#[inline(always)]
pub(super) unsafe fn starts<M: Members>(
    block: &Block,
    parts: &[Part],
    column: impl Fn(&Part) -> u32,
) -> M::Starts {
    // SAFETY: the caller's promise.
    M::starts(0, &|at| unsafe {
        block.columns.get_unchecked(column(parts.get_unchecked(at)) as usize).data().as_ptr()
    })
}

impl Store {
    /// Takes one bundle from a living entity, and gives it another. Fails, with no change, if it lacks a member.
    #[inline]
    pub fn exchange<R: Members, I: Members>(
        &mut self,
        entity: Entity,
        new: I,
        fragments: &mut Fragments,
    ) -> Result<R, AccessError> {
        let at = self.locate(entity)?;
        let transition = self.exchanging::<R, I>(at.block, fragments);
        // SAFETY: both were just found.
        unsafe { self.exchange_at(entity, at, transition, new, fragments) }
    }

    /// # Safety
    /// `at` is the entity's location, and the transition is what `exchanging` gives for it and these types.
    #[inline(always)]
    pub unsafe fn exchange_at<R: Members, I: Members>(
        &mut self,
        entity: Entity,
        at: Location,
        number: usize,
        new: I,
        fragments: &Fragments,
    ) -> Result<R, AccessError> {
        let transition = &self.transitions.all[number];
        match transition.route {
            // SAFETY: the caller's promise, and what the route says. The row gives up the values that are read.
            Route::Move => unsafe {
                let to = self.make_room(transition.to, 1, fragments);
                let transition = self.transitions.all.get_unchecked(number);
                let (source, target) =
                    (self.blocks.get_unchecked(at.block), self.blocks.get_unchecked(to));
                let old = R::read(starts::<R>(source, &transition.removed, |it| it.from), at.row);
                new.write(starts::<I>(target, &transition.added, |it| it.to), target.len());
                self.transfer(entity, at, to, number);
                Ok(old)
            },
            // SAFETY: the caller's promise, and what the route says: `R` has no members.
            Route::Replace if R::LEN == 0 => unsafe {
                let (block, now) = (self.blocks.get_unchecked(at.block), *self.clock.get_mut());
                for part in transition.added.get_unchecked(..I::LEN) {
                    self.index.stamp(part.fragment, at.block, now);
                }
                let places = starts::<I>(block, &transition.added, |it| it.to);
                let replaced = I::read(places, at.row);
                new.write(places, at.row);
                drop(replaced);
                Ok(R::read(R::starts(0, &|_| ptr::null_mut()), 0))
            },
            // SAFETY: the caller's promise.
            _ => unsafe { self.exchange_staged(entity, at, number, new, fragments) },
        }
    }

    /// # Safety
    /// As for `exchange_at`.
    #[inline(never)]
    unsafe fn exchange_staged<R: Members, I: Members>(
        &mut self,
        entity: Entity,
        at: Location,
        transition: usize,
        new: I,
        fragments: &Fragments,
    ) -> Result<R, AccessError> {
        self.check_removal(entity, transition, fragments)?;
        // SAFETY: the caller's promise, and the values are moved as `stage` asks.
        unsafe {
            let staging = self.stage(Some((entity, at)), transition, fragments);
            let old = R::read(R::starts(0, &|at| staging.removed[at]), 0);
            new.write(I::starts(0, &|at| staging.added[at]), 0);
            self.commit(staging, fragments);
            Ok(old)
        }
    }

    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), AccessError> {
        let at = self.locate(entity)?;
        if self.archetypes.heads[self.blocks[at.block].archetype].drops
            || self.sides.has_any(entity)
        {
            self.despawn_dropping(entity, at);
        } else {
            self.remove_row(entity, at);
        }
        Ok(())
    }

    /// Despawns a living entity, and moves its own values to `loose`.
    pub fn despawn_into(&mut self, entity: Entity, loose: &mut Loose, fragments: &Fragments) {
        let (at, now) = (self.locate(entity).expect("it is alive"), self.now());
        let block = &self.blocks[at.block];
        for (member, column) in self.archetypes[block.archetype].members.iter().zip(&block.columns)
        {
            // SAFETY: the value is of this fragment, and `remove_row` does not drop it.
            unsafe { loose.adopt(&fragments[member.fragment], column.address(at.row)) };
        }
        for table in &mut self.sides.0 {
            if let Some(value) = table.address(entity) {
                table.stamp(now);
                // SAFETY: the value is of this fragment, and the table gives it up.
                unsafe { loose.adopt(&fragments[table.fragment], value) };
                table.forget(entity);
            }
        }
        self.remove_row(entity, at);
    }

    /// Removes an entity that has nothing in a side table. Its values are not dropped.
    #[inline(always)]
    fn remove_row(&mut self, entity: Entity, at: Location) {
        let last = self.last_block(at);
        // SAFETY: the row exists, and `close_hole` removes the last.
        unsafe { self.blocks[at.block].fill_hole(at.row, &self.blocks[last], false) };
        self.close_hole(at, last);
        self.forget(entity);
        self.retire_if_empty(last);
    }

    #[inline(never)]
    fn despawn_dropping(&mut self, entity: Entity, at: Location) {
        let (last, mut side_values) = (self.last_block(at), Vec::new());
        self.sides.take_all(entity, *self.clock.get_mut(), &mut side_values);
        // SAFETY: the row exists, and `close_hole` removes the last.
        unsafe { self.blocks[at.block].fill_hole(at.row, &self.blocks[last], true) };
        self.close_hole(at, last);
        self.forget(entity);
        let _chunk_values = self.retire_if_empty(last);
        // SAFETY: the entity's values are now just past the end, and a spare keeps its memory.
        unsafe { self.blocks[last].drop_past_end(1) };
    }

    /// Frees the id of an entity that no longer has a row.
    #[inline]
    pub(super) fn forget(&mut self, entity: Entity) {
        self.ids.release(entity);
        self.flags.clear(entity, *self.clock.get_mut());
    }

    /// Moves the row at `at` to the end of block `to`, and the last row of its archetype into the hole.
    ///
    /// # Safety
    /// The transition is from the entity's archetype. `to` is the last block of the transition's other archetype, and is
    /// not full. The added columns have been filled there, and the values that stay behind have been taken.
    #[inline(never)]
    pub(super) unsafe fn transfer(
        &mut self,
        entity: Entity,
        at: Location,
        to: usize,
        transition: usize,
    ) {
        let last = self.last_block(at);
        // SAFETY: the caller's promise; the entities move just below.
        unsafe {
            let [source, filler, target] =
                [at.block, last, to].map(|it| self.blocks.get_unchecked(it));
            let (last_row, to_row) = (filler.len() - 1, target.len());
            for (column, step) in
                self.transitions.all.get_unchecked(transition).moves.iter().enumerate()
            {
                let value = |block: &Block, column: usize, row: usize| {
                    block.columns.get_unchecked(column).data().as_ptr().add(row * step.size)
                };
                let (hole, last_value) =
                    (value(source, column, at.row), value(filler, column, last_row));
                match step.to {
                    NONE => copy_values(step.size, [(last_value, hole)]),
                    to => copy_values(
                        step.size,
                        [(hole, value(target, to as usize, to_row)), (last_value, hole)],
                    ),
                }
            }
        }
        let rows = &mut self.blocks[to];
        let arrival = Location { block: to, row: rows.len() };
        rows.entities.push(entity);
        self.note_rows(to, 1);
        self.close_hole(at, last);
        self.ids.relocate(entity, arrival);
        self.retire_if_empty(last);
    }

    #[inline(always)]
    fn last_block(&self, at: Location) -> usize {
        // Most small archetypes have one block, and then the rest need not wait for the head to be loaded.
        let block = &self.blocks[at.block];
        if block.next == NO_BLOCK {
            at.block
        } else {
            self.archetypes.heads[block.archetype].last as usize
        }
    }

    /// Moves the archetype's last entity to `at`, where its values already are. The entity that
    /// was there must then be relocated or forgotten.
    #[inline(always)]
    fn close_hole(&mut self, at: Location, last: usize) {
        let now = self.now();
        let filler = self.blocks[last].entities.pop().expect("a listed block has a row");
        self.note_rows(last, -1);
        let block = &mut self.blocks[at.block];
        block.reshaped = now;
        if let Some(hole) = block.entities.get_mut(at.row) {
            *hole = filler;
            self.ids.relocate(filler, at);
        }
    }
}
