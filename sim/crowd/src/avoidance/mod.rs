//! Local avoidance: how a moving unit adjusts its heading for other units and for walls.
//!
//! `neighbours` finds the nearby units. `keep_right` turns whole crowds aside, which sets a unit's *lean*. `agent` and
//! `batch` choose a velocity from one `half_plane` for each neighbour, and `swerve` softens that into its *swerve*.

mod agent;
mod batch;
mod half_plane;
mod keep_right;
mod neighbours;
mod swerve;

use std::ops::Range;

use throng_math::{Vec2, min};

pub use self::agent::{Agent, Neighbour};
use self::neighbours::{Nearby, NearbyUnits};
use crate::locomotion::Locomotion;
use crate::{Gait, Motion, Space, Walls};

/// A heading shorter than this is taken as zero.
pub(crate) const MIN_HEADING: f32 = 1e-6;

/// Above this restraint a unit has no room to swerve, and avoids others only by keeping right.
const PACKED_RESTRAINT: f32 = 0.3;
/// The share of its radius that a unit tries to keep from walls. Below 1, so that it can follow one.
const WALL_CLEARANCE: f32 = 0.88;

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

    /// The velocity that the unit has chosen, not the one that the crowd allows. So a queue is no obstacle to the units
    /// that join it, and the units in a jam still see where their neighbours want to go.
    #[inline(always)]
    fn velocity(&self, gait: &Gait) -> Vec2 {
        (self.heading + self.heading.rotate(self.swerve)) * gait.speed
    }
}

/// One unit that is updating its avoidance, and the data that it reads.
#[derive(Debug)]
struct Avoider<'a> {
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

/// A unit whose turn it is to update its avoidance.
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

/// A unit that has neighbours to avoid. All such units are solved in one batch.
struct PendingAgent<'a> {
    avoider: Avoider<'a>,
    motion: &'a mut Motion,
    agent: Agent,
    /// Its range in the shared list of neighbours.
    neighbours: Range<usize>,
}

/// Sets the swerve and the lean of each unit that is moving and whose gait avoids others.
pub(crate) fn look_round<'a>(
    Locomotion { space, walls, .. }: Locomotion<'a>,
    courses: &'a [Course],
    looks: &'a mut [Look],
) {
    let (mut pending, mut neighbours) = (Vec::new(), Vec::new());
    for &mut Look { index, position, charging, ref mut motion } in looks {
        let (label, heading) = (space.labels[index], courses[index].heading);
        let (gait, side, length) = (&space.gaits[label.gait()], label.side(), heading.length());
        if !(length > MIN_HEADING && gait.avoids && gait.speed > 0.0) {
            continue;
        }
        let (ahead, speed) = (heading / length, length * gait.speed);
        let avoider = Avoider {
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
        pending.extend(avoider.look(motion, &mut neighbours));
    }
    if pending.is_empty() {
        return;
    }
    let mut chosen = Vec::with_capacity(pending.len());
    let agents =
        pending.iter().map(|it| (it.agent, neighbours[it.neighbours.clone()].iter().copied()));
    Agent::avoid_all(agents, space.simd, &mut chosen);
    for (PendingAgent { avoider, motion, agent, neighbours }, chosen) in
        pending.into_iter().zip(chosen)
    {
        let seen = neighbours.len();
        avoider.swerve(motion, swerve::around_units(agent.wanted, chosen, seen), seen);
    }
}

impl<'a> Avoider<'a> {
    /// Sets the unit's lean. Also sets its swerve, unless it has neighbours to avoid and so is returned.
    #[inline]
    fn look(
        self,
        motion: &'a mut Motion,
        neighbours: &mut Vec<Neighbour>,
    ) -> Option<PendingAgent<'a>> {
        let is_packed = motion.restraint > PACKED_RESTRAINT;
        if is_packed && motion.lean == 0.0 && keep_right::is_undisturbed(&self) {
            motion.swerve = Vec2::ZERO;
            return None;
        }
        let mut nearby = NearbyUnits::default();
        nearby.gather(&self);
        let nearby = nearby.as_slice();
        motion.lean = keep_right::choose(&self, nearby);
        if is_packed {
            motion.swerve = keep_right::rotation(motion.lean) - Vec2::X;
            return None;
        } else if swerve::strength(nearby.len()) <= 0.0 {
            self.swerve(motion, Vec2::X, nearby.len());
            return None;
        }
        let first = neighbours.len();
        neighbours.extend(nearby.iter().map(|it| self.as_neighbour(it)));
        // Earlier neighbours count more, so sort them by how nearly they block the way. The grid's order would favour
        // one direction of travel.
        let distance = |it: &Neighbour| {
            it.offset.distance_squared(self.ahead * it.reach) / (it.reach * it.reach)
        };
        neighbours[first..].sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let wanted = self.heading.rotate(keep_right::rotation(motion.lean)) * self.gait.speed;
        let agent = Agent { wanted, velocity: self.courses[self.index].velocity(self.gait) };
        Some(PendingAgent { avoider: self, motion, agent, neighbours: first..neighbours.len() })
    }

    /// Sets the unit's swerve from its lean, its `way` around the `seen` other units, and the walls.
    #[inline]
    fn swerve(&self, motion: &mut Motion, way: Vec2, seen: usize) {
        let rightward = keep_right::rotation(motion.lean);
        let way = swerve::around_walls(self, self.heading.rotate(rightward), way, seen);
        motion.swerve = way.rotate(rightward) - Vec2::X;
    }

    /// Whether the unit could keep to a heading for some ticks without meeting a wall.
    #[inline]
    fn has_room(&self, heading: Vec2, ticks: f32) -> bool {
        let from = self.position;
        let to = from + heading * (self.gait.speed * ticks);
        self.gait.flies || self.walls.is_path_free(from, to, WALL_CLEARANCE * self.gait.radius)
    }

    #[inline(always)]
    fn as_neighbour(&self, &Nearby { offset, index, gait }: &Nearby) -> Neighbour {
        let (own, other) = (self.gait, &self.space.gaits[gait as usize]);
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
