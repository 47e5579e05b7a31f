//! Each unit steers, takes a step, is pushed out of its neighbours, and slides along any wall.

use throng_crowd::{Ball, Course, Crowd, Intent, Method, Motion, Simd};
use throng_ecs::{Commands, Entity, Fragment, World};
use throng_math::Vec2;

use super::build_grid::UnitGrid;
use super::find_targets::{Target, whose_turn};
use crate::rules::Rules;
use crate::terrain::Terrain;
use crate::unit::{Army, Position};

/// The way that a unit wants to go, as a share of its full speed.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Heading")]
pub(crate) struct Heading(pub Vec2);

impl Heading {
    pub const STAND: Self = Self(Vec2::ZERO);
}

/// The way that a unit faces, as a unit vector.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Facing")]
pub(crate) struct Facing(pub Vec2);

/// A unit's [`Motion`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Fragment)]
#[channel(sim, name = "battle::Stride")]
#[repr(C)]
pub(crate) struct Stride {
    velocity: Vec2,
    swerve: Vec2,
    lean: f32,
    pub restraint: f32,
}

impl Stride {
    #[inline]
    fn get(self) -> Motion {
        let Self { velocity, swerve, lean, restraint } = self;
        Motion { velocity, swerve, lean, restraint }
    }

    #[inline]
    fn update<T>(&mut self, change: impl FnOnce(&mut Motion) -> T) -> T {
        let mut motion = self.get();
        let result = change(&mut motion);
        let Motion { velocity, swerve, lean, restraint } = motion;
        *self = Self { velocity, swerve, lean, restraint };
        result
    }
}

pub(crate) fn new(simd: Simd) -> impl FnMut(&World, &mut Commands) {
    let (mut crowd, mut courses, mut balls) = (Crowd::new(simd), Vec::new(), Vec::new());
    move |world, _| run(world, &mut crowd, &mut courses, &mut balls)
}

fn run(world: &World, crowd: &mut Crowd, courses: &mut Vec<Course>, balls: &mut Vec<Ball>) {
    let (rules, terrain) = (world.resource::<Rules>(), world.resource::<Terrain>());
    let (units, has_turn) = (world.resource::<UnitGrid>(), whose_turn(world));
    let method = if rules.contacts.gauss_seidel { Method::GaussSeidel } else { Method::Jacobi };
    crowd.configure(method, rules.contacts.iterations);
    let tick = crowd.begin(&units.space, &terrain.walls);

    units.walk::<(&Heading, &Army, &Stride)>(world).par_fill(courses, |chunk, courses| {
        for ((index, (heading, army, stride)), course) in chunk.span().zip(chunk).zip(courses) {
            *course = tick.course(index, heading.0, army.0, &stride.get());
        }
    });

    type Walker<'w> =
        (Entity, &'w Position, &'w Heading, &'w Target, &'w mut Stride, &'w mut Facing);
    units.walk::<Walker<'_>>(world).par_fill(balls, |chunk, balls| {
        for ((index, unit), ball) in chunk.span().zip(chunk).zip(balls) {
            let (entity, &Position(position), &Heading(heading), target, stride, facing) = unit;
            let intent =
                Intent { position, heading, charging: !target.is_none(), turn: has_turn(entity) };
            *ball =
                stride.update(|motion| tick.step(courses, index, intent, motion, &mut facing.0));
        }
    });

    let solved = tick.solve(balls);
    units.walk::<(&mut Position, &mut Stride, &Facing)>(world).par_for_each(|chunk| {
        for (index, (position, stride, facing)) in chunk.span().zip(chunk) {
            position.0 = stride.update(|motion| solved.settle(index, position.0, motion, facing.0));
        }
    });
}
