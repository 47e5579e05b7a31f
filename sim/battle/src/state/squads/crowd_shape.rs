//! The shape of the crowd in a camp, and how it must flow to lie round the centre.
//!
//! If all units walked toward the centre, they would jam on its near side. So they move together. With their offsets
//! from the centre as complex numbers, the sum of the first powers says how far the crowd is off centre, that of the
//! squares how oval it is, that of the cubes how triangular, and so on: only in a centred disc are all zero. Each sum
//! has a flow that shrinks it and changes no area, so nobody is packed any tighter.

use throng_ecs::Plain;
use throng_math::{Vec2, max};

const POWERS: usize = 6;
/// Added to the weight of each higher power, so that a few units do not chase a perfect shape.
const DAMPING: f32 = 4.0;

/// Sums over the units' offsets to the centre, measured in camp radii.
#[derive(Clone, Copy, Debug, Default, Plain)]
#[repr(C)]
pub(crate) struct CrowdShape {
    /// The sums of the first powers, the second powers, and so on.
    powers: [Vec2; POWERS],
    /// For each of those sums, the sum of the squared lengths of the power before.
    weights: [f32; POWERS],
}

impl CrowdShape {
    #[inline]
    pub fn add(&mut self, offset: Vec2) {
        let mut power = Vec2::X;
        for (sum, weight) in self.powers.iter_mut().zip(&mut self.weights) {
            *weight += power.length_squared();
            power = power.rotate(offset);
            *sum += power;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.powers.iter_mut().zip(other.powers).for_each(|(sum, more)| *sum += more);
        self.weights.iter_mut().zip(other.weights).for_each(|(sum, more)| *sum += more);
    }

    /// A little more than the radius of an even disc with this spread, so that it can grow.
    pub fn reach(&self) -> f32 {
        1.7 * (self.weights[1] / max(self.weights[0], 1.0)).sqrt()
    }

    pub fn flow(&self) -> CrowdFlow {
        CrowdFlow(std::array::from_fn(|at| match at {
            0 => self.powers[0] / max(self.weights[0], 1.0),
            _ => self.powers[at] / ((at + 1) as f32 * (self.weights[at] + DAMPING)),
        }))
    }
}

/// The coefficients of a polynomial in the conjugate of a unit's offset.
#[derive(Clone, Copy, Debug, Default, Plain)]
pub(crate) struct CrowdFlow([Vec2; POWERS]);

impl CrowdFlow {
    /// How far the unit at this offset should move, in camp radii.
    #[inline]
    pub fn at(&self, offset: Vec2) -> Vec2 {
        let conjugate = Vec2::new(offset.x, -offset.y);
        self.0
            .iter()
            .rev()
            .fold(Vec2::ZERO, |sum, &coefficient| sum.rotate(conjugate) + coefficient)
    }
}
