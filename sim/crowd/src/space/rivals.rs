//! Searches that list many rivals at once, so that a group of neighbours can share one search.
//!
//! Both first list the *blocks* of 16 x 16 cells that may hold a wanted rival. So open ground, friends and unwanted
//! gaits cost almost nothing, however far the search reaches.

use std::hint::black_box;
use std::ops::{ControlFlow, Range};

use throng_math::{Vec2, max, min};

use super::sides::ROWS_IN_BLOCK;
use super::{Label, Space, Tier};
use crate::grid::COLUMNS_IN_SECTION;
use crate::walls::clamp;

/// What a search looks for: the bodies of other sides whose edges are within `gap` of `centre`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct RivalSearch {
    /// Where it starts.
    pub centre: Vec2,
    /// How far it reaches.
    pub gap: f32,
    /// The side that searches.
    pub side: u8,
    /// It may skip the bodies whose [`Gait::marks`](crate::Gait::marks) have none of these bits.
    pub marks: u32,
    /// Scratch memory, kept from one search to the next.
    blocks: Vec<Block>,
}

/// A body that a search has found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rival {
    /// Its centre.
    pub position: Vec2,
    /// Its radius.
    pub radius: f32,
    /// The distance from the search's centre to its edge.
    pub gap: f32,
    /// Its index.
    pub index: u32,
    /// The index of its gait.
    pub gait: u16,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    /// No body in it has a smaller gap.
    least_gap: f32,
    tier: u16,
    row: u16,
    column: u16,
}

impl Space {
    /// Replaces `found` by the nearest rival that `accept` agrees to, and all others that it agrees to within
    /// `limit(gap)`, where `gap` is that of the nearest. `limit` must not fall as the gap rises, nor be less than it.
    #[inline]
    pub fn nearest_rivals(
        &self,
        search: &mut RivalSearch,
        limit: impl Fn(f32) -> f32,
        accept: impl Fn(&Rival) -> bool,
        found: &mut Vec<Rival>,
    ) {
        found.clear();
        self.list_blocks(search);
        search.blocks.sort_by(|a, b| a.least_gap.total_cmp(&b.least_gap));
        let (mut nearest, mut reach) = (f32::INFINITY, search.gap);
        for block in &search.blocks {
            if block.least_gap > reach {
                break;
            }
            let tier = &self.tiers[usize::from(block.tier)];
            let rows = tier.rows_within(block, search.centre, reach);
            // The nearest rows come first, as they shrink the reach most.
            let is_above = tier.grid.row_at(search.centre.y) >= rows.start + rows.len() / 2;
            tier.read_block_ahead(rows.clone(), block.column);
            for turn in 0..rows.len() {
                let row = if is_above { rows.end - 1 - turn } else { rows.start + turn };
                let before = nearest;
                _ = tier.scan_row(row, block.column, search, reach, |rival| {
                    if accept(&rival) {
                        nearest = min(nearest, rival.gap);
                        found.push(rival);
                    }
                    ControlFlow::Continue(())
                });
                if nearest < before {
                    reach = min(reach, limit(nearest));
                }
            }
        }
        found.retain(|rival| rival.gap <= reach);
    }

    /// Replaces `found` by a sample of the rivals that `accept` agrees to. Each block of ground with rivals gives an
    /// equal share of `count`, and at least one, so that a lone rival is not lost beside an army. Another `turn` gives
    /// another sample.
    #[inline]
    pub fn sample_rivals(
        &self,
        search: &mut RivalSearch,
        (count, turn): (usize, usize),
        accept: impl Fn(&Rival) -> bool,
        found: &mut Vec<Rival>,
    ) {
        found.clear();
        self.list_blocks(search);
        for block in &search.blocks {
            let tier = &self.tiers[usize::from(block.tier)];
            let rows = tier.rows_within(block, search.centre, search.gap);
            let start = rows.start + turn % rows.len().max(1);
            let end = found.len() + count.div_ceil(search.blocks.len());
            _ = (start..rows.end).chain(rows.start..start).try_for_each(|row| {
                tier.scan_row(row, block.column, search, search.gap, |rival| {
                    found.extend(accept(&rival).then_some(rival));
                    if found.len() < end {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                })
            });
        }
    }

    /// False only if no rival's edge is within `gap` of a point. It reads only the coarse maps, so it is quick.
    #[inline]
    pub fn may_have_rival_near(&self, centre: Vec2, gap: f32, side: u8) -> bool {
        match &self.tiers[..] {
            [Tier { grid, params, sides }] => {
                let reach = max(0.0, gap + params.greatest_radius + 0.01 * grid.cell_size());
                sides.rows_near(grid, centre, reach, side).is_some()
            }
            _ => self.near(centre, gap).has_rival(side),
        }
    }

    fn list_blocks(&self, RivalSearch { centre, gap, side, marks, blocks }: &mut RivalSearch) {
        blocks.clear();
        for (Tier { grid, params, sides }, tier) in self.tiers.iter().zip(0..) {
            let margin = params.greatest_radius + 0.01 * grid.cell_size();
            let reach = max(0.0, *gap + margin);
            let rows = [-reach, reach].map(|dy| grid.row_at(centre.y + dy) / ROWS_IN_BLOCK);
            let columns = [-reach, reach]
                .map(|dx| (grid.layout.column(centre.x + dx) / COLUMNS_IN_SECTION) as usize);
            // Bodies off the grid are in its outermost cells, so the distance is measured from within the grid.
            let cells = [grid.layout.cell_column(f32::INFINITY) + 1, grid.rows.len()];
            let far = Vec2::from(cells.map(|count| count as f32)) * grid.cell_size();
            let inside = clamp(*centre - grid.layout.start(), Vec2::ZERO, far);
            let size = grid.cell_size() * ROWS_IN_BLOCK as f32;
            let ranges = [rows, columns].map(|[first, last]| first..=last);
            sides.for_each_block(ranges, *side, *marks, |row, column| {
                let middle = (Vec2::new(column as f32, row as f32) + 0.5) * size;
                let outside = ((inside - middle).abs() - 0.5 * size).map(|it| max(0.0, it));
                let least_gap = outside.length() - margin;
                if least_gap <= *gap {
                    blocks.push(Block { least_gap, tier, row: row as u16, column: column as u16 });
                }
            });
        }
    }
}

impl Tier {
    /// The rows of a block that may hold a body whose edge is within `reach` of a point.
    #[inline]
    fn rows_within(&self, block: &Block, centre: Vec2, reach: f32) -> Range<usize> {
        let (first, grid) = (usize::from(block.row) * ROWS_IN_BLOCK, &self.grid);
        let reach = max(0.0, reach + self.params.greatest_radius + 0.01 * grid.cell_size());
        let start = grid.row_at(centre.y - reach).max(first);
        start..(grid.row_at(centre.y + reach) + 1).min(first + ROWS_IN_BLOCK).max(start)
    }

    /// In this short loop, the cache misses of all the rows overlap.
    #[inline]
    fn read_block_ahead(&self, rows: Range<usize>, column: u16) {
        let points = &self.grid.points;
        for row in &self.grid.rows[rows] {
            let rank = row.section(column.into()).start;
            black_box((points.labels[rank], points.x[rank], points.y[rank]));
            black_box((self.sides.run_ends[rank], self.sides.radii[rank], points.indices[rank]));
        }
    }

    /// Visits the rivals in one row of a block whose edges are within `reach` of the search's centre.
    #[inline(always)]
    fn scan_row(
        &self,
        row: usize,
        block_column: u16,
        &RivalSearch { centre, side, .. }: &RivalSearch,
        reach: f32,
        mut visit: impl FnMut(Rival) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Self { grid, params, sides } = self;
        // The rows between are whole cells. A little is taken off, for rounding at their edges.
        let between = grid.row_at(centre.y).abs_diff(row) as i32 as f32 - 1.01;
        if max(0.0, between) * grid.cell_size() > reach + params.greatest_radius {
            return ControlFlow::Continue(());
        }
        let Range { start: mut rank, end } = grid.rows[row].section(block_column.into());
        while rank < end {
            let label = Label(grid.points.labels[rank]);
            if label.side() == side {
                rank = sides.run_ends[rank] as usize;
                continue;
            }
            let (position, radius) = (grid.position(rank), sides.radii[rank]);
            let gap = position.distance(centre) - radius;
            if gap <= reach {
                let (index, gait) = (grid.points.indices[rank], label.gait() as u16);
                visit(Rival { position, radius, gap, index, gait })?;
            }
            rank += 1;
        }
        ControlFlow::Continue(())
    }
}
