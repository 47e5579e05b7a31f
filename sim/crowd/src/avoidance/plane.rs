//! The half-plane of velocities that one neighbour leaves an agent: van den Berg's optimal
//! reciprocal collision avoidance (ORCA).
//!
//! Nothing here branches, so a loop over lanes is vectorised, and each lane gets the bits that it
//! would get alone.

use std::hint::select_unpredictable as select;

use throng_math::{Vec2, max, min, vec2};

use super::Neighbour;

/// An agent looks this many ticks ahead, plus the time that it takes to walk a neighbour's reach.
const HORIZON: f32 = 12.0;
/// That extra time is cut to this, or one that creeps would mind what is minutes away.
const MAX_EXTRA_HORIZON: f32 = 60.0;
/// It tries to pass at this many times the distance at which it would touch.
const BERTH: f32 = 1.1;
/// Two that are closer than that part by this share of the shortfall in a tick.
const PARTING: f32 = 0.5;
/// The side to pass on is chosen as if it bore right by this slope, so two who meet head-on agree.
const KEEP_RIGHT: f32 = 0.1;
/// Added to what is divided by, so that there is never a NaN.
const TINY: f32 = 1e-20;

/// The velocities whose dot product with `normal` is at least `least`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    /// Shorter than 1 for a neighbour that can be pushed aside, so that it is hardly heeded.
    normal: Vec2,
    least: f32,
}

impl Plane {
    /// `speed` is the length of the velocity that the agent wants.
    #[inline(always)]
    fn new(velocity: Vec2, speed: f32, neighbour: Neighbour) -> Self {
        let Neighbour { offset, reach, share, .. } = neighbour;
        let (closing, berth) = (velocity - neighbour.velocity, BERTH * reach);
        let clearance = offset.length_squared() - berth * berth;
        let is_clear = clearance > 0.0;
        let sight = HORIZON * speed + min(MAX_EXTRA_HORIZON * speed, reach);
        let rate = select(is_clear, speed / (sight + TINY), PARTING);

        // The closing velocities that collide are a cone with a round tip. The plane touches the
        // tip or a side, whichever is nearest.
        let from_tip = closing - closing.perp() * KEEP_RIGHT - offset * rate;
        let along = from_tip.dot(offset);
        let is_by_tip = along * along.abs() < -berth * berth * from_tip.length_squared();
        let is_by_side = is_clear & !is_by_tip;
        let tangent = max(0.0, clearance).sqrt();
        let tangent = select(offset.perp_dot(from_tip) > 0.0, tangent, -tangent);
        let normal = pick(is_by_side, offset.perp() * tangent - offset * berth, from_tip);
        let heed = min(1.0, 2.0 * share);
        let normal = normal * (heed / (normal.length_squared() + TINY).sqrt());

        let depth = (normal.dot(offset) + berth * heed) * rate - normal.dot(closing);
        Self { normal, least: normal.dot(velocity) + share * depth }
    }

    /// How far a velocity lies outside.
    #[inline(always)]
    pub fn shortfall(&self, velocity: Vec2) -> f32 {
        max(0.0, self.least - self.normal.dot(velocity))
    }

    /// A velocity, moved straight toward the plane if it lies outside.
    #[inline(always)]
    pub fn admit(&self, velocity: Vec2) -> Vec2 {
        velocity + self.normal * self.shortfall(velocity)
    }
}

/// A velocity, cut to a speed. A zero comes out positive, whether or not spare planes added to it.
#[inline(always)]
pub(super) fn limit(velocity: Vec2, speed: f32) -> Vec2 {
    // NaN, from two zeros, cuts nothing.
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

    /// The plane that one of them leaves an agent with this velocity, that wants this speed.
    #[inline(always)]
    pub fn plane(&self, lane: usize, velocity: Vec2, speed: f32) -> Plane {
        let [x, y, velocity_x, velocity_y, reach, share] = &self.0;
        let neighbour = Neighbour {
            offset: vec2(x[lane], y[lane]),
            velocity: vec2(velocity_x[lane], velocity_y[lane]),
            reach: reach[lane],
            share: share[lane],
        };
        Plane::new(velocity, speed, neighbour)
    }
}

/// `N` planes, one array for each property.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(super) struct Planes<const N: usize>([[f32; N]; 3]);

impl<const N: usize> Planes<N> {
    pub const NONE: Self = Self([[0.0; N]; 3]);

    /// A lane that is not `used` admits every velocity.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, Plane { normal, least }: Plane, used: bool) {
        let values = [normal.x, normal.y, least];
        for (property, value) in self.0.iter_mut().zip(values) {
            property[lane] = select(used, value, 0.0);
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Plane {
        let [x, y, least] = &self.0;
        Plane { normal: vec2(x[lane], y[lane]), least: least[lane] }
    }
}
