//! What the shared steps need from `bevy_ecs`.

#![expect(unsafe_code, reason = "only unsafe calls insert by id, and give a whole column")]

use std::ops::Range;
use std::ptr::NonNull;

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::ptr::OwningPtr;
use bevy_ecs::storage::Table;
use bytemuck::cast_slice;
use throng_ecs_jobs::values::{advance, checksum, summary};
use throng_ecs_jobs::{Entities, Library, Links, OneToMany, Parenthood, Snapshots, for_each_kind};

use crate::columns::Columns;
use crate::fragments::*;

pub struct Bevy;

impl Library for Bevy {
    type World = World;
    type Id = Entity;

    fn checksum(world: &mut World) -> u64 {
        let units =
            checksum(world.query::<(&Position, &Velocity, &Health)>().iter(world).map(digest_unit));
        let extras = checksum(world.query::<&Extra>().iter(world).map(|it| it.0.into()));
        summary(units, extras, world.query::<&Tag>().iter(world).count())
    }

    #[inline]
    fn position(world: &World, id: Entity) -> [f32; 3] {
        world.get::<Position>(id).unwrap().0
    }

    /// The log of removals would otherwise grow for ever.
    fn end_frame(world: &mut World) {
        world.clear_trackers();
    }
}

impl Entities for Bevy {
    fn world() -> World {
        World::new()
    }

    fn fill(world: &mut World, archetype: u32, indices: Range<u32>, ids: &mut Vec<Entity>) {
        fn register<T: Component>(world: &mut World, _: T) -> ComponentId {
            world.register_component::<T>()
        }
        let first = ids.len();
        ids.extend(world.spawn_batch(indices.map(unit)));
        // An archetype's edges are an array over all bundles, so one bundle for each archetype would bloat them all.
        for half in [archetype & 63, archetype & !63].into_iter().filter(|&half| half != 0) {
            let mut tags = Vec::new();
            for_each_kind!(half, tag => tags.push(register(world, tag)));
            for &id in &ids[first..] {
                // SAFETY: the tags belong to this world. They have no size, so any pointer holds one.
                unsafe {
                    let values = tags.iter().map(|_| OwningPtr::new(NonNull::dangling()));
                    world.entity_mut(id).insert_by_ids(&tags, values);
                }
            }
        }
    }

    #[inline]
    fn spawn(world: &mut World, index: u32) -> Entity {
        world.spawn(unit(index)).id()
    }

    #[inline]
    fn despawn(world: &mut World, id: Entity) {
        world.despawn(id);
    }

    fn tag(world: &mut World, id: Entity) {
        world.entity_mut(id).insert(Tag);
    }

    fn healthy(world: &mut World, least: f32) -> Vec<Entity> {
        let mut all = world.query::<(Entity, &Health)>();
        all.iter(world).filter(|(_, health)| health.0 >= least).map(|(id, _)| id).collect()
    }
}

impl Links<Parenthood> for Bevy {
    #[inline]
    fn link(world: &mut World, child: Entity, parent: Entity) {
        world.entity_mut(child).insert(ChildOf(parent));
    }

    #[inline]
    fn unlink(world: &mut World, child: Entity, _: Entity) {
        world.entity_mut(child).remove::<ChildOf>();
    }

    #[inline]
    fn sources(world: &World, parent: Entity, visit: impl FnMut(Entity)) {
        if let Some(children) = world.get::<Children>(parent) {
            children.iter().for_each(visit);
        }
    }
}

#[derive(Component)]
#[relationship(relationship_target = Followers)]
struct Follows(Entity);

#[derive(Component)]
#[relationship_target(relationship = Follows)]
struct Followers(Vec<Entity>);

impl Links<OneToMany> for Bevy {
    #[inline]
    fn link(world: &mut World, source: Entity, target: Entity) {
        world.entity_mut(source).insert(Follows(target));
    }

    #[inline]
    fn unlink(world: &mut World, source: Entity, _: Entity) {
        world.entity_mut(source).remove::<Follows>();
    }

    fn sources(world: &World, target: Entity, visit: impl FnMut(Entity)) {
        world.get::<Followers>(target).iter().flat_map(|it| it.iter()).for_each(visit);
    }
}

/// Bevy has no snapshots. These serve a world of one archetype.
impl Snapshots for Bevy {
    type Saved = Columns<Entity>;

    fn advance_all(world: &mut World) {
        let mut query = world.query::<(&mut Position, &Velocity)>();
        query.iter_mut(world).for_each(|(mut at, by)| advance(&mut at.0, &by.0));
    }

    fn replace(world: &mut World, id: Entity, index: u32) -> Entity {
        Self::despawn(world, id);
        Self::spawn(world, index)
    }

    /// Copies whole columns, without their change ticks.
    fn save(world: &mut World, saved: &mut Columns<Entity>) {
        let units = units(world);
        units.entities().clone_into(&mut saved.ids);
        cast_slice(column::<Position>(world, units)).clone_into(&mut saved.positions);
        cast_slice(column::<Velocity>(world, units)).clone_into(&mut saved.velocities);
        cast_slice(column::<Health>(world, units)).clone_into(&mut saved.healths);
    }

    /// A despawned id comes back only when clearing the world restarts the allocator. That gives the
    /// saved ids only if nothing was despawned before the snapshot, as here, so this is a best case.
    fn load(world: &mut World, saved: &Columns<Entity>) {
        world.clear_entities();
        // Resources are entities too, and had the first ids.
        (0..saved.ids[0].index_u32()).for_each(|_| _ = world.spawn_empty());
        let rows = saved.positions.iter().zip(&saved.velocities).zip(&saved.healths);
        world.spawn_batch(rows.map(|((&position, &velocity), &health)| {
            (Position(position), Velocity(velocity), Health(health))
        }));
    }
}

/// The one table that has units.
fn units(world: &World) -> &Table {
    let position = world.component_id::<Position>().unwrap();
    world.storages().tables.iter().find(|table| table.has_column(position)).unwrap()
}

fn column<'a, T: Component>(world: &World, table: &'a Table) -> &'a [T] {
    let id = world.component_id::<T>().unwrap();
    // SAFETY: `id` is that of `T`. A cell has the layout of its value, and no caller writes to a
    // column while it reads it.
    unsafe {
        let cells = table.get_data_slice_for::<T>(id).unwrap();
        std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len())
    }
}
