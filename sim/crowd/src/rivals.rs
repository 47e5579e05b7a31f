//! The nearest point of another group.

use rayon::prelude::*;
use throng_math::Vec2;

use crate::Grid;
use crate::grid::span;

/// The groups of a [`Grid`]'s points, kept so that a search steps over a run of friends at once.
#[derive(Debug, Default)]
pub struct Rivals {
    /// By rank.
    runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Run {
    group: u32,
    /// All ranks from this one up to `end` have its group.
    end: u32,
}

impl Rivals {
    /// Notes the group of each of the grid's points, by index. Call it after each build.
    pub fn build(&mut self, grid: &Grid, group: impl Fn(usize) -> u32 + Sync) {
        self.runs.resize(grid.len(), Run::default());
        (grid.bands(), grid.split_by_band(&mut self.runs)).into_par_iter().for_each(
            |(band, runs)| {
                let ranks = span(grid.rows(), band);
                let mut next = Run { group: 0, end: ranks.end as u32 };
                for (run, rank) in runs.iter_mut().zip(ranks).rev() {
                    let group = group(grid.entries()[rank].index as usize);
                    next = Run {
                        group,
                        end: if group == next.group { next.end } else { rank as u32 + 1 },
                    };
                    *run = next;
                }
            },
        );
    }

    /// The index of the nearest point within `radius` of `centre` that is not in `group` and that
    /// `accept` agrees to. `accept` gets an index and a position, and is asked only about a point
    /// that is nearer than the best so far. After `patience` refusals, the best so far is returned.
    #[inline]
    pub fn nearest(
        &self,
        grid: &Grid,
        centre: Vec2,
        radius: f32,
        group: u32,
        mut patience: u32,
        mut accept: impl FnMut(usize, Vec2) -> bool,
    ) -> Option<usize> {
        let window = |radius: f32| {
            let rows = grid.row_at(centre.y - radius)..=grid.row_at(centre.y + radius);
            (rows, grid.columns_near(centre.x, radius))
        };
        let (mut best, mut squared) = (None, (radius * radius).next_up());
        let (home, (mut rows, mut columns)) = (grid.row_at(centre.y), window(radius));
        // Rows 0, -1, 1, -2, 2 and so on from home, in a window that shrinks with each find.
        for turn in 0_usize.. {
            let distance = turn.div_ceil(2);
            if distance > home.saturating_sub(*rows.start()) && home + distance > *rows.end() {
                break;
            }
            let row = if turn % 2 == 0 { home + distance } else { home.wrapping_sub(distance) };
            if !rows.contains(&row) {
                continue;
            }
            let (before, mut ranks) = (squared, grid.rows()[row].ranks_in(columns.clone()));
            while let Some(rank) = ranks.next() {
                if self.runs[rank].group == group {
                    ranks.start = self.runs[rank].end as usize;
                    continue;
                }
                let entry = grid.entries()[rank];
                let offer = entry.position.distance_squared(centre);
                if offer < squared {
                    if accept(entry.index as usize, entry.position) {
                        (best, squared) = (Some(entry.index as usize), offer);
                    } else if patience <= 1 {
                        return best;
                    } else {
                        patience -= 1;
                    }
                }
            }
            if squared < before {
                (rows, columns) = window(squared.sqrt());
            }
        }
        best
    }
}
