//! Makes units, projectiles and loot. Other areas ask for them through the resource [`Spawns`].

mod ballistics;
mod placement;
mod projectiles;
pub(crate) mod send_waves;
pub(crate) mod spawn;
mod units;

use throng_ecs::{Commands, World};

use crate::spawning::units::Recruits;
use crate::state::{Born, Muster, Roster, Spawns};

pub(crate) fn install(world: &mut World) {
    world.insert_resource(Spawns::default());
}

/// Records the spawns of the armies that are there from the start, or gives the number of one that does not fit.
pub(crate) fn deploy_armies(world: &World, commands: &mut Commands) -> Result<(), usize> {
    let roster = world.resource::<Roster>();
    let armies = roster.rules.armies.iter().enumerate().filter(|(_, army)| army.waves.is_none());
    let (numbers, musters): (Vec<usize>, Vec<Muster>) =
        armies.map(|(at, army)| (at, Muster::of(army, &roster))).unzip();
    let short = placement::first_too_large(&musters, &roster, &world.resource())
        .or_else(|| Recruits::new(world, commands, Born(0)).muster(&musters));
    short.map_or(Ok(()), |at| Err(numbers[at]))
}
