//! Gives health back to the units whose types have `regeneration`.

use throng_ecs::{Commands, World};
use throng_math::min;

use crate::state::{Health, Kind, Profile, Roster, Team};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let roster = world.resource::<Roster>();
    if !roster.any(|spec| spec.regeneration > 0.0) {
        return;
    }
    let gains = Vec::from_iter(
        roster.rows().map(|row| (row.spec.regeneration / roster.rate(), row.spec.health)),
    );
    world.query::<(&Kind, &Team, &Profile, &mut Health)>().par_for_each(|chunk| {
        for (&kind, &team, &profile, health) in chunk {
            let (gain, full) = gains[usize::from(roster.row_number(kind, team, profile))];
            health.restore(gain, full);
        }
    });
}

impl Health {
    /// The dead stay dead, and a unit that a game has given more than its full health keeps it.
    #[inline]
    pub(super) fn restore(&mut self, gain: f32, full: f32) {
        if self.0 > 0.0 && self.0 < full {
            self.0 = min(self.0 + gain, full);
        }
    }
}
