//! Launches projectiles.

use throng_ecs::{Commands, World};
use throng_math::{Purpose, Random, max};
use throng_sim::Time;

use crate::map::{Ground, Trajectory};
use crate::rules::Flight;

use crate::state::{Launch, MAX_PROJECTILES, Pierced, Projectile, Roster, VelocityLookup};

/// A static projectile lies at least this many metres above the ground, so that it does not hit it.
const HOVER: f32 = 0.05;

pub(super) fn launch(launches: &[Launch], world: &World, commands: &mut Commands) {
    const SPREAD: Purpose = Purpose::new("battle::spread");
    if launches.is_empty() {
        return;
    }
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    let (velocities, tick) = (VelocityLookup::new(world, &roster), world.resource::<Time>().tick());
    let flying = world.query::<&Projectile>().count();
    for (launch, number) in launches.iter().zip(flying..MAX_PROJECTILES) {
        let Launch { sort, by, from, aim, target, spared, source, claim, takes_other_arc } =
            *launch;
        let Some((_, spec)) = roster.projectiles.get(usize::from(sort)) else { continue };
        let mut random = Random::new(roster.rules.seed, tick, number as u64, SPREAD);
        let aim = aim + random.in_disc(spec.spread).extend(0.0);
        let (lob, drift) = (spec.lob != takes_other_arc, velocities.of(target).extend(0.0));
        let Trajectory { velocity, acceleration, seconds, .. } =
            Trajectory::leading(spec, roster.rules.gravity, lob, aim - from, drift);
        let position = match spec.flight {
            Flight::Static => {
                aim.with_z(ground.height_at(aim.truncate()) + max(spec.radius, HOVER))
            }
            _ => from,
        };
        let (sort, claim_ends) = (u32::from(sort), roster.rules.ticks(seconds).saturating_add(1));
        let projectile = Projectile {
            position,
            velocity,
            acceleration,
            by,
            target,
            spared,
            age: 0,
            sort,
            source,
            claim,
            claim_ends,
        };
        commands.spawn((projectile, Pierced::default()));
    }
}
