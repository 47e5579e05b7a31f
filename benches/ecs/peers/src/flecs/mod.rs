//! The rows in flecs, built without asserts or borrow locks.
//!
//! Queries go through `flecs_ecs`. Work on single entities calls the C API with ids looked up once,
//! because the wrapper looks up and validates a fragment's id on every call.
//!
//! `EntityView::get` and `cloned` must not be used: with borrow locks off, the shipped bindings
//! give a C function behind them the wrong return type.

#![expect(unsafe_code, reason = "the C API is the fastest way into flecs")]

mod library;

use flecs_ecs::prelude::*;
use flecs_ecs::sys;
use library::{Extra, Flecs, Tag, Units, fill};
use throng_ecs_jobs::values::{self, EXTRA, advance, checksum, glance, heal, shuffled, steer};
use throng_ecs_jobs::{Entities, Row, Scene, Size, Snapshots, Workload};

use crate::columns::Columns;
use crate::fragments::{Health, Position, Velocity};

#[derive(Component)]
struct Marker;

#[derive(Component)]
struct Glow(f32);

#[derive(Component)]
struct Score(u64);

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Flecs>::new(size);
    Some(match row {
        Row::Iterate | Row::IterateSmall => iterate(scene()),
        Row::IterateFragmented => {
            let scene = scene();
            let query = scene.world.world.query::<&mut Health>().set_cached().build();
            scene.iterate(move |_| query.each(|it| heal(&mut it.0)))
        }
        // Only a system in the pipeline runs on the worker threads.
        Row::IterateParallel => {
            let scene = scene();
            scene.world.world.set_threads(rayon::current_num_threads() as i32);
            scene
                .world
                .world
                .system::<(&mut Position, &Velocity)>()
                .par_each(|(at, goal)| steer(&mut at.0, &goal.0));
            scene.iterate(|units| _ = units.world.progress_time(1.0))
        }
        Row::ForLoop => scene().iterate(Flecs::advance_all),
        Row::Filters => scene().repeat(1, |Units { world, kinds, .. }| {
            world
                .query::<&mut Health>()
                .with(kinds[0])
                .without(kinds[1])
                .build()
                .each(|it| heal(&mut it.0));
        }),
        Row::Either => {
            let scene = scene();
            let Units { world, kinds, .. } = &scene.world;
            let query = world
                .query::<&mut Health>()
                .with(kinds[0])
                .or()
                .with(kinds[1])
                .set_cached()
                .build();
            scene.repeat(1, move |_| query.each(|it| heal(&mut it.0)))
        }
        Row::Optional => {
            let scene = scene().with_every(2, add_extra);
            let query =
                scene.world.world.query::<(&mut Health, Option<&Extra>)>().set_cached().build();
            scene.iterate(move |_| {
                query.each(|(health, extra)| health.0 += extra.map_or(0, |it| it.0) as f32)
            })
        }
        Row::Count => {
            let scene = scene();
            let query = scene
                .world
                .world
                .query::<&Health>()
                .with(scene.world.kinds[0])
                .set_cached()
                .build();
            scene.count(move |_| query.count() as usize)
        }
        // An uncached query starts from its first term.
        Row::RareNew => scene().with_rare_tag().repeat(1, |units| {
            let query = units.world.query::<()>().with(Tag::id()).with(&mut Health::id()).build();
            query.run(|mut table| {
                while table.next() {
                    table
                        .field_mut::<Health>(1)
                        .as_mut_slice()
                        .iter_mut()
                        .for_each(|it| heal(&mut it.0));
                }
            });
        }),
        Row::RareKept => {
            let scene = scene().with_rare_tag();
            let tag = scene.world.tag;
            heal_those_with(scene, tag)
        }
        Row::FlaggedFew => flagged(scene(), 1_000),
        Row::FlaggedHalf => flagged(scene(), 2),
        Row::SideJoin => {
            let scene = scene();
            let glow = *scene.world.world.component::<Glow>().add_trait::<flecs::Sparse>().id();
            let scene = scene.with_every(1, |units, id| units.emplace(id, glow, Glow(2.0)));
            let query = scene.world.world.query::<(&mut Health, &Glow)>().set_cached().build();
            scene.iterate(move |_| query.each(|(health, glow)| health.0 += glow.0))
        }
        Row::TenById => {
            scene().write(10, |units, ids| ids.iter().for_each(|&id| heal_one(units, id)))
        }

        Row::RandomAccess => random_access(scene()),
        Row::Get => scene().get_each(),
        // SAFETY: the entity is alive.
        Row::Has => {
            scene().test_each(|units, id| unsafe { sys::ecs_has_id(units.raw, id, units.kinds[0]) })
        }
        Row::GetMut | Row::WriteShared => scene().write_each(heal_one),
        Row::GetPair => scene().write(size.batch(), |units, ids| {
            for &[a, b] in ids.as_chunks::<2>().0 {
                // SAFETY: both are units, so each has a health.
                unsafe { std::ptr::swap(units.health(a), units.health(b)) };
            }
        }),
        Row::Resource => {
            let mut scene = scene();
            let score = *scene.world.world.component::<Score>().id();
            scene.world.emplace(score, score, Score(0));
            // SAFETY: a singleton is a component of its own entity, and this one was set above.
            scene.visit(100, move |units, ids| unsafe {
                let get = || sys::ecs_get_mut_id(units.raw, score, score).cast::<Score>();
                ids.iter().for_each(|_| (*get()).0 += 1);
                (*get()).0
            })
        }

        // SAFETY: the table has just the three fragments.
        Row::BatchSpawn => {
            scene().spawn(|units, indices| _ = unsafe { units.spawn_batch(units.table, indices) })
        }
        Row::SingleSpawn => scene().spawn_singly(),
        Row::BuilderSpawn => {
            scene().spawn(|units, indices| indices.for_each(|it| spawn_by_parts(units, it)))
        }
        // A prefab would give each instance a link to itself, which the job does not ask for.
        Row::TemplateSpawn => scene().spawn(|units, indices| {
            let prototype = Flecs::spawn(units, indices.start);
            // SAFETY: the prototype is alive.
            indices
                .skip(1)
                .for_each(|_| _ = unsafe { sys::ecs_clone(units.raw, 0, prototype, true) });
        }),
        Row::Despawn | Row::DespawnList => scene().despawn_singly(),
        // SAFETY: the tag is registered.
        Row::DespawnTagged => {
            scene().despawn_tagged(|units| unsafe { sys::ecs_delete_with(units.raw, units.tag) })
        }
        Row::Churn => scene().churn(),
        Row::SpawnAt => scene().write_each(|units, id| {
            Flecs::despawn(units, id);
            // SAFETY: no living entity has the id's index.
            unsafe { sys::ecs_make_alive(units.raw, id) };
            add_parts(units, id, 0);
        }),
        Row::OthersObserved => observed(scene(), |units| units.extra),
        Row::OthersLinked => scene().with_one_link().come_and_go(),
        Row::Observed => observed(scene(), |units| units.fragments[2]),

        Row::AddRemoveFragment | Row::InsertList => {
            scene().add_remove(add_extra, |units, id| units.remove(id, units.extra))
        }
        Row::AddRemoveTag => {
            scene().add_remove(Flecs::tag, |units, id| units.remove(id, units.tag))
        }
        // `remove_all` moves whole tables.
        Row::BulkFragment => scene().bulk(
            if size.archetypes == 1 {
                widen_by_extra
            } else {
                |units| add_to_all(units, add_extra)
            },
            |units| units.world.remove_all(units.extra),
        ),
        Row::BulkTag => scene().bulk(
            if size.archetypes == 1 { widen_by_tag } else { |units| add_to_all(units, Flecs::tag) },
            |units| units.world.remove_all(units.tag),
        ),
        Row::Toggle => {
            let (scene, marker) = with_toggles(scene());
            scene.there_and_back(
                move |units, ids, on| ids.iter().for_each(|&id| toggle(units, id, marker, on)),
                |units| {
                    let mut count = 0;
                    units
                        .world
                        .query::<&Position>()
                        .with(Marker::id())
                        .build()
                        .each(|_| count += 1);
                    count
                },
            )
        }
        Row::Overwrite => {
            scene().write_each(|units, id| units.set(id, units.fragments[2], 1.0_f32))
        }
        Row::DeferredSpawn => scene().spawn(|units, indices| defer(units, indices, spawn_by_parts)),
        Row::DeferredDespawn => {
            scene().despawn(|units, ids| defer(units, ids.iter().copied(), Flecs::despawn))
        }
        Row::DeferredAddRemove => scene().there_and_back(
            |units, ids, add| match add {
                true => defer(units, ids, |units, &id| add_extra(units, id)),
                false => defer(units, ids, |units, &id| units.remove(id, units.extra)),
            },
            |_| 0,
        ),

        Row::SetParent => scene().link_unlink(),
        Row::Children => scene().visit_children(),
        Row::DespawnFamilies => scene().despawn_families(),

        Row::Processors => {
            let scene = scene().with_rare_tag();
            for _ in 0..50 {
                scene
                    .world
                    .world
                    .system::<&mut Health>()
                    .with(Tag::id())
                    .each(|it| heal(&mut it.0));
            }
            scene.repeat(1, |units| _ = units.world.progress_time(1.0))
        }

        Row::Snapshot if size.archetypes == 1 => scene().snapshot(scene()),
        Row::Restore if size.archetypes == 1 => scene().restore(),
        _ => return None,
    })
}

/// A cached query knows its tables, and `run` hands over whole columns.
fn iterate(scene: Scene<Flecs>) -> Workload {
    let query = scene.world.world.query::<(&mut Position, &Velocity)>().set_cached().build();
    scene.iterate(move |_| {
        query.run(|mut table| {
            while table.next() {
                let (mut positions, velocities) =
                    (table.field_mut::<Position>(0), table.field::<Velocity>(1));
                let rows = positions.as_mut_slice().iter_mut().zip(velocities.as_slice());
                rows.for_each(|(at, by)| advance(&mut at.0, &by.0));
            }
        });
    })
}

fn heal_those_with(scene: Scene<Flecs>, tag: u64) -> Workload {
    let query = scene.world.world.query::<&mut Health>().with(tag).set_cached().build();
    scene.repeat(1, move |_| query.each(|it| heal(&mut it.0)))
}

#[inline]
fn heal_one(units: &mut Units, id: u64) {
    // SAFETY: a unit has a health, and nothing else borrows it.
    heal(unsafe { &mut *units.health(id) });
}

/// Gives every unit a marker that is off. A toggle is one bit beside the table, which beats a `DontFragment` tag.
fn with_toggles(scene: Scene<Flecs>) -> (Scene<Flecs>, u64) {
    let marker = *scene.world.world.component::<Marker>().add_trait::<flecs::CanToggle>().id();
    let scene = scene.with_every(1, |units, id| {
        units.add(id, marker);
        toggle(units, id, marker, false);
    });
    (scene, marker)
}

#[inline]
fn toggle(units: &mut Units, id: u64, marker: u64, on: bool) {
    // SAFETY: the entity is alive, and the marker can be toggled.
    unsafe { sys::ecs_enable_id(units.raw, id, marker, on) };
}

fn flagged(scene: Scene<Flecs>, step: usize) -> Workload {
    let (scene, marker) = with_toggles(scene);
    heal_those_with(scene.with_every(step, |units, id| toggle(units, id, marker, true)), marker)
}

/// A ref remembers where the fragment is, so it skips the entity index. It takes 48 bytes where an
/// id takes 8, and making it is not timed.
fn random_access(scene: Scene<Flecs>) -> Workload {
    let (world, position) = (scene.world.raw, scene.world.fragments[0]);
    let ids = shuffled(scene.spread(scene.size.entities.min(100_000)));
    // SAFETY: the entity is alive and has the fragment.
    let mut refs: Vec<_> =
        ids.iter().map(|&id| unsafe { sys::ecs_ref_init_id(world, id, position) }).collect();
    scene.visit(100_000, move |_, _| {
        // SAFETY: the ref is to the `Position` of a living entity of this world.
        checksum(
            refs.iter_mut()
                .map(|it| glance(unsafe { &*sys::ecs_ref_get_id(world, it, position).cast() })),
        )
    })
}

#[inline]
fn spawn_by_parts(units: &mut Units, index: u32) {
    // SAFETY: the world is alive.
    add_parts(units, unsafe { sys::ecs_new(units.raw) }, index);
}

#[inline]
fn add_parts(units: &mut Units, id: u64, index: u32) {
    let [position, velocity, health] = units.fragments;
    units.emplace(id, position, values::position(index));
    units.emplace(id, velocity, values::velocity(index));
    units.emplace(id, health, values::health(index));
}

/// Records a change for each item, and applies them.
fn defer<T>(units: &mut Units, items: impl IntoIterator<Item = T>, change: impl Fn(&mut Units, T)) {
    units.world.defer_begin();
    items.into_iter().for_each(|item| change(units, item));
    units.world.defer_end();
}

fn observed(scene: Scene<Flecs>, component: fn(&Units) -> u64) -> Workload {
    let (counter, component) = (scene.counter.clone(), component(&scene.world));
    let mut observer = scene.world.world.observer::<flecs::OnAdd, ()>();
    observer.add_event(flecs::OnRemove::ID).with(component).run(move |mut table| {
        while table.next() {
            counter.add(table.count());
        }
    });
    scene.come_and_go()
}

#[inline]
fn add_extra(units: &mut Units, id: u64) {
    units.emplace(id, units.extra, Extra(EXTRA));
}

/// There is no bulk add. Taking the last row first leaves no gap to fill.
fn add_to_all(units: &mut Units, add: impl Fn(&mut Units, u64)) {
    units.having(units.fragments[0]).into_iter().rev().for_each(|id| add(units, id));
}

/// In a world of one archetype, clearing the table and creating the same ids in the wider one beats
/// moving entities one at a time. It would break relationships, and there are none here.
///
/// # Safety
///
/// If `fragment` has a value, the caller initialises column 3 of the table returned.
unsafe fn widen(units: &mut Units, fragment: u64) -> *mut sys::ecs_table_t {
    let mut saved = Columns::default();
    Flecs::save(units, &mut saved);
    // SAFETY: the ids are dead once the table is cleared. The wider table is empty until then, and
    // starts with the same three columns.
    unsafe {
        sys::ecs_table_clear_entities(units.raw, units.table);
        let wider = sys::ecs_table_add_id(units.raw, units.table, fragment);
        let mut batch: sys::ecs_bulk_desc_t = std::mem::zeroed();
        (batch.count, batch.table) = (saved.ids.len() as i32, wider);
        batch.entities = saved.ids.as_mut_ptr();
        sys::ecs_bulk_init(units.raw, &batch);
        fill(wider, 0, 0, saved.positions.into_iter());
        fill(wider, 1, 0, saved.velocities.into_iter());
        fill(wider, 2, 0, saved.healths.into_iter());
        wider
    }
}

fn widen_by_extra(units: &mut Units) {
    let values = (0..units.ids().len()).map(|_| Extra(EXTRA));
    // SAFETY: column 3 holds an `Extra` for each entity.
    unsafe { fill(widen(units, units.extra), 3, 0, values) }
}

fn widen_by_tag(units: &mut Units) {
    // SAFETY: a tag has no value.
    unsafe { widen(units, units.tag) };
}
