//! A coarse map of the highest ground, which shows at once that a short line is above it.

use throng_math::{Vec2, max, min};

use crate::Cell;

/// The cells along the side of a block.
const BLOCK: u32 = 2;

/// The greatest height of the surface in each block, and up to half a cell outside it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Peaks {
    columns: usize,
    /// The column and the row of the last block.
    last: Vec2,
    blocks: Vec<f32>,
}

impl Peaks {
    /// `height` must also answer for the cells just past the far edges.
    pub fn new(columns: u32, rows: u32, height: impl Fn(Cell) -> f32) -> Self {
        let (across, down) = (columns.div_ceil(BLOCK), rows.div_ceil(BLOCK));
        let around = |block: u32| (block * BLOCK).saturating_sub(1)..(block + 1) * BLOCK + 1;
        let peak = |block: u32| {
            let cells = around(block / across)
                .flat_map(|y| around(block % across).map(move |x| Cell::new(x, y)));
            cells.map(&height).fold(f32::NEG_INFINITY, max)
        };
        Self {
            columns: across as usize,
            last: Vec2::new(across as f32, down as f32) - 1.0,
            blocks: (0..across * down).map(peak).collect(),
        }
    }

    /// An upper bound on the height in the box between two points; infinity if it spans more than two blocks a side.
    #[inline]
    pub fn in_box(&self, a: Vec2, b: Vec2) -> f32 {
        let block = |cells: f32, last: f32| {
            // Adding this rounds to a whole number, which it leaves in the low bits.
            const ROUND: f32 = 8_388_608.0;
            let blocks = min(max(0.0, cells / BLOCK as f32 - 0.5), last);
            ((blocks + ROUND).to_bits() & 0xffff) as usize
        };
        let [left, right] = [a.x, b.x].map(|x| block(x, self.last.x));
        let [top, bottom] = [a.y, b.y].map(|y| block(y, self.last.y));
        if left.abs_diff(right) | top.abs_diff(bottom) > 1 {
            return f32::INFINITY;
        }
        let in_row = |row: usize| {
            max(self.blocks[row * self.columns + left], self.blocks[row * self.columns + right])
        };
        max(in_row(top), in_row(bottom))
    }
}
