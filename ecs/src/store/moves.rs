//! Moves one entity to another archetype, or out of the store.
#![expect(unsafe_code, reason = "moves rows between blocks whose columns the archetypes vouch for")]

use std::any::{TypeId, type_name};

use super::archetype::Edge;
use super::block::{Change, LeavingRow};
use super::column::copy_values;
use super::{Location, Member, Place, Store, Values};
use crate::fragment::{FragmentId, Fragments};
use crate::{AccessError, Entity};

impl Store {
    /// Says whether the entity had none before.
    #[inline]
    pub fn insert<T: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        value: T,
        fragments: &mut Fragments,
    ) -> Result<bool, AccessError> {
        let at = self.locate(entity)?;
        match self.edge::<T>(at, fragments) {
            Some(edge) if !edge.has => {
                let to = self.make_room(edge.to, 1, fragments);
                let rows = &self.blocks[to];
                // SAFETY: the edge is of `T`, so it names its column and the change; `to` has room.
                unsafe {
                    rows.columns[edge.column].data().cast::<T>().add(rows.len()).write(value);
                    self.transfer(entity, at, to, Change::Added(edge.column));
                }
                Ok(true)
            }
            _ => Ok(self.insert_in_place(entity, value, fragments)),
        }
    }

    #[inline]
    pub fn remove<T: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        fragments: &mut Fragments,
    ) -> Result<T, AccessError> {
        let at = self.locate(entity)?;
        match self.edge::<T>(at, fragments) {
            Some(edge) if edge.has => {
                let to = self.make_room(edge.to, 1, fragments);
                // SAFETY: as in `insert`. The row gives up the value that is read.
                unsafe {
                    let column = &self.blocks[at.block].columns[edge.column];
                    let value = column.data().cast::<T>().add(at.row).read();
                    self.transfer(entity, at, to, Change::Removed(edge.column));
                    Ok(value)
                }
            }
            _ => (fragments
                .of::<T>()
                .and_then(|id| self.remove_untyped(entity, id, fragments)?.pop()))
            .ok_or(AccessError::NoFragment(entity, type_name::<T>())),
        }
    }

    /// Gives a living entity a value, from a list of one, of a fragment that it lacks.
    pub fn add_untyped(
        &mut self,
        entity: Entity,
        fragment: FragmentId,
        mut value: Values,
        fragments: &Fragments,
    ) {
        let at = self.locate(entity).expect("it is alive");
        assert!(self.find(entity, fragment).is_none());
        if self.is_side(fragment, fragments) {
            return self.sides.table(fragment, fragments).push_untyped(entity, value);
        }
        let edge = self.archetypes.edge(self.blocks[at.block].archetype, fragment, fragments);
        let to = self.make_room(edge.to, 1, fragments);
        // SAFETY: the edge names the column and the change; `to` has room.
        unsafe {
            value.pop_to(&self.blocks[to].columns[edge.column], self.blocks[to].len());
            self.transfer(entity, at, to, Change::Added(edge.column));
        }
    }

    /// The entity's own value, as a list of one, if it had one.
    pub fn remove_untyped(
        &mut self,
        entity: Entity,
        fragment: FragmentId,
        fragments: &Fragments,
    ) -> Option<Values> {
        self.find(entity, fragment)?;
        if self.is_side(fragment, fragments) {
            return self.sides.table(fragment, fragments).remove(entity);
        }
        let at = self.ids.locate(entity)?;
        let edge = self.archetypes.edge(self.blocks[at.block].archetype, fragment, fragments);
        let to = self.make_room(edge.to, 1, fragments);
        let from = &self.blocks[at.block].columns[edge.column];
        let out = super::Column::new(&fragments[fragment].element, 1);
        // SAFETY: as in `add_untyped`. The row gives up the value that is copied out.
        unsafe {
            copy_values(from.size(), [(from.address(at.row), out.address(0))]);
            let value = Values::adopt(out, 1);
            self.transfer(entity, at, to, Change::Removed(edge.column));
            Some(value)
        }
    }

    /// Drops the pooled member that clashes with `like`, if any, and adds `added`.
    pub fn regroup(
        &mut self,
        entity: Entity,
        like: Member,
        added: Option<Member>,
        fragments: &Fragments,
    ) -> Result<(), AccessError> {
        assert!(added.iter().chain([&like]).all(|member| member.place != Place::Row));
        let at = self.locate(entity)?;
        let from = self.blocks[at.block].archetype;
        let to = self.archetypes.replace(from, like, added, fragments);
        if to != from {
            let to = self.make_room(to, 1, fragments);
            // SAFETY: only a pooled member differs, so the columns are the same; `to` has room.
            unsafe { self.transfer(entity, at, to, Change::Same) };
        }
        Ok(())
    }

    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), AccessError> {
        let at = self.locate(entity)?;
        let archetype = &self.archetypes[self.blocks[at.block].archetype];
        if archetype.drops || !self.sides.0.is_empty() {
            self.despawn_dropping(entity, at);
            return Ok(());
        }
        let last = self.last_block(at);
        // SAFETY: the row exists, and `close_hole` removes the last.
        unsafe { self.leaving_row(at, last).fill_hole(false) };
        self.close_hole(at, last);
        self.forget(entity);
        self.retire_if_empty(last);
        Ok(())
    }

    #[inline(never)]
    fn despawn_dropping(&mut self, entity: Entity, at: Location) {
        let (last, mut side_values) = (self.last_block(at), Vec::new());
        self.sides.take_all(entity, &mut side_values);
        // SAFETY: the row exists, and `close_hole` removes the last.
        unsafe { self.leaving_row(at, last).fill_hole(true) };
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

    /// `None` if `T` belongs in a side table.
    #[inline(always)]
    fn edge<T: Send + Sync + 'static>(
        &mut self,
        at: Location,
        fragments: &mut Fragments,
    ) -> Option<Edge> {
        let from = self.blocks[at.block].archetype;
        match self.archetypes[from].recent_edge(TypeId::of::<T>()) {
            None => self.find_edge(from, TypeId::of::<T>(), Fragments::register::<T>, fragments),
            recent => recent,
        }
    }

    #[inline(never)]
    fn find_edge(
        &mut self,
        from: usize,
        type_id: TypeId,
        register: fn(&mut Fragments) -> FragmentId,
        fragments: &mut Fragments,
    ) -> Option<Edge> {
        self.archetypes[from].known_edge(type_id).or_else(|| {
            let fragment = Some(register(fragments)).filter(|&id| !self.is_side(id, fragments))?;
            let edge = self.archetypes.edge(from, fragment, fragments);
            self.archetypes[from].edges.insert(type_id, edge);
            Some(edge)
        })
    }

    /// Replaces a living entity's value, or else adds it to a side table and says so.
    #[inline(never)]
    fn insert_in_place<T: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        value: T,
        fragments: &mut Fragments,
    ) -> bool {
        if let Ok(earlier) = self.get_mut(entity, fragments) {
            *earlier = value;
            return false;
        }
        self.sides.table(fragments.register::<T>(), fragments).push(entity, value);
        true
    }

    /// Moves the row at `at` to the end of block `to`.
    ///
    /// # Safety
    /// `to` is the last block of another archetype, is not full, and differs by `change`. An added
    /// column has been filled, and a removed value has been taken.
    #[inline(always)]
    unsafe fn transfer(&mut self, entity: Entity, at: Location, to: usize, change: Change) {
        let (last, now) = (self.last_block(at), self.now());
        // SAFETY: the caller's promise; the entities move just below.
        unsafe { self.leaving_row(at, last).move_values(&self.blocks[to], change) };
        let rows = &mut self.blocks[to];
        let arrival = Location { block: to, row: rows.len() };
        rows.entities.push(entity);
        rows.reshaped = now;
        self.close_hole(at, last);
        self.ids.relocate(entity, arrival);
        self.retire_if_empty(last);
    }

    #[inline(always)]
    fn last_block(&self, at: Location) -> usize {
        *self.archetypes[self.blocks[at.block].archetype].blocks.last().expect("it has this row")
    }

    #[inline(always)]
    fn leaving_row(&self, at: Location, last: usize) -> LeavingRow<'_> {
        LeavingRow { from: &self.blocks[at.block], row: at.row, last: &self.blocks[last] }
    }

    /// Moves the archetype's last entity to `at`, where its values already are. The entity that
    /// was there must then be relocated or forgotten.
    #[inline(always)]
    fn close_hole(&mut self, at: Location, last: usize) {
        let now = self.now();
        let filler = self.blocks[last].entities.pop().expect("a listed block has a row");
        self.blocks[last].reshaped = now;
        let block = &mut self.blocks[at.block];
        block.reshaped = now;
        if let Some(hole) = block.entities.get_mut(at.row) {
            *hole = filler;
            self.ids.relocate(filler, at);
        }
    }
}
