//! The rule of the road, for crowds that meet.
//!
//! Dodging cannot part two dense crowds: those in front have nowhere to go, and those behind see
//! nothing wrong. So a unit that faces traffic on another route leans to its right, and those behind
//! it take up its lean. The crowds slide past each other as wholes, and form two lanes in a corridor.

use throng_math::{Vec2, max, min};

use super::neighbours::Sighting;
use super::{Course, Lookout};
use crate::space::Label;

/// A unit is in another's path if it is ahead, and to the side by less than this many times the
/// distance at which they touch.
const PATH: f32 = 1.5;
/// One that is touched from this many radii away is only dodged, lest it turn a whole army aside.
const GIANT: f32 = 10.0;
/// Opposition is 0 for headings that agree, a half at right angles, and 1 head-on. It asks for no
/// lean up to the first of these, and for the whole from the second.
const OPPOSITION: (f32, f32) = (0.3, 0.62);
/// The share of a lean that is passed back. Below 1, so that a ring of units cannot keep one going.
const RELAY: f32 = 0.99;
/// A lean less than this is dropped, so that a crowd comes to be calm again.
const LEAST: f32 = 0.02;
/// The tangent of half the angle of a whole lean, which is a little over a right angle.
const WHOLE: f32 = 1.1;
/// A lean that would meet a wall within this many ticks is halved, up to so many times.
const WALL: (f32, u32) = (3.5, 3);

/// How hard a unit should keep right, from 0 to 1: the mean of what those in its path ask for.
#[inline]
pub(super) fn choose(lookout: &Lookout<'_>, sightings: &[Sighting]) -> f32 {
    let &Lookout { index, heading, ahead, courses, .. } = lookout;
    let (mut sum, mut in_path) = (0.0, 0.0);
    // Nearly always, all go the same way and nobody leans.
    let route = courses[index].route;
    if !sightings.iter().any(|other| is_astir(&courses[other.index as usize], route)) {
        return 0.0;
    }
    for sighting @ &Sighting { offset, index: other, .. } in sightings {
        let (course, neighbour) = (&courses[other as usize], lookout.size_up(sighting));
        let is_traffic = neighbour.reach < GIANT * lookout.gait.radius;
        if is_traffic
            && offset.dot(ahead) > 0.0
            && offset.perp_dot(ahead).abs() < PATH * neighbour.reach
        {
            // Those on one route may face each other across a door, and are merging all the same.
            let asked = if course.route == route { 0.0 } else { asked(heading, course.heading) };
            sum += max(asked * min(2.0 * neighbour.share, 1.0), RELAY * course.lean);
            in_path += 1.0;
        }
    }
    let mut lean = min(sum / max(in_path, 1.0), 1.0);
    for _ in 0..WALL.1 {
        if lean < LEAST || lookout.has_room(heading.rotate(rotation(lean)), WALL.0) {
            break;
        }
        lean *= 0.5;
    }
    if lean < LEAST { 0.0 } else { lean }
}

/// Whether a glance at the cell ahead finds no cause to lean. In a jam that is nearly always so, and
/// it costs a fraction of a proper look. What one glance misses, a neighbour's passes on.
#[inline]
pub(super) fn is_calm_ahead(lookout: &Lookout<'_>) -> bool {
    let &Lookout { space, index, gait, side, position, charging, ahead, courses, .. } = lookout;
    space.tiers().iter().filter(|tier| tier.class.flies == gait.flies).all(|tier| {
        let (grid, spot) =
            (&tier.grid, position + ahead * (gait.radius + tier.class.greatest_radius));
        let is_calm = |rank: usize| {
            let is_quarry = charging & (Label(grid.points.labels[rank]).side() != side);
            is_quarry | !is_astir(&courses[grid.index(rank)], courses[index].route)
        };
        // Even for an empty cell it looks at two ranks, as a branch here could not be predicted.
        let cell = grid.ranks_at(spot);
        cell.is_empty() | (is_calm(cell.start) & is_calm(cell.end.saturating_sub(1)))
    })
}

/// Whether a neighbour could ask a unit on this route to lean.
#[inline]
fn is_astir(course: &Course, route: u16) -> bool {
    (course.route != route) | (course.lean > 0.0)
}

/// The lean that one neighbour asks for. Units that dawdle or stand ask for little or none.
#[inline]
fn asked(heading: Vec2, other: Vec2) -> f32 {
    let opposition = 0.5 * (heading.length_squared() * other.length_squared() - heading.dot(other));
    (opposition - OPPOSITION.0) / (OPPOSITION.1 - OPPOSITION.0)
}

/// The unit vector by which a lean rotates a heading.
#[inline]
pub(super) fn rotation(lean: f32) -> Vec2 {
    let tangent = WHOLE * lean;
    Vec2::new(1.0 - tangent * tangent, -2.0 * tangent) / (1.0 + tangent * tangent)
}
