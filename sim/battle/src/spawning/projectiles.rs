//! Launches projectiles.

use throng_ecs::{Commands, World};
use throng_math::{Purpose, Random, Vec3, max};
use throng_sim::Time;

use crate::map::Ground;
use crate::rules::Flight;
use crate::spawning::ballistics::Trajectory;
use crate::state::{Launch, Locomotion, MAX_PROJECTILES, Pierced, Projectile, Roster};

/// A static projectile lies at least this many metres above the ground, so that it does not hit it.
const HOVER: f32 = 0.05;

pub(super) fn launch(launches: &[Launch], world: &World, commands: &mut Commands) {
    const SPREAD: Purpose = Purpose::new("battle::spread");
    if launches.is_empty() {
        return;
    }
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    let (locomotions, tick) = (world.lookup::<&Locomotion>(), world.resource::<Time>().tick());
    let flying = world.query::<&Projectile>().count();
    for (&Launch { sort, by, from, aim, target, spared }, number) in
        launches.iter().zip(flying..MAX_PROJECTILES)
    {
        let Some((_, spec)) = roster.projectiles.get(usize::from(sort)) else { continue };
        let mut random = Random::new(roster.rules.seed, tick, number as u64, SPREAD);
        let aim = aim + random.in_disc(spec.spread).extend(0.0);
        let drift = locomotions
            .get(target)
            .map_or(Vec3::ZERO, |locomotion| locomotion.velocity.extend(0.0) * roster.rate());
        let Trajectory { velocity, acceleration, .. } =
            Trajectory::leading(spec, roster.rules.gravity, aim - from, drift);
        let position = match spec.flight {
            Flight::Static => {
                aim.with_z(ground.height_at(aim.truncate()) + max(spec.radius, HOVER))
            }
            _ => from,
        };
        let sort = u32::from(sort);
        let projectile =
            Projectile { position, velocity, acceleration, by, target, spared, age: 0, sort };
        commands.spawn((projectile, Pierced::default()));
    }
}
