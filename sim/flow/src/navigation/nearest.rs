//! Finds a substitute for a cell that a class does not fit in or cannot reach.

use super::graph::Graph;
use super::tile::{CellSet, Tile, local_of};
use super::work;
use crate::Cell;

/// How many cells beyond its own width a class searches for a cell where it fits.
const SEARCH_MARGIN: u32 = 6;

impl Graph {
    /// The cell itself if the class fits there, or else the nearest one close by where it does,
    /// with no wall between the two.
    pub fn nearest_fit(&self, cell: Cell) -> Option<Cell> {
        if self.clearance_at(cell)?.fits.contains(local_of(cell)) {
            return Some(cell);
        }
        let mut best: Option<(i32, Cell)> = None;
        for ring in 1..=(2 * self.reach() + SEARCH_MARGIN) as i32 {
            if best.is_some_and(|(square, _)| square <= ring * ring) {
                break;
            }
            for dy in -ring..=ring {
                let stride = if dy.abs() == ring { 1 } else { 2 * ring as usize };
                for dx in (-ring..=ring).step_by(stride) {
                    let (square, candidate) = (dx * dx + dy * dy, shifted(cell, dx, dy));
                    let is_nearer = best.is_none_or(|(best, _)| square < best);
                    if is_nearer && self.fits(candidate) && self.is_open_line(cell, dx, dy) {
                        best = Some((square, candidate));
                    }
                }
            }
        }
        best.map(|(_, cell)| cell)
    }

    /// Whether a line meets no wall but the one that it may start in.
    fn is_open_line(&self, from: Cell, dx: i32, dy: i32) -> bool {
        let is_free =
            |cell| self.clearance_at(cell).is_some_and(|it| it.free.contains(local_of(cell)));
        let (mut x, mut y) = (0, 0);
        let line = (0..dx.abs() + dy.abs()).map(|_| {
            let is_column_first = (2 * x + 1) * dy.abs() < (2 * y + 1) * dx.abs();
            (x, y) = if is_column_first { (x + 1, y) } else { (x, y + 1) };
            shifted(from, x * dx.signum(), y * dy.signum())
        });
        std::iter::once(from).chain(line).skip_while(|&cell| !is_free(cell)).all(is_free)
    }

    /// Where a field toward `goal` leads a unit at `from`.
    pub fn nearest_reachable(&self, from: Cell, goal: Cell) -> Option<Cell> {
        let from = self.nearest_fit(from)?;
        let (tile, local) = (Tile::of(from), local_of(from));
        match self.patches(tile).find(|(_, cells)| cells.contains(local)) {
            Some((region, _)) => self.end_of(region, goal, &mut 0),
            None => nearest_in(tile, &self.clearance(tile).fits.flood_fill(local), goal),
        }
    }

    /// The cell of a region that is nearest to `goal`.
    pub fn end_of(&self, region: u32, goal: Cell, work: &mut u32) -> Option<Cell> {
        let cells_in = |tile| {
            let patches = self.patches(tile).filter(|&(other, _)| other == region);
            patches.fold(CellSet::default(), |all, (_, cells)| all.or(cells))
        };
        if self.fits(goal) && cells_in(Tile::of(goal)).contains(local_of(goal)) {
            return Some(goal);
        }
        let bound = |tile: Tile| {
            let (low, high) = (tile.first_cell(), tile.last_cell());
            distance_key(Cell::new(goal.x.clamp(low.x, high.x), goal.y.clamp(low.y, high.y)), goal)
        };
        let tiles = self.connectivity.tiles_of(region);
        *work += work::LOOK * tiles.len() as u32;
        let mut scan = |tile| {
            *work += work::SCAN;
            nearest_in(tile, &cells_in(tile), goal)
        };
        let mut best = scan(tiles.iter().copied().min_by_key(|&tile| bound(tile))?)?;
        for &tile in tiles {
            if bound(tile) < distance_key(best, goal) {
                best = std::cmp::min_by_key(best, scan(tile)?, |&cell| distance_key(cell, goal));
            }
        }
        Some(best)
    }
}

/// The cell of a set that is nearest to `goal`.
pub(super) fn nearest_in(tile: Tile, cells: &CellSet, goal: Cell) -> Option<Cell> {
    cells.cells().map(|local| tile.cell(local)).min_by_key(|&cell| distance_key(cell, goal))
}

/// Orders cells by their distance to `goal`, and then row after row.
fn distance_key(cell: Cell, goal: Cell) -> (u128, u32, u32) {
    let square = |a: u32, b: u32| u128::from(u64::from(a.abs_diff(b)).pow(2));
    (square(cell.x, goal.x) + square(cell.y, goal.y), cell.y, cell.x)
}

fn shifted(cell: Cell, dx: i32, dy: i32) -> Cell {
    Cell::new(cell.x.wrapping_add_signed(dx), cell.y.wrapping_add_signed(dy))
}
