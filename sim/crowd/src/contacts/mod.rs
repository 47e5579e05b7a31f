//! Position-based contacts between balls.
//!
//! Each pair must keep `|pi - pj| >= ri + rj`. Where it does not, ball `i` takes the share
//! `wi / (wi + wj)` of the correction, with `w` the inverse mass.

mod gauss_seidel;
mod jacobi;
mod jacobi_simd;
mod links;
mod pair;
mod plan;
mod tiered;

use fearless_simd::dispatch;
use rayon::prelude::*;
use throng_math::{Vec2, max, min};
use throng_tasks::par_tasks;

use self::jacobi_simd::solve_band;
use self::plan::Plan;
pub(crate) use self::tiered::TieredSolver;
use crate::grid::PADDING;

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
    pub(crate) push: Vec2,
    /// Half the sum of its overlaps. Mass plays no part, so a heavy ball feels what it crushes.
    pub(crate) load: f32,
}

impl Pressure {
    /// From the sum of a ball's corrections, of their lengths, and of its overlaps.
    #[inline(always)]
    pub(crate) fn new(push: Vec2, lengths: f32, depth: f32) -> Self {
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
    is_backward: bool,
    simd: Simd,
    balls: Balls,
    /// Where a Jacobi iteration writes its `x` and `y`.
    moved: [Vec<f32>; 2],
    pressures: Vec<Pressure>,
    /// By band. The first iteration of a call makes them.
    plans: Vec<Plan>,
    is_planned: bool,
}

/// The balls in rank order, one array for each property, with padding at the end.
#[derive(Debug, Default)]
struct Balls {
    x: Vec<f32>,
    y: Vec<f32>,
    radius: Vec<f32>,
    inverse_mass: Vec<f32>,

    /// More candidates in one row than this is a pile, of which only this many are
    /// looked at. Otherwise thousands of balls on one point would take quadratic time.
    pile: usize,
}

impl Solver {
    /// A solver that makes `iterations` passes in each call.
    pub fn new(method: Method, iterations: u32, simd: Simd) -> Self {
        let (balls, moved, pressures, plans, is_planned) = Default::default();
        Self {
            method,
            iterations,
            is_backward: false,
            simd,
            balls,
            moved,
            pressures,
            plans,
            is_planned,
        }
    }

    /// Changes the method and the number of passes.
    pub fn configure(&mut self, method: Method, iterations: u32) {
        (self.method, self.iterations) = (method, iterations);
    }

    /// Has Gauss-Seidel take the pairs in the opposite order. Either order favours one end of the map, so turn
    /// this on in every other tick.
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
        (1..=self.iterations).for_each(|number| self.iterate(grid, number == self.iterations));
        Solution { grid, solver: self }
    }

    /// With `clear`, there is no pressure until an iteration finds some.
    fn load(&mut self, grid: &Grid, ball: impl Fn(usize) -> Ball + Sync, clear: bool) {
        self.balls.gather(grid, ball);
        self.plans.resize_with(grid.bands().len(), Plan::default);
        self.is_planned = false;
        self.pressures.resize(grid.len() + PADDING, Pressure::default());
        if clear {
            self.pressures.fill(Pressure::default());
        }
    }

    /// Without `is_felt`, it may leave the pressures as they were.
    fn iterate(&mut self, grid: &Grid, is_felt: bool) {
        match self.method {
            Method::Jacobi => self.iterate_jacobi(grid, is_felt),
            Method::GaussSeidel if self.is_backward => {
                gauss_seidel::backward(grid, &mut self.balls, &mut self.pressures)
            }
            Method::GaussSeidel => {
                gauss_seidel::forward(grid, &mut self.balls, &mut self.pressures)
            }
        }
    }

    fn iterate_jacobi(&mut self, grid: &Grid, is_felt: bool) {
        let [x, y] = self.moved.each_mut().map(|axis| grid.split_by_band(axis, 0.0));
        let pressures = grid.split_by_band(&mut self.pressures, Pressure::default());
        let bands = (grid.bands(), x, y, pressures, &mut self.plans[..]);
        par_tasks(bands).for_each(|(band, x, y, pressures, plan)| {
            let (ranks, balls) = (grid.span(band), &self.balls);
            let pressures = is_felt.then_some(pressures);
            let out = &mut jacobi::Output { first: ranks.start, x, y, pressures };
            let Some(level) = self.simd.0 else {
                return jacobi::solve_balls(grid, ranks, balls, out);
            };
            if !self.is_planned {
                dispatch!(level, simd => plan.make(simd, grid, ranks.clone(), balls.pile));
            }
            if is_felt {
                dispatch!(level, simd => solve_band::<_, true>(simd, grid, ranks, balls, plan, out))
            } else {
                dispatch!(level, simd => solve_band::<_, false>(simd, grid, ranks, balls, plan, out))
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
        let [x, y, radius, inverse_mass] =
            [x, y, radius, inverse_mass].map(|values| grid.split_by_band(values, 0.0));
        let smallest: Vec<f32> = par_tasks((grid.bands(), x, y, radius, inverse_mass))
            .map(|(band, x, y, radius, inverse_mass)| {
                let places = x.iter_mut().zip(y).zip(radius.iter_mut().zip(inverse_mass));
                let mut smallest = f32::INFINITY;
                for (&index, ((x, y), (radius, inverse_mass))) in
                    grid.points.indices[grid.span(band)].iter().zip(places)
                {
                    Ball {
                        position: Vec2 { x: *x, y: *y },
                        radius: *radius,
                        inverse_mass: *inverse_mass,
                    } = ball(index as usize);
                    smallest = min(smallest, *radius);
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
