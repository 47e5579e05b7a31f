//! The nearest body of another side.

use std::ops::ControlFlow;

use rayon::prelude::*;
use throng_math::{Vec2, max};

use super::{Body, Space, Tier};
use crate::Grid;
use crate::grid::span;

/// The sides of a tier's bodies, kept so that a search steps over a run of friends at once.
#[derive(Debug, Default)]
pub(super) struct Rivals {
    /// By rank.
    runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Run {
    gait: u16,
    side: u8,
    /// All ranks from this one up to `end` have its side.
    end: u32,
}

impl Rivals {
    pub fn build(&mut self, grid: &Grid, bodies: &[Body]) {
        self.runs.resize(grid.len(), Run::default());
        (grid.bands(), grid.split_by_band(&mut self.runs)).into_par_iter().for_each(
            |(band, runs)| {
                let ranks = span(grid.rows(), band);
                let mut next = Run { gait: 0, side: 0, end: ranks.end as u32 };
                for (run, rank) in runs.iter_mut().zip(ranks).rev() {
                    let Body { gait, side, .. } = bodies[grid.entries()[rank].index as usize];
                    let end = if side == next.side { next.end } else { rank as u32 + 1 };
                    next = Run { gait, side, end };
                    *run = next;
                }
            },
        );
    }
}

/// A search in progress.
struct Search<F> {
    centre: Vec2,
    side: u8,
    patience: u32,
    accept: F,
    best: Option<usize>,
    /// A body must be nearer than this to be the best.
    gap: f32,
}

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
        accept: impl FnMut(usize, Vec2) -> bool,
    ) -> Option<usize> {
        let mut search = Search { centre, side, patience, accept, best: None, gap: gap.next_up() };
        for tier in &self.tiers {
            search.patience = patience;
            _ = search.cover(self, tier);
        }
        search.best
    }
}

impl<F: FnMut(usize, Vec2) -> bool> Search<F> {
    /// Rows outward from that of the centre, on each side in turn, in a disc that shrinks with each
    /// find.
    #[inline]
    fn cover(&mut self, space: &Space, tier: &Tier) -> ControlFlow<()> {
        let (grid, y) = (&tier.grid, self.centre.y);
        let (home, cell) = (grid.row_at(y), grid.cell_size());
        self.scan(space, tier, home, 0.0)?;
        // A little is taken off each distance, for rounding at the edges of rows.
        let spare = 0.01 * cell;
        let (mut below, mut above) =
            (y - home as f32 * cell - spare, (home + 1) as f32 * cell - y - spare);
        for distance in 1.. {
            let reach = self.gap + tier.class.greatest_radius;
            let is_below = distance <= home && below <= reach;
            let is_above = home + distance < grid.rows().len() && above <= reach;
            if is_below {
                self.scan(space, tier, home - distance, max(0.0, below))?;
            }
            if is_above {
                self.scan(space, tier, home + distance, max(0.0, above))?;
            } else if !is_below {
                break;
            }
            (below, above) = (below + cell, above + cell);
        }
        ControlFlow::Continue(())
    }

    /// The part of a row that is in the disc. The row is at least `away` from its centre.
    #[inline(always)]
    fn scan(&mut self, space: &Space, tier: &Tier, row: usize, away: f32) -> ControlFlow<()> {
        let (grid, mut reach) = (&tier.grid, self.gap + tier.class.greatest_radius);
        let half_chord = max(0.0, reach * reach - away * away).sqrt();
        let mut ranks = grid.rows()[row].ranks_in(grid.columns_near(self.centre.x, half_chord));
        while let Some(rank) = ranks.next() {
            let run = tier.rivals.runs[rank];
            if run.side == self.side {
                ranks.start = run.end as usize;
                continue;
            }
            let entry = grid.entries()[rank];
            let squared = entry.position.distance_squared(self.centre);
            if squared <= reach * reach {
                let gap = squared.sqrt() - space.gaits[usize::from(run.gait)].radius;
                self.offer(entry.index as usize, entry.position, gap)?;
                reach = self.gap + tier.class.greatest_radius;
            }
        }
        ControlFlow::Continue(())
    }

    /// Breaks when patience runs out.
    #[inline]
    fn offer(&mut self, index: usize, position: Vec2, gap: f32) -> ControlFlow<()> {
        if gap < self.gap {
            if (self.accept)(index, position) {
                (self.best, self.gap) = (Some(index), gap);
            } else if self.patience <= 1 {
                return ControlFlow::Break(());
            } else {
                self.patience -= 1;
            }
        }
        ControlFlow::Continue(())
    }
}
