//! Reciprocal velocity obstacles, sampled.
//!
//! A unit scores a fixed fan of velocities round the one that it wants. Each costs more the farther
//! it strays, and the deeper and sooner it would run into each neighbour. Unlike a set of
//! half-planes, a score cannot be infeasible, so a dense crowd takes no other path through the code.

use fearless_simd::dispatch;
use throng_math::{Vec2, max, min, vec2};

use crate::Simd;

pub(super) const LANES: usize = 8;

/// Each velocity, with `x` along the wanted one and `y` to its left: straight on; 10°, 25° and 60°
/// to either side; and slower.
pub(super) const FAN: [Vec2; LANES] = [
    vec2(1.0, 0.0),
    vec2(0.9848, -0.1736),
    vec2(0.9848, 0.1736),
    vec2(0.9063, -0.4226),
    vec2(0.9063, 0.4226),
    vec2(0.45, -0.78),
    vec2(0.45, 0.78),
    vec2(0.7, 0.0),
];
/// What each costs for straying. Left is dearer than right, so that two who meet head-on agree.
const STRAYING: [f32; LANES] = [0.0, 0.08, 0.12, 0.19, 0.28, 0.42, 0.63, 0.13];

/// A unit looks this many ticks ahead, plus the time that it takes to walk a neighbour's reach.
const HORIZON: f32 = 12.0;
/// That extra time is cut to this, or a unit that creeps would mind what is minutes away.
const MAX_EXTRA_HORIZON: f32 = 60.0;
/// A collision at the horizon counts this much less than one that is happening now.
const FADING: f32 = 0.8;
/// A unit tries to pass at this many times the distance at which it would touch.
const BERTH: f32 = 1.1;

/// A unit that is choosing its velocity, in metres a tick.
#[derive(Clone, Copy, Debug)]
pub struct Agent {
    /// The velocity that it would have if it were alone.
    pub wanted: Vec2,
    /// The velocity that its neighbours see.
    pub velocity: Vec2,
}

/// Another unit, as an [`Agent`] sees it.
#[derive(Clone, Copy, Debug)]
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

impl Agent {
    /// The best velocity among these neighbours. A [`Crowd`](crate::Crowd) does this for its units.
    #[inline]
    pub fn avoid(&self, neighbours: impl ExactSizeIterator<Item = Neighbour>, simd: Simd) -> Vec2 {
        self.wanted.rotate(FAN[cheapest(&self.costs(neighbours, simd))])
    }

    /// The cost of each velocity of the fan.
    #[inline]
    pub(super) fn costs(
        &self,
        neighbours: impl ExactSizeIterator<Item = Neighbour>,
        simd: Simd,
    ) -> [f32; LANES] {
        match simd.0 {
            Some(level) => dispatch!(level, _simd => self.score(neighbours)),
            None => self.score(neighbours),
        }
    }

    /// Each lane is a velocity and meets the neighbours in order, so any width gives the same bits.
    /// It must be inlined, to be compiled for the chosen instructions.
    #[inline(always)]
    fn score(&self, neighbours: impl ExactSizeIterator<Item = Neighbour>) -> [f32; LANES] {
        let (mut costs, mut change_x, mut change_y) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
        // In a crowd every way runs into someone, and dodging only slows it down.
        let crowding = (2 * neighbours.len().max(1) - 1) as f32;
        for lane in 0..LANES {
            let change = self.wanted.rotate(FAN[lane]) - self.velocity;
            (change_x[lane], change_y[lane]) = (change.x, change.y);
            costs[lane] = STRAYING[lane] * crowding;
        }
        let ticks_per_metre = 1.0 / self.wanted.length();
        for Neighbour { offset, velocity, reach, share } in neighbours {
            let closing = self.velocity - velocity;
            // The neighbour is trusted to answer a change with its own share, up to as much again.
            let (gain, weight) = (1.0 / max(share, 0.5), min(2.0 * share, 1.0));
            let horizon = HORIZON + min(reach * ticks_per_metre, MAX_EXTRA_HORIZON);
            let per_area = 1.0 / (BERTH * BERTH * reach * reach);
            // One that is touched already is urgent, however long it would take to reach its centre.
            let squared = offset.length_squared();
            let fading = max(0.0, FADING * (squared - reach * reach) / (squared * horizon));
            for lane in 0..LANES {
                let (x, y) = (closing.x + change_x[lane] * gain, closing.y + change_y[lane] * gain);
                // When the two are nearest. NaN, from two that keep their distance, becomes now.
                let when = min(max(0.0, (offset.x * x + offset.y * y) / (x * x + y * y)), horizon);
                let (miss_x, miss_y) = (offset.x - x * when, offset.y - y * when);
                let depth = max(0.0, 1.0 - (miss_x * miss_x + miss_y * miss_y) * per_area);
                costs[lane] += depth * (1.0 - when * fading) * weight;
            }
        }
        costs
    }
}

/// The first lane with the least cost.
#[inline]
pub(super) fn cheapest(costs: &[f32; LANES]) -> usize {
    let least = costs.iter().copied().fold(f32::INFINITY, min);
    let lanes = (0..LANES).fold(0_u32, |bits, lane| bits | u32::from(costs[lane] == least) << lane);
    lanes.trailing_zeros() as usize % LANES
}
