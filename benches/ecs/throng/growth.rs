//! The rows that compare Throng with itself at a tenth of the size.

use throng_ecs::{Builder, Entity, Parent, Shared, World};
use throng_ecs_jobs::values::shuffled;
use throng_ecs_jobs::{Library, Row, Scene, Size, Workload, for_each_kind};
use throng_state::{Hasher, Snapshot};

use crate::library::*;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Squad(usize);

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let count = size.entities as usize;
    let is_chain = move |world: &World| world.query::<&Parent>().count() == count - 1;
    Some(match row {
        Row::GrowShared => afresh(
            size,
            |_, _| {},
            |world, ids| {
                ids.iter().enumerate().for_each(|(at, &id)| world.share(id, Squad(at)).unwrap())
            },
            move |world| world.query::<Shared<Squad>>().chunks().count() == count,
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
        Row::GrowArchetypes => create_archetypes(size, |_| {}),
        Row::GrowQueried => {
            create_archetypes(size, |world| assert_eq!(world.query::<&Tag>().count(), 1))
        }
        Row::GrowHash => {
            let world = Scene::<Throng>::new(size).world;
            let mut hash = Hasher::new().hash(&World::new()).unwrap();
            Workload::new(size.entities, move |sample| {
                let before = hash;
                sample.repeat(|| hash = Hasher::new().hash(&world).unwrap());
                sample.require(|| hash != before);
            })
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

/// Times `job` on a new world of one archetype each time.
fn afresh(
    size: Size,
    set_up: fn(&mut World, &mut Vec<Entity>),
    job: fn(&mut World, &[Entity]),
    is_done: impl Fn(&World) -> bool + 'static,
) -> Workload {
    Workload::new(size.entities, move |sample| {
        let Scene { mut world, mut ids, .. } = Scene::<Throng>::new(Size { archetypes: 1, ..size });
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
