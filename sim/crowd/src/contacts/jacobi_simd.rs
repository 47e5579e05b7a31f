//! One Jacobi iteration, with as many balls at a time as a vector holds.
//!
//! Each lane is a ball. A window of consecutive candidates slides past the lanes, one rank at a time. Rows of a
//! crowd are about equally dense, so the lanes reach their own candidates at about the same time. A lane adds zero for
//! a ball that is not its candidate or does not touch it.

use std::ops::Range;

use fearless_simd::prelude::*;
use throng_math::Vec2;

use super::jacobi::{Output, solve_balls};
use super::pair::MIN_INVERSE_MASS;
use super::plan::Plan;
use super::{Balls, Pressure};
use crate::Grid;
use crate::grid::{COLUMNS_IN_CELL, Key};
use crate::lanes::native_lanes;

/// Solves the balls of a band. `WITH_PRESSURE` says whether the output has pressures.
#[inline(always)]
pub(super) fn solve_band<S: Simd, const WITH_PRESSURE: bool>(
    simd: S,
    grid: &Grid,
    ranks: Range<usize>,
    balls: &Balls,
    plan: &Plan,
    output: &mut Output<'_>,
) {
    // With slices of one length, a load needs only one bounds check.
    let (keys, length) = (&grid.points.keys[..], grid.points.keys.len());
    let Balls { x, y, radius, inverse_mass, .. } = balls;
    let [x, y, radius, inverse_mass] = [x, y, radius, inverse_mass].map(|all| &all[..length]);
    let columns = Columns { x, y, radius, inverse_mass, keys };
    for (first, steps) in ranks.clone().step_by(native_lanes::<S>()).zip(plan.batches()) {
        let (batch, own) =
            (first..ranks.end.min(first + native_lanes::<S>()), columns.load(simd, first));
        let mut sums = Sums::new(simd);
        for &step in steps.unwrap_or_default() {
            let other = columns.load(simd, first.wrapping_add_signed(step.into()));
            sums.add_contacts::<WITH_PRESSURE>(simd, &own, &other);
        }
        // Piles, fixed balls and balls on one point are rare, and are left to the scalar path.
        if steps.is_some() && sums.are_regular(&own, batch.len()) {
            sums.store(simd, &own, first - ranks.start, output);
        } else {
            solve_balls(grid, batch, balls, output);
        }
    }
}

struct Columns<'a> {
    x: &'a [f32],
    y: &'a [f32],
    radius: &'a [f32],
    inverse_mass: &'a [f32],
    keys: &'a [i32],
}

/// Balls with consecutive ranks.
struct Batch<S: Simd> {
    x: S::f32s,
    y: S::f32s,
    radius: S::f32s,
    inverse_mass: S::f32s,
    keys: S::i32s,
}

impl Columns<'_> {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> Batch<S> {
        let ranks = first..first + native_lanes::<S>();
        Batch {
            x: S::f32s::from_slice(simd, &self.x[ranks.clone()]),
            y: S::f32s::from_slice(simd, &self.y[ranks.clone()]),
            radius: S::f32s::from_slice(simd, &self.radius[ranks.clone()]),
            inverse_mass: S::f32s::from_slice(simd, &self.inverse_mass[ranks.clone()]),
            keys: S::i32s::from_slice(simd, &self.keys[ranks]),
        }
    }
}

/// The sums of each lane's contacts so far.
struct Sums<S: Simd> {
    push_x: S::f32s,
    push_y: S::f32s,
    lengths: S::f32s,
    depth: S::f32s,
    contacts: S::i32s,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let (zero, contacts) = (S::f32s::splat(simd, 0.0), S::i32s::splat(simd, 0));
        Self { push_x: zero, push_y: zero, lengths: zero, depth: zero, contacts }
    }

    /// `Contact::between`, in each lane where `other` is one of the ball's candidates.
    #[inline(always)]
    #[expect(clippy::disallowed_methods, reason = "the least of two integers is portable")]
    fn add_contacts<const WITH_PRESSURE: bool>(
        &mut self,
        simd: S,
        own: &Batch<S>,
        other: &Batch<S>,
    ) {
        // A candidate's key is at most two rows and two cells past the lowest key of the neighbourhood.
        let (corner, span) = (Key::new(1, COLUMNS_IN_CELL).0, Key::new(2, 2 * COLUMNS_IN_CELL).0);
        let apart = other.keys - (own.keys - corner);
        let within =
            apart.bitcast::<S::u16s>().min(S::i32s::splat(simd, span).bitcast::<S::u16s>());
        let is_candidate = apart.simd_eq(within.bitcast::<S::i32s>());

        let (x, y, reach) = (own.x - other.x, own.y - other.y, own.radius + other.radius);
        let (squared, zero) = (x * x + y * y, S::f32s::splat(simd, 0.0));
        let touching = is_candidate & squared.simd_lt(reach * reach);
        let length = squared.sqrt();
        let depth = reach - length;
        let scale = depth / (length * (own.inverse_mass + other.inverse_mass));
        let scale = touching.select(scale, zero);
        self.push_x += x * scale;
        self.push_y += y * scale;
        if WITH_PRESSURE {
            self.depth += touching.select(depth, zero);
            self.lengths += length * scale;
        }
        // A true lane is -1.
        self.contacts -= touching.to_vector();
    }

    /// Whether the sums of the first `lanes` lanes are valid. Two balls on one point divide by zero, which shows in the
    /// push, and `add_contacts` does not skip pairs that cannot move.
    #[inline(always)]
    fn are_regular(&self, own: &Batch<S>, lanes: usize) -> bool {
        let regular =
            (self.push_x + self.push_y).is_finite() & own.inverse_mass.simd_ge(MIN_INVERSE_MASS);
        !regular.to_bitmask() & ((1 << lanes) - 1) == 0
    }

    #[inline(always)]
    #[expect(clippy::disallowed_methods, reason = "the greatest of two integers is portable")]
    fn store(&self, simd: S, own: &Batch<S>, at: usize, output: &mut Output<'_>) {
        let contacts: S::f32s = self.contacts.max(S::i32s::splat(simd, 1)).to_float();
        let share = own.inverse_mass / contacts;
        let (x, y) = (own.x + self.push_x * share, own.y + self.push_y * share);
        store::<S, _>(&mut output.x[at..], |lane| x[lane]);
        store::<S, _>(&mut output.y[at..], |lane| y[lane]);
        if let Some(pressures) = &mut output.pressures {
            let (load, least) = (self.depth * 0.5, S::f32s::splat(simd, f32::MIN_POSITIVE));
            let scale = load / least.simd_gt(self.lengths).select(least, self.lengths);
            let (x, y) = (self.push_x * scale, self.push_y * scale);
            let pressure = |lane| Pressure { push: Vec2::new(x[lane], y[lane]), load: load[lane] };
            store::<S, _>(&mut pressures[at..], pressure);
        }
    }
}

/// Writes the value of each lane that has an element. The loop over a whole vector has a known length.
#[inline(always)]
fn store<S: Simd, T>(values: &mut [T], value: impl Fn(usize) -> T) {
    if let Some(whole) = values.get_mut(..native_lanes::<S>()) {
        for (lane, slot) in whole.iter_mut().enumerate() {
            *slot = value(lane);
        }
    } else {
        for (lane, slot) in values.iter_mut().enumerate() {
            *slot = value(lane);
        }
    }
}
