//! The connected regions of a map.

use crate::{Cell, CostGrid};

const IN_WALL: u32 = u32::MAX;

/// The free cells of a grid, grouped by which can reach which.
#[derive(Clone, Debug)]
pub struct Regions<'g> {
    grid: &'g CostGrid,
    labels: Vec<u32>,
    sizes: Vec<u32>,
}

impl<'g> Regions<'g> {
    /// Finds the regions. Routes cut no corners, so a flood fill over four neighbours is enough.
    pub fn new(grid: &'g CostGrid) -> Self {
        let (mut labels, mut sizes) = (vec![IN_WALL; grid.costs().len()], Vec::new());
        let mut frontier = Vec::new();
        for seed in grid.cells() {
            let (label, mut size) = (sizes.len() as u32, 0);
            let mut claim = |cell: Cell, frontier: &mut Vec<Cell>| {
                if !grid.is_wall(cell) && labels[grid.index(cell)] == IN_WALL {
                    labels[grid.index(cell)] = label;
                    size += 1;
                    frontier.push(cell);
                }
            };
            claim(seed, &mut frontier);
            while let Some(Cell { x, y }) = frontier.pop() {
                let (left, above) = (x.wrapping_sub(1), y.wrapping_sub(1));
                for (x, y) in [(x + 1, y), (left, y), (x, y + 1), (x, above)] {
                    claim(Cell::new(x, y), &mut frontier);
                }
            }
            sizes.extend((size > 0).then_some(size));
        }
        Self { grid, labels, sizes }
    }

    /// The number of the region that holds a cell; `None` for a wall.
    pub fn of(&self, cell: Cell) -> Option<usize> {
        (!self.grid.is_wall(cell)).then(|| self.labels[self.grid.index(cell)] as usize)
    }

    /// How many cells each region has.
    pub fn sizes(&self) -> &[u32] {
        &self.sizes
    }

    /// The cell of each region that is nearest to `goal`. A field toward all of these leads
    /// everyone as near as they can get, even if the goal is in a wall or sealed off.
    pub fn nearest_to(&self, goal: Cell) -> Vec<Cell> {
        let mut nearest = vec![(u128::MAX, goal); self.sizes.len()];
        for cell in self.grid.cells() {
            let square = |a: u32, b: u32| u128::from(a.abs_diff(b)).pow(2);
            let distance = square(cell.x, goal.x) + square(cell.y, goal.y);
            if let Some(region) = self.of(cell).filter(|&region| distance < nearest[region].0) {
                nearest[region] = (distance, cell);
            }
        }
        nearest.into_iter().map(|(_, cell)| cell).collect()
    }
}
