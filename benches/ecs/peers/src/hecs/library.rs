//! What the shared steps need from hecs.

use std::ops::Range;

use bytemuck::cast_slice;
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, World};
use throng_ecs_jobs::values::{self, advance, checksum, summary};
use throng_ecs_jobs::{Entities, Library, Snapshots, for_each_kind};

use crate::columns::{Columns, overwrite};
use crate::fragments::*;

pub struct Hecs;

impl Library for Hecs {
    type World = World;
    type Id = Entity;

    fn checksum(world: &mut World) -> u64 {
        let units = checksum(
            world.query_mut::<(&Position, &Velocity, &Health)>().into_iter().map(digest_unit),
        );
        let extras = checksum(world.query_mut::<&Extra>().into_iter().map(|it| it.0.into()));
        summary(units, extras, world.query_mut::<&Tag>().into_iter().count())
    }

    #[inline]
    fn position(world: &World, id: Entity) -> [f32; 3] {
        world.get::<&Position>(id).unwrap().0
    }
}

impl Entities for Hecs {
    fn world() -> World {
        World::new()
    }

    fn fill(world: &mut World, archetype: u32, indices: Range<u32>, ids: &mut Vec<Entity>) {
        fn add<T: Component>(types: &mut ColumnBatchType, _: T) {
            types.add::<T>();
        }
        let mut types = ColumnBatchType::new();
        types.add_bundle::<Unit>();
        for_each_kind!(archetype, tag => add(&mut types, tag));
        let batch = types.into_batch(indices.len() as u32);
        for_each_kind!(archetype, tag => write(&batch, indices.clone().map(|_| tag)));
        write_units(&batch, indices);
        ids.extend(world.spawn_column_batch(batch.build().unwrap()));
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
        world.insert_one(id, Tag).unwrap();
    }

    fn healthy(world: &mut World, least: f32) -> Vec<Entity> {
        let all = world.query_mut::<(Entity, &Health)>().into_iter();
        all.filter(|(_, health)| health.0 >= least).map(|(id, _)| id).collect()
    }
}

/// hecs has no snapshots. These serve a world of one archetype.
impl Snapshots for Hecs {
    type Saved = Columns<Entity>;

    fn advance_all(world: &mut World) {
        let query = world.query_mut::<(&mut Position, &Velocity)>();
        query.into_iter().for_each(|(at, by)| advance(&mut at.0, &by.0));
    }

    fn replace(world: &mut World, id: Entity, index: u32) -> Entity {
        Self::despawn(world, id);
        Self::spawn(world, index)
    }

    /// Copies whole columns. The ids come from a query, because an archetype lacks their generations.
    fn save(world: &mut World, saved: &mut Columns<Entity>) {
        saved.ids.resize(world.len() as usize, Entity::DANGLING);
        let mut slots = saved.ids.iter_mut();
        world.query_mut::<Entity>().into_iter().for_each(|id| *slots.next().unwrap() = id);
        let units = units(world);
        cast_slice(&units.get::<&Position>().unwrap()).clone_into(&mut saved.positions);
        cast_slice(&units.get::<&Velocity>().unwrap()).clone_into(&mut saved.velocities);
        cast_slice(&units.get::<&Health>().unwrap()).clone_into(&mut saved.healths);
    }

    /// Overwrites the columns in place, then respawns only the rows that held another entity. That
    /// beats `spawn_column_batch_at` on everything, but restores neither row order nor the free list.
    fn load(world: &mut World, saved: &Columns<Entity>) {
        let (strays, lost) = saved.compare(world.query_mut::<Entity>().into_iter());
        let units = units(world);
        overwrite(&mut units.get::<&mut Position>().unwrap(), cast_slice(&saved.positions));
        overwrite(&mut units.get::<&mut Velocity>().unwrap(), cast_slice(&saved.velocities));
        overwrite(&mut units.get::<&mut Health>().unwrap(), cast_slice(&saved.healths));

        // `spawn_at` searches the free list, so a stray whose slot is wanted is left for it to evict.
        let slots = lost.iter().map(|&row| saved.ids[row].id() as usize);
        let mut wanted = vec![false; slots.clone().max().map_or(0, |last| last + 1)];
        slots.for_each(|slot| wanted[slot] = true);
        for id in strays.into_iter().filter(|id| wanted.get(id.id() as usize) != Some(&true)) {
            world.despawn(id).unwrap();
        }
        for row in lost {
            let (position, velocity) =
                (Position(saved.positions[row]), Velocity(saved.velocities[row]));
            world.spawn_at(saved.ids[row], (position, velocity, Health(saved.healths[row])));
        }
    }
}

/// The first archetype that has entities.
pub fn units(world: &World) -> &Archetype {
    world.archetypes().find(|archetype| !archetype.is_empty()).unwrap()
}

pub fn batch_of<B: hecs::Bundle>(rows: usize) -> ColumnBatchBuilder {
    let mut types = ColumnBatchType::new();
    types.add_bundle::<B>();
    types.into_batch(rows as u32)
}

pub fn write_units(batch: &ColumnBatchBuilder, indices: Range<u32>) {
    write(batch, indices.clone().map(values::position).map(Position));
    write(batch, indices.clone().map(values::velocity).map(Velocity));
    write(batch, indices.map(values::health).map(Health));
}

pub fn write<T: Component>(batch: &ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    let mut writer = batch.writer().unwrap();
    // `build` reports a column that is short.
    values.for_each(|value| _ = writer.push(value));
}
