//! Keeps the rows near the grid's order, so that neighbours on the field are neighbours in memory.

use throng_ecs::{Commands, World};
use throng_sim::Time;

use super::build_grid::UnitGrid;
use crate::unit::Position;

/// Ticks from one sort to the next. Units move a fraction of a cell in a tick.
pub(crate) const PERIOD: u64 = 32;

pub(crate) fn run(world: &World, commands: &mut Commands) {
    let time = *world.resource::<Time>();
    // The squads are counted once a second. A sort that falls in that tick waits for the next.
    let due = time.tick() / PERIOD * PERIOD;
    if time.tick() == due + u64::from(due > 0 && due.is_multiple_of(time.rate().into())) {
        let key = world.resource::<UnitGrid>().space.sort_key();
        commands.sort_rows(move |position: &Position| key(position.0));
    }
}
