//! The rows that read and write fragments, in Throng.

use std::hint::black_box;

use throng_ecs::{ChangeTracker, Or, Query};
use throng_ecs_jobs::values::{advance, checksum, glance, heal, steer};
use throng_ecs_jobs::{Row, Scene, Size, Snapshots, Workload};

use crate::library::*;

struct Score(u64);

#[derive(Clone, PartialEq)]
struct Tracked(u32);

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Throng>::new(size);
    Some(match row {
        Row::Iterate | Row::IterateSmall => scene().iterate(Throng::advance_all),
        Row::IterateFragmented => scene().iterate(|world| heal_all(world.query_mut())),
        Row::IterateParallel => scene().iterate(|world| {
            world.query_mut::<(&mut Position, &Velocity)>().par_for_each(|chunk| {
                chunk.into_iter().for_each(|(at, goal)| steer(&mut at.0, &goal.0));
            });
        }),
        Row::ForLoop => scene().iterate(|world| {
            for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>() {
                advance(&mut position.0, &velocity.0);
            }
        }),
        Row::ForLoopShared => scene().iterate(|world| {
            for (position, velocity) in &mut world.query::<(&mut Position, &Velocity)>() {
                advance(&mut position.0, &velocity.0);
            }
        }),
        Row::Filters => scene()
            .repeat(1, |world| heal_all(world.query_mut().with::<Kind0>().without::<Kind1>())),
        Row::Either => scene().repeat(1, |world| {
            let query = world.query_mut::<(&mut Health, Or<(&Kind0, &Kind1)>)>();
            query.into_iter().for_each(|(health, _)| heal(&mut health.0));
        }),
        Row::Optional => scene().with_every(2, add_extra).iterate(|world| {
            let query = world.query_mut::<(&mut Health, Option<&Extra>)>();
            query
                .into_iter()
                .for_each(|(health, extra)| health.0 += extra.map_or(0, |it| it.0) as f32);
        }),
        Row::Count => scene().count(|world| world.query_mut::<&Health>().with::<Kind0>().count()),
        Row::RareNew | Row::RareKept => {
            scene().with_rare_tag().repeat(1, |world| heal_all(world.query_mut().with::<Tag>()))
        }
        Row::FlaggedFew => flagged(scene(), 1_000),
        Row::FlaggedHalf => flagged(scene(), 2),
        Row::SideJoin => scene()
            .with_every(1, |world, id| world.insert(id, Glow(2.0)).unwrap())
            .iterate(|world| {
                world
                    .query_mut::<(&mut Health, &Glow)>()
                    .into_iter()
                    .for_each(|(health, glow)| health.0 += glow.0);
            }),
        Row::OnlyTen => scene().write(10, |world, ids| heal_all(world.query_mut().only(ids))),

        Row::RandomAccess => scene().visit(100_000, |world, ids| {
            let positions = world.lookup::<&Position>();
            checksum(ids.iter().map(|&id| glance(&positions.get(id).unwrap().0)))
        }),
        Row::Get => scene().get_each(),
        Row::Has => scene().test_each(|world, id| world.has::<Kind0>(id)),
        Row::GetMut => scene().write_each(heal_one),
        Row::WriteShared => scene()
            .write_each(|world, id| heal(&mut world.query_one::<&mut Health>(id).unwrap().get().0)),
        Row::GetPair => scene().write(size.batch(), |world, ids| {
            for &pair in ids.as_chunks::<2>().0 {
                let [a, b] = world.get_many_mut::<&mut Health, 2>(pair).unwrap();
                std::mem::swap(a, b);
            }
        }),
        Row::Changed => {
            let mut tracker = ChangeTracker::<Tracked>::new();
            scene().with_every(1, |world, id| world.insert(id, Tracked(0)).unwrap()).track(
                |world, id| world.get_mut::<Tracked>(id).unwrap().0 += 1, // It gives the old values.
                move |world| {
                    checksum(
                        tracker.update(world).changed.iter().map(|(_, old)| u64::from(old.0) + 1),
                    )
                },
            )
        }
        Row::Resource => {
            let mut scene = scene();
            scene.world.insert_resource(Score(0));
            scene.visit(100, |world, ids| {
                ids.iter().for_each(|_| black_box(&mut *world).resource_mut::<Score>().0 += 1);
                world.resource::<Score>().0
            })
        }
        _ => return None,
    })
}

#[inline]
fn heal_all(query: Query<'_, &'static mut Health, true>) {
    query.into_iter().for_each(|it| heal(&mut it.0));
}

fn flagged(scene: Scene<Throng>, step: usize) -> Workload {
    scene
        .with_every(step, |world, id| world.set_flag::<Marker>(id, true).unwrap())
        .repeat(1, |world| heal_all(world.query_mut().flagged::<Marker>()))
}
