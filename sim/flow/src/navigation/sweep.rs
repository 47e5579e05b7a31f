//! Spreads costs across one tile at any angle: an eikonal solver that works a row at a time.
//!
//! Each row is improved from the one before it alone, so a whole row is done with SIMD, and the
//! lanes never meet: the bits are the same at any vector width. Sweeps run down and
//! up, then do the same on the transposed tile, until nothing improves.

use std::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8, mask32x4, mask32x8};
use throng_math::{max, min};

use super::tile::{CellSet, SIDE, Side, Spot, Tile};
use super::work;
use crate::CostGrid;

/// The value of a cell that has not been reached. It is finite so that no difference is NaN.
pub(super) const FAR: f32 = 1e8;
/// The price of a cell where the class does not fit.
const IMPASSABLE: f32 = 10.0 * FAR;
/// A tile with the ring of its neighbours' cells around it.
pub(super) const RINGED: usize = SIDE + 2;
/// Whole costs are in this many parts of a cell of ordinary ground.
pub(super) const PARTS: f32 = 64.0;
/// A smaller gain is kept, but is not worth another sweep.
const NEGLIGIBLE: f32 = 0.1;

/// The cost of crossing a cell. Free ground costs a little, so that every route runs downhill.
#[inline]
pub(super) fn price(cost: u8) -> f32 {
    max(f32::from(cost), 0.25)
}

/// The price of each cell of a tile, by rows and by columns.
pub(super) struct Prices {
    rows: [[f32; RINGED]; SIDE],
    columns: [[f32; RINGED]; SIDE],
}

impl Prices {
    pub fn new(costs: &CostGrid, tile: Tile, fits: &CellSet) -> Self {
        let [mut rows, mut columns] = [[[IMPASSABLE; RINGED]; SIDE]; 2];
        for (y, row) in rows.iter_mut().enumerate().filter(|&(y, _)| fits.0[y] != 0) {
            let costs = &costs.costs()[costs.index(tile.cell((0, y)))..];
            row[1..=SIDE].iter_mut().zip(costs).for_each(|(slot, &cost)| *slot = price(cost));
        }
        fits.others().spots().for_each(|(x, y)| rows[y][x + 1] = IMPASSABLE);
        for (x, column) in columns.iter_mut().enumerate() {
            column[1..=SIDE].iter_mut().zip(&rows).for_each(|(slot, row)| *slot = row[x + 1]);
        }
        Self { rows, columns }
    }
}

/// The cost left from each cell of a tile and its ring. The ring is read and never improved.
pub(super) struct Potential(pub [[f32; RINGED]; RINGED]);

impl Potential {
    pub fn unreached() -> Self {
        Self([[FAR; RINGED]; RINGED])
    }

    #[inline]
    pub fn at(&self, (x, y): Spot) -> f32 {
        self.0[y + 1][x + 1]
    }

    #[inline]
    pub fn lower(&mut self, (x, y): Spot, value: f32) {
        self.0[y + 1][x + 1] = min(self.0[y + 1][x + 1], value);
    }

    /// Sets the cell of the ring that lies `along` one side.
    #[inline]
    pub fn set_ring(&mut self, side: Side, along: usize, value: f32) {
        let (x, y) = ringed_beyond(side.spot(along), side);
        self.0[y][x] = value;
    }

    /// The value across one side of a cell, which may be in the ring.
    #[inline]
    pub fn beyond(&self, spot: Spot, side: Side) -> f32 {
        let (x, y) = ringed_beyond(spot, side);
        self.0[y][x]
    }

    /// Lowers every cell to what its neighbours offer. A cell that this lowers is left higher than
    /// one that shares a side with it. Returns the work done.
    pub fn spread(&mut self, prices: &Prices) -> u32 {
        dispatch!(Level::new(), simd => self.spread_with(simd, prices))
    }

    #[inline(always)]
    fn spread_with<S: Simd>(&mut self, simd: S, prices: &Prices) -> u32 {
        let mut turned = Self::unreached();
        let is_reached = |row: &[f32; RINGED]| row.iter().fold(false, |any, &it| any | (it < FAR));
        let mut changed = (0..RINGED).map(|y| u64::from(is_reached(&self.0[y])) << y).sum();
        for at in 1..=SIDE {
            for ring in [0, SIDE + 1] {
                (turned.0[at][ring], turned.0[ring][at]) = (self.0[ring][at], self.0[at][ring]);
            }
        }
        let mut ring_rows = [0, SIDE + 1].map(|y| u64::from(is_reached(&turned.0[y])) << y);
        let (mut from, mut to) = ((self, &prices.rows), (&mut turned, &prices.columns));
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
    fn sweep<S: Simd>(&mut self, simd: S, prices: &[[f32; RINGED]; SIDE], changed: u64) -> u32 {
        let (mut downward, mut upward, mut work) = (changed, changed, 0);
        // The two sweeps take turns, so that the processor has one to work on while the other
        // waits for its square roots.
        for down in 1..=SIDE {
            let up = SIDE + 1 - down;
            if downward >> (down - 1) & 1 == 1 {
                downward |= u64::from(self.relax(simd, down, down - 1, &prices[down - 1])) << down;
                work += work::ROW;
            }
            if upward >> (up + 1) & 1 == 1 {
                upward |= u64::from(self.relax(simd, up, up + 1, &prices[up - 1])) << up;
                work += work::ROW;
            }
        }
        work
    }

    /// Offers each cell of row `y` a straight front from the row beside it, at up to 45 degrees.
    #[inline(always)]
    fn relax<S: Simd>(&mut self, simd: S, y: usize, beside: usize, prices: &[f32; RINGED]) -> bool {
        let Ok([row, beside]) = self.0.get_disjoint_mut([y, beside]) else { return false };
        let mut improved = mask32x8::splat(simd, false);
        // The row beside has just been stored. Loading it again one cell over would stall, so it is
        // shifted in registers.
        let (mut before, mut ahead) = (f32x8::splat(simd, beside[0]), eight(simd, beside, 1));
        for x in [1, 9, 17, 25] {
            let after =
                if x < 25 { eight(simd, beside, x + 8) } else { f32x8::splat(simd, beside[x + 8]) };
            let (left, right) = (before.slide::<7>(ahead), ahead.slide::<1>(after));
            let (old, price) = (eight(simd, row, x), eight(simd, prices, x));
            let diagonal = price * FRAC_1_SQRT_2;
            let slope = least(ahead - least(least(left, right), ahead), diagonal);
            let through = ahead + (price * price - slope * slope).sqrt();
            // Going round a wall ahead here saves a whole pair of sweeps for each small obstacle.
            let round =
                least(left + eight(simd, prices, x - 1), right + eight(simd, prices, x + 1));
            let offer = least(through, least(round + diagonal, old));
            improved |= (offer + NEGLIGIBLE).simd_lt(old);
            offer.store_slice(&mut row[x..x + 8]);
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
                let (a, b, c, d) = (
                    f32x4::from_slice(simd, &self.0[y][x..x + 4]),
                    f32x4::from_slice(simd, &self.0[y + 1][x..x + 4]),
                    f32x4::from_slice(simd, &self.0[y + 2][x..x + 4]),
                    f32x4::from_slice(simd, &self.0[y + 3][x..x + 4]),
                );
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
fn ringed_beyond((x, y): Spot, side: Side) -> (usize, usize) {
    let (dx, dy) = side.step();
    ((x + 1).wrapping_add_signed(dx.into()), (y + 1).wrapping_add_signed(dy.into()))
}

#[inline(always)]
fn eight<S: Simd>(simd: S, row: &[f32; RINGED], first: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &row[first..first + 8])
}

#[inline(always)]
#[expect(
    clippy::disallowed_methods,
    reason = "only NaN and -0 differ, and no value here is either"
)]
fn least<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    a.min(b)
}
