//! Keeps a unit at a distance behind the one ahead: its speed is at most their gap divided by its headway.
//!
//! This is the speed rule of Tordeux, Chraibi and Seyfried's collision-free model of pedestrians.

use throng_math::{Vec2, max, min};

use super::Avoider;
use super::neighbours::Nearby;
use crate::Motion;

/// A unit is ahead if it is to the side by less than this share of the distance at which the two touch.
const LANE: f32 = 0.9;
/// A unit keeps this share of its speed, or two that are each ahead of the other would stand in a door for ever.
const LEAST_PACE: f32 = 0.27;
/// Contacts no longer keep units that are side-on apart, so they have a headway of at least this many ticks.
const SIDE_ON_HEADWAY: f32 = 3.0;

/// The share of its wanted speed that a unit may use.
#[inline]
pub(super) fn pace(avoider: &Avoider<'_>, nearby: &[Nearby], is_side_on: bool) -> f32 {
    let &Avoider { space, gait, ahead, speed, courses, .. } = avoider;
    let headway = if is_side_on { max(gait.headway, SIDE_ON_HEADWAY) } else { gait.headway };
    if headway == 0.0 {
        return 1.0;
    }
    let mut gap = f32::INFINITY;
    for other @ &Nearby { offset, index, .. } in nearby {
        let (reach, course) =
            (gait.radius + space.gaits[other.gait as usize].radius, &courses[index as usize]);
        let is_ahead = offset.dot(ahead) > 0.0 && offset.perp_dot(ahead).abs() < LANE * reach;
        // Oncoming units are not followed but avoided.
        if is_ahead && course.heading.dot(ahead) >= 0.0 && !(is_side_on && avoider.may_pass(other))
        {
            gap = min(gap, offset.length() - reach);
        }
    }
    min(max(LEAST_PACE, gap / (headway * speed)), 1.0)
}

/// Shortens a unit's swerved heading to at most this share of its heading.
#[inline]
pub(super) fn slow_to(motion: &mut Motion, pace: f32) {
    if pace < 1.0 {
        motion.swerve = (motion.swerve + Vec2::X).clamp_length_max(pace) - Vec2::X;
    }
}
