//! The nearest body of another side.
//!
//! The nearest of all is found eight bodies at a time, and nearly always will do. Only if it is refused
//! are the others offered, one by one.

use std::hint::select_unpredictable;
use std::ops::{ControlFlow, RangeInclusive};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use throng_math::{Vec2, max};

use super::{Label, Space, Tier};
use crate::grid::{COLUMNS_IN_CELL, Key, Points};
use crate::lanes::{LANES, Vectors};

/// Most searches in a melee end within this many cells.
const GLANCE: usize = 4;

impl Space {
    /// The body whose edge is nearest to `centre`, and no more than `gap` from it, that is not of
    /// `side` and that `accept` agrees to.
    ///
    /// `accept` gets an index and a position, and is asked only about a body that is nearer than the
    /// best so far. After `patience` refusals in one tier of sizes, the rest of that tier is left.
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
        let tiers = self
            .tiers
            .iter()
            .enumerate()
            .filter(|&(number, _)| near.has_rival(side) & near.has_tier(number));
        for (_, tier @ Tier { grid, .. }) in tiers {
            let hunt = Hunt { tier, centre, side };
            let Some(first) = hunt.nearest(gap, self.simd) else { continue };
            let mut accept = |rank: usize| accept(grid.index(rank), grid.position(rank));
            let found = if accept(first.rank) {
                Some(first)
            } else {
                hunt.nearest_accepted(gap, first.rank, patience, &mut accept)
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
struct Hunt<'a> {
    tier: &'a Tier,
    centre: Vec2,
    side: u8,
}

#[derive(Clone, Copy)]
struct Find {
    rank: usize,
    gap: f32,
}

/// What is done with each row of a search.
trait Scan {
    /// No body at this gap or more is of use.
    fn gap(&self) -> f32;

    /// The ranks from `first`, up to those with the key `last`.
    fn scan(&mut self, first: usize, last: Key) -> ControlFlow<()>;
}

impl Hunt<'_> {
    /// The nearest of those that are nearer than `gap`.
    fn nearest(&self, gap: f32, simd: crate::Simd) -> Option<Find> {
        dispatch!(simd.level(), lanes => {
            let mut nearest = Nearest::new(lanes, Bodies::of(self), gap);
            if !self.glance(&mut nearest) {
                _ = self.cover(self.rows(nearest.gap())?, &mut nearest);
            }
            Some(nearest.find()).filter(|find| find.gap < gap)
        })
    }

    /// In a melee, scans a square of fixed size, in which no row waits for another. Says whether
    /// that has settled the search.
    #[inline(always)]
    fn glance(&self, scan: &mut impl Scan) -> bool {
        let (Tier { grid, class, rivals }, home) = (self.tier, self.tier.grid.key_at(self.centre));
        if !rivals.are_in_block(home, self.side) {
            return false;
        }
        let across = GLANCE as u32 * COLUMNS_IN_CELL;
        let (left, right) = (home.column().saturating_sub(across), home.column() + across);
        let first = home.row().saturating_sub(GLANCE);
        for (row, number) in grid.rows()[first..grid.rows().len().min(home.row() + GLANCE + 1)]
            .iter()
            .zip(first as u32..)
        {
            _ = scan.scan(row.first_from(left), Key::new(number, right));
        }
        scan.gap() + class.greatest_radius <= (GLANCE as f32 - 0.01) * grid.cell_size()
    }

    /// The same among those that `accept` agrees to, when one has been `refused` already.
    fn nearest_accepted(
        &self,
        gap: f32,
        refused: usize,
        patience: u32,
        accept: &mut dyn FnMut(usize) -> bool,
    ) -> Option<Find> {
        let patience = patience.checked_sub(1).filter(|&left| left > 0)?;
        let mut offers =
            Offers { bodies: Bodies::of(self), accept, refused, patience, best: None, gap };
        _ = self.cover(self.rows(gap)?, &mut offers);
        offers.best.map(|rank| Find { rank, gap: offers.gap })
    }

    #[inline(always)]
    fn rows(&self, gap: f32) -> Option<RangeInclusive<usize>> {
        let Tier { grid, class, rivals } = self.tier;
        rivals.rows_near(grid, self.centre, gap + class.greatest_radius, self.side)
    }

    /// Rows outward from the nearest to the centre, in a disc that shrinks with what is found.
    #[inline(always)]
    fn cover(&self, rows: RangeInclusive<usize>, scan: &mut impl Scan) -> ControlFlow<()> {
        /// Narrowing the disc waits for all rows before, so it is done only after so many.
        const RING: usize = 4;
        let (Tier { grid, class, .. }, Vec2 { x, y }) = (self.tier, self.centre);
        let home = grid.row_at(y);
        // Those from `below` up to `above` have been scanned.
        let start = home.clamp(*rows.start(), *rows.end().max(rows.start()));
        let (mut below, mut above) = (start, start + 1);
        let (left, right) = grid.columns_near(x, scan.gap() + class.greatest_radius).into_inner();
        scan.scan(grid.rows()[start].first_from(left), Key::new(start as u32, right))?;
        loop {
            let reach = scan.gap() + class.greatest_radius;
            let first = grid.row_at(y - reach).max(*rows.start()).max(below.saturating_sub(RING));
            let end = (grid.row_at(y + reach).min(*rows.end()) + 1).min(above + RING);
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
                scan.scan(grid.rows()[row].first_from(left), Key::new(row as u32, right))?;
            }
            (below, above) = (below.min(first), above.max(end));
        }
    }
}

/// The arrays that a search reads. They have one length, so that a rank is checked only once.
struct Bodies<'a> {
    x: &'a [f32],
    y: &'a [f32],
    radii: &'a [f32],
    keys: &'a [i32],
    labels: &'a [u32],
    ends: &'a [u32],
    centre: Vec2,
    side: u8,
}

impl<'a> Bodies<'a> {
    #[inline(always)]
    fn of(&Hunt { tier: Tier { grid, rivals, .. }, centre, side }: &Hunt<'a>) -> Self {
        let (Points { x, y, keys, labels, .. }, all) = (&grid.points, ..grid.points.x.len());
        let (radii, ends) = (&rivals.radii[all], &rivals.ends[all]);
        Self { x, y: &y[all], radii, keys: &keys[all], labels: &labels[all], ends, centre, side }
    }

    /// This rank if it is a rival's, or else the end of its run of friends. That may be in the padding.
    #[inline(always)]
    fn skip_friends(&self, rank: usize) -> usize {
        let is_friend = Label(self.labels[rank]).side() == self.side;
        select_unpredictable(is_friend, self.ends[rank] as usize, rank)
    }
}

/// The nearest rival that each lane has met.
struct Nearest<'a, S: Simd> {
    simd: S,
    bodies: Bodies<'a>,
    gaps: f32x8<S>,
    /// The rank that lane 0 had then.
    firsts: u32x8<S>,
}

impl<'a, S: Simd> Nearest<'a, S> {
    #[inline(always)]
    fn new(simd: S, bodies: Bodies<'a>, gap: f32) -> Self {
        Self { simd, bodies, gaps: f32x8::splat(simd, gap), firsts: u32x8::splat(simd, 0) }
    }

    /// Of equals, the lowest rank.
    #[inline(always)]
    fn find(&self) -> Find {
        let (gap, none) = (self.gap(), u32x8::splat(self.simd, u32::MAX));
        let ranks = self.firsts + u32x8::from_slice(self.simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        Find { rank: self.gaps.simd_eq(gap).select(ranks, none).reduce_min() as usize, gap }
    }
}

impl<S: Simd> Scan for Nearest<'_, S> {
    /// No lane takes up a NaN, and the sign of a zero gap changes nothing, so every platform agrees.
    #[inline(always)]
    fn gap(&self) -> f32 {
        self.gaps.reduce_min()
    }

    /// It reads on past the last key. Those are bodies too, or padding that is nowhere.
    #[inline(always)]
    fn scan(&mut self, first: usize, last: Key) -> ControlFlow<()> {
        let (simd, bodies) = (self.simd, &self.bodies);
        let mut first = bodies.skip_friends(first);
        loop {
            let at = first..first + LANES;
            let (x, y) = (
                f32x8::from_slice(simd, &bodies.x[at.clone()]),
                f32x8::from_slice(simd, &bodies.y[at.clone()]),
            );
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

/// Offers each rival that is nearer than the best so far.
struct Offers<'a> {
    bodies: Bodies<'a>,
    accept: &'a mut dyn FnMut(usize) -> bool,
    refused: usize,
    patience: u32,
    best: Option<usize>,
    gap: f32,
}

impl Scan for Offers<'_> {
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
