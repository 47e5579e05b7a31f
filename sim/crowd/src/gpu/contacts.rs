//! What a [`Crowd`](crate::Crowd) keeps in order to solve its contacts on the GPU.

use throng_math::Vec2;

use super::{Ball, Error, Gpu, Solver};
use crate::Pressure;

/// The GPU's part in [`Tick::solve_on`](crate::Tick::solve_on). It keeps memory from tick to tick.
///
/// After its first error it does nothing more, and the CPU does its work.
#[derive(Debug)]
pub struct Contacts {
    gpu: Gpu,
    failure: Option<Error>,
    /// A solver takes long to make, so each is kept for as long as a tier has its shape.
    solvers: Vec<(Shape, Solver<Vec2>)>,
    balls: Vec<Ball<Vec2>>,
    positions: Vec<Vec2>,
    pressures: Vec<Pressure>,
}

/// The extent of a grid, and the side of its cells.
pub(crate) type Shape = (Vec2, f32);

impl Contacts {
    /// Contacts that are to be solved on this GPU.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            failure: None,
            solvers: Vec::new(),
            balls: Vec::new(),
            positions: Vec::new(),
            pressures: Vec::new(),
        }
    }

    /// The GPU that it was given.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Why the CPU has taken over, if it has.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    /// Frees the solvers for all other shapes.
    pub(crate) fn retain(&mut self, is_in_use: impl Fn(Shape) -> bool) {
        self.solvers.retain(|&(shape, _)| is_in_use(shape));
    }

    /// Where some balls end up, and how each is squeezed; `None` if the CPU must solve them.
    pub(crate) fn solve(
        &mut self,
        shape: Shape,
        balls: impl Iterator<Item = Ball<Vec2>>,
        iterations: u32,
    ) -> Option<(&[Vec2], &[Pressure])> {
        if self.failure.is_none() {
            self.balls.clear();
            self.balls.extend(balls);
            self.failure = self.solve_balls(shape, iterations).err();
        }
        self.failure.is_none().then_some((&self.positions, &self.pressures))
    }

    fn solve_balls(&mut self, shape: Shape, iterations: u32) -> Result<(), Error> {
        let at = self.solvers.iter().position(|it| it.0 == shape).unwrap_or(self.solvers.len());
        if at == self.solvers.len() {
            self.solvers.push((shape, Solver::new(&self.gpu, shape.0, shape.1)?));
        }
        let (_, solver) = &mut self.solvers[at];
        solver.solve(&self.balls, iterations, &mut self.positions)?;
        solver.read_pressures(&mut self.pressures)
    }
}

#[cfg(test)]
mod tests {
    use throng_math::vec2;

    use super::*;
    use crate::{Body, Crowd, Gait, Motion, Simd, Space, Walkers, Walls};

    /// Where a row of balls that overlap is after one tick.
    fn separate(contacts: Option<&mut Contacts>) -> [Vec2; 3] {
        let walls = Walls::new(10, 10, 1.0, |_, _| false);
        let mut space = Space::new(walls.extent(), &[Gait::new(0.5, 0.2)], Simd::detect());
        let mut positions = [4.1, 5.0, 5.8].map(|x| vec2(x, 5.0));
        space.build(&positions.map(|position| Body { position, ..Body::default() }));
        let (mut crowd, balls) = (Crowd::new(), positions.map(|at| crate::Ball::new(at, 0.5, 1.0)));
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
