//! How a marching unit bends its heading round other units and walls.

mod fan;
mod lean;
mod neighbours;

use throng_math::{Vec2, min};

pub use self::fan::{Agent, Neighbour};
use self::fan::{FAN, LANES, cheapest};
use self::neighbours::Sightings;
use crate::{Gait, Intent, Motion, Simd, Space, Walls};

/// A velocity that would meet a wall within this many ticks costs so much more. That buys a small
/// swerve and not a large one: a unit that is sent straight at a wall is meant to go there.
const WALL: (f32, f32) = (4.5, 0.25);
/// The share of its radius that a unit tries to keep from walls. Below 1, so that it can follow one.
const WALL_BERTH: f32 = 0.88;

/// Where a unit means to go, as others see it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Course {
    /// What it has chosen, not what the crowd lets it do. So a queue is not an obstacle to those
    /// who join it, and a jam does not hide the way that each wants out of it.
    velocity: Vec2,
    heading: Vec2,
    lean: f32,
    route: u16,
    pub(crate) gait: u16,
    side: u8,
    pub(crate) gives_way: bool,
}

impl Course {
    #[inline]
    pub(crate) fn new(
        space: &Space,
        index: usize,
        heading: Vec2,
        route: u16,
        motion: &Motion,
    ) -> Self {
        let (body, gait) = (space.body(index), space.gait(index));
        let velocity = motion.bend(heading) * gait.speed;
        let gives_way = gait.avoids & (velocity.length_squared() > 0.0);
        Self {
            velocity,
            heading,
            lean: motion.lean,
            route,
            gait: body.gait,
            side: body.side,
            gives_way,
        }
    }
}

/// One unit that is looking round, and all that it can see.
#[derive(Debug)]
pub(crate) struct Lookout<'a> {
    space: &'a Space,
    walls: &'a Walls,
    courses: &'a [Course],
    index: usize,
    gait: &'a Gait,
    intent: &'a Intent,
    /// The direction of its heading, and the speed that it asks for.
    ahead: Vec2,
    speed: f32,
}

impl<'a> Lookout<'a> {
    /// For a unit whose heading is not zero.
    #[inline]
    pub fn new(
        space: &'a Space,
        walls: &'a Walls,
        courses: &'a [Course],
        index: usize,
        intent: &'a Intent,
    ) -> Self {
        let (gait, length) = (space.gait(index), intent.heading.length());
        let (ahead, speed) = (intent.heading / length, length * gait.speed);
        Self { space, walls, courses, index, gait, intent, ahead, speed }
    }

    /// Its new [`swerve`](Motion::swerve) and [`lean`](Motion::lean).
    pub fn steer(&self, simd: Simd) -> (Vec2, f32) {
        let mut sightings = Sightings::default();
        sightings.gather(self);
        let sightings = sightings.as_slice();
        let lean = lean::choose(self, sightings);
        let rightward = if lean > 0.0 { lean::rotation(lean) } else { Vec2::X };
        let heading = self.intent.heading.rotate(rightward);
        let velocity = self.courses[self.index].velocity;
        let agent = Agent { wanted: heading * self.gait.speed, velocity };
        let neighbours = sightings.iter().map(|it| self.size_up(it.offset, it.index));
        let best = self.best_among_walls(heading, agent.costs(neighbours, simd));
        (best.rotate(rightward) - Vec2::X, lean)
    }

    /// The cheapest of the fan. Walls are dear to look for, so only a leader is checked.
    #[inline]
    fn best_among_walls(&self, heading: Vec2, mut costs: [f32; LANES]) -> Vec2 {
        let (mut best, mut is_checked) = (cheapest(&costs), [false; LANES]);
        while !is_checked[best] && !self.has_room(heading.rotate(FAN[best]), WALL.0) {
            is_checked[best] = true;
            costs[best] += WALL.1;
            best = cheapest(&costs);
        }
        FAN[best]
    }

    /// Whether the unit could keep to a heading for some ticks without meeting a wall.
    #[inline]
    fn has_room(&self, heading: Vec2, ticks: f32) -> bool {
        let from = self.intent.position;
        let to = from + heading * (self.gait.speed * ticks);
        self.gait.flies || self.walls.leads_to_room(from, to, WALL_BERTH * self.gait.radius)
    }

    #[inline(always)]
    fn size_up(&self, offset: Vec2, index: u32) -> Neighbour {
        let course = &self.courses[index as usize];
        let (own, other) = (self.gait, &self.space.gaits()[usize::from(course.gait)]);
        let by_mass = if own.inverse_mass == other.inverse_mass {
            0.5
        } else {
            own.inverse_mass / (own.inverse_mass + other.inverse_mass)
        };
        let share = min(by_mass * f32::from(2 - u8::from(course.gives_way)), 1.0);
        Neighbour { offset, velocity: course.velocity, reach: own.radius + other.radius, share }
    }
}
