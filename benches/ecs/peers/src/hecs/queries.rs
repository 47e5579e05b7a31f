//! The rows that read and write fragments, in hecs.

use hecs::{ChangeTracker, Entity, Or, PreparedQuery, With, World};
use rayon::prelude::*;
use throng_ecs_jobs::values::{EXTRA, advance, checksum, glance, heal, steer};
use throng_ecs_jobs::{Row, Scene, Size, Workload};

use super::library::Hecs;
use crate::fragments::*;

/// `query_mut` skips the borrow checks, and `for_each` runs one tight loop for each archetype.
pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Hecs>::new(size);
    Some(match row {
        Row::Iterate | Row::IterateSmall => {
            let mut query = PreparedQuery::<(&mut Position, &Velocity)>::new();
            scene().iterate(move |world| {
                query.query_mut(world).for_each(|(at, by)| advance(&mut at.0, &by.0))
            })
        }
        Row::IterateFragmented => {
            let mut query = PreparedQuery::<&mut Health>::new();
            scene().iterate(move |world| query.query_mut(world).for_each(|it| heal(&mut it.0)))
        }
        // hecs has no threads. Its batches are made for handing to rayon.
        Row::IterateParallel => scene().iterate(|world| {
            let query = world.query_mut::<(&mut Position, &Velocity)>();
            let batches: Vec<_> = query.into_iter_batched(4096).collect();
            batches
                .into_par_iter()
                .for_each(|it| it.for_each(|(at, goal)| steer(&mut at.0, &goal.0)));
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
        Row::Filters => scene().repeat(1, |world| {
            let query = world.query_mut::<&mut Health>().with::<&Kind0>().without::<&Kind1>();
            query.into_iter().for_each(|it| heal(&mut it.0));
        }),
        Row::Either => scene().repeat(1, heal_those_with::<Or<&Kind0, &Kind1>>),
        Row::Optional => scene()
            .with_every(2, |world, id| world.insert_one(id, Extra(EXTRA)).unwrap())
            .iterate(|world| {
                let query = world.query_mut::<(&mut Health, Option<&Extra>)>();
                query
                    .into_iter()
                    .for_each(|(health, extra)| health.0 += extra.map_or(0, |it| it.0) as f32);
            }),
        Row::Count => {
            scene().count(|world| world.query_mut::<With<&Health, &Kind0>>().into_iter().len())
        }
        Row::RareNew => scene().with_rare_tag().repeat(1, heal_those_with::<&Tag>),
        Row::RareKept => {
            let mut query = PreparedQuery::<With<&mut Health, &Tag>>::new();
            scene()
                .with_rare_tag()
                .repeat(1, move |world| query.query_mut(world).for_each(|it| heal(&mut it.0)))
        }

        // A view finds each archetype's column once, where `World::get` does so on every call.
        Row::RandomAccess => scene().visit(100_000, |world, ids| {
            let view = world.view_mut::<&Position>();
            checksum(ids.iter().map(|&id| glance(&view.get(id).unwrap().0)))
        }),
        Row::Get => scene().get_each(),
        Row::Has => scene().test_each(|world, id| world.satisfies::<&Kind0>(id)),
        Row::GetMut => scene().write_each(heal_one),
        Row::WriteShared => {
            scene().write_each(|world, id| heal(&mut world.get::<&mut Health>(id).unwrap().0))
        }
        Row::GetPair => scene().write(size.batch(), |world, ids| {
            for &pair in ids.as_chunks::<2>().0 {
                let [a, b] = world.query_disjoint_mut::<&mut Health, 2>(pair);
                std::mem::swap(a.unwrap(), b.unwrap());
            }
        }),
        Row::Changed => {
            let mut tracker = ChangeTracker::<Tracked>::new();
            scene().with_every(1, |world, id| world.insert_one(id, Tracked(0)).unwrap()).track(
                |world, id| world.query_one_mut::<&mut Tracked>(id).unwrap().0 += 1,
                move |world| {
                    checksum(tracker.track(world).changed().map(|(_, _, new)| new.0.into()))
                },
            )
        }
        _ => return None,
    })
}

/// A tag on every `step`th unit.
pub fn flagged_stand_in(size: Size, step: usize) -> Workload {
    struct Marker;
    let mark = |world: &mut World, id| world.insert_one(id, Marker).unwrap();
    Scene::<Hecs>::new(size).with_every(step, mark).repeat(1, heal_those_with::<&Marker>)
}

/// An ordinary component on every unit.
pub fn join_stand_in(size: Size) -> Workload {
    struct Glow(f32);
    Scene::<Hecs>::new(size)
        .with_every(1, |world, id| world.insert_one(id, Glow(2.0)).unwrap())
        .iterate(|world| {
            world
                .query_mut::<(&mut Health, &Glow)>()
                .into_iter()
                .for_each(|(health, glow)| health.0 += glow.0);
        })
}

pub fn only_stand_in(size: Size) -> Workload {
    Scene::<Hecs>::new(size).write(10, |world, ids| ids.iter().for_each(|&id| heal_one(world, id)))
}

fn heal_those_with<Q: hecs::Query>(world: &mut World) {
    world.query_mut::<With<&mut Health, Q>>().into_iter().for_each(|it| heal(&mut it.0));
}

#[inline]
fn heal_one(world: &mut World, id: Entity) {
    heal(&mut world.query_one_mut::<&mut Health>(id).unwrap().0);
}
