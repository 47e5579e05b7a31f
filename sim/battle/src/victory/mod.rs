//! When a battle is over, and who has won.

pub(crate) mod judge;
mod reinforcements;

use throng_ecs::World;

use crate::state::{Lull, Verdict};

pub(crate) fn install(world: &mut World) {
    world.insert_resource(Lull::default());
    world.insert_resource(Verdict::default());
}
