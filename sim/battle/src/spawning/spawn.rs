//! Makes the queued units, projectiles and loot. It runs three times in a tick.

use throng_ecs::{Commands, World};
use throng_sim::Time;

use super::projectiles;
use crate::map::Ground;
use crate::spawning::units::UnitSpawner;
use crate::state::{Born, DroppedUnit, Loot, MAX_LOOT, Roster, Spawns};

/// For the `Orders` stage, whose units are in this tick's grid.
pub(crate) fn before_grid(world: &World, commands: &mut Commands) {
    run(world, commands, Born(world.resource::<Time>().tick()));
}

pub(crate) fn after_grid(world: &World, commands: &mut Commands) {
    run(world, commands, Born(world.resource::<Time>().tick() + 1));
}

fn run(world: &World, commands: &mut Commands, born: Born) {
    let mut spawns = world.resource_mut::<Spawns>();
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    projectiles::launch(&spawns.launches, world, commands);
    spawns.launches.clear();

    if !spawns.loot.is_empty() {
        let room = MAX_LOOT.saturating_sub(world.query::<&Loot>().count());
        for loot in spawns.loot.drain(..).take(room) {
            let position = ground.walls.nearest_free(loot.position, 0.0).unwrap_or(loot.position);
            commands.spawn((Loot { position, ..loot },));
        }
    }

    if !(spawns.musters.is_empty() && spawns.strays.is_empty()) {
        let mut spawner = UnitSpawner::new(world, commands, born);
        spawner.deploy(&std::mem::take(&mut spawns.musters));
        for DroppedUnit { params, from, to } in spawns.strays.drain(..) {
            let gait = &roster[params.kind].gait;
            let place = if gait.flies {
                ground.bounds().clamp(to)
            } else {
                ground.walls.slide(from, to, gait.radius)
            };
            spawner.add(&params, &[place]);
        }
        spawns.has_newcomers = true;
    }
}
