//! The rows that read and write fragments, in flecs.

use flecs_ecs::prelude::*;
use flecs_ecs::sys;
use throng_ecs_jobs::values::{advance, checksum, glance, heal, shuffled, steer};
use throng_ecs_jobs::{Library, Row, Scene, Size, Workload};

use super::library::{Extra, Flecs, Tag, Units};
use super::{add_extra, toggle, with_toggles};
use crate::fragments::{Health, Position, Velocity};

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
        Row::Filters => scene().repeat(1, |Units { world, kinds, .. }| {
            world
                .query::<&mut Health>()
                .with(kinds[0])
                .without(kinds[1])
                .build()
                .each(|it| heal(&mut it.0));
        }),
        Row::Either => scene().repeat(1, |Units { world, kinds, .. }| {
            world
                .query::<&mut Health>()
                .with(kinds[0])
                .or()
                .with(kinds[1])
                .build()
                .each(|it| heal(&mut it.0));
        }),
        Row::Optional => scene().with_every(2, add_extra).iterate(|units| {
            units.world.each::<(&mut Health, Option<&Extra>)>(|(health, extra)| {
                health.0 += extra.map_or(0, |it| it.0) as f32
            });
        }),
        Row::Count => scene().count(|units| {
            units.world.query::<&Health>().with(units.kinds[0]).build().count() as usize
        }),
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
            let query =
                scene.world.world.query::<&mut Health>().with(Tag::id()).set_cached().build();
            scene.repeat(1, move |_| query.each(|it| heal(&mut it.0)))
        }
        Row::FlaggedFew => flagged(scene(), 1_000),
        Row::FlaggedHalf => flagged(scene(), 2),
        Row::SideJoin => {
            let scene = scene();
            let glow = *scene.world.world.component::<Glow>().add_trait::<flecs::Sparse>().id();
            let scene = scene.with_every(1, |units, id| units.emplace(id, glow, Glow(2.0)));
            scene.iterate(|units| {
                units.world.each::<(&mut Health, &Glow)>(|(health, glow)| health.0 += glow.0);
            })
        }

        Row::RandomAccess if size.archetypes == 1 => random_access(scene()),
        Row::RandomAccess => scene().visit(100_000, |units, ids| {
            checksum(ids.iter().map(|&id| glance(&Flecs::position(units, id))))
        }),
        Row::Get => scene().get_each(),
        Row::Has => scene().test_each(|units, id| units.has(id, units.kinds[0])),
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
            scene.visit(100, move |units, ids| {
                // SAFETY: a singleton is a component of its own entity, and this one was set above.
                unsafe {
                    let get = || sys::ecs_get_mut_id(units.raw, score, score).cast::<Score>();
                    ids.iter().for_each(|_| (*get()).0 += 1);
                    (*get()).0
                }
            })
        }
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

#[inline]
fn heal_one(units: &mut Units, id: u64) {
    // SAFETY: a unit has a health, and nothing else borrows it.
    heal(unsafe { &mut *units.health(id) });
}

fn flagged(scene: Scene<Flecs>, step: usize) -> Workload {
    let (scene, marker) = with_toggles(scene);
    scene.with_every(step, |units, id| toggle(units, id, marker, true)).repeat(1, move |units| {
        units.world.query::<&mut Health>().with(marker).build().each(|it| heal(&mut it.0));
    })
}

/// A ref remembers where the fragment is, so it skips the entity index. It takes 48 bytes where an
/// id takes 8, and making it is not timed. That is more than access by id, so only the strict size uses it.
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
