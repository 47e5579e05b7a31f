//! The height of the ground.

use throng_math::{Purpose, Random, Vec2, max};

use crate::{Cell, CostGrid};

/// A height at the middle of each cell, and a smooth surface between them.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightMap {
    columns: u32,
    rows: u32,
    heights: Vec<f32>,
}

impl HeightMap {
    /// The heights of the cells of a grid, which are asked for row after row.
    pub fn new(grid: &CostGrid, height: impl FnMut(Cell) -> f32) -> Self {
        let heights = grid.cells().map(height).collect();
        Self { columns: grid.width(), rows: grid.height(), heights }
    }

    /// Rolling ground from 0 to `height`, with a hill or hollow every `size` cells.
    pub fn hills(grid: &CostGrid, height: f32, size: u32, seed: u64) -> Self {
        const HILLS: Purpose = Purpose::new("flow::hills");
        let size = size.max(1);
        let ease = |cells: u32| {
            let share = (cells % size) as f32 / size as f32;
            share * share * (3.0 - 2.0 * share)
        };
        Self::new(grid, |Cell { x, y }| {
            let peak = |dx: u32, dy: u32| {
                Random::new(seed, (x / size + dx).into(), (y / size + dy).into(), HILLS).fraction()
            };
            height * blend(peak, Vec2::new(ease(x), ease(y)))
        })
    }

    /// Every height, row after row.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The height of a cell, or of the nearest one if it is off the map.
    #[inline]
    pub fn of(&self, cell: Cell) -> f32 {
        self.heights
            [(cell.y.min(self.rows - 1) * self.columns + cell.x.min(self.columns - 1)) as usize]
    }

    /// The height at a point that is given in cells.
    #[inline]
    pub fn at(&self, point: Vec2) -> f32 {
        let point = (point - 0.5).map(|cells| max(0.0, cells));
        let (x, y) = ((point.x as u32).min(self.columns), (point.y as u32).min(self.rows));
        blend(|dx, dy| self.of(Cell::new(x + dx, y + dy)), point - Vec2::new(x as f32, y as f32))
    }

    /// How much the ground rises across a cell: along each axis, the larger of its steps to the two
    /// neighbours. So both the brink and the foot of a cliff are steep.
    pub fn rise(&self, cell: Cell) -> f32 {
        let Cell { x, y } = cell;
        let step = |x: u32, y: u32| (self.of(Cell::new(x, y)) - self.of(cell)).abs();
        let along_x = max(step(x.saturating_sub(1), y), step(x.saturating_add(1), y));
        Vec2::new(along_x, max(step(x, y.saturating_sub(1)), step(x, y.saturating_add(1)))).length()
    }
}

/// Bilinear interpolation between the corners of a unit square.
#[inline]
fn blend(corner: impl Fn(u32, u32) -> f32, share: Vec2) -> f32 {
    let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
    let row = |dy: u32| mix(corner(0, dy), corner(1, dy), share.x);
    mix(row(0), row(1), share.y)
}
