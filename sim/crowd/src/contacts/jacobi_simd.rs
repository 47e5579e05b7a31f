//! One Jacobi iteration, eight balls at a time.
//!
//! Each lane is a ball. A window of eight consecutive candidates slides past the lanes, one rank at a time. Rows of a
//! crowd are about equally dense, so the lanes reach their own candidates at about the same time. A lane adds zero for
//! a ball that is not its candidate or does not touch it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u16x16};

use super::jacobi::{Output, solve_balls};
use super::pair::MIN_INVERSE_MASS;
use super::plan::Plan;
use super::{Balls, Pressure};
use crate::Grid;
use crate::grid::{COLUMNS_IN_CELL, Key};
use crate::lanes::{LANES, Vectors, max, store};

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
    for (first, steps) in ranks.clone().step_by(LANES).zip(plan.batches()) {
        let (batch, own) = (first..ranks.end.min(first + LANES), columns.load(simd, first));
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

/// Eight balls with consecutive ranks.
struct Batch<S: Simd> {
    position: Vectors<S>,
    radius: f32x8<S>,
    inverse_mass: f32x8<S>,
    keys: i32x8<S>,
}

impl Columns<'_> {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> Batch<S> {
        let ranks = first..first + LANES;
        Batch {
            position: Vectors {
                x: f32x8::from_slice(simd, &self.x[ranks.clone()]),
                y: f32x8::from_slice(simd, &self.y[ranks.clone()]),
            },
            radius: f32x8::from_slice(simd, &self.radius[ranks.clone()]),
            inverse_mass: f32x8::from_slice(simd, &self.inverse_mass[ranks.clone()]),
            keys: i32x8::from_slice(simd, &self.keys[ranks]),
        }
    }
}

/// The sums of each lane's contacts so far.
struct Sums<S: Simd> {
    push: Vectors<S>,
    lengths: f32x8<S>,
    depth: f32x8<S>,
    contacts: i32x8<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        let push = Vectors { x: zero, y: zero };
        Self { push, lengths: zero, depth: zero, contacts: i32x8::splat(simd, 0) }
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
            apart.bitcast::<u16x16<S>>().min(i32x8::splat(simd, span).bitcast::<u16x16<S>>());
        let is_candidate = apart.simd_eq(within.bitcast::<i32x8<S>>());

        let (offset, reach) = (own.position - other.position, own.radius + other.radius);
        let squared = offset.length_squared();
        let touching = (is_candidate & squared.simd_lt(reach * reach)).to_vector();
        let (length, mask) = (squared.sqrt(), touching.cast_unsigned());
        let depth = reach - length;
        let scale = depth / (length * (own.inverse_mass + other.inverse_mass));
        let scale = f32x8::from_bits(scale.to_bits() & mask);
        self.push = self.push + offset * scale;
        if WITH_PRESSURE {
            self.depth += f32x8::from_bits(depth.to_bits() & mask);
            self.lengths += length * scale;
        }
        // A true lane is -1.
        self.contacts -= touching;
    }

    /// Whether the sums of the first `lanes` lanes are valid. Two balls on one point divide by zero, which shows in the
    /// push, and `add_contacts` does not skip pairs that cannot move.
    #[inline(always)]
    fn are_regular(&self, own: &Batch<S>, lanes: usize) -> bool {
        let regular =
            (self.push.x + self.push.y).is_finite() & own.inverse_mass.simd_ge(MIN_INVERSE_MASS);
        !regular.to_bitmask() & ((1 << lanes) - 1) == 0
    }

    #[inline(always)]
    #[expect(clippy::disallowed_methods, reason = "the greatest of two integers is portable")]
    fn store(&self, simd: S, own: &Batch<S>, at: usize, output: &mut Output<'_>) {
        let contacts: f32x8<S> = self.contacts.max(i32x8::splat(simd, 1)).to_float();
        let moved = own.position + self.push * (own.inverse_mass / contacts);
        store(output.x, at, |lane, x| *x = moved.x[lane]);
        store(output.y, at, |lane, y| *y = moved.y[lane]);
        if let Some(pressures) = &mut output.pressures {
            let (load, least) = (self.depth * 0.5, f32x8::splat(simd, f32::MIN_POSITIVE));
            let push = (self.push * (load / max(self.lengths, least))).to_array();
            store(pressures, at, |lane, it| *it = Pressure { push: push[lane], load: load[lane] });
        }
    }
}
