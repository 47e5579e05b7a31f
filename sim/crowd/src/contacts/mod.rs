//! Position-based contacts between balls.
//!
//! Each pair must keep `|pi - pj| >= ri + rj`. Where it does not, ball `i` takes the share
//! `wi / (wi + wj)` of the correction, with `w` the inverse mass.

mod gauss_seidel;
mod jacobi;
mod jacobi_simd;
mod links;
mod pair;
mod tiered;
mod window;

use rayon::prelude::*;
use throng_math::{Vec2, max, min};

pub(crate) use self::tiered::TieredSolver;
use self::window::Window;
use crate::grid::span;
use crate::{Grid, Simd};

/// How corrections are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Each ball moves by the mean of its corrections, all taken from the same positions. It runs
    /// on threads and SIMD.
    Jacobi,
    /// Each pair is corrected in turn. It needs fewer iterations, but is scalar, on one thread.
    GaussSeidel,
}

/// What the solver needs to know of a ball.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ball {
    position: Vec2,
    radius: f32,
    inverse_mass: f32,
}

impl Ball {
    /// A ball. One whose inverse mass is 0 never moves, and less than 0 counts as 0.
    #[inline]
    pub fn new(position: Vec2, radius: f32, inverse_mass: f32) -> Self {
        Self { position, radius, inverse_mass: max(0.0, inverse_mass) }
    }
}

/// How a ball was being squeezed in the last iteration.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pressure {
    /// Toward where it is pushed; as long as `load` if all its contacts push one way.
    push: Vec2,
    /// Half the sum of its overlaps. Mass plays no part, so a heavy ball feels what it crushes.
    load: f32,
}

impl Pressure {
    /// From the sum of a ball's corrections, of their lengths, and of its overlaps.
    #[inline(always)]
    fn new(push: Vec2, lengths: f32, depth: f32) -> Self {
        Self { push: push * (0.5 * depth / max(lengths, f32::MIN_POSITIVE)), load: 0.5 * depth }
    }

    /// How much is in the way of a step along the unit vector `direction`: half the sum of the
    /// ball's overlaps, with those straight ahead counted whole, at the side half, and behind not
    /// at all.
    #[inline]
    pub fn against(self, direction: Vec2) -> f32 {
        0.5 * (self.load - self.push.dot(direction))
    }
}

/// Pushes overlapping balls apart, and keeps its memory between calls.
#[derive(Debug)]
pub struct Solver {
    method: Method,
    iterations: u32,
    simd: Simd,
    balls: Balls,
    /// Where a Jacobi iteration writes its `x` and `y`.
    moved: [Vec<f32>; 2],
    pressures: Vec<Pressure>,
    /// By band. The first iteration of a call plans them.
    windows: Vec<Vec<Window>>,
}

/// The balls in rank order, one array for each property, with [`PADDING`] more at the end.
#[derive(Debug, Default)]
struct Balls {
    x: Vec<f32>,
    y: Vec<f32>,
    radius: Vec<f32>,
    inverse_mass: Vec<f32>,
    column: Vec<u32>,
    /// More candidates in one row of three cells than this is a pile, of which only this many are
    /// looked at. Otherwise thousands of balls on one point would take quadratic time.
    pile: usize,
}

/// Lets a whole vector be loaded from any rank.
const PADDING: usize = 8;

impl Solver {
    /// A solver that makes `iterations` passes in each call.
    pub fn new(method: Method, iterations: u32, simd: Simd) -> Self {
        let (balls, moved, pressures, windows) = Default::default();
        Self { method, iterations, simd, balls, moved, pressures, windows }
    }

    /// Changes the method and the number of passes.
    pub fn configure(&mut self, method: Method, iterations: u32) {
        (self.method, self.iterations) = (method, iterations);
    }

    /// Separates the balls that `ball` describes, one for each index in the grid.
    ///
    /// Two balls are compared if the grid has them in neighbouring cells. So its cells should be as
    /// wide as the largest ball, plus the distance that balls have closed since it was built.
    pub fn solve<'a>(
        &'a mut self,
        grid: &'a Grid,
        ball: impl Fn(usize) -> Ball + Sync,
    ) -> Solution<'a> {
        self.load(grid, ball);
        (0..self.iterations).for_each(|_| self.iterate(grid));
        Solution { grid, solver: self }
    }

    fn load(&mut self, grid: &Grid, ball: impl Fn(usize) -> Ball + Sync) {
        self.balls.gather(grid, ball);
        self.windows.resize_with(grid.bands().len(), Vec::new);
        self.windows.iter_mut().for_each(Vec::clear);
        self.pressures.clear();
        self.pressures.resize(grid.len(), Pressure::default());
    }

    fn iterate(&mut self, grid: &Grid) {
        match self.method {
            Method::Jacobi => self.iterate_jacobi(grid),
            Method::GaussSeidel => {
                gauss_seidel::iterate(grid, &mut self.balls, &mut self.pressures)
            }
        }
    }

    fn iterate_jacobi(&mut self, grid: &Grid) {
        self.moved.iter_mut().for_each(|axis| axis.resize(self.balls.x.len(), 0.0));
        let [x, y] = self.moved.each_mut().map(|axis| grid.split_by_band(axis));
        let pressures = grid.split_by_band(&mut self.pressures);
        let bands = (grid.bands(), x, y, pressures, &mut self.windows[..]);
        bands.into_par_iter().for_each(|(band, x, y, pressures, windows)| {
            let first = span(grid.rows(), band).start;
            let (balls, output) = (&self.balls, &mut jacobi::Output { first, x, y, pressures });
            let Some(level) = self.simd.0 else {
                return jacobi::solve_rows(grid, band.clone(), balls, output);
            };
            if windows.is_empty() {
                window::plan(grid, band.clone(), balls, windows);
            }
            jacobi_simd::solve_rows(level, grid, band.clone(), balls, windows, output);
        });
        let [x, y] = &mut self.moved;
        std::mem::swap(&mut self.balls.x, x);
        std::mem::swap(&mut self.balls.y, y);
    }
}

impl Balls {
    #[inline]
    fn get(&self, rank: usize) -> Ball {
        let position = Vec2::new(self.x[rank], self.y[rank]);
        Ball { position, radius: self.radius[rank], inverse_mass: self.inverse_mass[rank] }
    }

    #[inline]
    fn shift(&mut self, rank: usize, by: Vec2) {
        self.x[rank] += by.x;
        self.y[rank] += by.y;
    }

    fn gather(&mut self, grid: &Grid, ball: impl Fn(usize) -> Ball + Sync) {
        let Self { x, y, radius, inverse_mass, column, .. } = self;
        let [x, y, radius, inverse_mass] = [x, y, radius, inverse_mass].map(|values| {
            values.resize(grid.len() + PADDING, 0.0);
            grid.split_by_band(values)
        });
        column.resize(grid.len() + PADDING, 0);
        let smallest: Vec<f32> =
            (grid.bands(), x, y, radius, inverse_mass, grid.split_by_band(column))
                .into_par_iter()
                .map(|(band, x, y, radius, inverse_mass, column)| {
                    let mut smallest = f32::INFINITY;
                    for (at, entry) in grid.entries()[span(grid.rows(), band)].iter().enumerate() {
                        let ball = ball(entry.index as usize);
                        (x[at], y[at], column[at]) =
                            (ball.position.x, ball.position.y, entry.column);
                        (radius[at], inverse_mass[at]) = (ball.radius, ball.inverse_mass);
                        smallest = min(smallest, ball.radius);
                    }
                    smallest
                })
                .collect();
        // About four times as many of the smallest ball as three cells can hold without overlap.
        let across = grid.cell_size() / smallest.into_iter().fold(f32::INFINITY, min);
        self.pile = max(64.0, 3.5 * across * across) as usize;
    }
}

/// Where the balls ended up.
#[derive(Clone, Copy, Debug)]
pub struct Solution<'a> {
    grid: &'a Grid,
    solver: &'a Solver,
}

impl Solution<'_> {
    /// The new position of the ball with this index.
    #[inline]
    pub fn position(&self, index: usize) -> Vec2 {
        let (balls, rank) = (&self.solver.balls, self.grid.rank(index));
        Vec2::new(balls.x[rank], balls.y[rank])
    }

    /// The pressure on the ball with this index.
    #[inline]
    pub fn pressure(&self, index: usize) -> Pressure {
        self.solver.pressures[self.grid.rank(index)]
    }
}
