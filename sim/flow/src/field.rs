//! An exact flow field over a whole grid.

use crate::search::{NO_STEP, STEPS};
use crate::{Cell, CostGrid, Pathfinder};

/// For each cell, the cost of reaching the nearest of some goals, and the next step on the way.
#[derive(Clone, Debug, PartialEq)]
pub struct FlowField {
    width: u32,
    /// Infinite where there is no route.
    distances: Vec<f32>,
    steps: Vec<u8>,
}

impl FlowField {
    /// The field toward these goals. Goals in a wall or off the map are ignored.
    pub fn new(grid: &CostGrid, goals: impl IntoIterator<Item = Cell>) -> Self {
        let mut finder = Pathfinder::new(grid);
        finder.search(goals, None);
        let cells = grid.costs().len();
        let (mut distances, mut steps) = (Vec::with_capacity(cells), Vec::with_capacity(cells));
        grid.cells().for_each(|cell| {
            let (length, step) = finder.result(cell).unwrap_or((f64::INFINITY, NO_STEP));
            distances.push(length as f32);
            steps.push(step);
        });
        Self { width: grid.width(), distances, steps }
    }

    /// The cost from here to the nearest goal; `None` if none can be reached.
    #[inline]
    pub fn distance(&self, cell: Cell) -> Option<f32> {
        self.distances.get(self.index(cell)?).copied().filter(|distance| distance.is_finite())
    }

    /// The neighbour to step to; `None` at a goal, or if none can be reached.
    #[inline]
    pub fn next(&self, cell: Cell) -> Option<Cell> {
        let &(dx, dy) = STEPS.get(usize::from(*self.steps.get(self.index(cell)?)?))?;
        Some(Cell::new(cell.x.wrapping_add_signed(dx), cell.y.wrapping_add_signed(dy)))
    }

    #[inline]
    fn index(&self, cell: Cell) -> Option<usize> {
        let on_map = cell.x < self.width && cell.y < CostGrid::MAX_SIDE;
        on_map.then(|| (cell.y * self.width + cell.x) as usize)
    }
}
