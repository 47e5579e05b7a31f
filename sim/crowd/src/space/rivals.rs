//! The sides of a tier's bodies, kept so that a search for a rival steps over friends.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use rayon::prelude::*;
use throng_math::Vec2;
use throng_tasks::par_tasks;

use super::Label;
use crate::grid::{COLUMNS_IN_CELL, COLUMNS_IN_SECTION, Key};
use crate::{Gait, Grid};

/// A block is square: a section of so many rows.
pub(super) const ROWS_IN_BLOCK: usize = (COLUMNS_IN_SECTION / COLUMNS_IN_CELL) as usize;

#[derive(Debug, Default)]
pub(super) struct Rivals {
    /// By rank: all from there up to this have its side.
    pub ends: Vec<u32>,
    /// By rank.
    pub radii: Vec<f32>,
    /// For each block, by rows: the union of the [`mark`]s of its sides. No order of threads changes that.
    blocks: Vec<AtomicU16>,
    across: usize,
}

/// No side's mark has all the bits of another's.
#[inline(always)]
fn mark(side: u8) -> u16 {
    u16::from_le_bytes([side, !side])
}

/// Whether a union of marks has one that is not this side's.
#[inline(always)]
pub(super) fn is_rival(marks: u16, side: u8) -> bool {
    marks & !mark(side) != 0
}

impl Rivals {
    pub fn build(&mut self, grid: &Grid, gaits: &[Gait]) {
        self.across =
            (grid.columns_near(f32::INFINITY, 0.0).end() / COLUMNS_IN_SECTION) as usize + 1;
        self.blocks.clear();
        self.blocks.resize_with(
            self.across * grid.rows().len().div_ceil(ROWS_IN_BLOCK),
            AtomicU16::default,
        );
        let (ends, radii) = (
            grid.split_by_band(&mut self.ends, grid.len() as u32),
            grid.split_by_band(&mut self.radii, 0.0),
        );
        par_tasks((grid.bands(), ends, radii)).for_each(|(band, ends, radii)| {
            let ranks = grid.span(band);
            let labels = &grid.points.labels[ranks.clone()];
            let (mut side, mut end) = (0, ranks.end as u32);
            let places = ends.iter_mut().zip(radii).zip(labels).zip(ranks.start as u32..end);
            for (((own_end, radius), &label), rank) in places.rev() {
                let label = Label(label);
                end = std::hint::select_unpredictable(label.side() == side, end, rank + 1);
                (side, *own_end, *radius) = (label.side(), end, gaits[label.gait()].radius);
            }
            for row in band.clone() {
                for (section, own) in grid.rows()[row].sections() {
                    let first = own.start - ranks.start;
                    let is_mixed = (ends[first] as usize) < own.end;
                    let marks = if is_mixed { u16::MAX } else { mark(Label(labels[first]).side()) };
                    let block = &self.blocks[row / ROWS_IN_BLOCK * self.across + section];
                    if marks & !block.load(Relaxed) != 0 {
                        block.fetch_or(marks, Relaxed);
                    }
                }
            }
        });
    }

    /// The corner, in blocks, and the marks of each that holds a body.
    pub fn blocks(&self) -> impl Iterator<Item = (Vec2, u16)> {
        let all = self.blocks.iter().map(|block| block.load(Relaxed)).enumerate();
        all.filter(|&(_, marks)| marks != 0).map(|(at, marks)| {
            (Vec2::new((at % self.across) as f32, (at / self.across) as f32), marks)
        })
    }

    /// Whether the block with this key may hold a rival.
    #[inline(always)]
    pub fn are_in_block(&self, key: Key, side: u8) -> bool {
        let (row, section) =
            (key.row() / ROWS_IN_BLOCK, (key.column() / COLUMNS_IN_SECTION) as usize);
        is_rival(self.blocks[row * self.across + section].load(Relaxed), side)
    }

    /// Rows that hold all the rivals within `reach` of a point; `None` if there are surely none.
    #[inline(always)]
    pub fn rows_near(
        &self,
        grid: &Grid,
        centre: Vec2,
        reach: f32,
        side: u8,
    ) -> Option<RangeInclusive<usize>> {
        let (first, last) = (grid.row_at(centre.y - reach), grid.row_at(centre.y + reach));
        let (left, right) = grid.columns_near(centre.x, reach).into_inner();
        let [left, right] = [left, right].map(|column| (column / COLUMNS_IN_SECTION) as usize);
        let is_held = |&block_row: &usize| {
            let blocks =
                self.blocks[block_row * self.across..].get(left..right + 1).unwrap_or_default();
            blocks.iter().any(|block| is_rival(block.load(Relaxed), side))
        };
        let mut block_rows = first / ROWS_IN_BLOCK..last / ROWS_IN_BLOCK + 1;
        let low = block_rows.find(is_held)?;
        let high = block_rows.rfind(is_held).unwrap_or(low);
        Some(first.max(low * ROWS_IN_BLOCK)..=last.min((high + 1) * ROWS_IN_BLOCK - 1))
    }
}
