//! One agent's choice of velocity, with a neighbour in each lane.
//!
//! It starts from the velocity that it wants, and moves that into each neighbour's half-plane in
//! turn, a fixed number of times. Unlike a linear program this cannot be infeasible, so a dense
//! crowd takes no other path through the code.

use fearless_simd::dispatch;
use throng_math::Vec2;

use super::plane::{Neighbours, Planes, length, limit};
use crate::Simd;

/// No more neighbours are minded, however dense the pile.
pub(super) const MOST: usize = 24;
/// How many times a velocity is moved into each half-plane.
pub(super) const PASSES: usize = 2;
const LANES: usize = 8;

/// A unit that is choosing its velocity, in metres a tick.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Agent {
    /// The velocity that it would have if it were alone.
    pub wanted: Vec2,
    /// The velocity that its neighbours see.
    pub velocity: Vec2,
}

/// Another unit, as an [`Agent`] sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Neighbour {
    /// From the agent's centre to its own.
    pub offset: Vec2,
    /// The velocity that it has chosen.
    pub velocity: Vec2,
    /// The sum of the two radii.
    pub reach: f32,
    /// The agent's share of the work of missing it: a half between equals, all if it will not give
    /// way, and next to none if it is light enough to push aside.
    pub share: f32,
}

impl Neighbour {
    /// A neighbour, from its fields.
    #[inline]
    pub const fn new(offset: Vec2, velocity: Vec2, reach: f32, share: f32) -> Self {
        Self { offset, velocity, reach, share }
    }
}

impl Agent {
    /// An agent that wants one velocity, and is seen to have another.
    #[inline]
    pub const fn new(wanted: Vec2, velocity: Vec2) -> Self {
        Self { wanted, velocity }
    }

    /// A velocity that avoids these neighbours, and is no faster than the wanted one. The first 24
    /// count, and where not all can be avoided the earliest count most. A [`Crowd`](crate::Crowd)
    /// does this for its units.
    #[inline]
    pub fn avoid(&self, neighbours: impl Iterator<Item = Neighbour>, simd: Simd) -> Vec2 {
        let (mut seen, mut count) = ([Neighbours::NONE; MOST / LANES], 0);
        for neighbour in neighbours.take(MOST) {
            seen[count / LANES].set(count % LANES, neighbour);
            count += 1;
        }
        match simd.0 {
            Some(level) => dispatch!(level, _simd => self.choose(&seen, count)),
            None => self.choose(&seen, count),
        }
    }

    /// This must be inlined, to be compiled for the chosen instructions.
    #[inline(always)]
    fn choose(&self, seen: &[Neighbours<LANES>; MOST / LANES], count: usize) -> Vec2 {
        let (mut planes, speed) = ([Planes::<LANES>::NONE; MOST / LANES], length(self.wanted));
        for (planes, seen) in planes.iter_mut().zip(seen).take(count.div_ceil(LANES)) {
            *planes = seen.planes(|_| self.velocity, |_| speed, |_| true);
        }
        let planes = (0..count).rev().map(|at| planes[at / LANES].get(at % LANES));
        // Most find their way clear, and the passes would change only the sign of a zero.
        if !planes.clone().any(|plane| plane.shortfall(self.wanted) > 0.0) {
            return self.wanted + 0.0;
        }
        let mut velocity = self.wanted;
        for _ in 0..PASSES {
            for plane in planes.clone() {
                velocity = plane.admit(velocity);
            }
            velocity = limit(velocity, speed);
        }
        velocity
    }
}
