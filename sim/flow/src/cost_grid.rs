//! What it costs to cross each cell of a map.

use throng_math::Vec2;

/// A column and a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// The column.
    pub x: u32,
    /// The row.
    pub y: u32,
}

impl Cell {
    /// The cell in column `x` and row `y`.
    #[inline]
    pub const fn new(x: u32, y: u32) -> Self {
        Self { x, y }
    }

    /// Its corner with the least coordinates, in cells.
    #[inline]
    pub(crate) fn corner(self) -> Vec2 {
        Vec2::new(self.x as f32, self.y as f32)
    }
}

/// A side of a grid was 0, or more than [`CostGrid::MAX_SIDE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a map of {width} x {height} cells: each side must be from 1 to {}", CostGrid::MAX_SIDE)]
pub struct SizeError {
    width: u32,
    height: u32,
}

/// A cost from 0 to 254 for each cell, or [`WALL`](Self::WALL). All outside it is wall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CostGrid {
    width: u32,
    height: u32,
    costs: Vec<u8>,
}

impl CostGrid {
    /// The cost of ordinary ground.
    pub const OPEN: u8 = 1;
    /// The cost that cannot be crossed.
    pub const WALL: u8 = 255;
    /// The most cells along a side.
    pub const MAX_SIDE: u32 = 4096;

    /// Open ground.
    pub fn new(width: u32, height: u32) -> Result<Self, SizeError> {
        if ![width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Err(SizeError { width, height });
        }
        Ok(Self { width, height, costs: vec![Self::OPEN; (width * height) as usize] })
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Every cost, row after row.
    pub fn costs(&self) -> &[u8] {
        &self.costs
    }

    /// Every cell, row after row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| Cell::new(x, y)))
    }

    /// Whether the cell is on the map.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        cell.x < self.width && cell.y < self.height
    }

    /// The cost of a cell.
    #[inline]
    pub fn cost(&self, cell: Cell) -> u8 {
        if self.contains(cell) { self.costs[self.index(cell)] } else { Self::WALL }
    }

    /// Whether the cell cannot be crossed.
    #[inline]
    pub fn is_wall(&self, cell: Cell) -> bool {
        self.cost(cell) == Self::WALL
    }

    /// Sets the cost of a cell. A cell off the map stays a wall.
    pub fn set(&mut self, cell: Cell, cost: u8) {
        if self.contains(cell) {
            let index = self.index(cell);
            self.costs[index] = cost;
        }
    }

    #[inline]
    pub(crate) fn index(&self, cell: Cell) -> usize {
        (cell.y * self.width + cell.x) as usize
    }
}
