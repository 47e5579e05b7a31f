//! Builds the tick's spatial index, and announces the units that are new in it.

use throng_ecs::{Commands, Entity, World};
use throng_sim::Time;

use crate::map::UnitGrid;
use crate::state::{
    Born, Elevation, Event, Events, Identity, Kind, Position, Spawns, Team, Ticket,
};

pub(crate) fn forget(world: &World, _: &mut Commands) {
    world.resource_mut::<UnitGrid>().is_current = false;
}

pub(crate) fn run(world: &World, commands: &mut Commands) {
    let mut grid = world.resource_mut::<UnitGrid>();
    grid.rebuild(world);
    grid.has_newcomers = std::mem::take(&mut world.resource_mut::<Spawns>().has_newcomers);
    // A spawn has no id until its stage ends, so this is the first chance to announce all of them.
    if grid.has_newcomers {
        announce(world, commands);
    }
}

fn announce(world: &World, commands: &mut Commands) {
    let (tick, mut events) = (world.resource::<Time>().tick(), world.resource_mut::<Events>());
    let mut deployed = Vec::new();
    let mut units =
        world.query::<(Entity, &Born, &Kind, &Team, &Position, &Elevation, Option<&Ticket>)>();
    for (entity, born, &kind, &team, position, elevation, ticket) in &mut units {
        let unit = Identity::new(entity, kind, team);
        if born.0 == tick && tick > 0 {
            events.0.push(Event::Spawned { unit, position: position.0.extend(elevation.z) });
        }
        deployed.extend(ticket.map(|ticket| (ticket.0, unit)));
    }
    deployed.sort_by_key(|&(ticket, _)| ticket);
    for (deployment, unit) in deployed {
        events.0.push(Event::Deployed { unit, deployment });
        commands.remove::<Ticket>(unit.entity);
    }
}
