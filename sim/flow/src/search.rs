//! Dijkstra's search, outward from the goals, with buckets in place of a heap.

use crate::{Cell, CostGrid};

/// The step to each neighbour. The opposite of step `n` is step `n ^ 1`.
pub(crate) const STEPS: [(i32, i32); 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)];

/// In place of a step: this cell is a goal, or has no route.
pub(crate) const NO_STEP: u8 = 8;

/// Half a straight step over cost 1. Lengths are whole numbers, so sums are exact in any order.
const HALF_STRAIGHT: u64 = 1 << 24;
/// √2 times that, to one part in 10⁸.
const HALF_DIAGONAL: u64 = 23_726_566;
/// A bucket is one such step wide, so none of its cells can improve another across ground that
/// costs 1 or more. Across free ground one can, and the improved cell is simply queued again.
const BUCKET: u64 = 2 * HALF_STRAIGHT;
/// More buckets than the costliest step spans (254 √2), so the ring never wraps onto itself.
const RING: usize = 512;
const UNREACHED: u64 = u64::MAX;

/// Finds shortest lengths on one grid, and keeps its memory between searches.
#[derive(Clone, Debug)]
pub struct Pathfinder<'g> {
    grid: &'g CostGrid,
    /// The grid with a border of wall, so that no step needs a bounds test. The arrays below are
    /// laid out the same way.
    costs: Vec<u8>,
    lengths: Vec<u64>,
    steps: Vec<u8>,
    buckets: Vec<Vec<u32>>,
}

impl<'g> Pathfinder<'g> {
    /// A pathfinder for this grid.
    pub fn new(grid: &'g CostGrid) -> Self {
        let stride = grid.width() as usize + 2;
        let mut costs = vec![CostGrid::WALL; stride * (grid.height() as usize + 2)];
        let rows = grid.costs().chunks(stride - 2);
        for (padded, row) in costs.chunks_mut(stride).skip(1).zip(rows) {
            padded[1..stride - 1].copy_from_slice(row);
        }
        let (lengths, steps) = (vec![UNREACHED; costs.len()], vec![NO_STEP; costs.len()]);
        Self { grid, costs, lengths, steps, buckets: vec![Vec::new(); RING] }
    }

    /// The cost of the cheapest route between two cells; `None` if there is none.
    pub fn length(&mut self, from: Cell, to: Cell) -> Option<f64> {
        if self.grid.is_wall(from) {
            return None;
        }
        self.search([to], Some(self.index(from)));
        self.result(from).map(|(length, _)| length)
    }

    /// The last search's length from a cell on the map, and the first step of that route.
    #[inline]
    pub(crate) fn result(&self, cell: Cell) -> Option<(f64, u8)> {
        let index = self.index(cell);
        let length = self.lengths[index];
        (length != UNREACHED).then(|| (length as f64 / BUCKET as f64, self.steps[index]))
    }

    /// Searches until every cell's length is final, or that of `stop_at` is.
    pub(crate) fn search(&mut self, goals: impl IntoIterator<Item = Cell>, stop_at: Option<usize>) {
        self.lengths.fill(UNREACHED);
        self.buckets.iter_mut().for_each(Vec::clear);
        for goal in goals.into_iter().filter(|&goal| !self.grid.is_wall(goal)) {
            let index = self.index(goal);
            (self.lengths[index], self.steps[index]) = (0, NO_STEP);
            self.buckets[0].push(index as u32);
        }
        let (mut bucket, mut waiting, mut batch) = (0, self.buckets[0].len(), Vec::new());
        while waiting > 0 && stop_at.is_none_or(|index| self.lengths[index] / BUCKET >= bucket) {
            std::mem::swap(&mut batch, &mut self.buckets[bucket as usize % RING]);
            if batch.is_empty() {
                bucket += 1;
            }
            waiting -= batch.len();
            for index in batch.drain(..) {
                // A cell that has since moved to an earlier bucket is done.
                if self.lengths[index as usize] / BUCKET == bucket {
                    waiting += self.expand(index as usize);
                }
            }
        }
    }

    /// Relaxes the steps from a cell to its neighbours. Returns how many it queued.
    #[inline]
    fn expand(&mut self, index: usize) -> usize {
        let stride = self.grid.width() as isize + 2;
        let at = |dx: i32, dy: i32| index.wrapping_add_signed(dx as isize + dy as isize * stride);
        let (length, cost, mut queued) = (self.lengths[index], u64::from(self.costs[index]), 0);
        for (step, (dx, dy)) in STEPS.into_iter().enumerate() {
            let next = at(dx, dy);
            let half = if dx != 0 && dy != 0 { HALF_DIAGONAL } else { HALF_STRAIGHT };
            let candidate = length + half * (cost + u64::from(self.costs[next]));
            let open = |index: usize| self.costs[index] != CostGrid::WALL;
            if candidate < self.lengths[next] && open(next) && open(at(dx, 0)) && open(at(0, dy)) {
                (self.lengths[next], self.steps[next]) = (candidate, step as u8 ^ 1);
                self.buckets[(candidate / BUCKET) as usize % RING].push(next as u32);
                queued += 1;
            }
        }
        queued
    }

    #[inline]
    fn index(&self, cell: Cell) -> usize {
        ((cell.y + 1) * (self.grid.width() + 2) + cell.x + 1) as usize
    }
}
