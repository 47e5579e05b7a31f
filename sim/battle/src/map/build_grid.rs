//! Builds the tick's spatial index, and announces the units that are new in it.

use throng_ecs::{Commands, Entity, World};
use throng_sim::Time;

use crate::map::UnitGrid;
use crate::state::{Born, Event, Events, Identity, Kind, Spawns, Team};

pub(crate) fn forget(world: &World, _: &mut Commands) {
    world.resource_mut::<UnitGrid>().is_current = false;
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    world.resource_mut::<UnitGrid>().rebuild(world);

    // A spawn has no id until its stage ends, so this is the first chance to announce all of them.
    if std::mem::take(&mut world.resource_mut::<Spawns>().has_newcomers) {
        let (tick, mut events) = (world.resource::<Time>().tick(), world.resource_mut::<Events>());
        for (entity, born, &kind, &team) in &mut world.query::<(Entity, &Born, &Kind, &Team)>() {
            if born.0 == tick && tick > 0 {
                events.0.push(Event::Spawned { unit: Identity::new(entity, kind, team) });
            }
        }
    }
}
