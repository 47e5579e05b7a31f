//! Searches that list many rivals at once, so that a group of neighbours can share one search.
//!
//! Both first list the *blocks* of 16 x 16 cells that may hold a wanted rival. So open ground, friends and unwanted
//! gaits cost almost nothing, however far the search reaches.

use std::hint::black_box;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use throng_math::{Vec2, max, min};

use super::sides::ROWS_IN_BLOCK;
use super::{Label, Space, Tier};
use crate::grid::COLUMNS_IN_SECTION;
use crate::lanes::{LANES, Vectors, lanes_of};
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
    candidates: Vec<Candidate>,
}

/// A body of another side that is within reach.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    rank: u32,
    gap: f32,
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
        let RivalSearch { centre, side, ref blocks, ref mut candidates, .. } = *search;
        for block in blocks {
            if block.least_gap > reach {
                break;
            }
            let tier = &self.tiers[usize::from(block.tier)];
            let rows = tier.rows_within(block, centre, reach);
            tier.read_block_ahead(rows.clone(), block.column);
            tier.scan(self.simd, rows, block.column, (centre, reach, side), candidates);
            // The nearest comes first, as it shrinks the reach most.
            let places = 0..candidates.len();
            let first = places.min_by_key(|&place| ordered(candidates[place].gap));
            first.into_iter().for_each(|first| candidates.swap(0, first));
            for &candidate in candidates.iter() {
                if candidate.gap <= reach
                    && let rival = tier.rival(candidate)
                    && accept(&rival)
                {
                    found.push(rival);
                    if rival.gap < nearest {
                        (nearest, reach) = (rival.gap, min(reach, limit(rival.gap)));
                    }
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
        let RivalSearch { centre, gap, side, ref blocks, ref mut candidates, .. } = *search;
        for block in blocks {
            let tier = &self.tiers[usize::from(block.tier)];
            let rows = tier.rows_within(block, centre, gap);
            let start = rows.start + turn % rows.len().max(1);
            let end = found.len() + count.div_ceil(blocks.len());
            for row in (start..rows.end).chain(rows.start..start) {
                tier.scan(self.simd, row..row + 1, block.column, (centre, gap, side), candidates);
                let rivals = candidates.iter().map(|&candidate| tier.rival(candidate));
                found.extend(rivals.filter(&accept).take(end - found.len()));
                if found.len() == end {
                    break;
                }
            }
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

    fn list_blocks(&self, RivalSearch { centre, gap, side, marks, blocks, .. }: &mut RivalSearch) {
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
            black_box((self.sides.radii[rank], points.indices[rank]));
        }
    }

    /// Replaces `candidates` by those in some rows of a block, in the order of their ranks.
    fn scan(
        &self,
        simd: crate::Simd,
        rows: Range<usize>,
        column: u16,
        (centre, reach, side): (Vec2, f32, u8),
        candidates: &mut Vec<Candidate>,
    ) {
        candidates.clear();
        let points = &self.grid.points;
        dispatch!(simd.level(), simd => {
            for row in &self.grid.rows[rows] {
                let ranks = row.section(column.into());
                for first in ranks.clone().step_by(LANES) {
                    let load = |values: &[f32]| f32x8::from_slice(simd, &values[first..first + LANES]);
                    let offsets = Vectors { x: load(&points.x), y: load(&points.y) } - Vectors::splat(simd, centre);
                    let gaps = offsets.length_squared().sqrt() - load(&self.sides.radii);
                    let sides = u32x8::from_slice(simd, &points.labels[first..first + LANES]) >> Label::SIDE;
                    let passes = gaps.simd_le(reach) & !sides.simd_eq(u32::from(side));
                    let lanes = lanes_of(passes.to_bitmask(), ranks.end - first);
                    candidates.extend(lanes.map(|lane| Candidate { rank: (first + lane) as u32, gap: gaps[lane] }));
                }
            }
        });
    }

    #[inline(always)]
    fn rival(&self, Candidate { rank, gap }: Candidate) -> Rival {
        let (rank, points) = (rank as usize, &self.grid.points);
        let (position, radius) = (self.grid.position(rank), self.sides.radii[rank]);
        Rival {
            position,
            radius,
            gap,
            index: points.indices[rank],
            gait: Label(points.labels[rank]).gait() as u16,
        }
    }
}

/// An integer that sorts as a gap does, if the gap is not negative. It is quicker to compare.
#[inline(always)]
fn ordered(gap: f32) -> i32 {
    gap.to_bits().cast_signed()
}
