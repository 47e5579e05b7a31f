//! The goal cells of a field.

use super::bytes::{Code, Packed};
use super::tile::{CellSet, Tile, local_of};
use crate::{Cell, CostGrid};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Goals {
    /// There is nowhere to go.
    None,
    /// In each region, the cell that is nearest to this one.
    One(Cell),
    /// The nearest of some cells: a packed `Vec<(Tile, CellSet)>`, in the order of the tiles.
    Many(Packed),
}

impl Goals {
    /// The same cells give equal goals, in whatever order and however often they come.
    pub fn many(cells: &[Cell]) -> Self {
        let mut sets = Vec::new();
        let mut places = vec![u16::MAX; Tile::ACROSS * Tile::ACROSS];
        for &cell in cells.iter().filter(|cell| cell.x.max(cell.y) < CostGrid::MAX_SIDE) {
            let tile = Tile::of(cell);
            let place = &mut places[usize::from(tile.y) * Tile::ACROSS + usize::from(tile.x)];
            if *place == u16::MAX {
                *place = sets.len() as u16;
                sets.push((tile, CellSet::default()));
            }
            sets[usize::from(*place)].1.insert(local_of(cell));
        }
        sets.sort_by_cached_key(|&(tile, _)| tile);
        if sets.is_empty() { Self::None } else { Self::Many(sets.pack()) }
    }

    /// The cell of `One`.
    pub fn only(&self) -> Option<Cell> {
        if let Self::One(cell) = *self { Some(cell) } else { None }
    }

    /// The cells of `Many`, by tile.
    pub fn sets(&self) -> Vec<(Tile, CellSet)> {
        match self {
            Self::Many(packed) => packed.unpack().unwrap_or_default(),
            Self::None | Self::One(_) => Vec::new(),
        }
    }
}

impl Code for Goals {
    fn put(&self, output: &mut Vec<u8>) {
        match self {
            Self::None => output.push(0),
            Self::One(cell) => (1_u8, *cell).put(output),
            Self::Many(packed) => (2_u8, packed.clone()).put(output),
        }
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        match u8::take(input)? {
            0 => Some(Self::None),
            1 => Cell::take(input).map(Self::One),
            2 => Packed::take(input).map(Self::Many),
            _ => None,
        }
    }
}
