//! One Jacobi iteration, eight balls at a time.
//!
//! Each lane is a ball, and eight candidates in a row slide past them one rank at a time. Rows of a
//! crowd are about equally dense, so the lanes meet their own candidates at about the same time. A
//! lane adds zero for a candidate that is not its own or does not touch it. So it adds the same
//! numbers in the same order as the scalar path, and there is no sum across lanes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};
use throng_math::Vec2;

use super::jacobi::{Output, solve_balls};
use super::pair::{MIN_INVERSE_MASS, rows_around};
use super::window::{LANES, Window, batches};
use super::{Balls, Pressure};
use crate::Grid;

pub(super) fn solve_rows(
    level: Level,
    grid: &Grid,
    rows: Range<usize>,
    balls: &Balls,
    windows: &[Window],
    output: &mut Output<'_>,
) {
    dispatch!(level, simd => solve_rows_with(simd, grid, rows, balls, windows, output));
}

/// This and all that it calls must be inlined, to be compiled for the chosen instructions.
#[inline(always)]
fn solve_rows_with<S: Simd>(
    simd: S,
    grid: &Grid,
    rows: Range<usize>,
    balls: &Balls,
    windows: &[Window],
    output: &mut Output<'_>,
) {
    let mut windows = windows.iter();
    for row in rows {
        for ranks in batches(&grid.rows()[row]) {
            let mut lanes = Lanes::load(simd, balls, ranks.start);
            let mut regular = true;
            for window in windows.by_ref().take(rows_around(grid, row).len()) {
                match window.slide(balls.pile) {
                    Some(slide) => lanes.meet(simd, balls, ranks.start, window, slide),
                    None => regular = false,
                }
            }
            // Piles, fixed balls and balls on one point are rare, and are left to the scalar path.
            if regular && lanes.are_regular(ranks.len()) {
                lanes.store(simd, ranks, output);
            } else {
                solve_balls(grid, row, ranks, balls, output);
            }
        }
    }
}

/// Eight balls, and the sums of their contacts so far.
struct Lanes<S: Simd> {
    x: f32x8<S>,
    y: f32x8<S>,
    radius: f32x8<S>,
    inverse_mass: f32x8<S>,
    push_x: f32x8<S>,
    push_y: f32x8<S>,
    load: f32x8<S>,
    depth: f32x8<S>,
    contacts: i32x8<S>,
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    fn load(simd: S, balls: &Balls, first: usize) -> Self {
        let ranks = first..first + LANES;
        let (zero, none) = (f32x8::splat(simd, 0.0), i32x8::splat(simd, 0));
        Self {
            x: f32x8::from_slice(simd, &balls.x[ranks.clone()]),
            y: f32x8::from_slice(simd, &balls.y[ranks.clone()]),
            radius: f32x8::from_slice(simd, &balls.radius[ranks.clone()]),
            inverse_mass: f32x8::from_slice(simd, &balls.inverse_mass[ranks]),
            push_x: zero,
            push_y: zero,
            load: zero,
            depth: zero,
            contacts: none,
        }
    }

    /// `Balls::contact`, in every lane, with each of its candidates. `first` is lane 0's rank.
    #[inline(always)]
    fn meet(&mut self, simd: S, balls: &Balls, first: usize, window: &Window, slide: Range<usize>) {
        let starts = i32x8::from_slice(simd, &window.starts);
        let ends = i32x8::from_slice(simd, &window.ends);
        let shown = slide.start..slide.end + LANES - 1;
        let x = balls.x[shown.clone()].windows(LANES);
        let y = balls.y[shown.clone()].windows(LANES);
        let radius = balls.radius[shown.clone()].windows(LANES);
        let inverse_mass = balls.inverse_mass[shown].windows(LANES);
        for ((((x, y), radius), inverse_mass), at) in
            x.zip(y).zip(radius).zip(inverse_mass).zip(slide)
        {
            let (dx, dy) =
                (self.x - f32x8::from_slice(simd, x), self.y - f32x8::from_slice(simd, y));
            let squared = dx * dx + dy * dy;
            let reach = self.radius + f32x8::from_slice(simd, radius);
            let inverse_masses = self.inverse_mass + f32x8::from_slice(simd, inverse_mass);
            // At `first`, each lane is shown itself.
            let at = if at == first { i32::MAX } else { at as i32 };
            let touching = !starts.simd_gt(at).to_vector()
                & ends.simd_gt(at).to_vector()
                & squared.simd_lt(reach * reach).to_vector();
            let length = squared.sqrt();
            let mask = touching.cast_unsigned();
            let depth = reach - length;
            let scale = f32x8::from_bits((depth / (length * inverse_masses)).to_bits() & mask);
            self.depth += f32x8::from_bits(depth.to_bits() & mask);
            self.push_x += dx * scale;
            self.push_y += dy * scale;
            self.load += length * scale;
            // A true lane is -1.
            self.contacts -= touching;
        }
    }

    /// Whether the sums of the first `lanes` lanes stand. Two balls on one point divide by zero,
    /// which shows in the load, and `meet` does not look for pairs that cannot move.
    #[inline(always)]
    fn are_regular(&self, lanes: usize) -> bool {
        let regular = self.load.is_finite() & self.inverse_mass.simd_ge(MIN_INVERSE_MASS);
        !regular.to_bitmask() & ((1 << lanes) - 1) == 0
    }

    #[inline(always)]
    fn store(&self, simd: S, ranks: Range<usize>, output: &mut Output<'_>) {
        let contacts = self.contacts.simd_gt(0).select(self.contacts, i32x8::splat(simd, 1));
        let contacts: f32x8<S> = contacts.to_float();
        let (push_x, push_y) = (self.push_x * self.inverse_mass, self.push_y * self.inverse_mass);
        let (x, y) = (self.x + push_x / contacts, self.y + push_y / contacts);
        for (lane, at) in (ranks.start - output.first..ranks.end - output.first).enumerate() {
            (output.x[at], output.y[at]) = (x[lane], y[lane]);
            output.pressures[at] = Pressure::new(
                Vec2::new(self.push_x[lane], self.push_y[lane]),
                self.load[lane],
                self.depth[lane],
            );
        }
    }
}
