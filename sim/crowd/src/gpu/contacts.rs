//! What a [`Crowd`](crate::Crowd) keeps in order to solve its contacts on the GPU.

use throng_math::{Purpose, Random, Vec2};
use throng_tasks::FloatMode;

use super::trip::Trip;
use super::{Error, Gpu};
use crate::contacts::Accelerator;
use crate::{Ball, Grid, Method, Simd, Solver};

/// The GPU's part in [`Tick::solve_on`](crate::Tick::solve_on). It keeps memory from tick to tick.
///
/// Its results have the CPU's bits. After its first error it does nothing more, and the CPU does its work.
#[derive(Debug)]
pub struct Contacts {
    gpu: Gpu,
    trip: Result<Trip, Error>,
    iterations: u64,
}

impl Contacts {
    /// Contacts that are to be solved on this GPU. It first solves a trial crowd, and has failed from the start unless
    /// every bit of that is the CPU's.
    pub fn new(gpu: &Gpu) -> Self {
        let mut trip = Trip::new(gpu);
        let trip = agrees_with_cpu(&mut trip).and_then(|agrees| match agrees {
            true => Ok(trip),
            false => Err(Error::Failed("its sums and products do not have the CPU's bits".into())),
        });
        Self { gpu: gpu.clone(), trip, iterations: 0 }
    }

    /// The GPU that it was given.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Why the CPU has taken over, if it has.
    pub fn failure(&self) -> Option<&Error> {
        self.trip.as_ref().err()
    }

    /// How many iterations the GPU has made. The CPU makes those in which it meets a pile, two balls on one point, or
    /// a number so small or so large that a GPU might round it in its own way.
    pub fn iterations(&self) -> u64 {
        self.iterations
    }

    fn attempt<T>(&mut self, work: impl FnOnce(&mut Trip) -> Result<T, Error>) -> Option<T> {
        work(self.trip.as_mut().ok()?).map_err(|error| self.trip = Err(error)).ok()
    }
}

impl Accelerator for Contacts {
    fn start(&mut self, solver: &Solver, grid: &Grid, count: u32, is_new: bool) {
        self.attempt(|trip| trip.start(solver, grid, count, is_new));
    }

    fn finish(&mut self, solver: &mut Solver, grid: &Grid) -> bool {
        let made = self.attempt(|trip| trip.finish(solver, grid.len())).unwrap_or(0);
        self.iterations += u64::from(made);
        made > 0
    }
}

/// Some 100,000 contacts among balls of many sizes and masses show any driver that fuses or rounds otherwise.
fn agrees_with_cpu(trip: &mut Trip) -> Result<bool, Error> {
    const TRIAL: Purpose = Purpose::new("crowd::trial");
    const ITERATIONS: u32 = 8;
    const SIDE: f32 = 50.0;
    let _mode = FloatMode::standard();
    let mut random = Random::new(0, 0, 0, TRIAL);
    let mut any = |low, high| random.between(low, high);
    let positions = Vec::from_iter((0..4096).map(|_| Vec2::new(any(9.0, SIDE), any(9.0, SIDE))));
    let ball = |&position| Ball::new(position, any(0.2, 0.5), any(0.01, 9.0));
    let (balls, mut grid) =
        (Vec::from_iter(positions.iter().map(ball)), Grid::new(Vec2::splat(SIDE), 1.0));
    grid.build(&positions);
    let [cpu, mut gpu] = [ITERATIONS, 0].map(|iterations| {
        let mut solver = Solver::new(Method::Jacobi, iterations, Simd::OFF);
        solver.solve(&grid, |index| balls[index]);
        solver
    });
    trip.start(&gpu, &grid, ITERATIONS, true)?;
    trip.finish(&mut gpu, grid.len())?;
    Ok((cpu.balls.x, cpu.balls.y, cpu.pressures) == (gpu.balls.x, gpu.balls.y, gpu.pressures))
}

#[cfg(test)]
mod tests {
    use throng_math::vec2;

    use super::*;
    use crate::{Body, Crowd, Gait, Motion, Space, Walkers, Walls};

    /// Where a row of balls that overlap is after one tick.
    fn separate(contacts: Option<&mut Contacts>) -> [Vec2; 3] {
        let walls = Walls::new(10, 10, 1.0, |_, _| false);
        let mut space = Space::new(walls.extent(), &[Gait::new(0.5, 0.2)], Simd::detect());
        let mut positions = [4.1, 5.0, 5.8].map(|x| vec2(x, 5.0));
        space.build(&positions.map(|position| Body { position, ..Body::default() }));
        let (mut crowd, balls) = (Crowd::new(), positions.map(|at| Ball::new(at, 0.5, 1.0)));
        let tick = crowd.begin(&space, &walls);
        let solved = match contacts {
            Some(contacts) => tick.solve_on(contacts, &balls),
            None => tick.solve(&balls),
        };
        let (facings, motions) = (&mut [Vec2::X; 3], &mut [Motion::default(); 3]);
        solved.settle(Walkers::new(0, &mut positions, facings, motions));
        positions
    }

    #[test]
    #[ignore = "needs a GPU adapter"]
    fn the_cpu_takes_over_from_a_lost_device_in_the_same_tick() {
        let mut contacts = Contacts::new(&Gpu::new().unwrap());
        assert!(separate(Some(&mut contacts))[0].x < 4.09 && contacts.failure().is_none());
        contacts.gpu.device.destroy();
        for _ in 0..2 {
            assert_eq!(separate(Some(&mut contacts)), separate(None));
            assert!(matches!(contacts.failure(), Some(Error::Failed(_))), "{contacts:?}");
        }
    }
}
