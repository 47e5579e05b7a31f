//! When a battle is over, and who has won.

pub(crate) mod judge;
mod reinforcements;

use throng_ecs::World;

use crate::state::{StalemateClock, Verdict};

pub(crate) fn install(world: &mut World) {
    world.insert_resource(StalemateClock::default());
    world.insert_resource(Verdict::default());
}
