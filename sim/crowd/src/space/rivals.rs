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
    /// Rows 0, -1, 1, -2, 2 and so on from home, in a window that shrinks with each find.
    #[inline]
    fn cover(&mut self, space: &Space, tier: &Tier) -> ControlFlow<()> {
        let (grid, centre) = (&tier.grid, self.centre);
        let window = |reach: f32| {
            let rows = grid.row_at(centre.y - reach)..=grid.row_at(centre.y + reach);
            (rows, grid.columns_near(centre.x, reach))
        };
        let reach_of = |gap: f32| max(0.0, gap + tier.class.greatest_radius);
        let mut reach = reach_of(self.gap);
        let (home, (mut rows, mut columns)) = (grid.row_at(centre.y), window(reach));
        for turn in 0_usize.. {
            let distance = turn.div_ceil(2);
            if distance > home.saturating_sub(*rows.start()) && home + distance > *rows.end() {
                break;
            }
            let row = if turn % 2 == 0 { home + distance } else { home.wrapping_sub(distance) };
            if !rows.contains(&row) {
                continue;
            }
            let (before, mut ranks) = (reach, grid.rows()[row].ranks_in(columns.clone()));
            while let Some(rank) = ranks.next() {
                let run = tier.rivals.runs[rank];
                if run.side == self.side {
                    ranks.start = run.end as usize;
                    continue;
                }
                let entry = grid.entries()[rank];
                let squared = entry.position.distance_squared(centre);
                if squared <= reach * reach {
                    let gap = squared.sqrt() - space.gaits[usize::from(run.gait)].radius;
                    self.offer(entry.index as usize, entry.position, gap)?;
                    reach = reach_of(self.gap);
                }
            }
            if reach < before {
                (rows, columns) = window(reach);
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
