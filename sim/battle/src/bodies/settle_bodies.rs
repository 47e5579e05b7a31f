//! Counts breakage as damage, and stops the bodies that have fallen off the world.

use throng_ecs::{Commands, Entity, World};
use throng_physics::destruction::BreakEvents;
use throng_physics::{Activity, Pose};
use throng_sim::Time;

use crate::state::StalemateClock;

/// No part of a body whose origin is this low can be on the lowest ground that a map may have.
const LOWEST_HEIGHT: f32 = -12_000.0;

pub(crate) fn run(world: &World, _: &mut Commands) {
    if !world.resource::<BreakEvents>().all().is_empty() {
        world.resource_mut::<StalemateClock>().last_damage = Some(world.resource::<Time>().tick());
    }
    let is_lost = |(entity, &activity, pose): (Entity, &Activity, &Pose)| {
        (activity == Activity::AWAKE && pose.position.z < LOWEST_HEIGHT).then_some(entity)
    };
    let lost =
        Vec::from_iter(world.query::<(Entity, &Activity, &Pose)>().iter().filter_map(is_lost));
    let mut activities = world.lookup::<&mut Activity>();
    for entity in lost {
        *activities.get_mut(entity).expect("the walk found it") = Activity::DISABLED;
    }
}
