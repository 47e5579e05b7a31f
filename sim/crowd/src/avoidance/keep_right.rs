//! Makes crowds that meet keep to the right.
//!
//! Swerving cannot separate two dense crowds: the front units have no room, and the rest see no obstacle. So a unit
//! that faces traffic on another route turns right by its *lean*, from 0 to 1, and the units behind it copy the lean.
//! The crowds slide past each other as wholes, and form two lanes in a corridor.

use throng_math::{Vec2, max, min};

use super::neighbours::Nearby;
use super::{Avoider, Course};
use crate::space::Label;

/// A unit is in another's path if it is ahead, and to the side by less than this many times the
/// distance at which they touch.
const PATH_WIDTH: f32 = 1.5;
/// A neighbour whose reach is this many of the unit's radii causes no lean, or one giant would turn a whole army.
const GIANT_REACH: f32 = 10.0;
/// Opposition is 0 for equal headings, a half at right angles, and 1 head-on. Up to this value it causes no lean.
const MIN_OPPOSITION: f32 = 0.3;
/// From this opposition on, the lean is full.
const FULL_OPPOSITION: f32 = 0.62;
/// The fraction of a lean that the unit behind copies. Below 1, so that a ring of units cannot sustain a lean.
const COPIED_LEAN: f32 = 0.99;
/// A smaller lean becomes 0, so that a crowd returns to rest.
const MIN_LEAN: f32 = 0.02;
/// The tangent of half the angle of a full lean, which is a little over a right angle.
const FULL_TANGENT: f32 = 1.1;
/// A lean that would reach a wall within this many ticks is halved, at most `MAX_HALVINGS` times.
const WALL_TICKS: f32 = 3.5;
const MAX_HALVINGS: u32 = 3;

/// A unit's new lean: the mean of the leans that the units in its path cause.
#[inline]
pub(super) fn choose(avoider: &Avoider<'_>, nearby: &[Nearby]) -> f32 {
    let &Avoider { index, heading, ahead, courses, .. } = avoider;
    let (mut sum, mut in_path) = (0.0, 0.0);
    // Nearly always, all neighbours have the same route and none leans.
    let route = courses[index].route;
    if !nearby.iter().any(|other| may_cause_lean(&courses[other.index as usize], route)) {
        return 0.0;
    }
    for unit @ &Nearby { offset, index: other, .. } in nearby {
        let (course, neighbour) = (&courses[other as usize], avoider.as_neighbour(unit));
        let is_traffic = neighbour.reach < GIANT_REACH * avoider.gait.radius;
        if is_traffic
            && offset.dot(ahead) > 0.0
            && offset.perp_dot(ahead).abs() < PATH_WIDTH * neighbour.reach
        {
            // Units on one route may face each other across a door, but they are merging.
            let lean = if course.route == route || course.has(Course::MAKES_WAY) {
                0.0
            } else {
                lean_for(heading, course.heading)
            };
            sum += max(lean * min(2.0 * neighbour.share, 1.0), COPIED_LEAN * course.lean);
            in_path += 1.0;
        }
    }
    let mut lean = min(sum / max(in_path, 1.0), 1.0);
    for _ in 0..MAX_HALVINGS {
        if lean < MIN_LEAN || avoider.has_room(heading.rotate(rotation(lean)), WALL_TICKS) {
            break;
        }
        lean *= 0.5;
    }
    if lean < MIN_LEAN { 0.0 } else { lean }
}

/// A fast test that the cell ahead holds no cause to lean, which is nearly always true in a jam. It samples two units.
/// If it misses a cause, a neighbour finds it and its lean is copied.
#[inline]
pub(super) fn is_undisturbed(avoider: &Avoider<'_>) -> bool {
    let &Avoider { space, index, gait, side, position, charging, ahead, courses, .. } = avoider;
    space.tiers.iter().filter(|tier| tier.params.flies == gait.flies).all(|tier| {
        let grid = &tier.grid;
        let point = position + ahead * (gait.radius + tier.params.greatest_radius);
        let is_harmless = |rank: usize| {
            let is_target = charging & (Label(grid.points.labels[rank]).side() != side);
            is_target | !may_cause_lean(&courses[grid.index(rank)], courses[index].route)
        };
        // Even for an empty cell it looks at two ranks, as a branch here could not be predicted.
        let cell = grid.ranks_at(point);
        cell.is_empty() | (is_harmless(cell.start) & is_harmless(cell.end.saturating_sub(1)))
    })
}

/// Whether a neighbour could cause a unit on this route to lean.
#[inline]
fn may_cause_lean(course: &Course, route: u16) -> bool {
    (course.route != route) | (course.lean > 0.0)
}

/// The lean that one neighbour's heading causes. Slow or standing units cause little or none.
#[inline]
fn lean_for(heading: Vec2, other: Vec2) -> f32 {
    let opposition = 0.5 * (heading.length_squared() * other.length_squared() - heading.dot(other));
    (opposition - MIN_OPPOSITION) / (FULL_OPPOSITION - MIN_OPPOSITION)
}

/// The unit vector by which a lean rotates a heading.
#[inline]
pub(super) fn rotation(lean: f32) -> Vec2 {
    let tangent = FULL_TANGENT * lean;
    Vec2::new(1.0 - tangent * tangent, -2.0 * tangent) / (1.0 + tangent * tangent)
}
