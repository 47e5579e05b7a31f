//! What the shared steps need from flecs.

use std::ops::Range;
use std::ptr::null_mut;

use bytemuck::{Pod, cast_slice};
use flecs_ecs::prelude::*;
use flecs_ecs::sys;
use throng_ecs_jobs::values::{self, advance, checksum, summary};
use throng_ecs_jobs::{Entities, Library, Snapshots};

use crate::columns::{Columns, overwrite};
use crate::fragments::{Health, Position, Velocity, digest_unit};

// The shared `Extra` and `Tag` have `Clone`, for which flecs would register hooks.

#[derive(Component)]
pub struct Extra(pub u32);

#[derive(Component, Debug)]
pub struct Tag;

pub struct Flecs;

/// A world, with the ids and the table that the C API wants. They live as long as the world.
pub struct Units {
    pub world: World,
    pub raw: *mut sys::ecs_world_t,
    /// `Position`, `Velocity` and `Health`. They ascend, so this is also the order of the columns.
    pub fragments: [u64; 3],
    /// The table of the units that have nothing else.
    pub table: *mut sys::ecs_table_t,
    pub extra: u64,
    pub tag: u64,
    pub kinds: [u64; 13],
    /// A relation with one target, and one with many.
    pub relations: [u64; 2],
}

impl Units {
    /// The entities that have just the three fragments, in row order.
    pub fn ids(&self) -> &[u64] {
        // SAFETY: the table has this many ids, and whatever moves them borrows `self` mutably.
        unsafe {
            match sys::ecs_table_count(self.table) as usize {
                0 => &[],
                rows => std::slice::from_raw_parts(sys::ecs_table_entities(self.table), rows),
            }
        }
    }

    fn columns(&mut self) -> (&mut [Position], &mut [Velocity], &mut [Health]) {
        let rows = self.ids().len();
        assert!(rows > 0);
        // SAFETY: the columns are distinct, and have these types and this many rows.
        unsafe {
            let column = |index| sys::ecs_table_get_column(self.table, index, 0);
            (
                std::slice::from_raw_parts_mut(column(0).cast(), rows),
                std::slice::from_raw_parts_mut(column(1).cast(), rows),
                std::slice::from_raw_parts_mut(column(2).cast(), rows),
            )
        }
    }

    /// Makes the rows in one call and writes them in place, which saves the copy from the arrays
    /// that `entity_bulk` takes. Returns their ids.
    ///
    /// # Safety
    ///
    /// The table is of this world, and its columns are the three fragments.
    pub unsafe fn spawn_batch(
        &mut self,
        table: *mut sys::ecs_table_t,
        indices: Range<u32>,
    ) -> &[u64] {
        // SAFETY: zero is the default of every field of the description. The new rows are written
        // before anything reads them.
        unsafe {
            let mut batch: sys::ecs_bulk_desc_t = std::mem::zeroed();
            (batch.count, batch.table) = (indices.len() as i32, table);
            let first = sys::ecs_table_count(table);
            sys::ecs_bulk_init(self.raw, &batch);
            fill(table, 0, first, indices.clone().map(values::position));
            fill(table, 1, first, indices.clone().map(values::velocity));
            fill(table, 2, first, indices.clone().map(values::health));
            std::slice::from_raw_parts(
                sys::ecs_table_entities(table).add(first as usize),
                indices.len(),
            )
        }
    }

    /// Adds an id that has no value.
    #[inline]
    pub fn add(&mut self, id: u64, tag: u64) {
        // SAFETY: the benchmark passes only living entities and tags.
        unsafe { sys::ecs_add_id(self.raw, id, tag) }
    }

    #[inline]
    pub fn remove(&mut self, id: u64, component: u64) {
        // SAFETY: the benchmark passes only living entities and registered components.
        unsafe { sys::ecs_remove_id(self.raw, id, component) }
    }

    /// Adds a component, whose type must be `T`. It skips the constructor, and the notice that `set` gives.
    #[inline]
    pub fn emplace<T>(&mut self, id: u64, component: u64, value: T) {
        // SAFETY: the benchmark passes only living entities that lack the component, and values of its layout.
        unsafe {
            sys::ecs_emplace_id(self.raw, id, component, size_of::<T>(), null_mut())
                .cast::<T>()
                .write(value)
        }
    }

    /// Overwrites a component, whose type must be `T`.
    #[inline]
    pub fn set<T: Pod>(&mut self, id: u64, component: u64, value: T) {
        // SAFETY: the benchmark passes only living entities, and values of the component's size.
        unsafe {
            sys::ecs_set_id(self.raw, id, component, size_of::<T>(), (&raw const value).cast())
        }
    }

    /// Where a living unit's health is.
    #[inline]
    pub fn health(&self, id: u64) -> *mut f32 {
        // SAFETY: the benchmark passes only living entities.
        unsafe { sys::ecs_get_mut_id(self.raw, id, self.fragments[2]).cast() }
    }

    #[inline]
    pub fn has(&self, id: u64, component: u64) -> bool {
        // SAFETY: the benchmark passes only living entities.
        unsafe { sys::ecs_has_id(self.raw, id, component) }
    }

    pub fn despawn_with(&mut self, component: u64) {
        // SAFETY: the benchmark passes only registered components.
        unsafe { sys::ecs_delete_with(self.raw, component) }
    }

    /// The entities that have a component.
    pub fn having(&self, component: u64) -> Vec<u64> {
        let mut ids = Vec::new();
        // SAFETY: the iterator is run to its end, and nothing changes meanwhile.
        unsafe {
            each(sys::ecs_each_id(self.raw, component), sys::ecs_each_next, |id| ids.push(id))
        };
        ids
    }
}

impl Library for Flecs {
    type World = Units;
    type Id = u64;

    fn checksum(units: &mut Units) -> u64 {
        let (mut digests, mut extras) = (0, 0);
        units.world.each::<(&Position, &Velocity, &Health)>(|it| {
            digests = checksum([digests, digest_unit(it)])
        });
        units.world.each::<&Extra>(|extra| extras += u64::from(extra.0));
        summary(digests, extras, units.having(units.tag).len())
    }

    #[inline]
    fn position(units: &Units, id: u64) -> [f32; 3] {
        // SAFETY: the entity is alive, and the fragment is a `Position`.
        unsafe {
            *sys::ecs_get_id(units.raw, id, units.fragments[0]).cast::<[f32; 3]>().as_ref().unwrap()
        }
    }
}

impl Entities for Flecs {
    fn world() -> Units {
        let world = World::new();
        let fragments = [
            *world.component::<Position>().id(),
            *world.component::<Velocity>().id(),
            *world.component::<Health>().id(),
        ];
        let (extra, tag) = (*world.component::<Extra>().id(), *world.component::<Tag>().id());
        assert!(fragments.is_sorted() && fragments[2] < extra);
        let raw = world.ptr_mut();
        // SAFETY: the world is alive, and the three ids are registered and sorted.
        let (table, kinds) = unsafe {
            (
                sys::ecs_table_find(raw, fragments.as_ptr(), 3),
                [(); 13].map(|()| sys::ecs_new_low_id(raw)),
            )
        };
        let relations = [*world.entity().add(flecs::Exclusive::ID).id(), *world.entity().id()];
        Units { world, raw, fragments, table, extra, tag, kinds, relations }
    }

    fn fill(units: &mut Units, archetype: u32, indices: Range<u32>, ids: &mut Vec<u64>) {
        let mut members = units.fragments.to_vec();
        members.extend((0..13).filter(|bit| archetype >> bit & 1 == 1).map(|bit| units.kinds[bit]));
        // SAFETY: the ids are registered and sorted, and only the first three have values.
        unsafe {
            let table = sys::ecs_table_find(units.raw, members.as_ptr(), members.len() as i32);
            ids.extend(units.spawn_batch(table, indices));
        }
    }

    /// Creates the entity in its final table, where three calls of `set` would move it three times.
    #[inline]
    fn spawn(units: &mut Units, index: u32) -> u64 {
        // SAFETY: the new entity has these three columns, with these layouts.
        unsafe {
            let id = sys::ecs_new_w_table(units.raw, units.table);
            let record = sys::ecs_record_find(units.raw, id);
            let cell = |column| sys::ecs_record_get_by_column(record, column, 0);
            cell(0).cast::<[f32; 3]>().write(values::position(index));
            cell(1).cast::<[f32; 3]>().write(values::velocity(index));
            cell(2).cast::<f32>().write(values::health(index));
            id
        }
    }

    #[inline]
    fn despawn(units: &mut Units, id: u64) {
        // SAFETY: the world is alive, and flecs ignores an id that is not.
        unsafe { sys::ecs_delete(units.raw, id) }
    }

    #[inline]
    fn tag(units: &mut Units, id: u64) {
        units.add(id, units.tag);
    }

    fn healthy(units: &mut Units, least: f32) -> Vec<u64> {
        let mut ids = Vec::new();
        units.world.each_entity::<&Health>(|entity, health| {
            ids.extend((health.0 >= least).then_some(*entity.id()));
        });
        ids
    }
}

/// flecs has no snapshots. These serve a world of one archetype.
impl Snapshots for Flecs {
    type Saved = Columns<u64>;

    fn advance_all(units: &mut Units) {
        units.world.each::<(&mut Position, &Velocity)>(|(at, by)| advance(&mut at.0, &by.0));
    }

    fn replace(units: &mut Units, id: u64, index: u32) -> u64 {
        Self::despawn(units, id);
        Self::spawn(units, index)
    }

    /// Copies whole columns.
    fn save(units: &mut Units, saved: &mut Columns<u64>) {
        units.ids().clone_into(&mut saved.ids);
        let (positions, velocities, healths) = units.columns();
        cast_slice(positions).clone_into(&mut saved.positions);
        cast_slice(velocities).clone_into(&mut saved.velocities);
        cast_slice(healths).clone_into(&mut saved.healths);
    }

    /// Overwrites the columns in place, then respawns only the rows that held another entity. That
    /// beats clearing the table and refilling it, but restores neither row order nor the free list.
    fn load(units: &mut Units, saved: &Columns<u64>) {
        fn pick<T: Pod, U: Pod>(column: &[T], rows: &[usize]) -> Vec<U> {
            rows.iter().map(|&row| bytemuck::cast(column[row])).collect()
        }
        let (strays, lost) = saved.compare(units.ids().iter().copied());
        let (positions, velocities, healths) = units.columns();
        overwrite(positions, cast_slice(&saved.positions));
        overwrite(velocities, cast_slice(&saved.velocities));
        overwrite(healths, cast_slice(&saved.healths));

        strays.into_iter().for_each(|id| Self::despawn(units, id));
        let ids: Vec<u64> = pick(&saved.ids, &lost);
        units
            .world
            .entity_bulk_w_entity_ids(&ids)
            .set::<Position>(&pick(&saved.positions, &lost))
            .set::<Velocity>(&pick(&saved.velocities, &lost))
            .set::<Health>(&pick(&saved.healths, &lost))
            .build();
    }
}

/// Visits the entities of each table of an iterator.
///
/// # Safety
///
/// `next` belongs to the iterator, and `visit` moves no entity.
#[inline]
pub unsafe fn each(
    mut tables: sys::ecs_iter_t,
    next: unsafe extern "C-unwind" fn(*mut sys::ecs_iter_t) -> bool,
    mut visit: impl FnMut(u64),
) {
    // SAFETY: the caller's promise.
    unsafe {
        while next(&mut tables) {
            (0..tables.count as usize).for_each(|row| visit(*tables.entities.add(row)));
        }
    }
}

/// # Safety
///
/// The column has the layout of `T`, and a row for each value from `first` on.
pub unsafe fn fill<T>(
    table: *mut sys::ecs_table_t,
    column: i32,
    first: i32,
    values: impl Iterator<Item = T>,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let first = sys::ecs_table_get_column(table, column, first).cast::<T>();
        values.enumerate().for_each(|(row, value)| first.add(row).write(value));
    }
}
