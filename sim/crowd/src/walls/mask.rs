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

    /// Whether no cell is solid along a line that is given in cells. It takes a step for each row.
    /// Each row's run starts in the column where the last ended, so it slips through no corner.
    #[inline]
    pub fn is_line_free(&self, a: Vec2, b: Vec2) -> bool {
        let (from, to) = if a.y <= b.y { (a, b) } else { (b, a) };
        let (mut column, last_column, last_row) = (from.x as i32, to.x as i32, to.y as i32);
        let (least, most) = (column.min(last_column), column.max(last_column));
        let slope = (to.x - from.x) / (to.y - from.y);
        for row in from.y as i32..last_row {
            let exit = ((from.x + ((row + 1) as f32 - from.y) * slope) as i32).max(least).min(most);
            if !self.is_run_free(row, column.min(exit), column.max(exit)) {
                return false;
            }
            column = exit;
        }
        self.is_run_free(last_row, column.min(last_column), column.max(last_column))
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
