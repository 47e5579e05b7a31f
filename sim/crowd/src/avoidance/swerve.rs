//! Turns an agent's chosen velocity into a swerve: weaker in a crowd, and bent away from walls.

use throng_math::{Vec2, max, min, vec2};

use super::Avoider;

/// A unit swerves at full strength with up to this many neighbours.
const SPARSE: f32 = 2.0;
/// With this many it does not swerve. In a crowd that would only slow it, and contacts keep units apart.
const CROWDED: f32 = 6.0;
/// A unit keeps this fraction of its heading, so that it never stops or turns back for a neighbour.
const MIN_FORWARD: f32 = 0.45;
/// A unit swerves from a wall that it would reach within this many ticks.
const WALL_TICKS: f32 = 4.5;
/// The swerves to try at a wall, with `x` forward and `y` to the left, each with the most neighbours at which it is
/// tried. A unit that is sent straight at a wall soon finds none clear, and walks up to the wall.
const SWERVES: [(Vec2, usize); 6] = [
    (vec2(0.9848, -0.1736), 3),
    (vec2(0.9848, 0.1736), 2),
    (vec2(0.7, 0.0), 2),
    (vec2(0.9063, -0.4226), 1),
    (vec2(0.9063, 0.4226), 1),
    (vec2(0.45, -0.78), 1),
];

/// The fraction of the chosen change of velocity that a unit applies, given its number of neighbours.
#[inline]
pub(super) fn strength(seen: usize) -> f32 {
    if seen == 0 { 0.0 } else { min(1.0, (CROWDED - seen as f32) / (CROWDED - SPARSE)) }
}

/// The way to go round other units, with `x` along the wanted velocity and `y` to its left.
#[inline]
pub(super) fn around_units(wanted: Vec2, chosen: Vec2, seen: usize) -> Vec2 {
    let change = chosen - wanted;
    let scale = strength(seen) / max(f32::MIN_POSITIVE, wanted.length_squared());
    vec2(max(MIN_FORWARD, 1.0 + wanted.dot(change) * scale), wanted.perp_dot(change) * scale)
}

/// Bends `way` further if it leads into a wall. The result is never zero.
#[inline]
pub(super) fn around_walls(avoider: &Avoider<'_>, heading: Vec2, way: Vec2, seen: usize) -> Vec2 {
    let is_clear = |way: &Vec2| avoider.has_room(heading.rotate(*way), WALL_TICKS);
    if seen > SWERVES[0].1 || is_clear(&way) {
        return way;
    }
    let swerves = SWERVES.iter().take_while(|(_, most)| seen <= *most);
    swerves.map(|(swerve, _)| way.rotate(*swerve)).find(is_clear).unwrap_or(way)
}
