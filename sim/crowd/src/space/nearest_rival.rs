//! The nearest-neighbour search for a body of another side.
//!
//! A SIMD scan finds the nearest rival, which the caller nearly always accepts. If it does not, a scalar scan tries
//! the others.

use std::hint::select_unpredictable;
use std::ops::{ControlFlow, RangeInclusive};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use throng_math::{Vec2, max};

use super::{Label, Space, Tier};
use crate::grid::{COLUMNS_IN_CELL, Key, Points};
use crate::lanes::{LANES, Vectors};

/// Most searches in a melee end within this many cells.
const NEAR_CELLS: usize = 4;

impl Space {
    /// The body whose edge is nearest to `centre`, and no more than `gap` from it, that is not of
    /// `side` and that `accept` agrees to.
    ///
    /// `accept` gets an index and a position, and is called only for a body that is nearer than the best so far. After
    /// `patience` refusals in one tier of sizes, the rest of that tier is skipped.
    #[inline]
    pub fn nearest_rival(
        &self,
        centre: Vec2,
        gap: f32,
        side: u8,
        patience: u32,
        mut accept: impl FnMut(usize, Vec2) -> bool,
    ) -> Option<usize> {
        let (mut best, mut gap, near) = (None, gap.next_up(), self.near(centre, gap));
        for (number, tier @ Tier { grid, .. }) in self.tiers.iter().enumerate() {
            if !(near.has_rival(side) & near.has_tier(number)) {
                continue;
            }
            let search = TierSearch { tier, centre, side };
            let Some(first) = search.nearest(gap, self.simd) else { continue };
            let mut accept = |rank: usize| accept(grid.index(rank), grid.position(rank));
            let found = if accept(first.rank) {
                Some(first)
            } else {
                search.nearest_accepted(gap, first.rank, patience, &mut accept)
            };
            if let Some(found) = found {
                (best, gap) = (Some(grid.index(found.rank)), found.gap);
            }
        }
        best
    }
}

/// A search in one tier.
#[derive(Clone, Copy)]
struct TierSearch<'a> {
    tier: &'a Tier,
    centre: Vec2,
    side: u8,
}

#[derive(Clone, Copy)]
struct Found {
    rank: usize,
    gap: f32,
}

/// Tests the bodies of each row that a search visits.
trait Scan {
    /// The best gap so far. Only nearer bodies matter.
    fn gap(&self) -> f32;

    /// Tests the ranks from `first` up to the last one whose key is `last`.
    fn scan(&mut self, first: usize, last: Key) -> ControlFlow<()>;
}

impl TierSearch<'_> {
    /// The nearest rival that is nearer than `gap`.
    fn nearest(&self, gap: f32, simd: crate::Simd) -> Option<Found> {
        dispatch!(simd.level(), lanes => {
            let mut nearest = SimdScan::new(lanes, Bodies::of(self), gap);
            if !self.scan_near_cells(&mut nearest) {
                _ = self.scan_outward(self.rows(nearest.gap())?, &mut nearest);
            }
            Some(nearest.found()).filter(|found| found.gap < gap)
        })
    }

    /// If rivals may be close, scans a square of fixed size, whose rows do not depend on each other's results. Returns
    /// whether the result is final.
    #[inline(always)]
    fn scan_near_cells(&self, scan: &mut impl Scan) -> bool {
        let Tier { grid, params, sides } = self.tier;
        let home = self.tier.grid.layout.key(self.centre);
        if !sides.has_rival_in_block(home, self.side) {
            return false;
        }
        let across = NEAR_CELLS as u32 * COLUMNS_IN_CELL;
        let (left, right) = (home.column().saturating_sub(across), home.column() + across);
        let first = home.row().saturating_sub(NEAR_CELLS);
        let end = grid.rows.len().min(home.row() + NEAR_CELLS + 1);
        for (row, number) in grid.rows[first..end].iter().zip(first as u32..) {
            _ = scan.scan(row.first_from(left), Key::new(number, right));
        }
        scan.gap() + params.greatest_radius <= (NEAR_CELLS as f32 - 0.01) * grid.cell_size()
    }

    /// The nearest rival that `accept` agrees to, other than the rank that it has already `refused`.
    fn nearest_accepted(
        &self,
        gap: f32,
        refused: usize,
        patience: u32,
        accept: &mut dyn FnMut(usize) -> bool,
    ) -> Option<Found> {
        let patience = patience.checked_sub(1).filter(|&left| left > 0)?;
        let mut scan =
            FilteredScan { bodies: Bodies::of(self), accept, refused, patience, best: None, gap };
        _ = self.scan_outward(self.rows(gap)?, &mut scan);
        scan.best.map(|rank| Found { rank, gap: scan.gap })
    }

    #[inline(always)]
    fn rows(&self, gap: f32) -> Option<RangeInclusive<usize>> {
        let Tier { grid, params, sides } = self.tier;
        sides.rows_near(grid, self.centre, gap + params.greatest_radius, self.side)
    }

    /// Scans rows outward from the centre, within a disc that shrinks as nearer rivals are found.
    #[inline(always)]
    fn scan_outward(&self, rows: RangeInclusive<usize>, scan: &mut impl Scan) -> ControlFlow<()> {
        /// Shrinking the disc depends on all earlier rows, so it is done only after this many in each direction.
        const ROWS_PER_ROUND: usize = 4;
        let (Tier { grid, params, .. }, Vec2 { x, y }) = (self.tier, self.centre);
        let home = grid.row_at(y);
        // The rows `below..above` have been scanned.
        let start = home.clamp(*rows.start(), *rows.end().max(rows.start()));
        let (mut below, mut above) = (start, start + 1);
        let (left, right) = grid.columns_near(x, scan.gap() + params.greatest_radius).into_inner();
        scan.scan(grid.rows[start].first_from(left), Key::new(start as u32, right))?;
        loop {
            let reach = scan.gap() + params.greatest_radius;
            let first =
                grid.row_at(y - reach).max(*rows.start()).max(below.saturating_sub(ROWS_PER_ROUND));
            let end = (grid.row_at(y + reach).min(*rows.end()) + 1).min(above + ROWS_PER_ROUND);
            if first >= below && end <= above {
                return ControlFlow::Continue(());
            }
            // The rows between are whole cells. A little is taken off, for rounding at their edges.
            let between = home.abs_diff(start) + (start - below).max(above - start - 1);
            let away = max(0.0, between as i32 as f32 - 0.01) * grid.cell_size();
            let (left, right) =
                grid.columns_near(x, max(0.0, reach * reach - away * away).sqrt()).into_inner();
            let lower = below.saturating_sub(first);
            for turn in 0..lower + end.saturating_sub(above) {
                let row = if turn < lower { below - 1 - turn } else { above + turn - lower };
                scan.scan(grid.rows[row].first_from(left), Key::new(row as u32, right))?;
            }
            (below, above) = (below.min(first), above.max(end));
        }
    }
}

/// The arrays that a search reads. They have one length, so that a rank needs only one bounds check.
struct Bodies<'a> {
    x: &'a [f32],
    y: &'a [f32],
    radii: &'a [f32],
    keys: &'a [i32],
    labels: &'a [u32],
    run_ends: &'a [u32],
    centre: Vec2,
    side: u8,
}

impl<'a> Bodies<'a> {
    #[inline(always)]
    fn of(&TierSearch { tier: Tier { grid, sides, .. }, centre, side }: &TierSearch<'a>) -> Self {
        let (Points { x, y, keys, labels, .. }, all) = (&grid.points, ..grid.points.x.len());
        let (radii, run_ends) = (&sides.radii[all], &sides.run_ends[all]);
        Self {
            x,
            y: &y[all],
            radii,
            keys: &keys[all],
            labels: &labels[all],
            run_ends,
            centre,
            side,
        }
    }

    /// This rank if it is a rival's, or else the end of its run of friends. That may be in the padding.
    #[inline(always)]
    fn skip_friends(&self, rank: usize) -> usize {
        let is_friend = Label(self.labels[rank]).side() == self.side;
        select_unpredictable(is_friend, self.run_ends[rank] as usize, rank)
    }
}

/// The nearest rival that each lane has seen.
struct SimdScan<'a, S: Simd> {
    simd: S,
    bodies: Bodies<'a>,
    gaps: f32x8<S>,
    /// The rank in lane 0 when each lane saw that rival.
    firsts: u32x8<S>,
}

impl<'a, S: Simd> SimdScan<'a, S> {
    #[inline(always)]
    fn new(simd: S, bodies: Bodies<'a>, gap: f32) -> Self {
        Self { simd, bodies, gaps: f32x8::splat(simd, gap), firsts: u32x8::splat(simd, 0) }
    }

    /// The nearest of all lanes. Between lanes that tie, the lowest rank wins.
    #[inline(always)]
    fn found(&self) -> Found {
        let (gap, none) = (self.gap(), u32x8::splat(self.simd, u32::MAX));
        let ranks = self.firsts + u32x8::from_slice(self.simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        Found { rank: self.gaps.simd_eq(gap).select(ranks, none).reduce_min() as usize, gap }
    }
}

impl<S: Simd> Scan for SimdScan<'_, S> {
    /// No lane holds a NaN, and the sign of a zero gap changes nothing, so every platform agrees.
    #[inline(always)]
    fn gap(&self) -> f32 {
        self.gaps.reduce_min()
    }

    /// May read past the last key. Those ranks are real bodies or NaN padding, so the result is still right.
    #[inline(always)]
    fn scan(&mut self, first: usize, last: Key) -> ControlFlow<()> {
        let (simd, bodies) = (self.simd, &self.bodies);
        let mut first = bodies.skip_friends(first);
        loop {
            let at = first..first + LANES;
            let x = f32x8::from_slice(simd, &bodies.x[at.clone()]);
            let y = f32x8::from_slice(simd, &bodies.y[at.clone()]);
            let distances =
                (Vectors { x, y } - Vectors::splat(simd, bodies.centre)).length_squared().sqrt();
            let gaps = distances - f32x8::from_slice(simd, &bodies.radii[at.clone()]);
            let sides = u32x8::from_slice(simd, &bodies.labels[at]) >> Label::SIDE;
            let is_nearer = gaps.simd_lt(self.gaps) & !sides.simd_eq(u32::from(bodies.side));
            self.gaps = is_nearer.select(gaps, self.gaps);
            self.firsts = is_nearer.select(u32x8::splat(simd, first as u32), self.firsts);
            first = bodies.skip_friends(first + LANES);
            if bodies.keys[first] > last.0 {
                return ControlFlow::Continue(());
            }
        }
    }
}

/// Calls `accept` for each rival that is nearer than the best so far.
struct FilteredScan<'a> {
    bodies: Bodies<'a>,
    accept: &'a mut dyn FnMut(usize) -> bool,
    refused: usize,
    patience: u32,
    best: Option<usize>,
    gap: f32,
}

impl Scan for FilteredScan<'_> {
    fn gap(&self) -> f32 {
        self.gap
    }

    /// Breaks when patience runs out.
    fn scan(&mut self, mut next: usize, last: Key) -> ControlFlow<()> {
        let bodies @ Bodies { x, y, radii, keys, centre, .. } = &self.bodies;
        while keys[next] <= last.0 {
            let rank = next;
            next = bodies.skip_friends(rank);
            if next > rank {
                continue;
            }
            next += 1;
            let gap = Vec2::new(x[rank], y[rank]).distance(*centre) - radii[rank];
            if gap < self.gap && rank != self.refused {
                if (self.accept)(rank) {
                    (self.best, self.gap) = (Some(rank), gap);
                } else if self.patience == 1 {
                    return ControlFlow::Break(());
                } else {
                    self.patience -= 1;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
