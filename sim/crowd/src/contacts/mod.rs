//! Position-based contacts between balls.
//!
//! Each pair must keep `|pi - pj| >= ri + rj`. Where it does not, ball `i` takes the share `wi / (wi + wj)` of the
//! correction, with `w` the inverse mass.
//!
//! # Memory and threads
//!
//! A [`Solver`] copies the balls into arrays in the [`Grid`]'s order, and keeps the arrays between calls. There is no
//! list of pairs: a ball's *candidates* are three runs of ranks, one in its own row and one in each adjacent row.
//!
//! ```text
//!                               band 0   band 1   band 2
//! balls: x, y, radius, 1/mass  [------------------------]   every task reads any rank
//!                                  |        |        |      one Jacobi iteration, one task for each band
//! moved: x, y; pressures       [------] [------] [------]   each task writes its own ranks
//! ```
//!
//! `moved` and the balls' positions are then swapped. Gauss-Seidel updates the balls in place, on one thread. `tiered`
//! runs one solver for each tier of sizes, with the pairs of `cross_tier` between their iterations.
//!
//! # Why the bits are always the same
//!
//! - Threads: a Jacobi iteration reads only the previous one, and each ball sums its own contacts in rank order. Pairs
//!   between tiers are corrected in order within a strip of the map, and strips that run together share no ball.
//! - SIMD: a lane is one ball. It adds the same terms in the same order as `jacobi`, and zeros in between. Nothing is
//!   summed across lanes, and no operation is fused or approximate. Unusual batches take the scalar path.
//! - Random choices, for piles and for balls on one point, are keyed by ranks and positions.

mod cross_tier;
mod gauss_seidel;
mod jacobi;
mod jacobi_simd;
mod pair;
mod plan;
mod strip;
mod tiered;

use bytemuck::{Pod, Zeroable};
use throng_math::{Vec2, max, min};
use throng_tasks::{Scratch, for_each_task};

use self::jacobi_simd::solve_band;
use self::plan::Plan;
#[cfg(feature = "gpu")]
pub(crate) use self::tiered::Accelerator;
pub(crate) use self::tiered::TieredSolver;
use crate::grid::{PADDING, resize_padded};
use crate::simd::dispatch_vector;
use crate::take;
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
    pub(crate) position: Vec2,
    pub(crate) radius: f32,
    pub(crate) inverse_mass: f32,
}

impl Ball {
    /// A ball. With an inverse mass of 0 it never moves. A negative inverse mass counts as 0.
    #[inline]
    pub fn new(position: Vec2, radius: f32, inverse_mass: f32) -> Self {
        Self { position, radius, inverse_mass: max(0.0, inverse_mass) }
    }
}

/// How a ball was being squeezed in the last iteration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Pressure {
    /// The direction in which the ball is pushed. Its length equals `load` if all contacts push the same way.
    pub(crate) push: Vec2,
    /// Half the sum of the ball's overlaps. Mass plays no part, so a heavy ball also senses the balls that it crushes.
    pub(crate) load: f32,
}

impl Pressure {
    /// From the sum of a ball's corrections, of their lengths, and of its overlaps.
    #[inline(always)]
    pub(crate) fn new(push: Vec2, lengths: f32, depth: f32) -> Self {
        Self { push: push * (0.5 * depth / max(lengths, f32::MIN_POSITIVE)), load: 0.5 * depth }
    }

    /// The resistance to a step along the unit vector `direction`: half the sum of the ball's overlaps, weighted 1
    /// straight ahead, a half at the side and 0 behind.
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
    is_backward: bool,
    simd: Simd,
    pub(crate) balls: Balls,
    /// Where a Jacobi iteration writes its `x` and `y`.
    moved: [Vec<f32>; 2],
    pub(crate) pressures: Vec<Pressure>,
    /// One plan for each band. The first iteration after a load makes them.
    plans: Vec<Plan>,
    is_planned: bool,
}

/// The balls in rank order, one array for each property, with padding at the end.
#[derive(Debug, Default)]
pub(crate) struct Balls {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub radius: Vec<f32>,
    pub inverse_mass: Vec<f32>,
    /// A ball tests at most this many candidates in a row. A row with more is a *pile*, and is only sampled. Otherwise
    /// thousands of balls on one point would take quadratic time.
    pub max_candidates: usize,
}

impl Solver {
    /// A solver that makes `iterations` passes in each call.
    pub fn new(method: Method, iterations: u32, simd: Simd) -> Self {
        Self {
            method,
            iterations,
            is_backward: false,
            simd,
            balls: Balls::default(),
            moved: Default::default(),
            pressures: Vec::new(),
            plans: Vec::new(),
            is_planned: false,
        }
    }

    /// Changes the method and the number of passes.
    pub fn configure(&mut self, method: Method, iterations: u32) {
        (self.method, self.iterations) = (method, iterations);
    }

    /// Makes Gauss-Seidel take the pairs in the opposite order. Either order favours one end of the map, so turn this
    /// on in every other tick.
    pub fn set_backward(&mut self, is_backward: bool) {
        self.is_backward = is_backward;
    }

    /// Separates the balls that `ball` describes, one for each index in the grid.
    ///
    /// Two balls are compared if the grid has them within a cell of each other. So its cells should be as
    /// wide as the largest ball, plus the distance that balls have closed since it was built.
    pub fn solve<'a>(
        &'a mut self,
        grid: &'a Grid,
        ball: impl Fn(usize) -> Ball + Sync,
    ) -> Solution<'a> {
        self.load(grid, ball, self.iterations == 0);
        self.run(grid, self.iterations);
        Solution { grid, solver: self }
    }

    /// Copies the balls into rank order. With `clear`, it also zeroes the pressures.
    fn load(&mut self, grid: &Grid, ball: impl Fn(usize) -> Ball + Sync, clear: bool) {
        self.balls.gather(grid, ball);
        self.plans.resize_with(grid.bands.len(), Plan::default);
        self.is_planned = false;
        self.pressures.resize(grid.len() + PADDING, Pressure::default());
        if clear {
            self.pressures.fill(Pressure::default());
        }
    }

    /// Makes `count` iterations, and leaves the pressures of the last.
    fn run(&mut self, grid: &Grid, count: u32) {
        for number in 1..=count {
            let Self { balls, pressures, .. } = self;
            match self.method {
                Method::Jacobi => {
                    self.iterate_jacobi(grid, number == count);
                    // If the first moved no ball, none touches another.
                    let ([x, y], ranks) = (&self.moved, ..grid.len());
                    if number == 1
                        && count > 1
                        && x[ranks] == self.balls.x[ranks]
                        && y[ranks] == self.balls.y[ranks]
                    {
                        return self.pressures.fill(Pressure::default());
                    }
                }
                Method::GaussSeidel if self.is_backward => {
                    gauss_seidel::backward(grid, balls, pressures)
                }
                Method::GaussSeidel => gauss_seidel::forward(grid, balls, pressures),
            }
        }
    }

    fn iterate_jacobi(&mut self, grid: &Grid, with_pressure: bool) {
        let mut axes = self.moved.each_mut().map(|axis| resize_padded(axis, grid.len(), 0.0));
        let mut pressures = resize_padded(&mut self.pressures, grid.len(), Pressure::default());
        let outputs = grid.band_ranks().map(|ranks| {
            let [x, y] = axes.each_mut().map(|axis| take(axis, ranks.len()));
            let pressures = with_pressure.then_some(take(&mut pressures, ranks.len()));
            (jacobi::Output { first: ranks.start, x, y, pressures }, ranks)
        });
        for_each_task(outputs.zip(&mut self.plans), |((mut output, ranks), plan)| {
            let (out, balls) = (&mut output, &self.balls);
            let Some(level) = self.simd.0 else {
                return jacobi::solve_balls(grid, ranks, balls, out);
            };
            if !self.is_planned {
                dispatch_vector!(level, simd => plan.make(simd, grid, ranks.clone(), balls.max_candidates));
            }
            if with_pressure {
                dispatch_vector!(level, simd => solve_band::<_, true>(simd, grid, ranks, balls, plan, out))
            } else {
                dispatch_vector!(level, simd => solve_band::<_, false>(simd, grid, ranks, balls, plan, out))
            }
        });
        self.is_planned = true;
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
        let Self { x, y, radius, inverse_mass, .. } = self;
        let mut columns = [x, y, radius, inverse_mass].map(|it| resize_padded(it, grid.len(), 0.0));
        let bands = grid
            .band_ranks()
            .map(|ranks| (columns.each_mut().map(|it| take(it, ranks.len())), ranks));
        let scratch = Scratch::new();
        let smallest = scratch.filled(bands.len(), 0.0);
        for_each_task(bands.zip(&mut *smallest), |((columns, ranks), smallest)| {
            let [x, y, radius, inverse_mass] = columns;
            let slots = x.iter_mut().zip(y).zip(radius.iter_mut().zip(inverse_mass));
            let (indices, mut least) = (&grid.points.indices[ranks], f32::INFINITY);
            for (&index, ((x, y), (radius, inverse_mass))) in indices.iter().zip(slots) {
                let ball = ball(index as usize);
                (*x, *y) = ball.position.into();
                (*radius, *inverse_mass) = (ball.radius, ball.inverse_mass);
                least = min(least, ball.radius);
            }
            *smallest = least;
        });
        // About four times as many of the smallest ball as three cells can hold without overlap.
        let across = grid.cell_size() / smallest.iter().copied().fold(f32::INFINITY, min);
        self.max_candidates = max(64.0, 3.5 * across * across) as usize;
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
