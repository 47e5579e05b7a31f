//! How much of an agent's choice a unit in a crowd takes up, and how it swerves from walls.

use throng_math::{Vec2, max, min, vec2};

use super::Lookout;

/// A unit dodges in full while it sees up to the first of these, and not at all from the second. In
/// a crowd every way runs into someone, dodging only slows it down, and contacts keep it apart.
const CROWDED: (f32, f32) = (2.0, 6.0);
/// It keeps this share of its heading, so that it never stops or turns back for a neighbour.
const LEAST_HEADWAY: f32 = 0.45;
/// It swerves from a wall that it would meet within this many ticks.
const WALL: f32 = 4.5;
/// The swerves that it tries, with `x` along its way and `y` to the left, and the most that it may
/// see to try each. One that is sent straight at a wall soon has none that is clear, and goes there.
const SWERVES: [(Vec2, usize); 6] = [
    (vec2(0.9848, -0.1736), 3),
    (vec2(0.9848, 0.1736), 2),
    (vec2(0.7, 0.0), 2),
    (vec2(0.9063, -0.4226), 1),
    (vec2(0.9063, 0.4226), 1),
    (vec2(0.45, -0.78), 1),
];

/// How much of its choice a unit takes up when it sees so many.
#[inline]
pub(super) fn firmness(seen: usize) -> f32 {
    if seen == 0 { 0.0 } else { min(1.0, (CROWDED.1 - seen as f32) / (CROWDED.1 - CROWDED.0)) }
}

/// The way to go round other units, with `x` along the wanted velocity and `y` to its left.
#[inline]
pub(super) fn round_units(wanted: Vec2, chosen: Vec2, seen: usize) -> Vec2 {
    let (change, scale) =
        (chosen - wanted, firmness(seen) / max(f32::MIN_POSITIVE, wanted.length_squared()));
    vec2(max(LEAST_HEADWAY, 1.0 + wanted.dot(change) * scale), wanted.perp_dot(change) * scale)
}

/// That way, bent further if it leads into a wall. It is never zero.
#[inline]
pub(super) fn round_walls(lookout: &Lookout<'_>, heading: Vec2, way: Vec2, seen: usize) -> Vec2 {
    let is_clear = |way: &Vec2| lookout.has_room(heading.rotate(*way), WALL);
    if seen > SWERVES[0].1 || is_clear(&way) {
        return way;
    }
    let swerves = SWERVES.iter().take_while(|(_, most)| seen <= *most);
    swerves.map(|(swerve, _)| way.rotate(*swerve)).find(is_clear).unwrap_or(way)
}
