//! The squares that a map is cut into, and sets of cells within one.

use crate::{Cell, CostGrid};

/// The cells along a tile's side. A row of a tile is one `u32`.
pub(super) const SIDE: usize = 32;

/// A square of the map. Tiles sort row after row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tile {
    pub y: u8,
    pub x: u8,
}

impl Tile {
    /// The most tiles along a side of a map.
    pub const ACROSS: usize = CostGrid::MAX_SIDE as usize / SIDE;

    /// The tile that holds a cell, or the nearest one that any map can have.
    #[inline]
    pub fn of(cell: Cell) -> Self {
        let axis = |at: u32| (at as usize / SIDE).min(Self::ACROSS - 1) as u8;
        Self { x: axis(cell.x), y: axis(cell.y) }
    }

    /// Every tile of a rectangle, corners included.
    pub fn between(low: Self, high: Self) -> impl Iterator<Item = Self> {
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| Self { x, y }))
    }

    #[inline]
    pub fn cell(self, (x, y): LocalCell) -> Cell {
        let axis = |tile: u8, at: usize| (usize::from(tile) * SIDE + at) as u32;
        Cell::new(axis(self.x, x), axis(self.y, y))
    }

    pub fn first_cell(self) -> Cell {
        self.cell((0, 0))
    }

    pub fn last_cell(self) -> Cell {
        self.cell((SIDE - 1, SIDE - 1))
    }

    /// The neighbour on one side, which may be off the map.
    #[inline]
    pub fn beyond(self, side: Side) -> Self {
        let (dx, dy) = side.step();
        Self { x: self.x.wrapping_add_signed(dx), y: self.y.wrapping_add_signed(dy) }
    }
}

/// A column and a row within a tile.
pub(super) type LocalCell = (usize, usize);

/// Where a cell is within its tile.
#[inline]
pub(super) fn local_of(cell: Cell) -> LocalCell {
    (cell.x as usize % SIDE, cell.y as usize % SIDE)
}

/// A side of a tile or of a cell. North is toward row 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    West,
    East,
    North,
    South,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::West, Self::East, Self::North, Self::South];

    #[inline]
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    #[inline]
    pub fn step(self) -> (i8, i8) {
        [(-1, 0), (1, 0), (0, -1), (0, 1)][self as usize]
    }

    /// The cell of a tile that lies `along` this side.
    #[inline]
    pub fn local(self, along: usize) -> LocalCell {
        [(0, along), (SIDE - 1, along), (along, 0), (along, SIDE - 1)][self as usize]
    }
}

/// How many tiles a map has, and their places in a table.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    pub columns: usize,
    pub rows: usize,
}

impl Tiling {
    pub fn of(costs: &CostGrid) -> Self {
        let tiles = |cells: u32| (cells as usize).div_ceil(SIDE);
        Self { columns: tiles(costs.width()), rows: tiles(costs.height()) }
    }

    pub fn len(self) -> usize {
        self.columns * self.rows
    }

    #[inline]
    pub fn contains(self, tile: Tile) -> bool {
        usize::from(tile.x) < self.columns && usize::from(tile.y) < self.rows
    }

    #[inline]
    pub fn index(self, tile: Tile) -> usize {
        usize::from(tile.y) * self.columns + usize::from(tile.x)
    }

    pub fn tile(self, index: usize) -> Tile {
        Tile { x: (index % self.columns) as u8, y: (index / self.columns) as u8 }
    }

    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        Tile::between(self.tile(0), self.tile(self.len() - 1))
    }
}

/// Some of the cells of one tile: a word for each row, with a bit for each column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct CellSet(pub [u32; SIDE]);

impl CellSet {
    pub fn only(local: LocalCell) -> Self {
        Self(std::array::from_fn(|y| u32::from(y == local.1) << local.0))
    }

    #[inline]
    pub fn contains(&self, (x, y): LocalCell) -> bool {
        self.0[y] >> x & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, (x, y): LocalCell) {
        self.0[y] |= 1 << x;
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The rest of the tile.
    pub fn complement(&self) -> Self {
        Self(self.0.map(|row| !row))
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & other.0[y]))
    }

    pub fn or(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] | other.0[y]))
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & !other.0[y]))
    }

    /// The cells, row after row.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = LocalCell> {
        self.0.iter().enumerate().flat_map(|(y, &row)| ones(row.into()).map(move |x| (x, y)))
    }

    /// A flood fill: the cells of this set that are 4-connected to `start`, which is one of them.
    pub fn flood_fill(&self, start: LocalCell) -> Self {
        let mut found = Self::only(start);
        let mut pending_rows = 1_u32 << start.1;
        while pending_rows != 0 {
            let y = pending_rows.trailing_zeros() as usize;
            pending_rows &= pending_rows - 1;
            // A carry runs from each found bit to the end of its stretch of ones.
            let upward = |seeds: u32, row: u32| (row.wrapping_add(seeds) ^ row) & row | seeds;
            let (seeds, row) = (found.0[y], self.0[y]);
            let downward = upward(seeds.reverse_bits(), row.reverse_bits()).reverse_bits();
            found.0[y] = upward(seeds, row) | downward;
            for next in [y.wrapping_sub(1), y + 1].into_iter().filter(|&next| next < SIDE) {
                let new = found.0[y] & self.0[next] & !found.0[next];
                found.0[next] |= new;
                pending_rows |= u32::from(new != 0) << next;
            }
        }
        found
    }
}

/// The positions of the set bits, lowest first.
#[inline]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(at)
    })
}
