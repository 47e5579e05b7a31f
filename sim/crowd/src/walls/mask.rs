//! A bit for each solid cell, so that a run of cells is tested at once.

use throng_math::Vec2;

use super::Cell;

/// A load of eight bytes gives at least this many bits, wherever in the first byte they start.
const RUN: usize = 56;

/// The bits, row after row. Callers must pass only cells that are on the map.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mask {
    columns: usize,
    /// Padded, so that eight bytes can be read at any cell.
    bytes: Vec<u8>,
}

impl Mask {
    pub fn new(columns: u32, rows: u32) -> Self {
        Self { columns: columns as usize, bytes: vec![0; (columns * rows) as usize / 8 + 8] }
    }

    pub fn set(&mut self, column: u32, row: u32, is_solid: bool) {
        let at = row as usize * self.columns + column as usize;
        let byte = &mut self.bytes[at / 8];
        *byte = *byte & !(1 << (at % 8)) | u8::from(is_solid) << (at % 8);
    }

    /// Whether no cell is solid from one corner of a block to the other.
    #[inline]
    pub fn is_block_free(&self, low: Cell, high: Cell) -> bool {
        (low.1..high.1 + 1).all(|row| self.is_run_free(row, low.0, high.0))
    }

    /// Whether a block is at most three cells a side, and has no solid cell. It takes no loop.
    #[inline]
    pub fn is_small_block_free(&self, a: Cell, b: Cell) -> bool {
        let (first, width) = (a.0.min(b.0) as usize, a.0.abs_diff(b.0) + 1);
        if width > 3 || a.1.abs_diff(b.1) > 2 {
            return false;
        }
        let row = |row: i32| self.bits_from(row as usize * self.columns + first);
        (row(a.1) | row((a.1 + b.1) >> 1) | row(b.1)) << (64 - width) == 0
    }

    /// The first run of cells along a line that holds a solid one: its row, and its columns in the line's direction.
    ///
    /// The line is given in cells. It takes a step for each row. Each row's run starts in the column where the last
    /// ended, so it slips through no corner.
    #[inline(always)]
    pub fn first_solid_run(&self, from: Vec2, to: Vec2) -> Option<(i32, [i32; 2])> {
        // Crossings are measured from the same end in both directions, so that both meet the same cells.
        let (low, step) = if from.y <= to.y { (from, 1) } else { (to, -1) };
        let (mut column, last_column) = (from.x as i32, to.x as i32);
        let (mut row, last_row) = (from.y as i32, to.y as i32);
        let (least, most) = (column.min(last_column), column.max(last_column));
        let slope = (to.x - from.x) / (to.y - from.y);
        while row != last_row {
            let edge = row.max(row + step) as f32;
            let exit = ((low.x + (edge - low.y) * slope) as i32).max(least).min(most);
            if !self.is_run_free(row, column.min(exit), column.max(exit)) {
                return Some((row, [column, exit]));
            }
            (column, row) = (exit, row + step);
        }
        let is_free = self.is_run_free(row, column.min(last_column), column.max(last_column));
        (!is_free).then_some((row, [column, last_column]))
    }

    /// The column of the first solid cell in a run that [has one](Self::first_solid_run).
    #[inline]
    pub fn first_solid_column(&self, row: i32, [mut start, last]: [i32; 2]) -> i32 {
        const STRIDE: i32 = RUN as i32 - 1;
        loop {
            let end = start + (last - start).clamp(-STRIDE, STRIDE);
            let at = row as usize * self.columns + start.min(end) as usize;
            let unused = 63 - start.abs_diff(end);
            let bits = self.bits_from(at) << unused;
            if bits != 0 || end == last {
                let forward = start + (bits.trailing_zeros() - unused) as i32;
                return if start <= end { forward } else { start - bits.leading_zeros() as i32 };
            }
            start = end;
        }
    }

    #[inline]
    fn is_run_free(&self, row: i32, first: i32, last: i32) -> bool {
        let mut at = row as usize * self.columns + first as usize;
        let mut left = (last - first + 1) as usize;
        while left > RUN {
            if self.bits_from(at) << (64 - RUN) != 0 {
                return false;
            }
            (at, left) = (at + RUN, left - RUN);
        }
        self.bits_from(at) << (64 - left) == 0
    }

    #[inline]
    fn bits_from(&self, at: usize) -> u64 {
        let bytes = self.bytes[at / 8..at / 8 + 8].try_into().expect("they are eight");
        u64::from_le_bytes(bytes) >> (at % 8)
    }
}
