//! The fragments, and what the shared steps need from Throng.

use std::ops::Range;

use throng_ecs::{Children, Entity, Fragment, Relation, Template, World};
use throng_ecs_jobs::values::{self, EXTRA, advance, checksum, digest, heal, summary};
use throng_ecs_jobs::{
    Entities, Library, Links, ManyToMany, OneToMany, Parenthood, Snapshots, declare_kinds,
    for_each_kind,
};
use throng_state::Snapshot;

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
pub struct Position(pub [f32; 3]);

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
pub struct Velocity(pub [f32; 3]);

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
pub struct Health(pub f32);

#[derive(Clone, Copy, Fragment)]
#[channel(local)]
pub struct Glow(pub f32);

#[derive(Clone, Copy)]
pub struct Extra(pub u32);

#[derive(Clone, Copy)]
pub struct Tag;

/// A flag.
pub struct Marker;

#[derive(Relation)]
pub struct Follows;

#[derive(Relation)]
#[relation(many)]
pub struct Likes;

declare_kinds!(#[derive(Clone, Copy, throng_ecs::Tag)] #[channel(sim)]);

#[inline]
pub fn unit(at: u32) -> (Position, Velocity, Health) {
    (Position(values::position(at)), Velocity(values::velocity(at)), Health(values::health(at)))
}

#[inline]
pub fn heal_one(world: &mut World, id: Entity) {
    heal(&mut world.get_mut::<Health>(id).unwrap().0);
}

pub fn add_extra(world: &mut World, id: Entity) {
    world.insert(id, Extra(EXTRA)).unwrap();
}

pub struct Throng;

impl Library for Throng {
    type World = World;
    type Id = Entity;

    fn checksum(world: &mut World) -> u64 {
        let mut units = world.query::<(&Position, &Velocity, &Health)>();
        summary(
            checksum(units.iter().map(|(at, by, health)| digest(&at.0, &by.0, health.0))),
            checksum(world.query::<&Extra>().iter().map(|it| it.0.into())),
            world.query::<&Tag>().count(),
        )
    }

    #[inline]
    fn position(world: &World, id: Entity) -> [f32; 3] {
        world.get::<Position>(id).unwrap().0
    }
}

impl Entities for Throng {
    fn world() -> World {
        World::new()
    }

    fn fill(world: &mut World, archetype: u32, indices: Range<u32>, ids: &mut Vec<Entity>) {
        let mut template = Template::new();
        for_each_kind!(archetype, tag => template.with(tag));
        ids.extend(template.spawn(world, indices.map(unit)).unwrap());
    }

    #[inline]
    fn spawn(world: &mut World, index: u32) -> Entity {
        world.spawn(unit(index))
    }

    #[inline]
    fn despawn(world: &mut World, id: Entity) {
        world.despawn(id).unwrap();
    }

    fn tag(world: &mut World, id: Entity) {
        world.insert(id, Tag).unwrap();
    }

    fn healthy(world: &mut World, least: f32) -> Vec<Entity> {
        let mut all = world.query::<(Entity, &Health)>();
        all.iter().filter(|(_, health)| health.0 >= least).map(|(id, _)| id).collect()
    }
}

impl Links<Parenthood> for Throng {
    #[inline]
    fn link(world: &mut World, child: Entity, parent: Entity) {
        world.set_parent(child, parent).unwrap();
    }

    #[inline]
    fn unlink(world: &mut World, child: Entity, _: Entity) {
        world.remove_parent(child).unwrap();
    }

    #[inline]
    fn sources(world: &World, parent: Entity, visit: impl FnMut(Entity)) {
        if let Ok(children) = world.get::<Children>(parent) {
            children.get().iter().copied().for_each(visit);
        }
    }
}

macro_rules! links_by_relation {
    ($sort:ty, $relation:ident) => {
        impl Links<$sort> for Throng {
            #[inline]
            fn link(world: &mut World, source: Entity, target: Entity) {
                world.link(source, target, $relation).unwrap();
            }

            #[inline]
            fn unlink(world: &mut World, source: Entity, target: Entity) {
                world.unlink::<$relation>(source, target).unwrap();
            }

            fn sources(world: &World, target: Entity, visit: impl FnMut(Entity)) {
                world.sources::<$relation>(target).iter().copied().for_each(visit);
            }
        }
    };
}
links_by_relation!(OneToMany, Follows);
links_by_relation!(ManyToMany, Likes);

impl Snapshots for Throng {
    type Saved = Snapshot;

    fn save(world: &mut World, saved: &mut Snapshot) {
        saved.capture(world).unwrap();
    }

    fn load(world: &mut World, saved: &Snapshot) {
        saved.restore(world).unwrap();
    }

    fn advance_all(world: &mut World) {
        world
            .query_mut::<(&mut Position, &Velocity)>()
            .into_iter()
            .for_each(|(at, by)| advance(&mut at.0, &by.0));
    }

    fn replace(world: &mut World, id: Entity, index: u32) -> Entity {
        Self::despawn(world, id);
        Self::spawn(world, index)
    }
}
