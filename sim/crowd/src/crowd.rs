//! One tick of movement: avoidance, a step, contacts and walls.

use fearless_simd::dispatch;

use crate::avoidance::look_round;
use crate::contacts::TieredSolver;
use crate::locomotion::{GaitParams, Locomotion};
use crate::{Ball, Course, Look, Method, Space, Walkers, Walls};

/// Moves the bodies of a [`Space`]. It keeps its buffers from tick to tick, but no simulation state.
///
/// A tick is three passes over the units, with one solve before the last. Within a pass, units are
/// independent, so the caller may cut them into runs in any way, and take those on any threads.
///
/// ```
/// use throng_crowd::{Ball, Body, Course, Crowd, Gait, Motion, Simd, Space, Walkers, Walls};
/// use throng_math::{Vec2, vec2};
///
/// let walls = Walls::new(10, 10, 1.0, |_, _| false);
/// let mut space = Space::new(walls.extent(), &[Gait::new(0.5, 1.0)], Simd::detect());
/// let mut crowd = Crowd::new();
/// let (positions, facings) = (&mut [vec2(2.0, 5.0)], &mut [Vec2::X]);
/// let (motions, balls) = (&mut [Motion::default()], &mut [Ball::default()]);
///
/// space.build(&[Body::new(positions[0], 0, 0)]);
/// let tick = crowd.begin(&space, &walls);
/// let courses = [Course::new(Vec2::X, 0, &motions[0])];
/// tick.step(Walkers::new(0, positions, facings, motions), &courses, balls);
/// tick.solve(balls).settle(Walkers::new(0, positions, facings, motions));
/// assert_eq!(positions[0], vec2(2.25, 5.0));
/// ```
#[derive(Debug)]
pub struct Crowd {
    solver: TieredSolver,
    /// By gait. Only the entries of gaits in use are valid.
    params: Vec<Option<GaitParams>>,
}

impl Default for Crowd {
    fn default() -> Self {
        Self::new()
    }
}

impl Crowd {
    /// A crowd whose contacts are solved by Jacobi's method.
    pub fn new() -> Self {
        Self { solver: TieredSolver::JACOBI, params: Vec::new() }
    }

    /// Sets the contact method and iterations. With `None`, each tier gets what its speed needs.
    pub fn configure(&mut self, method: Method, iterations: Option<u32>) {
        (self.solver.method, self.solver.iterations) = (method, iterations);
    }

    /// As [`Solver::set_backward`](crate::Solver::set_backward).
    pub fn set_backward(&mut self, is_backward: bool) {
        self.solver.is_backward = is_backward;
    }

    /// Starts a tick for the bodies that `space` was last built from.
    pub fn begin<'a>(&'a mut self, space: &'a Space, walls: &'a Walls) -> Tick<'a> {
        self.params.clear();
        self.params.extend(space.gaits.iter().enumerate().map(|(number, &gait)| {
            let tier = &space.tiers[space.tier_of(number)?];
            Some(GaitParams::new(gait, &tier.params, &space.tiers, self.solver.method))
        }));
        let locomotion = Locomotion { space, walls, params: &self.params };
        Tick { locomotion, solver: &mut self.solver }
    }
}

/// A tick of a [`Crowd`], up to its contacts. Its first pass makes a [`Course`] for each unit.
#[derive(Debug)]
pub struct Tick<'a> {
    locomotion: Locomotion<'a>,
    solver: &'a mut TieredSolver,
}

impl<'a> Tick<'a> {
    /// The start of the second pass: some units choose how to avoid their neighbours. Each unit should have a turn at
    /// least once in four ticks, and keeps its swerve in between. `courses` is by index.
    pub fn look_round(&self, courses: &[Course], looks: &mut [Look]) {
        look_round(self.locomotion, courses, looks);
    }

    /// The rest of the second pass: a run of units turn and step. The end of each step is written to `balls`, and the
    /// unit's position changes only in [`Solved::settle`]. `courses` is by index.
    ///
    /// # Panics
    /// Unless there are as many balls as walkers.
    pub fn step(&self, walkers: Walkers<'_>, courses: &[Course], balls: &mut [Ball]) {
        dispatch!(self.locomotion.space.simd.level(), simd => self.locomotion.step(simd, walkers, courses, balls));
    }

    /// Pushes the balls of the second pass apart. They are by index.
    pub fn solve(self, balls: &[Ball]) -> Solved<'a> {
        let Self { locomotion, solver } = self;
        solver.solve(locomotion.space, balls, None);
        Solved { locomotion, solver }
    }

    /// As `solve`, and with the same bits, but a GPU makes Jacobi's iterations within the fullest tier.
    ///
    /// If the GPU fails, the CPU does the rest, and `contacts` says why.
    #[cfg(feature = "gpu")]
    pub fn solve_on(self, contacts: &mut crate::gpu::Contacts, balls: &[Ball]) -> Solved<'a> {
        let Self { locomotion, solver } = self;
        let is_jacobi = solver.method == Method::Jacobi;
        solver.solve(locomotion.space, balls, if is_jacobi { Some(contacts) } else { None });
        Solved { locomotion, solver }
    }
}

/// A tick of a [`Crowd`], after its contacts.
#[derive(Debug)]
pub struct Solved<'a> {
    locomotion: Locomotion<'a>,
    solver: &'a TieredSolver,
}

impl Solved<'_> {
    /// The last pass: moves some units to where they end the tick.
    pub fn settle(&self, walkers: Walkers<'_>) {
        dispatch!(self.locomotion.space.simd.level(), simd => self.locomotion.settle(simd, walkers, self.solver));
    }
}
