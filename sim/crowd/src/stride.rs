//! How long a step a unit takes: what its legs can do, and what the crowd allows.
//!
//! A few contact iterations cannot hold back a deep crowd, so the crowd does not push. Each unit
//! slows as the pressure against it rises, and stands well before it would crush anyone.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use throng_math::Vec2;

use crate::lanes::{LANES, Vectors, max, min};
use crate::space::Class;
use crate::{Gait, Method, Turn};

/// A unit stands when the pressure against it reaches this share of the least radius in its tier.
const YIELD_AT: f32 = 0.22;
/// Gauss-Seidel leaves less overlap under the same load, and passes the rest on to those at a wall.
const STIFFER: f32 = 1.5;
/// It keeps its full speed up to this restraint. Without some shoving, a door would run half empty.
const SHOVE: f32 = 0.45;
/// The pressure that it heeds falls by at most this share of that limit for each least radius in
/// its step, so that it feels the crowd before it is deep in it.
const EASING: f32 = 0.14;
/// How much more than in [`Pressure::against`] it matters which way a unit is pushed. One with room
/// ahead must go on though it is squeezed from the sides, or an arch would form across a door.
const DIRECTEDNESS: f32 = 2.0;
/// Whichever way it is pushed, it heeds this share of the squeeze.
const LEAST_SQUEEZE: f32 = 0.6;
/// The weight of a wall's push, beside that of a neighbour's overlap.
const WALL: f32 = 0.7;
/// A unit at rest is not moved by less than this share of its radius in a tick.
const FOOTING: f32 = 0.004;

/// What follows from a gait and the tier that it is in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub gait: Gait,

    turn: Turn,
    /// The restraint for each metre of pressure.
    caution: f32,
    /// The most by which restraint falls in a tick.
    easing: f32,
}

impl Stride {
    pub fn new(gait: Gait, class: &Class, method: Method) -> Self {
        let stiffness = if method == Method::GaussSeidel { STIFFER } else { 1.0 };
        // For its width, a heavy unit presses harder at the same overlap, so it must yield sooner.
        let lightness =
            throng_math::max(1.0 / 16.0, gait.inverse_mass * gait.radius / class.lightness);
        Self {
            gait,
            turn: Turn::new(gait.turn),
            caution: stiffness / (YIELD_AT * class.least_radius * lightness.sqrt()),
            easing: throng_math::min(1.0, EASING * class.least_radius / gait.speed),
        }
    }
}

/// The stride of the unit in each lane.
pub(crate) struct Strides<'a, S: Simd> {
    pub each: [&'a Stride; LANES],
    pub radius: f32x8<S>,
    zero: f32x8<S>,
    one: f32x8<S>,
    speed: f32x8<S>,
    acceleration: f32x8<S>,
    braking: f32x8<S>,
    turn: Vectors<S>,
    caution: f32x8<S>,
    easing: f32x8<S>,
}

impl<'a, S: Simd> Strides<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, each: [&'a Stride; LANES]) -> Self {
        Self {
            each,
            radius: f32x8::from_fn(simd, |lane| each[lane].gait.radius),
            zero: f32x8::splat(simd, 0.0),
            one: f32x8::splat(simd, 1.0),
            speed: f32x8::from_fn(simd, |lane| each[lane].gait.speed),
            acceleration: f32x8::from_fn(simd, |lane| each[lane].gait.acceleration),
            braking: f32x8::from_fn(simd, |lane| each[lane].gait.braking),
            turn: Vectors::of(simd, &each, |it| Vec2::new(it.turn.cosine, it.turn.sine)),
            caution: f32x8::from_fn(simd, |lane| each[lane].caution),
            easing: f32x8::from_fn(simd, |lane| each[lane].easing),
        }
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

    /// The share of its speed that a unit wants. It walks the way that it faces, and only as fast as
    /// that takes it where it wants to go.
    #[inline(always)]
    pub fn share(&self, facing: Vectors<S>, heading: Vectors<S>) -> Vectors<S> {
        facing * max(self.zero, facing.dot(heading))
    }

    /// A velocity, changed toward a share of the speed that the unit is allowed.
    #[inline(always)]
    pub fn reach_for(
        &self,
        share: Vectors<S>,
        velocity: Vectors<S>,
        restraint: f32x8<S>,
    ) -> Vectors<S> {
        let pace = min(self.one, (self.one - restraint) * (1.0 / (1.0 - SHOVE)));
        let allowed = self.speed * pace;
        let target = share * allowed;
        let change = target - velocity;
        let limit = change.dot(velocity).simd_lt(self.zero).select(self.braking, self.acceleration);
        // NaN, from no change, leaves nothing undone.
        let undone = max(self.zero, self.one - limit / change.length_squared().sqrt());
        // Running into a crowd stops a unit faster than its brakes could.
        let is_checked =
            pace.simd_lt(self.one) & velocity.length_squared().simd_gt(allowed * allowed);
        target - change * is_checked.select(self.zero, undone)
    }

    /// Whether a unit ignores a push. Without such friction, a large camp would creep for minutes.
    /// One that is pressed hard has none, so that no crush can last.
    #[inline(always)]
    pub fn holds_its_ground(
        &self,
        push: Vectors<S>,
        velocity: Vectors<S>,
        restraint: f32x8<S>,
    ) -> mask32x8<S> {
        let least = self.radius * FOOTING;
        let is_slight = push.length_squared().simd_lt(least * least);
        is_slight & velocity.length_squared().simd_eq(self.zero) & restraint.simd_lt(self.one)
    }

    /// The restraint of a unit that bore a [`Pressure`](crate::Pressure), and that a wall then moved
    /// by `rebound`.
    #[inline(always)]
    pub fn restraint(
        &self,
        last: f32x8<S>,
        facing: Vectors<S>,
        (push, load): (Vectors<S>, f32x8<S>),
        rebound: f32x8<S>,
    ) -> f32x8<S> {
        let against = (load - push.dot(facing) * DIRECTEDNESS) * 0.5;
        let ahead = max(load * (0.5 * LEAST_SQUEEZE), against);
        // A wall counts only as far as neighbours press too, so it never slows a unit that is alone.
        let felt = ahead + min(load, rebound) * WALL;
        max(min(self.one, felt * self.caution), last - self.easing)
    }
}
