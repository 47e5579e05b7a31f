//! Local avoidance: how a moving unit adjusts its heading for other units and for walls.
//!
//! `neighbours` finds the nearby units. `keep_right` turns whole crowds aside, which sets a unit's *lean*. `agent` and
//! `batch` choose a velocity from one `half_plane` for each neighbour, and `swerve` softens that into its *swerve*.
//! `passing` takes a unit through friends that make way and round those that do not, and `headway` slows it in a queue.

mod agent;
mod batch;
mod course;
mod half_plane;
mod headway;
mod keep_right;
mod neighbours;
mod passing;
mod swerve;

use std::ops::Range;

use throng_math::{Vec2, min};
use throng_tasks::{Scratch, ScratchVec};

pub use self::agent::{Agent, Neighbour};
pub use self::course::Course;
use self::neighbours::{Nearby, NearbyUnits};
use self::passing::WayAhead;
use crate::locomotion::Locomotion;
use crate::{Gait, Motion, Space, Walls};

/// A heading shorter than this is taken as zero.
pub(crate) const MIN_HEADING: f32 = 1e-6;

/// Above this restraint a unit has no room to swerve, and avoids others only by keeping right.
const PACKED_RESTRAINT: f32 = 0.3;
/// A unit with this many neighbours is in the midst of a crowd, and sees no farther than them.
const AMIDST: usize = 3;
/// With this many it has little room to swerve.
const HEMMED_IN: usize = 4;
/// In a passage, a unit must give way to oncoming units at once. So it is calm only this many metres from any wall,
const OPEN_GROUND: f32 = 3.0;
/// or if the ground is free for this many metres to one side, as it is beside a boulder.
const OPEN_SIDE: f32 = 10.0;
/// A packed unit within this many metres of a wall leans this many times as hard, so that two lanes soon form.
const PASSAGE: f32 = 1.0;
const PASSAGE_LEAN: f32 = 1.3;
/// Two headings are alike if they differ by less than this.
const ALIKE: f32 = 0.15;
/// The share of its radius that a unit tries to keep from walls. Below 1, so that it can follow one.
const WALL_CLEARANCE: f32 = 0.88;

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
    flank: f32,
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
    /// The side on which it goes round friends that keep it from the enemy: above 0 for its left, and below for its
    /// right. At 0 it waits behind them.
    pub flank: f32,
    /// Its swerve and its lean are changed.
    pub motion: Motion,
    /// A result: whether it turns side-on, to pass between friends that [make way](Course::making_way).
    pub is_side_on: bool,
    /// A result: how many times the wait for its next turn may be doubled, from 0 to 2, as it is in the midst of its own crowd.
    pub calm: u8,
}

impl Look {
    /// The look of the unit with this index, from its fields.
    #[inline]
    pub const fn new(index: usize, position: Vec2, charging: bool, motion: Motion) -> Self {
        Self { index, position, charging, flank: 0.0, motion, is_side_on: false, calm: 0 }
    }
}

/// A unit that has neighbours to avoid. All such units are solved in one batch.
struct PendingAgent<'a> {
    avoider: Avoider<'a>,
    motion: &'a mut Motion,
    agent: Agent,
    /// The share of its speed that its headway allows.
    pace: f32,
    /// Its range in the shared list of neighbours.
    neighbours: Range<usize>,
}

/// Sets the swerve and the lean of each unit that is moving and whose gait avoids others.
pub(crate) fn look_round<'a>(
    Locomotion { space, walls, .. }: Locomotion<'a>,
    courses: &'a [Course],
    looks: &'a mut [Look],
) {
    let scratch = Scratch::new();
    let (mut pending, mut neighbours) = (scratch.vec(), scratch.vec());
    let mut seen = NearbyUnits::default();
    for &mut Look {
        index,
        position,
        charging,
        flank,
        ref mut motion,
        ref mut is_side_on,
        ref mut calm,
    } in looks
    {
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
            flank,
            ahead,
            speed,
        };
        pending.extend(avoider.look(motion, (is_side_on, calm), &mut seen, &mut neighbours));
    }
    if pending.is_empty() {
        return;
    }
    let mut chosen = scratch.vec();
    let agents =
        pending.iter().map(|it| (it.agent, neighbours[it.neighbours.clone()].iter().copied()));
    Agent::avoid_all(agents, space.simd, &mut chosen);
    for (PendingAgent { avoider, motion, agent, pace, neighbours }, chosen) in
        pending.into_iter().zip(chosen)
    {
        let seen = neighbours.len();
        avoider.swerve(motion, swerve::around_units(agent.wanted, chosen, seen), seen);
        headway::slow_to(motion, pace);
    }
}

impl<'a> Avoider<'a> {
    /// Sets the unit's lean. Also sets its swerve, unless it has neighbours to avoid and so is returned.
    #[inline]
    fn look(
        self,
        motion: &'a mut Motion,
        (is_side_on, calm): (&mut bool, &mut u8),
        seen: &mut NearbyUnits,
        neighbours: &mut ScratchVec<'_, Neighbour>,
    ) -> Option<PendingAgent<'a>> {
        let is_packed = motion.restraint > PACKED_RESTRAINT;
        let is_only_queuing = is_packed && motion.lean == 0.0 && self.gait.headway == 0.0;
        if is_only_queuing && keep_right::is_undisturbed(&self) && !passing::has_room_beside(&self)
        {
            (motion.swerve, *calm) = (Vec2::ZERO, self.is_in_the_open().into());
            return None;
        }
        seen.gather(&self);
        let nearby = seen.as_slice();
        let is_among_its_own = !is_packed && self.is_among_its_own(nearby);
        if is_among_its_own && !self.charging && nearby.len() >= HEMMED_IN && self.is_in_the_open()
        {
            (motion.lean, motion.swerve, *calm) = (0.0, Vec2::ZERO, 2);
            return None;
        } else if is_among_its_own && motion.restraint == 0.0 && self.goes_with_the_crowd(nearby) {
            (motion.lean, *calm) = (0.0, (nearby.len() >= AMIDST && self.is_in_the_open()).into());
            self.swerve(motion, Vec2::X, nearby.len());
            return None;
        }
        let way_ahead = passing::way_ahead(&self, seen, is_packed);
        *is_side_on = way_ahead == WayAhead::Passable;
        let pace = headway::pace(&self, nearby, *is_side_on);
        motion.lean = if *is_side_on { 0.0 } else { keep_right::choose(&self, nearby) };
        let is_blocked = motion.lean == 0.0 && way_ahead == WayAhead::Blocked;
        *calm = (motion.lean == 0.0 && way_ahead == WayAhead::Open && self.is_in_a_stream(nearby))
            .into();
        if *is_side_on {
            motion.swerve = Vec2::ZERO;
        } else if let Some(aside) = is_blocked.then(|| passing::sidestep(&self, nearby)).flatten() {
            motion.swerve = aside - Vec2::X;
        } else if is_packed {
            let is_in_passage = self.walls.room(self.position) <= PASSAGE;
            let lean = motion.lean * if is_in_passage { PASSAGE_LEAN } else { 1.0 };
            motion.swerve = keep_right::rotation(lean) - Vec2::X;
        } else if swerve::strength(nearby.len()) <= 0.0 {
            self.swerve(motion, Vec2::X, nearby.len());
        } else {
            return Some(self.into_agent(motion, pace, nearby, neighbours));
        }
        headway::slow_to(motion, pace);
        None
    }

    #[inline]
    fn is_in_the_open(&self) -> bool {
        let is_free = |side: f32| {
            self.walls.is_clear(self.position, self.position + self.ahead.perp() * side)
        };
        self.walls.room(self.position) > OPEN_GROUND || is_free(OPEN_SIDE) || is_free(-OPEN_SIDE)
    }

    /// Whether all its neighbours are on their way along its route, and none leans. Contacts then do what swerving would.
    #[inline]
    fn is_among_its_own(&self, nearby: &[Nearby]) -> bool {
        let (route, gait) = (self.courses[self.index].route, self.space.labels[self.index].gait());
        let is_own = |other: &Nearby| {
            let course = &self.courses[other.index as usize];
            (other.gait as usize == gait)
                & (course.route == route)
                & (course.lean == 0.0)
                & !course.has(Course::HELD_UP)
        };
        self.gait.headway == 0.0 && nearby.iter().all(is_own)
    }

    /// Whether it is hemmed in on open ground by units that go roughly its way, whatever their routes.
    #[inline]
    fn is_in_a_stream(&self, nearby: &[Nearby]) -> bool {
        let goes_along =
            |other: &Nearby| self.courses[other.index as usize].heading.dot(self.ahead) > 0.0;
        nearby.len() >= HEMMED_IN
            && self.gait.headway == 0.0
            && nearby.iter().all(goes_along)
            && self.is_in_the_open()
    }

    /// Whether all its neighbours go where it goes, and as fast, so that there is nothing to avoid. Most of a march is so.
    #[inline]
    fn goes_with_the_crowd(&self, nearby: &[Nearby]) -> bool {
        let heading = |index: usize| self.courses[index].heading;
        let is_alike = |other: &Nearby| {
            heading(other.index as usize).distance_squared(self.heading) < ALIKE * ALIKE
        };
        nearby.iter().all(is_alike)
    }

    #[inline]
    fn into_agent(
        self,
        motion: &'a mut Motion,
        pace: f32,
        nearby: &[Nearby],
        neighbours: &mut ScratchVec<'_, Neighbour>,
    ) -> PendingAgent<'a> {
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
        PendingAgent { avoider: self, motion, agent, pace, neighbours: first..neighbours.len() }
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
