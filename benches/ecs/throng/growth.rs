//! The rows that compare Throng with itself at a tenth of the size.

use throng_ecs::{Builder, Channel, Entity, Fragment, Parent, Shared, World};
use throng_ecs_jobs::values::shuffled;
use throng_ecs_jobs::{Library, Row, Scene, Size, Workload, for_each_kind};
use throng_state::{Hasher, Snapshot};

use crate::library::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Fragment)]
#[channel(sim)]
struct Squad(u32);

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let count = size.entities as usize;
    let is_chain = move |world: &World| world.query::<&Parent>().count() == count - 1;
    Some(match row {
        Row::GrowShared => afresh(
            size,
            |_, _| {},
            share_each,
            move |world| world.query::<Shared<Squad>>().chunks().count() == count,
        ),
        Row::GrowSharedHash => {
            let Scene { mut world, ids, .. } = flat(size);
            share_each(&mut world, &ids);
            hash(size, world)
        }
        Row::GrowSpawnAt => afresh(
            size,
            |world, ids| {
                world.despawn_batch(ids).unwrap();
                *ids = shuffled(ids.clone());
            },
            |world, ids| ids.iter().for_each(|&id| world.spawn_at(id, unit(0)).unwrap()),
            move |world| world.len() == count,
        ),
        Row::GrowChildren => afresh(
            size,
            |world, ids| {
                let parent = world.spawn(());
                ids.iter().for_each(|&child| world.set_parent(child, parent).unwrap());
                *ids = shuffled(ids.clone());
            },
            |world, ids| ids.iter().for_each(|&id| world.despawn(id).unwrap()),
            |world| world.len() == 1,
        ),
        Row::GrowTargets => afresh(
            size,
            |_, ids| *ids = shuffled(ids.clone()),
            |world, ids| {
                let source = world.spawn(());
                ids.iter().for_each(|&target| world.link(source, target, Likes).unwrap());
                ids.iter().for_each(|&target| world.despawn(target).unwrap());
            },
            |world| world.len() == 1,
        ),
        Row::GrowChainDown => {
            afresh(size, |_, _| {}, |world, ids| link(world, ids.windows(2)), is_chain)
        }
        Row::GrowChainUp => {
            afresh(size, |_, _| {}, |world, ids| link(world, ids.windows(2).rev()), is_chain)
        }
        Row::GrowChainPairs => afresh(
            size,
            |world, ids| link(world, ids.chunks_exact(2)),
            |world, ids| link(world, ids[1..].chunks_exact(2)),
            is_chain,
        ),
        Row::GrowChainDespawn => afresh(
            size,
            |world, ids| link(world, ids.windows(2)),
            |world, ids| world.despawn(ids[0]).unwrap(),
            World::is_empty,
        ),
        Row::GrowArchetypes => create_archetypes(size, |_| {}),
        Row::GrowQueried => {
            create_archetypes(size, |world| assert_eq!(world.query::<&Tag>().count(), 1))
        }
        Row::GrowHash => hash(size, Scene::<Throng>::new(size).world),
        Row::GrowTypesHash => {
            let Scene { mut world, ids, .. } = flat(size);
            for (number, id) in ids.into_iter().enumerate() {
                let name = format!("Type{number}");
                world.define(&name, Channel::Sim, &[]).unwrap();
                world.insert_named(id, &name).unwrap();
            }
            hash(size, world)
        }
        Row::GrowRestore => {
            let mut original = Scene::<Throng>::new(size).world;
            let saved = Snapshot::of(&original).unwrap();
            Workload::new(size.entities, move |sample| {
                let mut world = World::new();
                sample.time(|| saved.restore(&mut world).unwrap());
                sample.require(|| Throng::checksum(&mut world) == Throng::checksum(&mut original));
            })
        }
        _ => return None,
    })
}

fn flat(size: Size) -> Scene<Throng> {
    Scene::new(Size { archetypes: 1, ..size })
}

fn share_each(world: &mut World, ids: &[Entity]) {
    ids.iter().zip(0..).for_each(|(&id, number)| world.share(id, Squad(number)).unwrap());
}

fn hash(size: Size, world: World) -> Workload {
    let empty = Hasher::new().hash(&World::new()).unwrap();
    Workload::new(size.entities, move |sample| {
        let mut hash = empty;
        sample.repeat(|| hash = Hasher::new().hash(&world).unwrap());
        sample.require(|| hash != empty);
    })
}

/// Times `job` on a new world of one archetype each time.
fn afresh(
    size: Size,
    set_up: fn(&mut World, &mut Vec<Entity>),
    job: fn(&mut World, &[Entity]),
    is_done: impl Fn(&World) -> bool + 'static,
) -> Workload {
    Workload::new(size.entities, move |sample| {
        let Scene { mut world, mut ids, .. } = flat(size);
        set_up(&mut world, &mut ids);
        sample.time(|| job(&mut world, &ids));
        sample.require(|| is_done(&world));
    })
}

/// Makes the second of each pair a child of the first.
fn link<'a>(world: &mut World, pairs: impl Iterator<Item = &'a [Entity]>) {
    pairs.for_each(|pair| world.set_parent(pair[1], pair[0]).unwrap());
}

/// The archetypes are picked at random, so that they are as wide at each size.
fn create_archetypes(size: Size, after_each: fn(&World)) -> Workload {
    let mut archetypes = shuffled((0..1 << 13).collect::<Vec<u32>>());
    archetypes.truncate(size.archetypes as usize);
    Workload::new(size.archetypes, move |sample| {
        let (mut world, mut builder) = (World::new(), Builder::new());
        world.spawn((Tag,));
        sample.time(|| {
            for &archetype in &archetypes {
                for_each_kind!(archetype, tag => builder.with(tag));
                builder.with(Health(0.0)).spawn(&mut world);
                after_each(&world);
            }
        });
        sample.require(|| world.query::<&Health>().chunks().count() == archetypes.len());
    })
}
