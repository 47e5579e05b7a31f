//! Drains the queue of hits. All of a tick's hits were struck before any lands, so two units can
//! kill each other.

use throng_ecs::{Commands, Encode, Entity, Plain, Resource, World};
use throng_sim::Time;

use crate::unit::Health;

#[derive(Clone, Copy, Debug, Plain)]
#[repr(C)]
pub(crate) struct Hit {
    pub target: Entity,
    pub damage: f32,
}

#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Hits")]
pub(crate) struct Hits(pub Vec<Hit>);

/// What the fighting has cost so far.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Toll")]
pub(crate) struct Toll {
    pub deaths: u64,
    /// The last tick in which a unit lost health.
    pub last_damage: Option<u64>,
}

pub(crate) fn run(world: &World, commands: &mut Commands) {
    let (mut toll, tick) = (world.resource_mut::<Toll>(), world.resource::<Time>().tick());
    let mut healths = world.lookup::<&mut Health>();
    for hit in world.resource_mut::<Hits>().0.drain(..) {
        let Some(health) = healths.get_mut(hit.target).filter(|health| health.0 > 0.0) else {
            continue;
        };
        let left = health.0 - hit.damage;
        if left < health.0 {
            (health.0, toll.last_damage) = (left, Some(tick));
        }
        if left <= 0.0 {
            toll.deaths = toll.deaths.saturating_add(1);
            commands.despawn(hit.target);
        }
    }
}
