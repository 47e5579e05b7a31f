//! An eikonal solver for one tile, by fast sweeping: it finds each cell's cost to the goal along lines at any angle.
//!
//! Each row is relaxed from the previous row alone, so a whole row is done with SIMD. No lane depends on another's
//! result, so the bits are the same at any vector width. Sweeps run down and up, then on the transposed tile, until
//! nothing improves.

use std::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8, mask32x4, mask32x8};
use throng_math::{max, min};

use super::tile::{CellSet, LocalCell, SIDE, Side, Tile};
use super::work;
use crate::CostGrid;

/// The value of a cell that has not been reached. It is finite so that no difference is NaN.
pub(super) const FAR: f32 = 1e8;
/// The weight of a cell where the class does not fit.
const IMPASSABLE: f32 = 10.0 * FAR;
/// The side of a tile plus its *ring*: one cell of each neighbouring tile.
pub(super) const RINGED: usize = SIDE + 2;
/// The fixed-point cost of crossing one cell of ordinary ground.
pub(super) const FIXED_ONE: f32 = 64.0;
/// A smaller improvement is kept, but does not cause another sweep.
const NEGLIGIBLE: f32 = 0.1;

/// A cell's cost as the solver uses it. Cost 0 counts as a little more, so that every route runs downhill.
#[inline]
pub(super) fn weight(cost: u8) -> f32 {
    max(f32::from(cost), 0.25)
}

/// The weight of each cell of a tile, by rows and by columns.
pub(super) struct Weights {
    rows: [[f32; RINGED]; SIDE],
    columns: [[f32; RINGED]; SIDE],
}

impl Weights {
    pub fn new(costs: &CostGrid, tile: Tile, fits: &CellSet) -> Self {
        let [mut rows, mut columns] = [[[IMPASSABLE; RINGED]; SIDE]; 2];
        for (y, row) in rows.iter_mut().enumerate().filter(|&(y, _)| fits.0[y] != 0) {
            let costs = &costs.costs()[costs.index(tile.cell((0, y)))..];
            row[1..=SIDE].iter_mut().zip(costs).for_each(|(slot, &cost)| *slot = weight(cost));
        }
        fits.complement().cells().for_each(|(x, y)| rows[y][x + 1] = IMPASSABLE);
        for (x, column) in columns.iter_mut().enumerate() {
            column[1..=SIDE].iter_mut().zip(&rows).for_each(|(slot, row)| *slot = row[x + 1]);
        }
        Self { rows, columns }
    }
}

/// The cost to the goal from each cell of a tile and its ring. The solver reads the ring and never changes it.
pub(super) struct Potential(pub [[f32; RINGED]; RINGED]);

impl Potential {
    pub fn unreached() -> Self {
        Self([[FAR; RINGED]; RINGED])
    }

    /// The cost from each cell of a tile to the nearest of some of its cells. Also returns the work done.
    pub fn toward(goals: impl Iterator<Item = LocalCell>, weights: &Weights) -> (Self, u32) {
        let mut potential = Self::unreached();
        goals.for_each(|goal| potential.lower(goal, 0.0));
        let work = potential.solve(weights);
        (potential, work)
    }

    #[inline]
    pub fn at(&self, (x, y): LocalCell) -> f32 {
        self.0[y + 1][x + 1]
    }

    #[inline]
    pub fn lower(&mut self, (x, y): LocalCell, value: f32) {
        self.0[y + 1][x + 1] = min(self.0[y + 1][x + 1], value);
    }

    /// Sets the cell of the ring that lies `along` one side.
    #[inline]
    pub fn set_ring(&mut self, side: Side, along: usize, value: f32) {
        let (x, y) = ringed_beyond(side.local(along), side);
        self.0[y][x] = value;
    }

    /// The value across one side of a cell, which may be in the ring.
    #[inline]
    pub fn beyond(&self, local: LocalCell, side: Side) -> f32 {
        let (x, y) = ringed_beyond(local, side);
        self.0[y][x]
    }

    /// Relaxes every cell. Each cell that this lowers stays higher than one of its four neighbours. Returns the work
    /// done.
    pub fn solve(&mut self, weights: &Weights) -> u32 {
        dispatch!(Level::new(), simd => self.solve_with(simd, weights))
    }

    #[inline(always)]
    fn solve_with<S: Simd>(&mut self, simd: S, weights: &Weights) -> u32 {
        let mut transposed = Self::unreached();
        let is_reached = |row: &[f32; RINGED]| row.iter().fold(false, |any, &it| any | (it < FAR));
        let mut changed = (0..RINGED).map(|y| u64::from(is_reached(&self.0[y])) << y).sum();
        for at in 1..=SIDE {
            for ring in [0, SIDE + 1] {
                (transposed.0[at][ring], transposed.0[ring][at]) =
                    (self.0[ring][at], self.0[at][ring]);
            }
        }
        let mut ring_rows = [0, SIDE + 1].map(|y| u64::from(is_reached(&transposed.0[y])) << y);
        let (mut from, mut to) = ((self, &weights.rows), (&mut transposed, &weights.columns));
        let mut work = 0;
        loop {
            work += from.0.sweep(simd, from.1, changed) + work::TRANSPOSE;
            changed = from.0.transpose_into(simd, to.0) | ring_rows[0] | ring_rows[1];
            if changed == 0 {
                return work;
            }
            ring_rows = [0; 2];
            std::mem::swap(&mut from, &mut to);
        }
    }

    /// Sweeps down and up, from the rows whose bits are set in `changed`.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, weights: &[[f32; RINGED]; SIDE], changed: u64) -> u32 {
        let (mut downward, mut upward, mut work) = (changed, changed, 0);
        // The two sweeps take turns, so that the processor has one to work on while the other
        // waits for its square roots.
        for down in 1..=SIDE {
            let up = SIDE + 1 - down;
            if downward >> (down - 1) & 1 == 1 {
                downward |= u64::from(self.relax(simd, down, down - 1, &weights[down - 1])) << down;
                work += work::ROW;
            }
            if upward >> (up + 1) & 1 == 1 {
                upward |= u64::from(self.relax(simd, up, up + 1, &weights[up - 1])) << up;
                work += work::ROW;
            }
        }
        work
    }

    /// Relaxes row `y` with a straight wavefront from the row `beside` it, at up to 45 degrees.
    #[inline(always)]
    fn relax<S: Simd>(
        &mut self,
        simd: S,
        y: usize,
        beside: usize,
        weights: &[f32; RINGED],
    ) -> bool {
        let Ok([row, beside]) = self.0.get_disjoint_mut([y, beside]) else { return false };
        let mut improved = mask32x8::splat(simd, false);
        // The row beside has just been stored. Loading it again one cell over would stall, so it is
        // shifted in registers.
        let (mut before, mut ahead) = (f32x8::splat(simd, beside[0]), load_eight(simd, beside, 1));
        for x in [1, 9, 17, 25] {
            let after = if x < 25 {
                load_eight(simd, beside, x + 8)
            } else {
                f32x8::splat(simd, beside[x + 8])
            };
            let (left, right) = (before.slide::<7>(ahead), ahead.slide::<1>(after));
            let (old, weight) = (load_eight(simd, row, x), load_eight(simd, weights, x));
            let diagonal = weight * FRAC_1_SQRT_2;
            let slope = lane_min(ahead - lane_min(lane_min(left, right), ahead), diagonal);
            let through = ahead + (weight * weight - slope * slope).sqrt();
            // Going round a wall ahead here saves a whole pair of sweeps for each small obstacle.
            let around = lane_min(
                left + load_eight(simd, weights, x - 1),
                right + load_eight(simd, weights, x + 1),
            );
            let best = lane_min(through, lane_min(around + diagonal, old));
            improved |= (best + NEGLIGIBLE).simd_lt(old);
            best.store_slice(&mut row[x..x + 8]);
            (before, ahead) = (ahead, after);
        }
        improved.any_true()
    }

    /// Copies all but the ring, in blocks of four by four. Returns a bit for each row of `other`
    /// that this improves.
    #[inline(always)]
    fn transpose_into<S: Simd>(&self, simd: S, other: &mut Self) -> u64 {
        let mut changed = 0;
        for x in (1..=SIDE).step_by(4) {
            let mut improved = [mask32x4::splat(simd, false); 4];
            for y in (1..=SIDE).step_by(4) {
                let a = f32x4::from_slice(simd, &self.0[y][x..x + 4]);
                let b = f32x4::from_slice(simd, &self.0[y + 1][x..x + 4]);
                let c = f32x4::from_slice(simd, &self.0[y + 2][x..x + 4]);
                let d = f32x4::from_slice(simd, &self.0[y + 3][x..x + 4]);
                let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
                let (low, high) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
                for (at, column) in [low.0, low.1, high.0, high.1].into_iter().enumerate() {
                    let old = &mut other.0[x + at][y..y + 4];
                    improved[at] |= (column + NEGLIGIBLE).simd_lt(f32x4::from_slice(simd, old));
                    column.store_slice(old);
                }
            }
            for (at, improved) in improved.into_iter().enumerate() {
                changed |= u64::from(improved.any_true()) << (x + at);
            }
        }
        changed
    }
}

#[inline]
fn ringed_beyond((x, y): LocalCell, side: Side) -> (usize, usize) {
    let (dx, dy) = side.step();
    ((x + 1).wrapping_add_signed(dx.into()), (y + 1).wrapping_add_signed(dy.into()))
}

#[inline(always)]
fn load_eight<S: Simd>(simd: S, row: &[f32; RINGED], first: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &row[first..first + 8])
}

#[inline(always)]
#[expect(clippy::disallowed_methods, reason = "only NaN and -0 differ, and neither occurs")]
fn lane_min<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    a.min(b)
}
