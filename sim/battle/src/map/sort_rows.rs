//! Keeps the rows near the grid's order, so that neighbours on the map are neighbours in memory.

use throng_ecs::{Commands, World};

use crate::map::UnitGrid;
use crate::state::{Calendar, Position};

pub(crate) fn run(world: &World, commands: &mut Commands) {
    if Calendar::of(world).sorts() {
        let key = world.resource::<UnitGrid>().space.sort_key();
        commands.sort_rows(move |position: &Position| key(position.0));
    }
}
