//! How fast a unit closes on its target.

use throng_ecs::Entity;
use throng_math::{Vec2, max, min};

use super::AttackContext;
use crate::state::{KindRules, Locomotion};

/// A chaser that the crowd restrains this much goes on at a walk, or it would shove its friends into the enemy.
const PRESSED_RESTRAINT: f32 = 0.1;
/// In metres a second.
const WALKING_SPEED: f32 = 1.5;

impl AttackContext<'_> {
    /// The share of its speed at which a unit chases a target that is `gap` out of its reach.
    #[inline(always)]
    pub(super) fn chasing_pace(
        &self,
        rules: &KindRules,
        motion: &Locomotion,
        target: Entity,
        way: Vec2,
        gap: f32,
    ) -> f32 {
        let (gait, rate) = (&rules.gait, self.aiming.roster.rate());
        let walk = WALKING_SPEED / rate;
        if motion.restraint > PRESSED_RESTRAINT {
            return min(1.0, walk / gait.speed);
        }
        // It brakes so as to come into range at a walk, unless it can come fast enough for a charge.
        let squared = walk * walk + 2.0 * gait.braking * gap;
        if squared >= gait.speed * gait.speed {
            return 1.0;
        }
        let fastest = (motion.velocity.length_squared() + 2.0 * gait.acceleration * gap).sqrt();
        if rules
            .spec
            .charge
            .is_some_and(|it| min(fastest, gait.speed) * rate * (1.0 + 1e-4) >= it.speed)
        {
            return 1.0;
        }
        let flight = max(0.0, self.aiming.velocities.of(target).dot(way)) / rate;
        min(1.0, (squared.sqrt() + flight) / gait.speed)
    }
}
