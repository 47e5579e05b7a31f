//! How long a step a unit takes: what its legs can do, and what the crowd allows.
//!
//! A few contact iterations cannot hold back a deep crowd, so the crowd does not push. Each unit
//! slows as the pressure against it rises, and stands well before it would crush anyone.

use std::hint::select_unpredictable;

use throng_math::{Vec2, max, min};

use crate::space::Class;
use crate::{Gait, Method, Motion, Pressure, Turn};

/// A unit stands when the pressure against it reaches this share of the least radius in its tier.
const YIELD_AT: f32 = 0.22;
/// Gauss-Seidel leaves less overlap under the same load, and passes the rest on to those at a wall.
const STIFFER: f32 = 1.5;
/// It keeps its full speed up to this restraint. Without some shoving, a door would run half empty.
const SHOVE: f32 = 0.45;
/// The pressure that it heeds falls by at most this share of that limit for each least radius in
/// its step, so that it feels the crowd before it is deep in it.
const EASING: f32 = 0.14;
/// How much more than in [`Pressure::against`] it matters which way a unit is pushed. One with room
/// ahead must go on though it is squeezed from the sides, or an arch would form across a door.
const DIRECTEDNESS: f32 = 2.0;
/// Whichever way it is pushed, it heeds this share of the squeeze.
const LEAST_SQUEEZE: f32 = 0.6;
/// The weight of a wall's push, beside that of a neighbour's overlap.
const WALL: f32 = 0.7;
/// A unit at rest is not moved by less than this share of its radius in a tick.
const FOOTING: f32 = 0.004;

/// What follows from a gait and the tier that it is in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub gait: Gait,
    pub tier: usize,
    turn: Turn,
    /// The restraint for each metre of pressure.
    caution: f32,
    /// The most by which restraint falls in a tick.
    easing: f32,
}

impl Stride {
    pub fn new(gait: Gait, tier: usize, class: &Class, method: Method) -> Self {
        let stiffness = if method == Method::GaussSeidel { STIFFER } else { 1.0 };
        // For its width, a heavy unit presses harder at the same overlap, so it must yield sooner.
        let lightness = max(1.0 / 16.0, gait.inverse_mass * gait.radius / class.lightness);
        Self {
            gait,
            tier,
            turn: Turn::new(gait.turn),
            caution: stiffness / (YIELD_AT * class.least_radius * lightness.sqrt()),
            easing: min(1.0, EASING * class.least_radius / gait.speed),
        }
    }

    /// Turns a unit toward a heading that is not zero, and changes its velocity to suit.
    #[inline]
    pub fn walk(&self, heading: Vec2, motion: &mut Motion, facing: &mut Vec2) {
        *facing = self.turn.apply(*facing, heading * (1.0 / heading.length()));
        // It walks the way that it faces, and only as fast as that takes it where it wants to go.
        self.reach_for(*facing * max(0.0, facing.dot(heading)), motion);
    }

    /// Changes a unit's velocity toward a share of the speed that it is allowed.
    #[inline]
    pub fn reach_for(&self, share: Vec2, motion: &mut Motion) {
        let pace = min(1.0, (1.0 - motion.restraint) * (1.0 / (1.0 - SHOVE)));
        let allowed = self.gait.speed * pace;
        let (velocity, target) = (motion.velocity, share * allowed);
        let change = target - velocity;
        let Gait { acceleration, braking, .. } = self.gait;
        // Running into a crowd stops a unit faster than its brakes could.
        let is_checked = (pace < 1.0) & (velocity.length_squared() > allowed * allowed);
        let limit = select_unpredictable(change.dot(velocity) < 0.0, braking, acceleration);
        let limit = select_unpredictable(is_checked, f32::INFINITY, limit);
        // NaN, from no change, leaves nothing undone.
        motion.velocity = target - change * max(0.0, 1.0 - limit / change.length());
    }

    /// Whether a unit ignores a push. Without such friction, a large camp would creep for minutes.
    /// One that is pressed hard has none, so that no crush can last.
    #[inline]
    pub fn holds_its_ground(&self, motion: &Motion, push: Vec2) -> bool {
        let least = FOOTING * self.gait.radius;
        let is_slight = push.length_squared() < least * least;
        is_slight & (motion.velocity.length_squared() == 0.0) & (motion.restraint < 1.0)
    }

    /// The restraint of a unit that bore this pressure, and that a wall then moved by `rebound`.
    #[inline]
    pub fn restraint(&self, last: f32, facing: Vec2, pressure: Pressure, rebound: f32) -> f32 {
        let squeeze = pressure.against(Vec2::ZERO);
        let ahead = max(LEAST_SQUEEZE * squeeze, pressure.against(facing * DIRECTEDNESS));
        // A wall counts only as far as neighbours press too, so it never slows a unit that is alone.
        let felt = ahead + WALL * min(2.0 * squeeze, rebound);
        max(min(1.0, felt * self.caution), last - self.easing)
    }
}
