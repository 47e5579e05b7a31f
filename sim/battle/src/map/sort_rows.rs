//! Keeps the rows near the grid's order, so that neighbours on the map are neighbours in memory.

use throng_ecs::{Commands, World};

use throng_sim::Time;

use crate::map::UnitGrid;
use crate::state::{Calendar, Position, Projectile};

/// Projectiles come and go quickly, so they are sorted more often than units, into bands of this many metres. A few are
/// not worth sorting.
const PROJECTILE_PERIOD: u64 = 4;
const BAND: f32 = 4.0;
const MANY_PROJECTILES: usize = 1024;

pub(crate) fn run(world: &World, commands: &mut Commands) {
    if Calendar::of(world).sorts() {
        let key = world.resource::<UnitGrid>().awake.sort_key();
        commands.sort_rows(move |position: &Position| key(position.0));
    } else if world.resource::<Time>().tick() % PROJECTILE_PERIOD == 1
        && world.query::<&Projectile>().count() >= MANY_PROJECTILES
    {
        commands.sort_rows(|projectile: &Projectile| (projectile.position.y / BAND) as u16);
    }
}
