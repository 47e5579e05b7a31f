//! How a marching unit bends its heading round other units and walls.

mod agent;
mod batch;
mod dodge;
mod lean;
mod neighbours;
mod plane;

use std::ops::Range;

use throng_math::{Vec2, min};

pub use self::agent::{Agent, Neighbour};
use self::neighbours::{Sighting, Sightings};
use crate::{Gait, Motion, Space, Walls};

/// A heading shorter than this is taken as zero.
pub(crate) const LEAST_HEADING: f32 = 1e-6;

/// Above this restraint a unit has no room to dodge, and avoids only by keeping right.
const HEMMED_IN: f32 = 0.3;
/// The share of its radius that a unit tries to keep from walls. Below 1, so that it can follow one.
const WALL_BERTH: f32 = 0.88;

/// Where a unit means to go, as others see it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Course {
    pub(crate) heading: Vec2,
    swerve: Vec2,
    lean: f32,
    route: u16,
}

impl Course {
    /// `heading` is the velocity that it wants, as a share of its full speed. Zero is to stand.
    ///
    /// Give the same `route` to units that are bound for the same place. They merge where they meet,
    /// and those on different routes keep to the right of each other.
    #[inline]
    pub fn new(heading: Vec2, route: u16, motion: &Motion) -> Self {
        Self { heading, swerve: motion.swerve, lean: motion.lean, route }
    }

    /// What it has chosen, not what the crowd lets it do. So a queue is not an obstacle to those
    /// who join it, and a jam does not hide the way that each wants out of it.
    #[inline(always)]
    fn velocity(&self, gait: &Gait) -> Vec2 {
        (self.heading + self.heading.rotate(self.swerve)) * gait.speed
    }
}

/// One unit whose turn it is to look round, and all that it can see.
#[derive(Debug)]
struct Lookout<'a> {
    space: &'a Space,
    walls: &'a Walls,
    courses: &'a [Course],
    index: usize,
    gait: &'a Gait,
    side: u8,
    position: Vec2,
    heading: Vec2,
    charging: bool,
    /// The direction of its heading, and the speed that it asks for.
    ahead: Vec2,
    speed: f32,
}

/// A unit whose turn it is to look round.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Look {
    /// Its index in the [`Space`].
    pub index: usize,
    /// Where it is now. That may differ from where the [`Space`] has it.
    pub position: Vec2,
    /// Whether it is closing on an enemy, and so avoids only its own side.
    pub charging: bool,
    /// Its swerve and its lean are changed.
    pub motion: Motion,
}

impl Look {
    /// The look of the unit with this index, from its fields.
    #[inline]
    pub const fn new(index: usize, position: Vec2, charging: bool, motion: Motion) -> Self {
        Self { index, position, charging, motion }
    }
}

/// A unit that has neighbours to dodge. All of these are solved together.
struct Dodger<'a> {
    lookout: Lookout<'a>,
    motion: &'a mut Motion,
    agent: Agent,
    /// Its part of the list of neighbours.
    neighbours: Range<usize>,
}

/// Sets the swerve and the lean of those that are moving, and give way.
pub(crate) fn look_round<'a>(
    (space, walls): (&'a Space, &'a Walls),
    courses: &'a [Course],
    looks: &'a mut [Look],
) {
    let (mut dodgers, mut neighbours) = (Vec::new(), Vec::new());
    for &mut Look { index, position, charging, ref mut motion } in looks {
        let (label, heading) = (space.labels()[index], courses[index].heading);
        let (gait, side, length) = (&space.gaits()[label.gait()], label.side(), heading.length());
        if !(length > LEAST_HEADING && gait.avoids && gait.speed > 0.0) {
            continue;
        }
        let (ahead, speed) = (heading / length, length * gait.speed);
        let lookout = Lookout {
            space,
            walls,
            courses,
            index,
            gait,
            side,
            position,
            heading,
            charging,
            ahead,
            speed,
        };
        dodgers.extend(lookout.look(motion, &mut neighbours));
    }
    if dodgers.is_empty() {
        return;
    }
    let mut chosen = Vec::with_capacity(dodgers.len());
    let agents =
        dodgers.iter().map(|it| (it.agent, neighbours[it.neighbours.clone()].iter().copied()));
    Agent::avoid_all(agents, space.simd(), &mut chosen);
    for (Dodger { lookout, motion, agent, neighbours }, chosen) in dodgers.into_iter().zip(chosen) {
        lookout.swerve(
            motion,
            dodge::round_units(agent.wanted, chosen, neighbours.len()),
            neighbours.len(),
        );
    }
}

impl<'a> Lookout<'a> {
    /// Sets its lean, and its swerve too unless it has neighbours to dodge.
    #[inline]
    fn look(self, motion: &'a mut Motion, neighbours: &mut Vec<Neighbour>) -> Option<Dodger<'a>> {
        let is_hemmed_in = motion.restraint > HEMMED_IN;
        if is_hemmed_in && motion.lean == 0.0 && lean::is_calm_ahead(&self) {
            motion.swerve = Vec2::ZERO;
            return None;
        }
        let mut sightings = Sightings::default();
        sightings.gather(&self);
        let sightings = sightings.as_slice();
        motion.lean = lean::choose(&self, sightings);
        if is_hemmed_in {
            motion.swerve = lean::rotation(motion.lean) - Vec2::X;
            return None;
        } else if dodge::firmness(sightings.len()) <= 0.0 {
            self.swerve(motion, Vec2::X, sightings.len());
            return None;
        }
        let first = neighbours.len();
        neighbours.extend(sightings.iter().map(|it| self.size_up(it)));
        // The earliest count most, so those come first that are nearest to blocking its way. The grid's order
        // would favour one direction of march.
        let distance = |it: &Neighbour| {
            it.offset.distance_squared(self.ahead * it.reach) / (it.reach * it.reach)
        };
        neighbours[first..].sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let wanted = self.heading.rotate(lean::rotation(motion.lean)) * self.gait.speed;
        let agent = Agent { wanted, velocity: self.courses[self.index].velocity(self.gait) };
        Some(Dodger { lookout: self, motion, agent, neighbours: first..neighbours.len() })
    }

    /// Sets its swerve from its lean, its way round so many other units, and the walls.
    #[inline]
    fn swerve(&self, motion: &mut Motion, way: Vec2, seen: usize) {
        let rightward = lean::rotation(motion.lean);
        let way = dodge::round_walls(self, self.heading.rotate(rightward), way, seen);
        motion.swerve = way.rotate(rightward) - Vec2::X;
    }

    /// Whether the unit could keep to a heading for some ticks without meeting a wall.
    #[inline]
    fn has_room(&self, heading: Vec2, ticks: f32) -> bool {
        let from = self.position;
        let to = from + heading * (self.gait.speed * ticks);
        self.gait.flies || self.walls.leads_to_room(from, to, WALL_BERTH * self.gait.radius)
    }

    #[inline(always)]
    fn size_up(&self, &Sighting { offset, index, gait }: &Sighting) -> Neighbour {
        let (own, other) = (self.gait, &self.space.gaits()[gait as usize]);
        let velocity = self.courses[index as usize].velocity(other);
        let gives_way = other.avoids & (velocity.length_squared() > 0.0);
        let by_mass = if own.inverse_mass == other.inverse_mass {
            0.5
        } else {
            own.inverse_mass / (own.inverse_mass + other.inverse_mass)
        };
        let share = min(by_mass * f32::from(2 - u8::from(gives_way)), 1.0);
        Neighbour { offset, velocity, reach: own.radius + other.radius, share }
    }
}
