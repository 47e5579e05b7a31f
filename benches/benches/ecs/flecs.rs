//! The rows in flecs, built without asserts or borrow locks.
//!
//! Queries go through `flecs_ecs`. Work on single entities calls the C API with ids looked up once,
//! because the wrapper looks up and validates a fragment's id on every call.
//!
//! `EntityView::get` and `cloned` must not be used: with borrow locks off, the shipped bindings
//! give a C function behind them the wrong return type.

#![expect(unsafe_code, reason = "the C API is the fastest way into flecs")]

use std::ptr::null_mut;

use bytemuck::{Pod, cast_slice};
use flecs_ecs::prelude::*;
use flecs_ecs::sys;

use crate::columns::{Columns, overwrite};
use crate::fragments::{Health, Position, Velocity, digest_unit};
use crate::row::Row;
use crate::scene::{
    self, ENTITIES, EXTRA, KINDS, PER_KIND, advance, checksum, glance, shuffled, steer,
};
use crate::shared::{UnitWorld, churn, reading, restore, snapshot, spawn, there_and_back};
use crate::workload::Workload;

// The shared `Extra` and `Tag` have `Clone` and `PartialEq`, for which flecs would register hooks.

#[derive(Component)]
struct Extra(u32);

#[derive(Component)]
struct Tag;

pub fn prepare(row: Row) -> Option<Workload> {
    Some(match row {
        Row::BatchSpawn => spawn::<Units>(|units| units.spawn_batch(ENTITIES)),
        Row::SingleSpawn => {
            spawn::<Units>(|units| (0..ENTITIES).for_each(|at| _ = units.spawn(at)))
        }
        Row::IterateSmall | Row::IterateLarge => iterate(row),
        Row::IterateFragmented => iterate_fragmented(),
        Row::IterateParallel => iterate_parallel(row),
        Row::AddRemoveFragment => add_remove(extra_holders, set_each, |units, ids| {
            remove_each(units, ids, units.extra);
        }),
        Row::AddRemoveTag => add_remove(tag_holders, tag_each, |units, ids| {
            remove_each(units, ids, units.tag);
        }),
        // `remove_all` moves whole tables.
        Row::BulkFragment => add_remove(extra_holders, set_all, |units, _| {
            units.world.remove_all(units.extra);
        }),
        Row::BulkTag => add_remove(tag_holders, tag_all, |units, _| {
            units.world.remove_all(units.tag);
        }),
        Row::Toggle => toggle(),
        Row::RandomAccess => random_access(),
        Row::Churn => churn::<Units>(),
        Row::Snapshot => snapshot::<Units>(),
        Row::Restore => restore::<Units>(),
    })
}

/// A world, with the ids and the table that the C API wants. They live as long as the world.
struct Units {
    world: World,
    /// `Position`, `Velocity` and `Health`. They ascend, so this is also the order of the columns.
    fragments: [u64; 3],
    table: *mut sys::ecs_table_t,
    extra: u64,
    tag: u64,
}

impl Default for Units {
    fn default() -> Self {
        let world = World::new();
        let fragments = [
            *world.component::<Position>().id(),
            *world.component::<Velocity>().id(),
            *world.component::<Health>().id(),
        ];
        let (extra, tag) = (*world.component::<Extra>().id(), *world.component::<Tag>().id());
        assert!(fragments.is_sorted() && fragments[2] < extra);
        // SAFETY: the three ids are registered and sorted.
        let table = unsafe { sys::ecs_table_find(world.ptr_mut(), fragments.as_ptr(), 3) };
        Self { world, fragments, table, extra, tag }
    }
}

impl Units {
    /// The entities that have just the three fragments, in row order.
    fn ids(&self) -> &[u64] {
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
    /// that `entity_bulk` takes. The table must be empty.
    fn spawn_batch(&mut self, count: u32) {
        // SAFETY: zero is the default of every field of the description. The new rows are written
        // before anything reads them.
        unsafe {
            let mut batch: sys::ecs_bulk_desc_t = std::mem::zeroed();
            (batch.count, batch.table) = (count as i32, self.table);
            sys::ecs_bulk_init(self.world.ptr_mut(), &batch);
            fill(self.table, 0, (0..count).map(scene::position));
            fill(self.table, 1, (0..count).map(scene::velocity));
            fill(self.table, 2, (0..count).map(scene::health));
        }
    }

    /// Creates the entity in its final table, where three calls of `set` would move it three times.
    fn spawn(&mut self, index: u32) -> u64 {
        // SAFETY: the new entity has these three columns, with these layouts.
        unsafe {
            let id = sys::ecs_new_w_table(self.world.ptr_mut(), self.table);
            let record = sys::ecs_record_find(self.world.ptr_mut(), id);
            let cell = |column| sys::ecs_record_get_by_column(record, column, 0);
            cell(0).cast::<[f32; 3]>().write(scene::position(index));
            cell(1).cast::<[f32; 3]>().write(scene::velocity(index));
            cell(2).cast::<f32>().write(scene::health(index));
            id
        }
    }

    fn despawn(&mut self, id: u64) {
        // SAFETY: the world is alive, and flecs ignores an id that is not.
        unsafe { sys::ecs_delete(self.world.ptr_mut(), id) }
    }
}

impl UnitWorld for Units {
    type Id = u64;
    type Saved = Columns<u64>;

    fn populated(count: u32) -> (Self, Vec<u64>) {
        let mut units = Self::default();
        units.spawn_batch(count);
        let ids = units.ids().to_vec();
        (units, ids)
    }

    fn checksum(&mut self) -> u64 {
        let mut digests = Vec::new();
        self.world.each::<(&Position, &Velocity, &Health)>(|unit| digests.push(digest_unit(unit)));
        checksum(digests)
    }

    fn position(&self, id: u64) -> [f32; 3] {
        assert!(self.world.is_alive(id));
        // SAFETY: the entity is alive, and the fragment is a `Position`.
        unsafe {
            let position = sys::ecs_get_id(self.world.ptr_mut(), id, self.fragments[0]);
            position.cast::<Position>().as_ref().unwrap().0
        }
    }

    fn advance_all(&mut self) {
        advance_movers(&self.world.new_query());
    }

    #[inline]
    fn replace(&mut self, id: u64, index: u32) -> u64 {
        self.despawn(id);
        self.spawn(index)
    }

    /// Copies whole columns.
    fn save(&mut self, saved: &mut Columns<u64>) {
        self.ids().clone_into(&mut saved.ids);
        let (positions, velocities, healths) = self.columns();
        cast_slice(positions).clone_into(&mut saved.positions);
        cast_slice(velocities).clone_into(&mut saved.velocities);
        cast_slice(healths).clone_into(&mut saved.healths);
    }

    /// Overwrites the columns in place, then respawns only the rows that held another entity. That
    /// beats clearing the table and refilling it, but restores neither row order nor the free list.
    fn load(&mut self, saved: &Columns<u64>) {
        fn pick<T: Pod, U: Pod>(column: &[T], rows: &[usize]) -> Vec<U> {
            rows.iter().map(|&row| bytemuck::cast(column[row])).collect()
        }
        let (strays, lost) = saved.compare(self.ids().iter().copied());
        let (positions, velocities, healths) = self.columns();
        overwrite(positions, cast_slice(&saved.positions));
        overwrite(velocities, cast_slice(&saved.velocities));
        overwrite(healths, cast_slice(&saved.healths));

        strays.into_iter().for_each(|id| self.despawn(id));
        let ids: Vec<u64> = pick(&saved.ids, &lost);
        self.world
            .entity_bulk_w_entity_ids(&ids)
            .set::<Position>(&pick(&saved.positions, &lost))
            .set::<Velocity>(&pick(&saved.velocities, &lost))
            .set::<Health>(&pick(&saved.healths, &lost))
            .build();
    }
}

/// # Safety
///
/// The column has the layout of `T`, and a row for each value.
unsafe fn fill<T>(table: *mut sys::ecs_table_t, column: i32, values: impl Iterator<Item = T>) {
    // SAFETY: the caller's promise.
    unsafe {
        let first = sys::ecs_table_get_column(table, column, 0).cast::<T>();
        values.enumerate().for_each(|(row, value)| first.add(row).write(value));
    }
}

type Movers = Query<(&'static mut Position, &'static Velocity)>;

fn iterate(row: Row) -> Workload {
    let (units, _) = Units::populated(row.entities());
    // A query must be dropped before its world, and a closure drops its captures in no set order.
    let mut both = (units.world.query().set_cached().build(), units);
    Workload::new(move |sample| {
        let (movers, units) = &mut both;
        sample.time(|| advance_movers(movers));
        sample.check(|| units.checksum());
    })
}

/// A cached query knows its tables, and `run` hands over whole columns.
fn advance_movers(movers: &Movers) {
    movers.run(|mut table| {
        while table.next() {
            let (mut positions, velocities) =
                (table.field_mut::<Position>(0), table.field::<Velocity>(1));
            let rows = positions.as_mut_slice().iter_mut().zip(velocities.as_slice());
            rows.for_each(|(position, velocity)| advance(&mut position.0, &velocity.0));
        }
    });
}

fn iterate_fragmented() -> Workload {
    let world = World::new();
    world.component::<Health>();
    for _ in 0..KINDS {
        let kind = world.entity();
        for index in 0..PER_KIND {
            world.entity().add(kind).set(Health(scene::health(index)));
        }
    }
    let both = (world.query::<&mut Health>().set_cached().build(), world);
    Workload::new(move |sample| {
        let (query, _) = &both;
        sample.time(|| query.each(|health| health.0 = -health.0));
        sample.check(|| {
            let mut bits = Vec::new();
            query.each(|health| bits.push(health.0.to_bits().into()));
            checksum(bits)
        });
    })
}

/// Only a system in the pipeline runs on the worker threads.
fn iterate_parallel(row: Row) -> Workload {
    let (mut units, _) = Units::populated(row.entities());
    units.world.set_threads(rayon::current_num_threads() as i32);
    units
        .world
        .system::<(&mut Position, &Velocity)>()
        .par_each(|(position, goal)| steer(&mut position.0, &goal.0));
    Workload::new(move |sample| {
        sample.time(|| _ = units.world.progress_time(1.0));
        sample.check(|| units.checksum());
    })
}

type Half = fn(&mut Units, &[u64]);

fn add_remove(holders: fn(&mut Units) -> usize, add: Half, remove: Half) -> Workload {
    there_and_back(Units::populated(ENTITIES), add, remove, holders)
}

fn extra_holders(units: &mut Units) -> usize {
    let mut count = 0;
    units.world.each::<&Extra>(|extra| count += usize::from(extra.0 == EXTRA));
    count
}

fn tag_holders(units: &mut Units) -> usize {
    let mut count = 0;
    units.world.query::<&Position>().with(Tag::id()).build().each(|_| count += 1);
    count
}

/// Emplacing skips the constructor and the notice of a change that `set` gives.
fn set_each(units: &mut Units, ids: &[u64]) {
    let world = units.world.ptr_mut();
    for &id in ids {
        // SAFETY: the entity is alive and lacks the fragment, which is an `Extra`.
        unsafe {
            let cell = sys::ecs_emplace_id(world, id, units.extra, size_of::<Extra>(), null_mut());
            cell.cast::<Extra>().write(Extra(EXTRA));
        }
    }
}

fn tag_each(units: &mut Units, ids: &[u64]) {
    // SAFETY: the entities are alive, and a tag has no value to initialise.
    ids.iter().for_each(|&id| unsafe { sys::ecs_add_id(units.world.ptr_mut(), id, units.tag) });
}

fn remove_each(units: &Units, ids: &[u64], fragment: u64) {
    // SAFETY: the entities are alive, and the fragment is registered.
    ids.iter().for_each(|&id| unsafe { sys::ecs_remove_id(units.world.ptr_mut(), id, fragment) });
}

/// There is no bulk add, but clearing the table and creating the same ids in the wider one beats
/// moving entities one at a time. It would break relationships, and there are none here.
///
/// # Safety
///
/// If `fragment` has a value, the caller initialises column 3 of the table returned.
unsafe fn widen(units: &mut Units, fragment: u64) -> *mut sys::ecs_table_t {
    let (world, mut saved) = (units.world.ptr_mut(), Columns::default());
    units.save(&mut saved);
    // SAFETY: the ids are dead once the table is cleared. The wider table is empty until then, and
    // starts with the same three columns.
    unsafe {
        sys::ecs_table_clear_entities(world, units.table);
        let wider = sys::ecs_table_add_id(world, units.table, fragment);
        let mut batch: sys::ecs_bulk_desc_t = std::mem::zeroed();
        (batch.count, batch.table) = (saved.ids.len() as i32, wider);
        batch.entities = saved.ids.as_mut_ptr();
        sys::ecs_bulk_init(world, &batch);
        fill(wider, 0, saved.positions.into_iter());
        fill(wider, 1, saved.velocities.into_iter());
        fill(wider, 2, saved.healths.into_iter());
        wider
    }
}

fn set_all(units: &mut Units, _: &[u64]) {
    let values = (0..units.ids().len()).map(|_| Extra(EXTRA));
    // SAFETY: column 3 holds an `Extra` for each entity.
    unsafe { fill(widen(units, units.extra), 3, values) }
}

fn tag_all(units: &mut Units, _: &[u64]) {
    // SAFETY: a tag has no value.
    unsafe { widen(units, units.tag) };
}

/// A tag that can be toggled is one bit beside the table, which beats a `DontFragment` tag.
fn toggle() -> Workload {
    fn enable(units: &Units, ids: &[u64], on: bool) {
        for &id in ids {
            // SAFETY: the entity is alive, and the tag can be toggled.
            unsafe { sys::ecs_enable_id(units.world.ptr_mut(), id, units.tag, on) };
        }
    }
    let (mut units, ids) = Units::populated(ENTITIES);
    units.world.component::<Tag>().add_trait::<flecs::CanToggle>();
    tag_each(&mut units, &ids);
    enable(&units, &ids, false);
    let on: Half = |units, ids| enable(units, ids, true);
    let off: Half = |units, ids| enable(units, ids, false);
    there_and_back((units, ids), on, off, tag_holders)
}

/// A ref remembers where the fragment is, so it skips the entity index. It takes 48 bytes where an
/// id takes 8, and making it is not timed.
fn random_access() -> Workload {
    let (units, ids) = Units::populated(ENTITIES);
    let mut refs: Vec<_> = shuffled(ids)
        .into_iter()
        // SAFETY: the entity is alive and has the fragment.
        .map(|id| unsafe { sys::ecs_ref_init_id(units.world.ptr_mut(), id, units.fragments[0]) })
        .collect();
    reading(move || {
        let (world, fragment) = (units.world.ptr_mut(), units.fragments[0]);
        checksum(refs.iter_mut().map(|cached| {
            // SAFETY: the ref is to the `Position` of a living entity of this world.
            glance(unsafe { &*sys::ecs_ref_get_id(world, cached, fragment).cast() })
        }))
    })
}
