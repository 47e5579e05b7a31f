//! Contacts within many small groups. Each is solved by one workgroup, in its shared memory.

use wgpu::Buffer;

use super::kernel::Kernel;
use super::store::{Store, check_iterations};
use super::{Arena, Ball, Error, Gpu, MAX_BALLS, MAX_GROUP, Point};
use crate::Method;

/// Pushes apart the balls of each group. Balls of different groups pass through each other.
///
/// All the pairs of a group are compared, so there is no grid, and sizes may differ by any amount.
#[derive(Debug)]
pub struct Groups<P> {
    store: Store<P>,
    kernel: Kernel,
    count: u32,
    /// How many groups there are, then the first index of each, and then the end.
    table: Buffer,
}

impl<P: Point> Groups<P> {
    /// No groups yet. Jacobi gives each ball a thread, and Gauss-Seidel gives one to each group.
    pub fn new(gpu: &Gpu, method: Method) -> Result<Self, Error> {
        let entry_point = match method {
            Method::Jacobi => "jacobi",
            Method::GaussSeidel => "gauss_seidel",
        };
        let [kernel] = gpu.kernels::<P, 1>(include_str!("shaders/groups.wgsl"), [entry_point]);
        let groups = Self { store: Store::new(gpu), kernel, count: 0, table: gpu.storage() };
        gpu.check().map(|()| groups)
    }

    /// As [`Solver::set_arena`](super::Solver::set_arena).
    pub fn set_arena(&mut self, arena: Option<Arena<P>>) {
        self.store.arena = arena;
    }

    /// Replaces the balls. The first `sizes[0]` are one group, the next `sizes[1]` another, and so on.
    pub fn upload(&mut self, balls: &[Ball<P>], sizes: &[u8]) -> Result<(), Error> {
        if sizes.len() > MAX_BALLS {
            return Err(Error::TooMany(sizes.len()));
        }
        let (mut table, mut end) = (vec![sizes.len() as u32, 0], 0);
        for (index, size) in sizes.iter().copied().map(usize::from).enumerate() {
            if size > MAX_GROUP {
                return Err(Error::Group(index, size));
            }
            end += size;
            table.push(end as u32);
        }
        if end != balls.len() {
            return Err(Error::Sizes(end, balls.len()));
        }
        self.store.upload(balls)?;
        self.count = sizes.len() as u32;
        self.store.gpu.reserve::<u32>(&mut self.table, table.len() as u32);
        self.store.gpu.write(&self.table, &table);
        self.store.gpu.check()
    }

    /// Starts a step of `iterations`. It waits for the previous step, but not for this one.
    pub fn step(&mut self, iterations: u32) -> Result<(), Error> {
        self.store.step(iterations, |Store { settings, inverse_masses, balls, .. }, pass| {
            let buffers = [(0, settings), (1, &self.table), (2, inverse_masses), (3, balls)];
            pass.run(&self.kernel, self.count, &buffers);
        })
    }

    /// Waits for the steps, and replaces `positions` by those of the balls, in the order of upload.
    pub fn read(&mut self, positions: &mut Vec<P>) -> Result<(), Error> {
        self.store.read_positions(positions)
    }

    /// Uploads, steps once and reads.
    pub fn solve(
        &mut self,
        balls: &[Ball<P>],
        sizes: &[u8],
        iterations: u32,
        positions: &mut Vec<P>,
    ) -> Result<(), Error> {
        check_iterations(iterations)?;
        self.upload(balls, sizes)?;
        self.step(iterations)?;
        self.read(positions)
    }
}
