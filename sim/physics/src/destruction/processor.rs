//! The processor that finds the instances to which something has happened, and advances them.

use std::collections::BTreeMap;

use throng_ecs::{Commands, Entity, Processor, World};
use throng_sim::Time;

use super::assets::Assets;
use super::maintenance::maintain_bodies;
use super::working_copy::{ActiveField, Impact, TickInputs, WorkingCopy};
use super::{BreakEvents, Cluster, Destructible, DestructionQueue};
use crate::error::{Result, require};
use crate::sort::sort_by;
use crate::table::Map;
use crate::{Body, Motion, PhysicsEvents, PhysicsSettings, Pose, Subset, mass_properties};

/// Adds the resources of destruction to a world that has [physics](crate::install).
pub fn install(world: &mut World) -> Result<()> {
    require!(world.has_resource::<PhysicsSettings>(), "physics must be installed first");
    require!(!world.has_resource::<Assets>(), "destruction is already installed");
    world.insert_resource(Assets::default());
    world.insert_resource(DestructionQueue::default());
    world.insert_resource(BreakEvents::default());
    Ok(())
}

/// The processor `break_collections`, which applies the queue and the last step's collisions. It
/// does nothing in a world that has had no [`install`].
///
/// The bodies that it makes are spawned at the end of its stage, so it must be in an earlier stage
/// than [`step_bodies`](crate::step_bodies). Its usual place is last in `Stage::Damage`.
pub fn break_collections() -> Processor {
    Processor::new("break_collections", |world, commands| {
        if world.has_resource::<Assets>() {
            maintain_bodies(world, commands, world.resource::<Time>().seconds_per_tick());
            advance_instances(world, commands);
        }
    })
}

/// One instance's share of a tick.
#[derive(Default)]
struct Work {
    impacts: Vec<Impact>,
    releases: Vec<u32>,
    bodies: Vec<Entity>,
}

fn advance_instances(world: &World, commands: &mut Commands) {
    let (time, assets) = (*world.resource::<Time>(), world.resource::<Assets>());
    let mut queue = world.resource_mut::<DestructionQueue>();
    let mut events = world.resource_mut::<BreakEvents>();
    events.breaks.clear();
    let in_seconds = |(effect, age)| ActiveField::new(effect, age as f32 * time.seconds_per_tick());
    let fields: Vec<_> = queue.fields().map(in_seconds).collect();
    for (entity, Work { impacts, mut releases, bodies }) in find_work(world, &queue, &fields) {
        let Some(mut copy) = WorkingCopy::load(world, &assets, entity, &bodies) else {
            continue;
        };
        sort_by(&mut releases, u32::cmp);
        let (impacts, releases) = (&impacts[..], &releases[..]);
        let inputs = TickInputs { tick: time.tick(), fields: &fields, impacts, releases };
        copy.advance(inputs, &mut events.breaks);
        copy.store(world, commands);
    }
    queue.end_tick();
}

fn find_work(
    world: &World,
    queue: &DestructionQueue,
    fields: &[ActiveField<'_>],
) -> BTreeMap<Entity, Work> {
    let mut work = BTreeMap::<_, Work>::new();
    if !fields.is_empty() {
        for_each_reached(world, fields, |instance| _ = work.entry(instance).or_default());
    }
    for (entity, instance) in &mut world.query::<(Entity, &Destructible)>() {
        if instance.is_unsettled != 0 {
            work.entry(entity).or_default();
        }
    }
    for release in queue.releases() {
        work.entry(release.instance).or_default().releases.push(release.piece);
    }
    for (instance, impact) in impacts(world) {
        work.entry(instance).or_default().impacts.push(impact);
    }
    if !work.is_empty() {
        for (entity, cluster) in &mut world.query::<(Entity, &Cluster)>() {
            work.entry(cluster.instance).and_modify(|work| work.bodies.push(entity));
        }
    }
    work
}

/// Calls `found` with the instance of each body that a field may reach.
fn for_each_reached(world: &World, fields: &[ActiveField<'_>], mut found: impl FnMut(Entity)) {
    let (assets, instances) = (world.resource::<Assets>(), world.lookup::<&Destructible>());
    for (cluster, Subset(shapes), &pose) in &mut world.query::<(&Cluster, &Subset, &Pose)>() {
        if let Some(Ok(asset)) = instances.get(cluster.instance).map(|it| assets.get(it.asset)) {
            let bounds = asset.bounds_of(shapes, pose);
            if fields.iter().any(|field| field.reach.touches(bounds)) {
                found(cluster.instance);
            }
        }
    }
}

/// The last step's collisions with leaves, each with its instance.
fn impacts(world: &World) -> Vec<(Entity, Impact)> {
    let (clusters, bodies) = (world.lookup::<&Cluster>(), world.lookup::<&Body>());
    let (subsets, mut masses) = (world.lookup::<&Subset>(), Map::default());
    let dynamic = |entity| bodies.get(entity).filter(|body| body.motion == Motion::DYNAMIC);
    let mass = |entity| {
        let subset = subsets.get(entity).map(|subset| &subset.0[..]);
        mass_properties(world, dynamic(entity)?, subset).ok().map(|it| it.mass)
    };
    let mut impacts = Vec::new();
    for contact in world.resource::<PhysicsEvents>().contacts() {
        for (side, sign) in [(0, -1.0), (1, 1.0)] {
            let (own, other) = (contact.bodies[side], contact.bodies[1 - side]);
            let Some(cluster) = clusters.get(own) else { continue };
            let is_held = dynamic(own).is_none();
            let other_mass =
                is_held.then(|| *masses.entry(other).or_insert_with(|| mass(other))).flatten();
            let impulse = contact.normal * (sign * contact.impulse);
            let impact = Impact { shape: contact.shapes[side], impulse, other_mass };
            impacts.push((cluster.instance, impact));
        }
    }
    impacts
}
