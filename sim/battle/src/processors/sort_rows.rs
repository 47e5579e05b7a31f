//! Keeps the rows near the grid's order, so that neighbours on the field are neighbours in memory.

use throng_ecs::{Commands, World};
use throng_sim::Time;

use super::build_grid::UnitGrid;
use crate::unit::Position;

/// Ticks from one sort to the next. Units move a fraction of a cell in a tick.
pub(crate) const PERIOD: u64 = 32;

pub(crate) fn run(world: &World, commands: &mut Commands) {
    if world.resource::<Time>().tick().is_multiple_of(PERIOD) {
        let key = world.resource::<UnitGrid>().space.sort_key();
        commands.sort_rows(move |position: &Position| key(position.0));
    }
}
