//! The rows that read and write fragments, in `bevy_ecs`.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use throng_ecs_jobs::values::{EXTRA, advance, checksum, glance, steer};
use throng_ecs_jobs::{Row, Scene, Size, Workload};

use super::library::Bevy;
use super::{Marker, heal_quietly, mark};
use crate::fragments::*;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Glow(f32);

#[derive(Resource)]
struct Score(u64);

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Bevy>::new(size);
    Some(match row {
        // A loop over whole columns beats `for_each`, unless they are short.
        Row::Iterate | Row::IterateSmall => {
            let mut scene = scene();
            let mut query = scene.world.query::<(&mut Position, &Velocity)>();
            scene.iterate(move |world| {
                for (mut positions, velocities) in query.contiguous_iter_mut(world).unwrap() {
                    let rows = positions.bypass_change_detection().iter_mut().zip(velocities);
                    rows.for_each(|(at, by)| advance(&mut at.0, &by.0));
                }
            })
        }
        Row::IterateFragmented => heal_those::<()>(scene(), size.entities),
        Row::IterateParallel => {
            ComputeTaskPool::get_or_init(TaskPool::new);
            let mut scene = scene();
            let mut query = scene.world.query::<(&mut Position, &Velocity)>();
            scene.iterate(move |world| {
                query
                    .par_iter_mut(world)
                    .for_each(|(mut at, goal)| steer(&mut at.bypass_change_detection().0, &goal.0));
            })
        }
        Row::ForLoop => scene().iterate(|world| {
            for (mut position, velocity) in
                world.query::<(&mut Position, &Velocity)>().iter_mut(world)
            {
                advance(&mut position.bypass_change_detection().0, &velocity.0);
            }
        }),
        Row::Filters => scene().repeat(1, heal_anew::<(With<Kind0>, Without<Kind1>)>),
        Row::Either => scene().repeat(1, heal_anew::<Or<(With<Kind0>, With<Kind1>)>>),
        Row::Optional => scene()
            .with_every(2, |world, id| _ = world.entity_mut(id).insert(Extra(EXTRA)))
            .iterate(|world| {
                world.query::<(&mut Health, Option<&Extra>)>().iter_mut(world).for_each(
                    |(mut health, extra)| {
                        health.bypass_change_detection().0 += extra.map_or(0, |it| it.0) as f32;
                    },
                );
            }),
        Row::Count => {
            scene().count(|world| world.query_filtered::<&Health, With<Kind0>>().iter(world).len())
        }
        Row::RareNew => scene().with_rare_tag().repeat(1, heal_anew::<With<Tag>>),
        Row::RareKept => heal_those::<With<Tag>>(scene().with_rare_tag(), 1),
        Row::FlaggedFew => scene().with_every(1_000, mark).repeat(1, heal_anew::<With<Marker>>),
        Row::FlaggedHalf => scene().with_every(2, mark).repeat(1, heal_anew::<With<Marker>>),
        Row::SideJoin => scene()
            .with_every(1, |world, id| _ = world.entity_mut(id).insert(Glow(2.0)))
            .iterate(|world| {
                world.query::<(&mut Health, &Glow)>().iter_mut(world).for_each(
                    |(mut health, glow)| {
                        health.bypass_change_detection().0 += glow.0;
                    },
                );
            }),

        // A query keeps the component's id, which `World::get` looks up on every call.
        Row::RandomAccess => {
            let mut scene = scene();
            let mut state = scene.world.query::<&Position>();
            scene.visit(100_000, move |world, ids| {
                let query = state.query(world);
                checksum(ids.iter().map(|&id| glance(&query.get(id).unwrap().0)))
            })
        }
        Row::Get => scene().get_each(),
        Row::Has => scene().test_each(|world, id| world.entity(id).contains::<Kind0>()),
        Row::GetMut => scene().write_each(|world, id| heal_quietly(world.get_mut(id).unwrap())),
        Row::GetPair => scene().write(size.batch(), |world, ids| {
            for &pair in ids.as_chunks::<2>().0 {
                let [mut a, mut b] =
                    world.entity_mut(pair).map(|it| it.into_mut::<Health>().unwrap());
                std::mem::swap(a.bypass_change_detection(), b.bypass_change_detection());
            }
        }),
        Row::Changed => {
            let mut scene =
                scene().with_every(1, |world, id| _ = world.entity_mut(id).insert(Tracked(0)));
            let mut query = scene.world.query_filtered::<&Tracked, Changed<Tracked>>();
            scene.track(
                |world, id| world.get_mut::<Tracked>(id).unwrap().0 += 1,
                move |world| {
                    let sum = checksum(query.iter(world).map(|it| it.0.into()));
                    world.clear_trackers();
                    sum
                },
            )
        }
        Row::Resource => {
            let mut scene = scene();
            scene.world.insert_resource(Score(0));
            scene.visit(100, |world, ids| {
                ids.iter().for_each(|_| {
                    std::hint::black_box(&mut *world)
                        .resource_mut::<Score>()
                        .bypass_change_detection()
                        .0 += 1
                });
                world.resource::<Score>().0
            })
        }
        _ => return None,
    })
}

fn heal_those<F: QueryFilter + 'static>(mut scene: Scene<Bevy>, operations: u32) -> Workload {
    let mut query = scene.world.query_filtered::<&mut Health, F>();
    scene.repeat(operations, move |world| query.iter_mut(world).for_each(heal_quietly))
}

fn heal_anew<F: QueryFilter>(world: &mut World) {
    world.query_filtered::<&mut Health, F>().iter_mut(world).for_each(heal_quietly);
}
