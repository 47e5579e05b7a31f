//! How a unit gets past friends that stand in its way.
//!
//! Between friends that make way, it turns *side-on*: it takes less room, and walks straight through their ranks.
//! A unit that has a flank follows the edge of those that do not. So the edge of a queue peels off and flows round.

use throng_math::{Vec2, vec2};

use super::neighbours::{Nearby, NearbyUnits};
use super::{Avoider, Course};
use crate::Grid;

/// A unit with fewer neighbours than this has room to go round them.
const RANKS: usize = 4;
/// A neighbour is in the way if it is nearer than this many times the distance at which the two touch.
const IN_THE_WAY: f32 = 1.6;
/// A unit passes between others of at least this share of its radius. It pushes smaller ones aside.
const LEAST_SIZE: f32 = 0.5;
/// The ways round to try, with `x` along the heading and `y` to the side.
const SIDESTEPS: [Vec2; 5] =
    [vec2(0.866, 0.5), vec2(0.5, 0.866), vec2(0.0, 1.0), vec2(-0.5, 0.866), vec2(-0.8, 0.6)];

/// A way round is free if no unit is on it within this many times the distance at which the two touch.
const FREE_AHEAD: f32 = 1.6;
/// It may graze a unit, down to this share of that distance.
const GRAZE: f32 = 0.8;
/// It must be clear of walls for this many ticks.
const WALL_TICKS: f32 = 6.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WayAhead {
    Open,
    Passable,
    /// By a friend that stands, and does not make way.
    Blocked,
}

impl Avoider<'_> {
    #[inline]
    pub(super) fn may_pass(&self, other: &Nearby) -> bool {
        let course = &self.courses[other.index as usize];
        course.has(Course::MAKES_WAY)
            && course.route != self.courses[self.index].route
            && self.space.gaits[other.gait as usize].radius >= LEAST_SIZE * self.gait.radius
    }
}

#[inline]
pub(super) fn way_ahead(avoider: &Avoider<'_>, seen: &NearbyUnits, is_packed: bool) -> WayAhead {
    let &Avoider { space, gait, ahead, courses, index, flank, .. } = avoider;
    let (nearby, mut way) = (seen.as_slice(), WayAhead::Open);
    let stands = |it: &Nearby| {
        let course = &courses[it.index as usize];
        course.has(Course::MAKES_WAY) | (course.has(Course::HELD_UP) & (flank != 0.0))
    };
    let is_hemmed_in = is_packed || nearby.len() >= RANKS || courses[index].has(Course::SIDE_ON);
    for other in nearby.iter().filter(|it| stands(it)) {
        let reach = gait.radius + space.gaits[other.gait as usize].radius;
        if other.offset.length_squared() >= (IN_THE_WAY * reach) * (IN_THE_WAY * reach) {
            continue;
        } else if is_hemmed_in && !seen.has_rival && avoider.may_pass(other) {
            return WayAhead::Passable;
        } else if other.offset.dot(ahead) > 0.0 && other.offset.perp_dot(ahead).abs() < reach {
            way = if flank == 0.0 { way } else { WayAhead::Blocked };
        }
    }
    way
}

/// A quick test of whether a packed unit may be at the edge of its crowd.
#[inline]
pub(super) fn has_room_beside(avoider: &Avoider<'_>) -> bool {
    let &Avoider { space, gait, position, ahead, flank, .. } = avoider;
    let is_empty = |grid: &Grid| {
        let point = position + ahead.perp() * (3.0 * gait.radius * flank.signum());
        grid.runs_in(point - gait.radius, point + gait.radius).all(|run| run.is_empty())
    };
    flank != 0.0
        && space
            .tiers
            .iter()
            .filter(|tier| tier.params.flies == gait.flies)
            .all(|tier| is_empty(&tier.grid))
}

/// The least turn that takes a blocked unit past its neighbours, with `x` along its heading.
#[inline]
pub(super) fn sidestep(avoider: &Avoider<'_>, nearby: &[Nearby]) -> Option<Vec2> {
    let &Avoider { space, gait, ahead, .. } = avoider;
    let is_free = |way: &Vec2| {
        let direction = ahead.rotate(*way);
        let blocks = |other: &Nearby| {
            let (reach, along) = (
                gait.radius + space.gaits[other.gait as usize].radius,
                other.offset.dot(direction),
            );
            along > 0.0
                && along < FREE_AHEAD * reach
                && other.offset.perp_dot(direction).abs() < GRAZE * reach
        };
        !nearby.iter().any(blocks) && avoider.has_room(direction, WALL_TICKS)
    };
    SIDESTEPS.into_iter().map(|way| way * vec2(1.0, avoider.flank.signum())).find(is_free)
}
