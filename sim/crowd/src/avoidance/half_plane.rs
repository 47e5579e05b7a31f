//! The half-plane of velocities that one neighbour leaves an agent: van den Berg's optimal
//! reciprocal collision avoidance (ORCA).
//!
//! Nothing here branches, so a loop over lanes is vectorised, and each lane gets the bits that it
//! would get alone.

use std::hint::select_unpredictable as select;

use throng_math::{Vec2, max, min, vec2};

use super::Neighbour;

/// An agent looks this many ticks ahead, plus the time that it takes to walk a neighbour's reach.
const HORIZON_TICKS: f32 = 12.0;
/// The limit of that extra time. Without it, a very slow agent would avoid units that are minutes away.
const MAX_EXTRA_HORIZON: f32 = 60.0;
/// An agent tries to pass at this multiple of the touching distance: the *safe distance*.
const SAFETY_FACTOR: f32 = 1.1;
/// Two agents within the safe distance remove this fraction of the overlap in a tick.
const SEPARATION_RATE: f32 = 0.5;
/// The side to pass on is biased to the right by this slope, so that two agents that meet head-on agree.
const KEEP_RIGHT: f32 = 0.1;
/// Added to divisors, so that there is never a NaN.
const TINY: f32 = 1e-20;

/// The velocities whose dot product with `normal` is at least `least`.
#[derive(Clone, Copy, Debug)]
pub(super) struct HalfPlane {
    /// Shorter than 1 for a neighbour that can be pushed aside, which then has little effect.
    normal: Vec2,
    least: f32,
}

impl HalfPlane {
    /// The plane that faces along `outward`, and touches the closing velocities that collide.
    #[inline(always)]
    fn new(velocity: Vec2, neighbour: Neighbour, rate: f32, outward: Vec2) -> Self {
        let Neighbour { offset, reach, share, .. } = neighbour;
        let (closing, weight) = (velocity - neighbour.velocity, min(1.0, 2.0 * share));
        let normal = outward * (weight / (outward.length_squared() + TINY).sqrt());
        let depth =
            (normal.dot(offset) + SAFETY_FACTOR * reach * weight) * rate - normal.dot(closing);
        Self { normal, least: normal.dot(velocity) + share * depth }
    }

    /// How far a velocity lies outside.
    #[inline(always)]
    pub fn violation(&self, velocity: Vec2) -> f32 {
        max(0.0, self.least - self.normal.dot(velocity))
    }

    /// A velocity, moved straight toward the plane if it lies outside.
    #[inline(always)]
    pub fn project(&self, velocity: Vec2) -> Vec2 {
        velocity + self.normal * self.violation(velocity)
    }
}

/// The squared length of the tangent from an agent to the circle of the safe distance. Negative inside the circle.
#[inline(always)]
fn clearance(Neighbour { offset, reach, .. }: Neighbour) -> f32 {
    offset.length_squared() - (SAFETY_FACTOR * reach) * (SAFETY_FACTOR * reach)
}

/// One over the ticks for which an agent that wants this speed must miss a neighbour.
#[inline(always)]
fn rate(speed: f32, neighbour: Neighbour) -> f32 {
    let sight = HORIZON_TICKS * speed + min(MAX_EXTRA_HORIZON * speed, neighbour.reach);
    select(clearance(neighbour) > 0.0, speed / (sight + TINY), SEPARATION_RATE)
}

/// The closing velocities that collide are a cone with a round tip. This points out of the tip or
/// a side, whichever is nearest, and has any length.
#[inline(always)]
fn outward(velocity: Vec2, neighbour: Neighbour, rate: f32) -> Vec2 {
    let (offset, clearance) = (neighbour.offset, clearance(neighbour));
    let (closing, safe_distance) = (velocity - neighbour.velocity, SAFETY_FACTOR * neighbour.reach);
    let from_tip = closing - closing.perp() * KEEP_RIGHT - offset * rate;
    let along = from_tip.dot(offset);
    let is_by_tip =
        along * along.abs() < -safe_distance * safe_distance * from_tip.length_squared();
    let tangent = max(0.0, clearance).sqrt();
    let tangent = select(offset.perp_dot(from_tip) > 0.0, tangent, -tangent);
    pick((clearance > 0.0) & !is_by_tip, offset.perp() * tangent - offset * safe_distance, from_tip)
}

/// Clamps a velocity to a speed. A zero comes out positive, whether or not unused planes were added to it.
#[inline(always)]
pub(super) fn limit(velocity: Vec2, speed: f32) -> Vec2 {
    // 0 / 0 is NaN, for which `min` returns 1.
    velocity * min(1.0, speed / length(velocity)) + 0.0
}

/// `Vec2::length` takes its root in assembly that is not vectorised, and that stalls among AVX code.
#[inline(always)]
pub(super) fn length(vector: Vec2) -> f32 {
    vector.length_squared().sqrt()
}

#[inline(always)]
fn pick(condition: bool, yes: Vec2, no: Vec2) -> Vec2 {
    vec2(select(condition, yes.x, no.x), select(condition, yes.y, no.y))
}

/// `N` neighbours, one array for each property.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(super) struct Neighbours<const N: usize>([[f32; N]; 6]);

impl<const N: usize> Neighbours<N> {
    pub const NONE: Self = Self([[0.0; N]; 6]);

    #[inline(always)]
    pub fn set(&mut self, lane: usize, Neighbour { offset, velocity, reach, share }: Neighbour) {
        let values = [offset.x, offset.y, velocity.x, velocity.y, reach, share];
        for (property, value) in self.0.iter_mut().zip(values) {
            property[lane] = value;
        }
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> Neighbour {
        let [x, y, velocity_x, velocity_y, reach, share] = &self.0;
        Neighbour {
            offset: vec2(x[lane], y[lane]),
            velocity: vec2(velocity_x[lane], velocity_y[lane]),
            reach: reach[lane],
            share: share[lane],
        }
    }

    /// The half-plane of each lane, given its agent's velocity and preferred speed. An unused lane allows every
    /// velocity.
    #[inline(always)]
    pub fn planes(
        &self,
        velocity: impl Fn(usize) -> Vec2,
        speed: impl Fn(usize) -> f32,
        is_used: impl Fn(usize) -> bool,
    ) -> HalfPlanes<N> {
        // In one loop, the roots and quotients make a chain too long to overlap with the next.
        let (mut rates, mut x, mut y, mut planes) =
            ([0.0; N], [0.0; N], [0.0; N], HalfPlanes::NONE);
        for (lane, slot) in rates.iter_mut().enumerate() {
            *slot = rate(speed(lane), self.get(lane));
        }
        for lane in 0..N {
            (x[lane], y[lane]) = outward(velocity(lane), self.get(lane), rates[lane]).into();
        }
        for lane in 0..N {
            let outward = vec2(x[lane], y[lane]);
            let plane = HalfPlane::new(velocity(lane), self.get(lane), rates[lane], outward);
            planes.set(lane, plane, is_used(lane));
        }
        planes
    }
}

/// `N` planes, one array for each property.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(super) struct HalfPlanes<const N: usize>([[f32; N]; 3]);

impl<const N: usize> HalfPlanes<N> {
    pub const NONE: Self = Self([[0.0; N]; 3]);

    #[inline(always)]
    fn set(&mut self, lane: usize, HalfPlane { normal, least }: HalfPlane, used: bool) {
        let values = [normal.x, normal.y, least];
        for (property, value) in self.0.iter_mut().zip(values) {
            property[lane] = select(used, value, 0.0);
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> HalfPlane {
        let [x, y, least] = &self.0;
        HalfPlane { normal: vec2(x[lane], y[lane]), least: least[lane] }
    }
}
