//! The curvature of the ground, which bounds how far it can rise between two points.

use throng_math::{Vec2, Vec3, max};

use crate::Cell;

/// The cells along the side of a block.
const BLOCK: u32 = 8;

/// The greatest second differences of height, in each block and the eight around it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Curvature {
    columns: u32,
    rows: u32,
    /// By block: how much the slope falls along x, how much along y, and the mixed difference.
    blocks: Vec<Vec3>,
}

impl Curvature {
    /// A line that goes at most this many cells along each axis stays in the blocks round its middle.
    pub const REACH: f32 = 2.0 * (BLOCK - 1) as f32;

    /// `height` must also answer for the cells just past the far edges.
    pub fn new(columns: u32, rows: u32, height: impl Fn(Cell) -> f32) -> Self {
        let (across, down) = (columns.div_ceil(BLOCK), rows.div_ceil(BLOCK));
        let greater = |a: Vec3, b: Vec3| Vec3::new(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z));
        let mut own = vec![Vec3::ZERO; (across * down) as usize];
        for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
            let at = |x, y| height(Cell::new(x, y));
            let (here, east, south) = (at(x, y), at(x + 1, y), at(x, y + 1));
            let differences = Vec3::new(
                (here - at(x.saturating_sub(1), y)) - (east - here),
                (here - at(x, y.saturating_sub(1))) - (south - here),
                ((at(x + 1, y + 1) - south) - (east - here)).abs(),
            );
            let block = &mut own[(y / BLOCK * across + x / BLOCK) as usize];
            *block = greater(*block, differences);
        }
        let around = |at: u32, count: u32| at.saturating_sub(1)..count.min(at + 2);
        let widen = |block: u32| {
            let blocks = around(block / across, down)
                .flat_map(|y| around(block % across, across).map(move |x| y * across + x));
            blocks.map(|block| own[block as usize]).fold(Vec3::ZERO, greater)
        };
        Self { columns: across, rows: down, blocks: (0..across * down).map(widen).collect() }
    }

    /// An upper bound on how far the ground rises above the chord of a line within [`REACH`](Self::REACH). `span` is
    /// the line's length along each axis.
    ///
    /// The mixed difference acts along the whole line, and the other two once for each cell crossed. A change of slope
    /// lifts the ground by an eighth of itself on average, and a quarter at most.
    #[inline]
    pub fn max_bulge(&self, middle: Vec2, span: Vec2) -> f32 {
        let block = |cells: f32, count: u32| ((cells - 0.5) as u32 / BLOCK).min(count - 1);
        let at = block(middle.y, self.rows) * self.columns + block(middle.x, self.columns);
        let weights = (span * (span + 2.0)).extend(2.0 * span.x * span.y);
        0.125 * self.blocks[at as usize].dot(weights)
    }
}
