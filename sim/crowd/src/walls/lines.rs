//! Straight lines among the walls.

use throng_math::{Vec2, max, min};

use super::mask::Mask;
use super::{Walls, chebyshev_length};

impl Walls {
    /// Line of sight: whether the straight line between two points on the map meets no wall.
    #[inline]
    pub fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        !self.has_obstacles()
            || chebyshev_length(to - from) < self.room(from)
            || self.trace(from, to)
    }

    /// A quick test that passes most clear lines of up to two cells along each axis, and no line that is not
    /// [clear](Self::is_clear).
    #[inline]
    pub fn is_short_and_clear(&self, from: Vec2, to: Vec2) -> bool {
        let (from, to) = (from / self.cell, to / self.cell);
        let cell = |point: Vec2| (point.x as i32, point.y as i32);
        !self.has_obstacles()
            || ((self.contains(from) & self.contains(to))
                && self.masks[0].is_small_block_free(cell(from), cell(to)))
    }

    /// The shares of a line at which it enters and leaves the first solid cell on its way; `None` if it is
    /// [clear](Self::is_clear). Both are 0 if it is not clear because an end is off the map.
    pub fn first_solid(&self, from: Vec2, to: Vec2) -> Option<[f32; 2]> {
        if !self.has_obstacles() {
            return None;
        }
        let Some((mask, [from, to])) = self.orient(from, to) else { return Some([0.0; 2]) };
        let (row, columns) = mask.first_solid_run(from, to)?;
        let corner = Vec2::new(mask.first_solid_column(row, columns) as f32, row as f32);
        let (near, far) = ((corner - from) / (to - from), (corner + 1.0 - from) / (to - from));
        // Along an axis with no travel these are infinite or NaN, and so have no effect.
        let enter = max(max(0.0, min(near.x, far.x)), min(near.y, far.y));
        let leave = min(min(1.0, max(near.x, far.x)), max(near.y, far.y));
        Some([min(enter, 1.0), max(0.0, leave)])
    }

    fn trace(&self, from: Vec2, to: Vec2) -> bool {
        self.orient(from, to)
            .is_some_and(|(mask, [from, to])| mask.first_solid_run(from, to).is_none())
    }

    /// The mask in which a line crosses fewer rows, and the line in that mask's cells; `None` if an end is off the map.
    #[inline(always)]
    fn orient(&self, from: Vec2, to: Vec2) -> Option<(&Mask, [Vec2; 2])> {
        let (from, to) = (from / self.cell, to / self.cell);
        let is_steep = (to.y - from.y).abs() > (to.x - from.x).abs();
        let turn = |point: Vec2| if is_steep { Vec2::new(point.y, point.x) } else { point };
        (self.contains(from) & self.contains(to))
            .then(|| (&self.masks[usize::from(is_steep)], [turn(from), turn(to)]))
    }
}
