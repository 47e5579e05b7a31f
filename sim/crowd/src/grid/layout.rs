//! From metres to rows and columns.

use std::ops::RangeInclusive;

use throng_math::{Vec2, max, min};

/// The most cells along a side. On larger ground the cells grow.
const MAX_SIDE: f32 = 4096.0;
/// Narrow columns let a search stop close to its edge, and put each row nearly in the order of `x`.
pub(crate) const COLUMNS_IN_CELL: u32 = 4;
const PER_CELL: Vec2 = Vec2::new(COLUMNS_IN_CELL as f32, 1.0);

/// A row in the high 16 bits, and a column in the low.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Key(pub i32);

impl Key {
    /// Far beyond the last row.
    pub const NOWHERE: Self = Self::new(1 << 14, 0);

    #[inline(always)]
    pub const fn new(row: u32, column: u32) -> Self {
        Self((row << 16 | column).cast_signed())
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        (self.0.cast_unsigned() >> 16) as usize
    }

    #[inline(always)]
    pub fn column(self) -> u32 {
        self.0.cast_unsigned() & 0xffff
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub cell: f32,
    /// In this field and the next two, `x` is in columns and `y` in rows.
    per_metre: Vec2,
    /// The offset, less the half that turns rounding to the nearest into rounding down.
    bias: Vec2,
    last: Vec2,
}

impl Layout {
    pub fn new(extent: Vec2, cell: f32) -> Self {
        let cell = max(cell, max(extent.x, extent.y) / MAX_SIDE);
        let per_metre = PER_CELL / cell;
        // One cell more leaves room for any offset.
        Self {
            cell,
            per_metre,
            bias: Vec2::splat(-0.5),
            last: (extent * per_metre).floor() + PER_CELL,
        }
    }

    /// Starts the first cell before the origin by this fraction of a cell, from 0 to 1. The grid must then be rebuilt.
    pub fn set_offset(&mut self, offset: Vec2) {
        self.bias = offset * PER_CELL - 0.5;
    }

    /// Where the first cell starts.
    pub fn start(self) -> Vec2 {
        (self.bias + 0.5) / -self.per_metre
    }

    pub fn rows(self) -> usize {
        self.last.y as usize + 1
    }

    #[inline(always)]
    pub fn key(self, point: Vec2) -> Key {
        Key::new(self.row(point.y), self.column(point.x))
    }

    #[inline(always)]
    pub fn column(self, x: f32) -> u32 {
        round_clamped(x * self.per_metre.x + self.bias.x, self.last.x)
    }

    /// The number of the cell, along a row.
    #[inline(always)]
    pub fn cell_column(self, x: f32) -> usize {
        (self.column(x) / COLUMNS_IN_CELL) as usize
    }

    #[inline(always)]
    pub fn row(self, y: f32) -> u32 {
        round_clamped(y * self.per_metre.y + self.bias.y, self.last.y)
    }

    /// The columns of the cells from one `x` to another.
    #[inline(always)]
    pub fn whole_cells(self, low: f32, high: f32) -> RangeInclusive<u32> {
        self.column(low) & !(COLUMNS_IN_CELL - 1)..=self.column(high) | (COLUMNS_IN_CELL - 1)
    }
}

/// The nearest whole number, from 0 to `last`. A half may go either way.
#[inline(always)]
fn round_clamped(distance: f32, last: f32) -> u32 {
    // Adding 2²³ rounds to a whole number, in the low bits. That is far quicker than `as u32`.
    const WHOLE: f32 = (1 << 23) as f32;
    (min(max(0.0, distance), last) + WHOLE).to_bits() - WHOLE.to_bits()
}
