//! The shape of the crowd in a camp, and how it must flow to lie round the centre.
//!
//! If all made for the centre, they would jam in a heap on its near side. So campers move together.
//! With their offsets from the centre as complex numbers, the sum of the first powers says how far
//! the crowd is off centre, that of the squares how oval it is, that of the cubes how triangular,
//! and so on: only in a centred disc are all zero. Each sum has a flow that shrinks it and changes
//! no area, so nobody is packed any tighter.

use throng_ecs::Plain;
use throng_math::{Vec2, max};

const POWERS: usize = 6;
/// Added to the weight of each higher power, so that a few campers do not chase a perfect shape.
const DAMPING: f32 = 4.0;

/// Sums over the campers' offsets to the centre, which are in units of the camp's radius.
#[derive(Clone, Copy, Debug, Default, Plain)]
#[repr(C)]
pub(crate) struct Huddle {
    /// Of the first power, the second, and so on.
    powers: [Vec2; POWERS],
    /// Of the squared length of the power before each of those.
    weights: [f32; POWERS],
}

impl Huddle {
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

    pub fn flow(&self) -> Flow {
        Flow(std::array::from_fn(|at| match at {
            0 => self.powers[0] / max(self.weights[0], 1.0),
            _ => self.powers[at] / ((at + 1) as f32 * (self.weights[at] + DAMPING)),
        }))
    }
}

/// The coefficients of a polynomial in the conjugate of a camper's offset.
#[derive(Clone, Copy, Debug, Default, Plain)]
pub(crate) struct Flow([Vec2; POWERS]);

impl Flow {
    /// How far the camper at this offset should move, in the same units.
    #[inline]
    pub fn at(&self, offset: Vec2) -> Vec2 {
        let conjugate = Vec2::new(offset.x, -offset.y);
        self.0
            .iter()
            .rev()
            .fold(Vec2::ZERO, |sum, &coefficient| sum.rotate(conjugate) + coefficient)
    }
}
