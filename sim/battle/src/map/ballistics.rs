//! How a projectile must start so that it passes through its aim. All is in metres and seconds.

use throng_math::{Vec3, max};

use crate::rules::{Flight, ProjectileType};

/// Each round of leading a target multiplies the error by the target's speed divided by the projectile's.
const LEAD_ROUNDS: usize = 4;

/// A path with a constant acceleration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trajectory {
    pub velocity: Vec3,
    pub acceleration: Vec3,
    /// The time that it takes to reach its aim.
    pub seconds: f32,
    /// Whether it gets there. A ballistic projectile falls short of an aim that is too far.
    pub reaches: bool,
}

impl Trajectory {
    /// The path to a target at this offset, which moves at `drift`. `lob` picks the higher of two ballistic arcs.
    pub fn leading(
        spec: &ProjectileType,
        gravity: f32,
        lob: bool,
        offset: Vec3,
        drift: Vec3,
    ) -> Self {
        let rounds = if spec.leads && drift != Vec3::ZERO { LEAD_ROUNDS } else { 0 };
        (0..rounds).fold(Self::through(spec, gravity, lob, offset), |path, _| {
            Self::through(spec, gravity, lob, offset + drift * path.seconds)
        })
    }

    /// How far it has gone after some time.
    pub fn offset_at(&self, seconds: f32) -> Vec3 {
        (self.velocity + self.acceleration * (0.5 * seconds)) * seconds
    }

    fn through(spec: &ProjectileType, gravity: f32, lob: bool, offset: Vec3) -> Self {
        let seconds = offset.length() / spec.speed;
        let velocity = offset.normalize_or(Vec3::Z) * spec.speed;
        let straight = Self { velocity, acceleration: Vec3::ZERO, seconds, reaches: true };
        match spec.flight {
            Flight::Static => Self { velocity: Vec3::ZERO, seconds: 0.0, ..straight },
            Flight::Curved if seconds > 1e-3 => {
                let left = offset.truncate().normalize_or_zero().perp();
                let bulge = (left * spec.bend).extend(spec.arc) * (4.0 / seconds);
                Self {
                    velocity: velocity + bulge,
                    acceleration: bulge * (-2.0 / seconds),
                    ..straight
                }
            }
            Flight::Curved | Flight::Homing => straight,
            Flight::Ballistic => Self::thrown(spec, gravity, lob, offset),
        }
    }

    /// The velocity is `offset / t` plus `g t / 2` upward. Its length is given, which makes a
    /// quadratic in `t²`.
    fn thrown(spec: &ProjectileType, gravity: f32, lob: bool, offset: Vec3) -> Self {
        let acceleration = Vec3::NEG_Z * gravity;
        let energy = spec.speed * spec.speed - gravity * offset.z;
        let discriminant = energy * energy - gravity * gravity * offset.length_squared();
        if discriminant < 0.0 || energy <= 0.0 {
            let direction = offset.truncate().normalize_or_zero().extend(1.0).normalize();
            let velocity = direction * spec.speed;
            return Self {
                velocity,
                acceleration,
                seconds: 2.0 * velocity.z / gravity,
                reaches: false,
            };
        }
        let slow = 2.0 * (energy + discriminant.sqrt()) / (gravity * gravity);
        // From the product of the roots, as their difference would cancel at high speed.
        let quick = 2.0 * offset.length_squared() / (energy + discriminant.sqrt());
        let seconds = max(if lob { slow } else { quick }.sqrt(), 1e-6);
        Self {
            velocity: offset / seconds - acceleration * (0.5 * seconds),
            acceleration,
            seconds,
            reaches: true,
        }
    }
}
