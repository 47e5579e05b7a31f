//! Makes units, projectiles and loot. Other areas ask for them through the resource [`Spawns`].

mod buckets;
pub(crate) mod change_types;
mod placement;
mod projectiles;
pub(crate) mod send_waves;
pub(crate) mod spawn;
mod units;

use throng_ecs::{Commands, World};

use crate::spawning::units::UnitSpawner;
use crate::state::{Born, Deployment, Roster, Spawns};

pub(crate) fn install(world: &mut World) {
    world.insert_resource(Spawns::default());
}

/// Records the spawns of the armies that are there from the start, or gives the number of one that does not fit.
pub(crate) fn deploy_armies(world: &World, commands: &mut Commands) -> Result<(), usize> {
    let roster = world.resource::<Roster>();
    let armies = roster.rules.armies.iter().enumerate().filter(|(_, army)| army.waves.is_none());
    let (numbers, deployments): (Vec<usize>, Vec<Deployment>) =
        armies.map(|(at, army)| (at, Deployment::of(army, &roster))).unzip();
    let short = placement::first_too_large(&deployments, &roster, &world.resource())
        .or_else(|| UnitSpawner::new(world, commands, Born(0)).deploy(&deployments));
    short.map_or(Ok(()), |at| Err(numbers[at]))
}
