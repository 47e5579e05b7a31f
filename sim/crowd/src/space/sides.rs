//! Records the sides of a tier's bodies, so that a search for a rival skips friends.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU16, AtomicU32, Ordering::Relaxed};

use throng_math::Vec2;
use throng_tasks::for_each_task;

use super::Label;
use crate::grid::{COLUMNS_IN_CELL, COLUMNS_IN_SECTION, Key, resize_padded};
use crate::take;
use crate::{Gait, Grid};

/// A block is one section wide and this many rows high, which makes it square.
pub(super) const ROWS_IN_BLOCK: usize = (COLUMNS_IN_SECTION / COLUMNS_IN_CELL) as usize;

#[derive(Debug, Default)]
pub(super) struct SideIndex {
    /// By rank: the end of the run of ranks that have the same side. A run also ends with its band.
    pub run_ends: Vec<u32>,
    /// By rank.
    pub radii: Vec<f32>,
    /// For each block, row by row: the union of the [`side_bits`] of its bodies. A union does not depend on thread
    /// order.
    blocks: Vec<AtomicU16>,
    /// For each block: the union of the marks of its bodies.
    marks: Vec<AtomicU32>,
    across: usize,
}

/// A side as 16 bits, such that no side's bits include all of another's.
#[inline(always)]
fn side_bits(side: u8) -> u16 {
    u16::from_le_bytes([side, !side])
}

/// Whether a union of [`side_bits`] includes a side other than this one.
#[inline(always)]
pub(super) fn is_rival(bits: u16, side: u8) -> bool {
    bits & !side_bits(side) != 0
}

/// The union of the marks of one or more bodies.
#[inline(always)]
fn marks_of(labels: &[u32], gaits: &[Gait]) -> u32 {
    let marks = |&label: &u32| gaits[Label(label).gait()].marks;
    // Most runs have one gait, which this vectorised loop detects.
    match labels.iter().fold(0, |others, label| others | (label ^ labels[0])) as u16 {
        0 => marks(&labels[0]),
        _ => labels.iter().map(marks).fold(0, |all, marks| all | marks),
    }
}

impl SideIndex {
    pub fn build(&mut self, grid: &Grid, gaits: &[Gait]) {
        self.across =
            (grid.columns_near(f32::INFINITY, 0.0).end() / COLUMNS_IN_SECTION) as usize + 1;
        self.blocks.clear();
        let count = self.across * grid.rows.len().div_ceil(ROWS_IN_BLOCK);
        self.blocks.resize_with(count, AtomicU16::default);
        self.marks.clear();
        self.marks.resize_with(count, AtomicU32::default);
        let mut run_ends = resize_padded(&mut self.run_ends, grid.len(), grid.len() as u32);
        let mut radii = resize_padded(&mut self.radii, grid.len(), 0.0);
        let tasks = grid
            .band_ranks()
            .map(|ranks| (take(&mut run_ends, ranks.len()), take(&mut radii, ranks.len()), ranks));
        for_each_task(tasks.zip(&grid.bands), |((run_ends, radii, ranks), band)| {
            let labels = &grid.points.labels[ranks.clone()];
            let (mut side, mut end) = (0, ranks.end as u32);
            let places = run_ends.iter_mut().zip(radii).zip(labels).zip(ranks.start as u32..end);
            for (((own_end, radius), &label), rank) in places.rev() {
                let label = Label(label);
                end = std::hint::select_unpredictable(label.side() == side, end, rank + 1);
                (side, *own_end, *radius) = (label.side(), end, gaits[label.gait()].radius);
            }
            for row in band.clone() {
                for (section, own) in grid.rows[row].sections() {
                    let first = own.start - ranks.start;
                    let is_mixed = (run_ends[first] as usize) < own.end;
                    let bits =
                        if is_mixed { u16::MAX } else { side_bits(Label(labels[first]).side()) };
                    let marks = marks_of(&labels[first..own.end - ranks.start], gaits);
                    let block = row / ROWS_IN_BLOCK * self.across + section;
                    if bits & !self.blocks[block].load(Relaxed) != 0 {
                        self.blocks[block].fetch_or(bits, Relaxed);
                    }
                    if marks & !self.marks[block].load(Relaxed) != 0 {
                        self.marks[block].fetch_or(marks, Relaxed);
                    }
                }
            }
        });
    }

    /// The corner, in blocks, and the side bits of each occupied block.
    pub fn blocks(&self) -> impl Iterator<Item = (Vec2, u16)> {
        let all = self.blocks.iter().map(|block| block.load(Relaxed)).enumerate();
        all.filter(|&(_, bits)| bits != 0).map(|(at, bits)| {
            (Vec2::new((at % self.across) as f32, (at / self.across) as f32), bits)
        })
    }

    /// Visits the row and column of each block in a range that may hold a rival with one of these marks.
    #[inline(always)]
    pub fn for_each_block(
        &self,
        [rows, columns]: [RangeInclusive<usize>; 2],
        side: u8,
        marks: u32,
        mut visit: impl FnMut(usize, usize),
    ) {
        for row in rows {
            for column in columns.clone() {
                let block = row * self.across + column;
                if is_rival(self.blocks[block].load(Relaxed), side)
                    && self.marks[block].load(Relaxed) & marks != 0
                {
                    visit(row, column);
                }
            }
        }
    }

    /// Whether the block with this key may hold a rival.
    #[inline(always)]
    pub fn has_rival_in_block(&self, key: Key, side: u8) -> bool {
        let row = key.row() / ROWS_IN_BLOCK;
        let section = (key.column() / COLUMNS_IN_SECTION) as usize;
        is_rival(self.blocks[row * self.across + section].load(Relaxed), side)
    }

    /// False only if a box holds no rival's centre. It reads only the blocks at the corners, so a large box passes.
    #[inline(always)]
    pub fn may_have_rival_in_box(&self, grid: &Grid, low: Vec2, high: Vec2, side: u8) -> bool {
        let [top, bottom] = [low.y, high.y].map(|y| grid.row_at(y) / ROWS_IN_BLOCK);
        let [left, right] =
            [low.x, high.x].map(|x| (grid.layout.column(x) / COLUMNS_IN_SECTION) as usize);
        let bits =
            |row: usize, column: usize| self.blocks[row * self.across + column].load(Relaxed);
        let corners = bits(top, left) | bits(top, right) | bits(bottom, left) | bits(bottom, right);
        is_rival(corners, side) | (bottom > top + 1) | (right > left + 1)
    }

    /// A range of rows that holds every rival within `reach` of a point; `None` if there is certainly none.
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
        let has_rival = |&block_row: &usize| {
            let blocks =
                self.blocks[block_row * self.across..].get(left..right + 1).unwrap_or_default();
            blocks.iter().any(|block| is_rival(block.load(Relaxed), side))
        };
        let mut block_rows = first / ROWS_IN_BLOCK..last / ROWS_IN_BLOCK + 1;
        let low = block_rows.find(has_rival)?;
        let high = block_rows.rfind(has_rival).unwrap_or(low);
        Some(first.max(low * ROWS_IN_BLOCK)..=last.min((high + 1) * ROWS_IN_BLOCK - 1))
    }
}
