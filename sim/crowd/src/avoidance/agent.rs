//! One agent's choice of velocity, with a neighbour in each lane.
//!
//! The agent starts from its preferred velocity, and projects that onto each neighbour's half-plane in turn, a fixed
//! number of times. Unlike a linear program this cannot be infeasible, so a dense crowd needs no special case.

use throng_math::Vec2;

use super::half_plane::{HalfPlanes, Neighbours, length, limit};
use crate::Simd;
use crate::simd::dispatch_vector;

/// Any further neighbours are ignored, however dense the crowd.
pub(super) const MAX_NEIGHBOURS: usize = 24;
/// How many times a velocity is projected onto each half-plane.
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
    /// The agent's share of the avoidance: a half between equals, 1 if the neighbour will not give way, and almost 0 if
    /// the neighbour is light enough to push aside.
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
        let (mut seen, mut count) = ([Neighbours::NONE; MAX_NEIGHBOURS / LANES], 0);
        for neighbour in neighbours.take(MAX_NEIGHBOURS) {
            seen[count / LANES].set(count % LANES, neighbour);
            count += 1;
        }
        match simd.0 {
            Some(level) => dispatch_vector!(level, simd => self.choose(&seen, count)),
            None => self.choose(&seen, count),
        }
    }

    /// This must be inlined, to be compiled for the chosen instructions.
    #[inline(always)]
    fn choose(&self, seen: &[Neighbours<LANES>; MAX_NEIGHBOURS / LANES], count: usize) -> Vec2 {
        let mut planes = [HalfPlanes::<LANES>::NONE; MAX_NEIGHBOURS / LANES];
        let speed = length(self.wanted);
        for (planes, seen) in planes.iter_mut().zip(seen).take(count.div_ceil(LANES)) {
            *planes = seen.planes(|_| self.velocity, |_| speed, |_| true);
        }
        let planes = (0..count).rev().map(|at| planes[at / LANES].get(at % LANES));
        // Most agents have a clear path, and the passes would change only the sign of a zero.
        if !planes.clone().any(|plane| plane.violation(self.wanted) > 0.0) {
            return self.wanted + 0.0;
        }
        let mut velocity = self.wanted;
        for _ in 0..PASSES {
            for plane in planes.clone() {
                velocity = plane.project(velocity);
            }
            velocity = limit(velocity, speed);
        }
        velocity
    }
}
