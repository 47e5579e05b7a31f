//! A corner on a squad's route at which its members have had to queue, and which they now round side by side.

use throng_ecs::Encode;
use throng_math::{Vec2, max, min};

/// A unit bears off its route by at most the angle that has this sine.
const MOST_SINE: f32 = 0.9;
/// A bend acts within this many times its width.
const REACH: f32 = 4.0;

#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Bend {
    pub corner: Vec2,
    /// 1 if the outside of the turn is on a walker's left, and -1 if it is on its right.
    pub outside: f32,
    /// The members pass from 0 to this many metres outside the corner.
    pub width: f32,
    /// The seconds since it last had a queue.
    pub age: u32,
}

impl Bend {
    /// The sine of the angle to the left by which a unit must bear off `way`, to pass at `lane` of the width.
    #[inline]
    pub fn swing(&self, position: Vec2, way: Vec2, lane: f32) -> f32 {
        let offset = self.corner - position;
        let (ahead, aside) = (offset.dot(way), -way.perp_dot(offset) * self.outside);
        // A route that passes inside the corner does not go round it.
        if !(ahead > 0.0 && ahead < REACH * self.width && aside > -0.25 * self.width) {
            return 0.0;
        }
        min(max(0.0, lane * self.width - aside) / max(offset.length(), 0.1), MOST_SINE)
            * self.outside
    }
}
