//! Reciprocal velocity obstacles, sampled.
//!
//! A unit scores a fixed fan of velocities round the one that it wants. Each costs more the farther
//! it strays, and the deeper and sooner it would run into each neighbour. Unlike a set of
//! half-planes, a score cannot be infeasible, so a dense crowd takes no other path through the code.

use fearless_simd::dispatch;
use throng_math::{Vec2, max, min, vec2};

use crate::Simd;

/// No more neighbours are minded, however dense the pile.
pub(super) const MOST: usize = 24;
const LANES: usize = 8;

/// Each velocity, with `x` along the wanted one and `y` to its left, and what it costs for straying:
/// straight on, slower, and 10°, 25° and 60° to either side. They are in order of that cost. Left is
/// dearer than right, so that two who meet head-on agree.
const FAN: [(Vec2, f32); 8] = [
    (vec2(1.0, 0.0), 0.0),
    (vec2(0.9848, -0.1736), 0.08),
    (vec2(0.9848, 0.1736), 0.12),
    (vec2(0.7, 0.0), 0.13),
    (vec2(0.9063, -0.4226), 0.19),
    (vec2(0.9063, 0.4226), 0.28),
    (vec2(0.45, -0.78), 0.42),
    (vec2(0.45, 0.78), 0.63),
];

/// A unit looks this many ticks ahead, plus the time that it takes to walk a neighbour's reach.
const HORIZON: f32 = 12.0;
/// That extra time is cut to this, or a unit that creeps would mind what is minutes away.
const MAX_EXTRA_HORIZON: f32 = 60.0;
/// A collision at the horizon counts this much less than one that is happening now.
const FADING: f32 = 0.8;
/// A unit tries to pass at this many times the distance at which it would touch.
const BERTH: f32 = 1.1;
/// Added to a square that is divided by, so that there is never a NaN.
const TINY: f32 = 1e-12;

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
    /// The best velocity among these neighbours, of which the first 24 count. A
    /// [`Crowd`](crate::Crowd) does this for its units.
    #[inline]
    pub fn avoid(&self, neighbours: impl Iterator<Item = Neighbour>, simd: Simd) -> Vec2 {
        self.wanted.rotate(self.choose(neighbours, |_| 0.0, simd))
    }

    /// The best of the fan. `surcharge` adds to the cost of one, and is asked only if that matters.
    #[inline]
    pub(super) fn choose(
        &self,
        neighbours: impl Iterator<Item = Neighbour>,
        surcharge: impl Fn(Vec2) -> f32,
        simd: Simd,
    ) -> Vec2 {
        let mut seen = Seen::default();
        let mut at = 0;
        for Neighbour { offset, velocity, reach, share } in neighbours {
            if at >= MOST {
                break;
            }
            let closing = self.velocity - velocity;
            (seen.x[at], seen.y[at], seen.reach[at]) = (offset.x, offset.y, reach);
            (seen.closing_x[at], seen.closing_y[at]) = (closing.x, closing.y);
            seen.share[at] = share;
            at += 1;
        }
        seen.count = at;
        let ticks_per_metre = 1.0 / self.wanted.length();
        // In a crowd every way runs into someone, and dodging only slows it down.
        let crowding = max(1.0, 2.0 * seen.count as i32 as f32 - 1.0);
        let (mut best, mut least) = (Vec2::X, f32::INFINITY);
        for (way, straying) in FAN {
            // Nothing costs less than its straying, so most choices end after the first.
            if straying * crowding >= least {
                break;
            }
            let change = self.wanted.rotate(way) - self.velocity;
            let danger = match simd.0 {
                Some(level) => dispatch!(level, _simd => seen.danger(change, ticks_per_metre)),
                None => seen.danger(change, ticks_per_metre),
            };
            let cost = straying * crowding + danger;
            let cost = if cost < least { cost + surcharge(way) } else { cost };
            if cost < least {
                (best, least) = (way, cost);
            }
        }
        best
    }
}

/// The neighbours, one array for each property. Spare places have no share, and so are no danger.
#[derive(Default)]
struct Seen {
    x: [f32; MOST],
    y: [f32; MOST],
    closing_x: [f32; MOST],
    closing_y: [f32; MOST],
    reach: [f32; MOST],
    share: [f32; MOST],
    count: usize,
}

impl Seen {
    /// The sum of all dangers after a change of velocity, in an order that no instruction set alters.
    /// It must be inlined, to be compiled for the chosen one.
    #[inline(always)]
    fn danger(&self, change: Vec2, ticks_per_metre: f32) -> f32 {
        let mut sums = [0.0; LANES];
        for batch in 0..self.count.min(MOST).div_ceil(LANES) {
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum += self.danger_of(batch * LANES + lane, change, ticks_per_metre);
            }
        }
        // The barrier keeps the pairs below from deciding how the lanes above are vectorised.
        let [a, b, c, d, e, f, g, h] = std::hint::black_box(sums);
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    /// From 0 for a clear miss to 1 for running straight through one that is touched already.
    #[inline(always)]
    fn danger_of(&self, at: usize, change: Vec2, ticks_per_metre: f32) -> f32 {
        let (to_x, to_y, reach, share) = (self.x[at], self.y[at], self.reach[at], self.share[at]);
        // The neighbour is trusted to answer a change with its own share, up to as much again.
        let gain = 3.0 - max(2.0 * share, 1.0);
        let (x, y) = (self.closing_x[at] + change.x * gain, self.closing_y[at] + change.y * gain);
        let horizon = HORIZON + min(MAX_EXTRA_HORIZON, reach * ticks_per_metre);
        // When the two are nearest.
        let when = min(max(0.0, (to_x * x + to_y * y) / (x * x + y * y + TINY)), horizon);
        let (miss_x, miss_y) = (to_x - x * when, to_y - y * when);
        let berth = BERTH * BERTH * (reach * reach);
        let depth = max(0.0, berth - miss_x * miss_x - miss_y * miss_y);
        // Urgency fades with time, but not for one that is touched already.
        let squared = to_x * to_x + to_y * to_y;
        let (whole, fading) = (squared * horizon, FADING * max(0.0, squared - reach * reach));
        depth * (whole - when * fading) * (min(2.0 * share, 1.0) / (berth * whole + TINY))
    }
}
