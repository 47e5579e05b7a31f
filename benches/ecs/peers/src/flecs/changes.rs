//! The rows that change the shape of the world, and those that run processors, in flecs.

use flecs_ecs::prelude::*;
use flecs_ecs::sys;
use throng_ecs_jobs::values::{self, EXTRA, heal};
use throng_ecs_jobs::{
    Entities, ManyToMany, OneToMany, Parenthood, Row, Scene, Size, Snapshots, Workload,
};

use super::library::{Extra, Flecs, Tag, Units, fill};
use super::{Marker, add_extra, toggle, with_toggles};
use crate::columns::Columns;
use crate::fragments::{Health, Position};

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Flecs>::new(size);
    Some(match row {
        Row::BatchSpawn => scene().spawn(|units, indices| {
            // SAFETY: the table has just the three fragments.
            unsafe { units.spawn_batch(units.table, indices) };
        }),
        Row::SingleSpawn => scene().spawn_singly(),
        Row::BuilderSpawn => {
            scene().spawn(|units, indices| indices.for_each(|it| spawn_by_parts(units, it)))
        }
        // A prefab would give each instance a link to itself, which the job does not ask for.
        Row::TemplateSpawn => scene().spawn(|units, indices| {
            let prototype = Flecs::spawn(units, indices.start);
            for _ in indices.skip(1) {
                // SAFETY: the prototype is alive.
                unsafe { sys::ecs_clone(units.raw, 0, prototype, true) };
            }
        }),
        Row::Despawn | Row::DespawnList => scene().despawn_singly(),
        Row::DespawnTagged => scene().despawn_tagged(|units| units.despawn_with(units.tag)),
        Row::Clear => scene().clear(|units| units.despawn_with(units.fragments[0])),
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
        // flecs has no bundles, so these move the entity twice.
        Row::AddRemoveBundle => scene().add_remove(
            |units, id| {
                add_extra(units, id);
                Flecs::tag(units, id);
            },
            |units, id| [units.extra, units.tag].into_iter().for_each(|it| units.remove(id, it)),
        ),
        Row::Exchange => scene().with_batch(add_extra).add_remove(
            |units, id| {
                units.remove(id, units.extra);
                Flecs::tag(units, id);
            },
            |units, id| {
                units.remove(id, units.tag);
                add_extra(units, id);
            },
        ),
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
        Row::OverwriteObserved => {
            let scene = scene();
            let counter = scene.counter.clone();
            scene.world.world.observer::<flecs::OnSet, &Health>().each(move |_| counter.add(1));
            scene.write_each(|units, id| units.set(id, units.fragments[2], 1.0_f32))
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

        Row::SetParent => scene().link_unlink::<Parenthood>(),
        Row::Children => scene().visit_sources::<Parenthood>(),
        Row::DespawnFamilies => scene().despawn_targets::<Parenthood>(),
        Row::Link => scene().link_unlink::<OneToMany>(),
        Row::LinkMany => scene().link_unlink::<ManyToMany>(),
        Row::DespawnTargets => scene().despawn_targets::<OneToMany>(),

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
