//! Each unit steers, takes a step, is pushed out of its neighbours, and slides along any wall.

use throng_crowd::{Ball, Course, Crowd, Intent, Look, Method, Motion, Simd};
use throng_ecs::{Commands, Entity, Fragment, World};
use throng_math::Vec2;
use throng_sim::Time;

use super::afflict::Haste;
use super::build_grid::UnitGrid;
use crate::ground::Ground;
use crate::roster::Roster;
use crate::rules::ContactMethod;
use crate::squads::{Member, Squad, Squads};
use crate::turns::{Turns, rows_where};
use crate::unit::{Activity, Position};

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
pub struct Facing(pub Vec2);

/// A unit's [`Motion`], which as a type of `throng-crowd` cannot be a fragment itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Fragment)]
#[channel(sim, name = "battle::Stride")]
#[repr(C)]
pub(crate) struct Stride {
    pub velocity: Vec2,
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
    let (roster, ground, units) =
        (world.resource::<Roster>(), world.resource::<Ground>(), world.resource::<UnitGrid>());
    let turns = Turns::new(roster.rules.seed, world.resource::<Time>().tick(), Turns::PERIOD);
    let method = match roster.rules.contacts.method {
        ContactMethod::Jacobi => Method::Jacobi,
        ContactMethod::GaussSeidel => Method::GaussSeidel,
    };
    crowd.configure(method, roster.rules.contacts.iterations);
    let tick = crowd.begin(&units.space, &ground.walls);
    // Those that share a field are bound for the same place.
    let squads = world.resource::<Squads>();
    let fields = squads.0.iter().map(|squad| squad.as_ref().and_then(Squad::field));
    let routes: Vec<u16> =
        fields.map(|field| field.map_or(u16::MAX, |field| field.to_bits() as u16)).collect();
    let route = |member: &Member| routes.get(member.0 as usize).copied().unwrap_or(u16::MAX);

    units.walk::<(&Heading, &Haste, &Member, &Stride)>(world).par_fill(
        courses,
        |chunk, courses| {
            for ((index, (heading, haste, member, stride)), course) in
                chunk.span().zip(chunk).zip(courses)
            {
                *course = tick.course(index, heading.0 * haste.0, route(member), &stride.get());
            }
        },
    );

    let mut walkers =
        units.walk::<(Entity, &Position, &Heading, &Haste, &Activity, &mut Stride, &mut Facing)>(
            world,
        );
    walkers.par_fill(balls, |chunk, balls| {
        let first = chunk.span().start;
        let (entities, positions, headings, hastes, activities, strides, facings) = chunk.slices();
        let intent = |row: usize| Intent {
            position: positions[row].0,
            heading: headings[row].0 * hastes[row].0,
            charging: activities[row] == Activity::CHASING,
        };
        let due = rows_where(entities.len(), |row| {
            turns.include(entities[row]) & (headings[row] != Heading::STAND)
        });
        let look = |&row: &usize| Look {
            index: first + row,
            intent: intent(row),
            motion: strides[row].get(),
        };
        let mut looks: Vec<Look> = due.iter().map(look).collect();
        tick.look_round(courses, &mut looks);
        looks
            .iter()
            .for_each(|look| strides[look.index - first].update(|motion| *motion = look.motion));
        for (row, ((stride, facing), ball)) in
            strides.iter_mut().zip(facings).zip(balls).enumerate()
        {
            *ball =
                stride.update(|motion| tick.step(first + row, intent(row), motion, &mut facing.0));
        }
    });
    drop(walkers);

    let solved = tick.solve(balls);
    units.walk::<(&mut Position, &mut Stride, &Facing)>(world).par_for_each(|chunk| {
        for (index, (position, stride, facing)) in chunk.span().zip(chunk) {
            position.0 = stride.update(|motion| solved.settle(index, position.0, motion, facing.0));
        }
    });
}
