//! One tick of movement: avoidance, a step, contacts and walls.

use throng_math::Vec2;

use crate::avoidance::look_round;
use crate::contacts::TieredSolver;
use crate::stride::Stride;
use crate::{Ball, Course, Look, Method, Motion, Simd, Space, Walls};

/// A heading shorter than this is taken as zero.
const LEAST_HEADING: f32 = 1e-6;

/// What a unit is trying to do in this tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    /// Where it is now. That may differ from where the [`Space`] has it.
    pub position: Vec2,
    /// The velocity that it wants, as a share of its full speed. Zero to stand.
    pub heading: Vec2,
    /// Whether it is closing on an enemy, and so avoids only its own side.
    pub charging: bool,
}

impl Intent {
    #[inline]
    fn is_moving(&self) -> bool {
        self.heading.length_squared() > LEAST_HEADING * LEAST_HEADING
    }
}

/// Moves the bodies of a [`Space`]. It keeps memory from tick to tick, and no state.
///
/// A tick is three passes over the units, with one solve before the last. Within a pass, units are
/// independent, so the caller may take them in any order and on any threads.
///
/// ```
/// use throng_crowd::{Body, Crowd, Gait, Intent, Motion, Simd, Space, Walls};
/// use throng_math::{Vec2, vec2};
///
/// let walls = Walls::new(10, 10, 1.0, |_, _| false);
/// let mut space = Space::new(walls.extent(), &[Gait::new(0.5, 1.0)]);
/// let mut crowd = Crowd::new(Simd::detect());
/// let (position, heading) = (vec2(2.0, 5.0), Vec2::X);
/// let (mut motion, mut facing) = (Motion::default(), Vec2::X);
///
/// space.build(&[Body { position, gait: 0, side: 0 }]);
/// let tick = crowd.begin(&space, &walls);
/// let courses = [tick.course(0, heading, 0, &motion)];
/// let intent = Intent { position, heading, charging: false };
/// let balls = [tick.step(0, intent, &mut motion, &mut facing)];
/// let position = tick.solve(&balls).settle(0, position, &mut motion, facing);
/// assert_eq!(position, vec2(2.25, 5.0));
/// ```
#[derive(Debug)]
pub struct Crowd {
    simd: Simd,
    method: Method,
    iterations: Option<u32>,
    solver: TieredSolver,
    /// By gait, for those in use.
    strides: Vec<Option<Stride>>,
}

impl Crowd {
    /// A crowd whose contacts are solved by Jacobi's method.
    pub fn new(simd: Simd) -> Self {
        let (solver, strides) = Default::default();
        Self { simd, method: Method::Jacobi, iterations: None, solver, strides }
    }

    /// Sets the contact method and iterations. With `None`, each tier gets what its speed needs.
    pub fn configure(&mut self, method: Method, iterations: Option<u32>) {
        (self.method, self.iterations) = (method, iterations);
    }

    /// Starts a tick for the bodies that `space` was last built from.
    pub fn begin<'a>(&'a mut self, space: &'a Space, walls: &'a Walls) -> Tick<'a> {
        self.strides.clear();
        self.strides.extend(space.gaits().iter().enumerate().map(|(number, &gait)| {
            space
                .tier_of(number)
                .map(|tier| Stride::new(gait, tier, &space.tiers()[tier].class, self.method))
        }));
        Tick { crowd: self, space, walls }
    }

    #[inline]
    fn stride(&self, gait: u16) -> &Stride {
        self.strides[usize::from(gait)].as_ref().expect("the gait is that of a body in the space")
    }
}

/// A tick of a [`Crowd`], up to its contacts.
#[derive(Debug)]
pub struct Tick<'a> {
    crowd: &'a mut Crowd,
    space: &'a Space,
    walls: &'a Walls,
}

impl<'a> Tick<'a> {
    /// The first pass: what a unit shows its neighbours.
    ///
    /// Give the same `route` to units that are bound for the same place. They merge where they meet,
    /// and those on different routes keep to the right of each other.
    #[inline]
    pub fn course(&self, index: usize, heading: Vec2, route: u16, motion: &Motion) -> Course {
        Course::new(self.space, index, heading, route, motion)
    }

    /// The start of the second pass: some units choose how to avoid their neighbours. Each should have
    /// a turn at least once in four ticks, and holds its swerve in between. `courses` is by index.
    pub fn look_round(&self, courses: &[Course], looks: &mut [Look]) {
        let moving = looks
            .iter_mut()
            .filter(|look| look.intent.is_moving() && courses[look.index].gives_way);
        look_round((self.space, self.walls), courses, moving, self.crowd.simd);
    }

    /// The rest of the second pass: a unit turns and takes its step.
    #[inline]
    pub fn step(
        &self,
        index: usize,
        intent: Intent,
        motion: &mut Motion,
        facing: &mut Vec2,
    ) -> Ball {
        let Self { crowd, space, walls } = self;
        let stride @ Stride { gait, .. } = crowd.stride(space.body(index).gait);
        if intent.is_moving() {
            stride.walk(motion.bend(intent.heading), motion, facing);
        } else {
            (motion.swerve, motion.lean) = (Vec2::ZERO, 0.0);
            if motion.velocity == Vec2::ZERO {
                return Ball::new(intent.position, gait.radius, gait.inverse_mass);
            }
            stride.reach_for(Vec2::ZERO, motion);
        }
        let mut to = intent.position + motion.velocity;
        // A unit that stepped into a wall would seem to make room for those behind it.
        if !gait.flies {
            to = walls.slide(intent.position, to, gait.radius);
        }
        Ball::new(to, gait.radius, gait.inverse_mass)
    }

    /// Pushes the balls of the second pass apart. They are by index.
    pub fn solve(self, balls: &[Ball]) -> Solved<'a> {
        let Self { crowd, space, walls } = self;
        crowd.solver.solve(space, balls, crowd.method, crowd.iterations, crowd.simd);
        Solved { crowd, space, walls }
    }
}

/// A tick of a [`Crowd`], after its contacts.
#[derive(Debug)]
pub struct Solved<'a> {
    crowd: &'a Crowd,
    space: &'a Space,
    walls: &'a Walls,
}

impl Solved<'_> {
    /// The last pass: where a unit that began its step at `from` ends the tick.
    #[inline]
    pub fn settle(&self, index: usize, from: Vec2, motion: &mut Motion, facing: Vec2) -> Vec2 {
        let Self { crowd, space, walls } = self;
        let stride @ Stride { gait, tier, .. } = crowd.stride(space.body(index).gait);
        let (to, pressure) = crowd.solver.result(*tier, space.tiers()[*tier].grid.rank(index));
        let to = if stride.holds_its_ground(motion, to - from) { from } else { to };
        let end = if gait.flies {
            walls.keep_on_map(to, gait.radius)
        } else {
            walls.slide(from, to, gait.radius)
        };
        let rebound = if end == to { 0.0 } else { end.distance(to) };
        motion.restraint = stride.restraint(motion.restraint, facing, pressure, rebound);
        end
    }
}
