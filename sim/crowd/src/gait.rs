//! How a kind of unit moves, and what one unit keeps from tick to tick.

use std::f32::consts::{FRAC_PI_4, PI};

use bytemuck::{Pod, Zeroable};
use throng_math::{Vec2, cos, max, sin};

/// The size, weight and agility of a kind of unit, in metres and ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// The radius of its disc.
    pub radius: f32,
    /// At 0, nothing can push it.
    pub inverse_mass: f32,
    /// Its full speed, in metres a tick. It may be 0.
    pub speed: f32,
    /// The greatest change of velocity in a tick while it speeds up.
    pub acceleration: f32,
    /// The greatest change of velocity in a tick while it slows or corners.
    pub braking: f32,
    /// The radians that it can turn in a tick. π or more is no limit.
    pub turn: f32,
    /// Flyers pass over walls and walkers.
    pub flies: bool,
    /// Whether it steers around other units. They steer around it in any case.
    pub avoids: bool,
    /// The ticks that it keeps behind the unit ahead of it. At 0 it walks on until it is pressed.
    pub headway: f32,
    /// Bits of the caller's choice. A [`RivalSearch`](crate::RivalSearch) skips the ground that has none that it wants.
    pub marks: u32,
}

impl Gait {
    /// A walker whose mass is its radius squared. It avoids others, reaches full speed in four
    /// ticks, stops in two, and turns about in four.
    pub fn new(radius: f32, speed: f32) -> Self {
        Self {
            radius,
            inverse_mass: 1.0 / (radius * radius),
            speed,
            acceleration: 0.25 * speed,
            braking: 0.5 * speed,
            turn: FRAC_PI_4,
            flies: false,
            avoids: true,
            headway: 0.0,
            marks: u32::MAX,
        }
    }
}

/// All that a unit keeps from one tick to the next. The default is at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Motion {
    /// Its last step, in metres, before contacts and walls changed it.
    pub velocity: Vec2,
    /// What avoidance adds to its heading, in the heading's own frame: `x` along it and `y` to its left.
    pub swerve: Vec2,
    /// How hard it keeps to the right of oncoming traffic, from 0 to 1.
    pub lean: f32,
    /// How hard the crowd presses against it: 0 when it is free, and 1 when it must stand.
    pub restraint: f32,
}

/// A limit on turning, stored as its cosine and sine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    pub(crate) cosine: f32,
    pub(crate) sine: f32,
}

impl Turn {
    /// A limit of this many radians. π or more is none.
    pub fn new(radians: f32) -> Self {
        let radians = max(0.0, radians);
        if radians >= PI {
            Self { cosine: f32::NEG_INFINITY, sine: 0.0 }
        } else {
            Self { cosine: cos(radians), sine: sin(radians) }
        }
    }

    /// From one unit vector toward another.
    #[inline]
    fn apply(self, facing: Vec2, wanted: Vec2) -> Vec2 {
        if facing.dot(wanted) >= self.cosine {
            return wanted;
        }
        let sine = if facing.perp_dot(wanted) > 0.0 { self.sine } else { -self.sine };
        let turned = facing.rotate(Vec2::new(self.cosine, sine));
        // One Newton step toward unit length, so that rounding errors do not build up.
        turned * (1.5 - 0.5 * turned.length_squared())
    }
}

/// The unit vector `facing`, turned the short way toward `wanted` by no more than `limit`.
/// `wanted` may have any length. If it has no direction, `facing` stays as it is.
#[inline]
pub fn turn_toward(facing: Vec2, wanted: Vec2, limit: Turn) -> Vec2 {
    wanted.try_normalize().map_or(facing, |wanted| limit.apply(facing, wanted))
}
