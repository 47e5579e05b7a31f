//! Updates the fog of war every few ticks: which cells each alliance sees.

use throng_ecs::{Commands, World};
use throng_sim::Time;

use crate::map::FogOfWar;
use crate::state::Stagger;

pub(crate) fn run(world: &World, _: &mut Commands) {
    if world.resource::<Time>().tick().is_multiple_of(Stagger::PERIOD.into()) {
        world.resource_mut::<FogOfWar>().refresh(&world.resource(), &world.resource());
    }
}
