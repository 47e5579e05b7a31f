//! Jacobi contacts among any number of balls, which find each other through a grid.

use throng_math::{Vec2, min};
use wgpu::Buffer;

use super::grid::Grid;
use super::kernel::Kernel;
use super::store::{Store, Vector, check_iterations};
use super::{Arena, Ball, Error, Gpu, Point};
use crate::Pressure;

/// Pushes overlapping balls apart. They stay on the GPU from one step to the next.
#[derive(Debug)]
pub struct Solver<P> {
    store: Store<P>,
    grid: Grid,
    kernels: [Kernel; 2],
    /// By rank. Iterations write this and the grid's balls in turn.
    moved: Buffer,
    /// By index, for flat balls only: what a [`Pressure`] is made from, if `has_pressures`.
    pressures: Buffer,
    has_pressures: bool,
}

impl<P: Point> Solver<P> {
    /// A solver with no balls, and a grid from the origin to `extent`. Balls outside count as in
    /// the nearest cell.
    ///
    /// Two balls are compared if a step finds them in neighbouring cells. So `cell` should be the
    /// width of the largest ball, plus the distance that two may close within a step.
    pub fn new(gpu: &Gpu, extent: P, cell: f32) -> Result<Self, Error> {
        let solver = Self {
            grid: Grid::new(gpu, extent, cell)?,
            store: Store::new(gpu),
            kernels: gpu
                .kernels::<P, 2>(include_str!("shaders/jacobi.wgsl"), ["iterate", "finish"]),
            moved: gpu.storage(),
            pressures: gpu.storage(),
            has_pressures: false,
        };
        gpu.check().map(|()| solver)
    }

    /// The side of a cell: as asked for, or more if the grid would pass 4096 cells a side or 2²⁴ in all.
    pub fn cell_size(&self) -> f32 {
        self.grid.cell
    }

    /// Makes later steps move the balls in an arena. With none, the default, only contacts move them.
    pub fn set_arena(&mut self, arena: Option<Arena<P>>) {
        self.store.arena = arena;
    }

    /// Replaces the balls.
    pub fn upload(&mut self, balls: &[Ball<P>]) -> Result<(), Error> {
        self.store.upload(balls)?;
        // Without the sign, a radius of -0 is no different from 0.
        let least_radius = balls.iter().map(Ball::radius).fold(f32::INFINITY, min).abs();
        self.grid.fit(&self.store, least_radius);
        let Store { gpu, count, .. } = &self.store;
        gpu.reserve::<Vector>(&mut self.moved, *count);
        gpu.reserve::<Vector>(&mut self.pressures, if P::DIMENSIONS == 2 { *count } else { 0 });
        self.has_pressures = false;
        gpu.check()
    }

    /// Starts a step: a grid build, then `iterations`. It waits for the previous step, but not for this one.
    pub fn step(&mut self, iterations: u32) -> Result<(), Error> {
        let (grid, [iterate, finish]) = (&self.grid, &self.kernels);
        self.store.step(iterations, |store, pass| {
            grid.build(store, pass);
            let (mut from, mut to) = (&grid.balls, &self.moved);
            let shared = [
                (0, &store.settings),
                (1, &grid.cells),
                (2, grid.entries()),
                (3, &grid.starts),
                (4, &grid.inverse_masses),
            ];
            for _ in 1..iterations {
                pass.for_each(iterate, store.count, &[&shared[..], &[(5, from), (6, to)]].concat());
                std::mem::swap(&mut from, &mut to);
            }
            let last = [(5, from), (6, &store.balls), (7, &self.pressures)];
            pass.for_each(finish, store.count, &[&shared[..], &last].concat());
        })?;
        self.has_pressures = iterations > 0;
        Ok(())
    }

    /// Waits for the steps, and replaces `positions` by those of the balls, in the order of upload.
    pub fn read(&mut self, positions: &mut Vec<P>) -> Result<(), Error> {
        self.store.read_positions(positions)
    }

    /// Uploads, steps once and reads.
    pub fn solve(
        &mut self,
        balls: &[Ball<P>],
        iterations: u32,
        positions: &mut Vec<P>,
    ) -> Result<(), Error> {
        check_iterations(iterations)?;
        self.upload(balls)?;
        self.step(iterations)?;
        self.read(positions)
    }
}

impl Solver<Vec2> {
    /// Waits for the steps, and replaces `pressures` by those in the last step's last iteration.
    /// If there was none, no ball is pressed.
    pub fn read_pressures(&mut self, pressures: &mut Vec<Pressure>) -> Result<(), Error> {
        if self.has_pressures {
            let unpack =
                |[x, y, lengths, depth]: Vector| Pressure::new(Vec2::new(x, y), lengths, depth);
            return self.store.read(&self.pressures, pressures, unpack);
        }
        self.store.gpu.wait()?;
        pressures.clear();
        pressures.resize(self.store.count as usize, Pressure::default());
        Ok(())
    }
}
