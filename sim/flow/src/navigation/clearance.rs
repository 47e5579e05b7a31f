//! Which cells a class of unit fits in.
//!
//! A unit fits in a cell if, standing at its centre, it overlaps no wall. Distances are squared and
//! in half cells, which makes them whole numbers. A class's key is the greatest such distance to a
//! wall that is still too near.

use super::tile::{CellSet, SIDE, Tile};
use crate::{Cell, CostGrid};

/// The key of the class for a radius in cells.
pub(super) fn key(radius: f32) -> u32 {
    let diameter = 2.0 * f64::from(radius.clamp(0.0, CostGrid::MAX_SIDE as f32));
    let Some(limit) = ((diameter * diameter).ceil() as u32).checked_sub(1) else { return 0 };
    let widest = |rows: u32| square_gap(rows) + square_gap(reach(limit - square_gap(rows)));
    (0..=reach(limit)).map(widest).max().unwrap_or(0)
}

/// How many cells away, along a row or a column, a wall can be too near.
pub(super) fn reach(key: u32) -> u32 {
    key.isqrt().div_ceil(2)
}

/// The squared distance, in half cells, from a cell's centre to the near side of a cell this many further on.
fn square_gap(cells: u32) -> u32 {
    (2 * cells).saturating_sub(1).pow(2)
}

/// Where one class can stand in one tile.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Clearance {
    /// The cells that are not walls.
    pub free: CellSet,
    pub fits: CellSet,
    /// Whether only the edge of the map, if anything, keeps the class out of a cell.
    pub is_unobstructed: bool,
}

impl Clearance {
    pub fn new(costs: &CostGrid, tile: Tile, key: u32) -> Self {
        let (first, last, reach) = (tile.first_cell(), tile.last_cell(), reach(key));
        let inset = |inset: u32| {
            let row = columns(tile, inset.into(), i64::from(costs.width()) - i64::from(inset));
            let rows = inset..costs.height().saturating_sub(inset);
            let bits = |y| if rows.contains(&tile.cell((0, y)).y) { row } else { 0 };
            CellSet(std::array::from_fn(bits))
        };
        let (mut free, inside) = (inset(0), inset(reach));
        let mut fits = inside;
        let (left, right) = (first.x.saturating_sub(reach), costs.width().min(last.x + reach + 1));
        for y in first.y.saturating_sub(reach)..costs.height().min(last.y + reach + 1) {
            let row = &costs.costs()[costs.index(Cell::new(left, y))..][..(right - left) as usize];
            if !row.contains(&CostGrid::WALL) {
                continue;
            }
            let mut end = i64::from(left);
            for stretch in row.chunk_by(|a, b| (*a == CostGrid::WALL) == (*b == CostGrid::WALL)) {
                let start = end;
                end += stretch.len() as i64;
                if stretch[0] != CostGrid::WALL {
                    continue;
                }
                for near in first.y.max(y.saturating_sub(reach))..=last.y.min(y + reach) {
                    let margin = i64::from(self::reach(key - square_gap(near.abs_diff(y))));
                    fits.0[near as usize % SIDE] &= !columns(tile, start - margin, end + margin);
                    if near == y {
                        free.0[near as usize % SIDE] &= !columns(tile, start, end);
                    }
                }
            }
        }
        Self { free, fits, is_unobstructed: fits == inside }
    }
}

/// The bits of a tile's row for the map's columns `start..end`.
fn columns(tile: Tile, start: i64, end: i64) -> u32 {
    let first = i64::from(tile.first_cell().x);
    let before = |column: i64| ((1_u64 << (column - first).clamp(0, SIDE as i64)) - 1) as u32;
    before(end) & !before(start)
}
