//! The rules of locomotion: how a unit turns and accelerates, and how crowd pressure slows it.
//!
//! A few contact iterations cannot hold back a deep crowd, so units must not push hard. Each unit's *restraint* rises
//! with the pressure against it, and stops the unit well before it would crush another.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use throng_math::Vec2;

use crate::lanes::{LANES, Vectors, max, min, store};
use crate::space::{Tier, TierParams};
use crate::{Ball, Gait, Method, Turn};

/// A unit stands when the pressure against it reaches this share of the least radius in its tier, or in one that it outruns.
const STOP_PRESSURE: f32 = 0.22;
/// Gauss-Seidel leaves less overlap under the same load, and passes the rest on to the units at a wall.
const GAUSS_SEIDEL_STIFFNESS: f32 = 1.5;
/// So do the extra iterations of a tier of fast units. With this factor, a block of them shoves a line as hard as a
/// block of slow ones does.
const FAST_TIER_STIFFNESS: f32 = 6.0;
/// A unit keeps its full speed up to this restraint. Without some pushing, a door would run half empty.
const FULL_SPEED_RESTRAINT: f32 = 0.45;
/// Restraint falls by at most this much for each least radius that a full step covers. So a fast unit still reacts to a
/// crowd before it is deep in it.
const RECOVERY: f32 = 0.14;
/// The weight of the push's direction, relative to `Pressure::against`. A unit with room ahead must go on though it is
/// squeezed from the sides, or an arch would form across a door.
const DIRECTION_WEIGHT: f32 = 2.0;
/// At least this fraction of the load counts, whatever the direction of the push.
const MIN_LOAD_WEIGHT: f32 = 0.6;
/// The weight of a wall's push, relative to a neighbour's overlap.
const WALL_WEIGHT: f32 = 0.7;
/// A unit at rest is not moved by less than this share of its radius in a tick.
const STATIC_FRICTION: f32 = 0.004;

/// The constants that follow from a gait and its tier.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GaitParams {
    pub gait: Gait,
    turn: Turn,
    /// The restraint for each metre of pressure.
    sensitivity: f32,
    /// The most by which restraint falls in a tick.
    recovery: f32,
}

impl GaitParams {
    pub fn new(gait: Gait, params: &TierParams, tiers: &[Tier], method: Method) -> Self {
        let own = if method == Method::GaussSeidel { GAUSS_SEIDEL_STIFFNESS } else { 1.0 };
        // A unit that only its speed has put in another tier must press no harder for that.
        let (mut stiffness, mut radius, mut lightest) =
            (own, params.least_radius, params.lightness);
        for other in tiers.iter().map(|tier| &tier.params).filter(|other| params.outruns(other)) {
            stiffness = own * FAST_TIER_STIFFNESS;
            radius = throng_math::min(radius, other.least_radius);
            lightest = throng_math::max(lightest, other.lightness);
        }
        // For its width, a heavy unit presses harder at the same overlap, so it must yield sooner.
        let lightness = throng_math::max(1.0 / 16.0, gait.inverse_mass * gait.radius / lightest);
        Self {
            gait,
            turn: Turn::new(gait.turn),
            sensitivity: stiffness / (STOP_PRESSURE * radius * lightness.sqrt()),
            recovery: throng_math::min(1.0, RECOVERY * params.least_radius / gait.speed),
        }
    }
}

/// The [`GaitParams`] of the unit in each lane.
pub(crate) struct GaitLanes<'a, S: Simd> {
    pub each: [&'a GaitParams; LANES],
    pub radius: f32x8<S>,
    inverse_mass: f32x8<S>,
    zero: f32x8<S>,
    one: f32x8<S>,
    speed: f32x8<S>,
    acceleration: f32x8<S>,
    braking: f32x8<S>,
    turn: Vectors<S>,
    sensitivity: f32x8<S>,
    recovery: f32x8<S>,
}

impl<'a, S: Simd> GaitLanes<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, each: [&'a GaitParams; LANES]) -> Self {
        Self {
            each,
            radius: f32x8::from_fn(simd, |lane| each[lane].gait.radius),
            inverse_mass: f32x8::from_fn(simd, |lane| each[lane].gait.inverse_mass),
            zero: f32x8::splat(simd, 0.0),
            one: f32x8::splat(simd, 1.0),
            speed: f32x8::from_fn(simd, |lane| each[lane].gait.speed),
            acceleration: f32x8::from_fn(simd, |lane| each[lane].gait.acceleration),
            braking: f32x8::from_fn(simd, |lane| each[lane].gait.braking),
            turn: Vectors::of(simd, &each, |it| Vec2::new(it.turn.cosine, it.turn.sine)),
            sensitivity: f32x8::from_fn(simd, |lane| each[lane].sensitivity),
            recovery: f32x8::from_fn(simd, |lane| each[lane].recovery),
        }
    }

    /// Writes the units as contacts see them. `factors` is from `Course::girth_and_give`.
    #[inline(always)]
    pub fn store_balls(&self, balls: &mut [Ball], positions: [Vec2; LANES], factors: Vectors<S>) {
        let sizes = Vectors {
            x: self.radius * factors.x,
            y: max(self.zero, self.inverse_mass * factors.y),
        }
        .to_array();
        store(balls, 0, |lane, ball| {
            *ball = Ball {
                position: positions[lane],
                radius: sizes[lane].x,
                inverse_mass: sizes[lane].y,
            }
        });
    }

    /// [`turn_toward`](crate::turn_toward) a heading that is not zero.
    #[inline(always)]
    pub fn turn(&self, facing: Vectors<S>, heading: Vectors<S>) -> Vectors<S> {
        let wanted = heading * (self.one / heading.length_squared().sqrt());
        let Vectors { x: cosine, y: sine } = self.turn;
        let sine = facing.perp_dot(wanted).simd_gt(self.zero).select(sine, -sine);
        let turned = facing.rotate(Vectors { x: cosine, y: sine });
        let turned = turned * (turned.length_squared() * -0.5 + 1.5);
        Vectors::pick(facing.dot(wanted).simd_ge(cosine), wanted, turned)
    }

    /// The fraction of its speed that a unit wants, as a vector: its heading, projected onto its facing, and never
    /// backward.
    #[inline(always)]
    pub fn share(&self, facing: Vectors<S>, heading: Vectors<S>) -> Vectors<S> {
        facing * max(self.zero, facing.dot(heading))
    }

    /// Accelerates or brakes toward `share` of the speed that the unit's restraint allows.
    #[inline(always)]
    pub fn accelerate(
        &self,
        share: Vectors<S>,
        velocity: Vectors<S>,
        restraint: f32x8<S>,
    ) -> Vectors<S> {
        let pace = min(self.one, (self.one - restraint) * (1.0 / (1.0 - FULL_SPEED_RESTRAINT)));
        let allowed = self.speed * pace;
        let target = share * allowed;
        let change = target - velocity;
        let limit = change.dot(velocity).simd_lt(self.zero).select(self.braking, self.acceleration);
        // A change of zero can give NaN, for which `max` returns 0.
        let remaining = max(self.zero, self.one - limit / change.length_squared().sqrt());
        // Running into a crowd stops a unit faster than its brakes could.
        let is_blocked =
            pace.simd_lt(self.one) & velocity.length_squared().simd_gt(allowed * allowed);
        target - change * is_blocked.select(self.zero, remaining)
    }

    /// Whether static friction cancels a push. Without it, a large camp would creep for minutes. A unit at full
    /// restraint has no friction, so that no crush can last.
    #[inline(always)]
    pub fn resists(
        &self,
        push: Vectors<S>,
        velocity: Vectors<S>,
        restraint: f32x8<S>,
    ) -> mask32x8<S> {
        let least = self.radius * STATIC_FRICTION;
        let is_slight = push.length_squared().simd_lt(least * least);
        is_slight & velocity.length_squared().simd_eq(self.zero) & restraint.simd_lt(self.one)
    }

    /// The new restraint of a unit under a [`Pressure`](crate::Pressure), which a wall then moved by `rebound`.
    #[inline(always)]
    pub fn restraint(
        &self,
        last: f32x8<S>,
        facing: Vectors<S>,
        (push, load): (Vectors<S>, f32x8<S>),
        rebound: f32x8<S>,
    ) -> f32x8<S> {
        let against = (load - push.dot(facing) * DIRECTION_WEIGHT) * 0.5;
        let ahead = max(load * (0.5 * MIN_LOAD_WEIGHT), against);
        // A wall counts only as far as neighbours press too, so it never slows a unit that is alone.
        let pressure = ahead + min(load, rebound) * WALL_WEIGHT;
        max(min(self.one, pressure * self.sensitivity), last - self.recovery)
    }
}
