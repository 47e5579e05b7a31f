//! Spreads costs across one tile at any angle: an eikonal solver that works a row at a time.
//!
//! Each row is improved from the one before it alone, so the compiler can use SIMD for the whole
//! row, and the lanes never meet: the bits are the same at any vector width. Sweeps run down and
//! up, then do the same on the transposed tile, until nothing improves.

use std::f32::consts::FRAC_1_SQRT_2;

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
        let mut turned = Self::unreached();
        let reached = |y: usize| u64::from(improves(&self.0[y], &turned.0[y])) << y;
        let changed = (0..RINGED).map(reached).sum();
        let mut work = self.sweep(&prices.rows, changed);
        let (mut from, mut to) = ((self, &prices.rows), (&mut turned, &prices.columns));
        loop {
            work += work::TRANSPOSE;
            match from.0.transpose_into(to.0) {
                0 => return work,
                changed => work += to.0.sweep(to.1, changed),
            }
            std::mem::swap(&mut from, &mut to);
        }
    }

    /// Sweeps down and up, from the rows whose bits are set in `changed`.
    fn sweep(&mut self, prices: &[[f32; RINGED]; SIDE], changed: u64) -> u32 {
        let (mut downward, mut upward, mut work) = (changed, changed, 0);
        // The two sweeps take turns, so that the processor has one to work on while the other
        // waits for its square roots.
        for down in 1..=SIDE {
            let up = SIDE + 1 - down;
            if downward >> (down - 1) & 1 == 1 {
                downward |= u64::from(self.relax(down, down - 1, &prices[down - 1])) << down;
                work += work::ROW;
            }
            if upward >> (up + 1) & 1 == 1 {
                upward |= u64::from(self.relax(up, up + 1, &prices[up - 1])) << up;
                work += work::ROW;
            }
        }
        work
    }

    /// Offers each cell of row `y` a straight front from the row beside it, at up to 45 degrees.
    #[inline]
    fn relax(&mut self, y: usize, beside: usize, prices: &[f32; RINGED]) -> bool {
        let Ok([row, beside]) = self.0.get_disjoint_mut([y, beside]) else { return false };
        let mut improved = false;
        for x in 0..SIDE {
            let (ahead, price) = (beside[x + 1], prices[x + 1]);
            let slope = ahead - min(beside[x], beside[x + 2]);
            let slope = min(max(slope, 0.0), price * FRAC_1_SQRT_2);
            let offer = ahead + (price * price - slope * slope).sqrt();
            // Going round a wall ahead here saves a whole pair of sweeps for each small obstacle.
            let round = min(beside[x] + prices[x], beside[x + 2] + prices[x + 2]);
            let offer = min(offer, round + price * FRAC_1_SQRT_2);
            improved |= offer + NEGLIGIBLE < row[x + 1];
            row[x + 1] = min(offer, row[x + 1]);
        }
        improved
    }

    /// Returns a bit for each row of `other` that this improves.
    fn transpose_into(&self, other: &mut Self) -> u64 {
        let mut changed = 0;
        for (x, row) in other.0.iter_mut().enumerate() {
            let column = std::array::from_fn(|y| self.0[y][x]);
            changed |= u64::from(improves(&column, row)) << x;
            *row = column;
        }
        changed
    }
}

#[inline]
fn ringed_beyond((x, y): Spot, side: Side) -> (usize, usize) {
    let (dx, dy) = side.step();
    ((x + 1).wrapping_add_signed(dx.into()), (y + 1).wrapping_add_signed(dy.into()))
}

#[inline]
fn improves(new: &[f32; RINGED], old: &[f32; RINGED]) -> bool {
    new.iter().zip(old).fold(false, |any, (new, old)| any | (new + NEGLIGIBLE < *old))
}
