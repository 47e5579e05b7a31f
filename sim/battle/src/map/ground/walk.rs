//! The walk along a line. The surface bends along the middles of the cells, so the walk is by half cells.

use throng_flow::Cell;
use throng_math::{Vec3, max, min};

use super::Ground;

/// The progress of a walk along x or y.
struct Axis {
    from: f32,
    travel: f32,
    /// The side of a half cell.
    half: f32,
    /// The number of the half cell that the walk is in, and of the map's last.
    place: i32,
    last: i32,
    /// 1 or -1.
    direction: i32,
    /// The share of the line at which it leaves `place`.
    exit: f32,
}

impl Axis {
    /// Starts at the share `start` of a line, on a map of `cells` cells that are `cell` wide.
    #[inline(always)]
    fn new(from: f32, travel: f32, start: f32, cell: f32, cells: u32) -> Self {
        let (last, direction) = (2 * cells as i32 - 1, if travel > 0.0 { 1 } else { -1 });
        let mut axis =
            Self { from, travel, half: 0.5 * cell, place: 0, last, direction, exit: 0.0 };
        axis.move_to(axis.place_at(start));
        axis
    }

    #[inline(always)]
    fn place_at(&self, share: f32) -> i32 {
        (((self.from + self.travel * share) / self.half) as i32).clamp(0, self.last)
    }

    #[inline(always)]
    fn exit_of(&self, place: i32) -> f32 {
        let edge = (place + i32::from(self.direction > 0)) as f32 * self.half;
        if self.travel == 0.0 { f32::INFINITY } else { (edge - self.from) / self.travel }
    }

    #[inline(always)]
    fn move_to(&mut self, place: i32) {
        (self.place, self.exit) = (place, self.exit_of(place));
    }

    /// Goes on to the next half cell, unless that is off the map.
    #[inline(always)]
    fn advance(&mut self) -> bool {
        let next = self.place + self.direction;
        let is_on_map = (0..=self.last).contains(&next);
        if is_on_map {
            self.move_to(next);
        }
        is_on_map
    }

    /// Crosses every edge that comes before `share`, and returns the share of the last of them, or else 0.
    #[inline(always)]
    fn skip_to(&mut self, share: f32) -> f32 {
        let (first, mut enter) = (self.place, 0.0);
        self.move_to(self.place_at(share));
        // By rounding, that place may be past an edge that comes later, or short of one that comes earlier.
        while self.place != first {
            let before = self.exit_of(self.place - self.direction);
            if before < share {
                enter = before;
                break;
            }
            (self.place, self.exit) = (self.place - self.direction, before);
        }
        while self.exit < share {
            enter = self.exit;
            if !self.advance() {
                break;
            }
        }
        enter
    }
}

impl Ground {
    /// Calls `visit` for each segment of a line, until it returns `Some`. `visit` gets the cell, and the shares of the
    /// line at which the segment starts and ends. The segments that end before the share `skip` are left out, which
    /// changes no bit of the others.
    #[inline]
    pub(super) fn walk(
        &self,
        from: Vec3,
        to: Vec3,
        skip: f32,
        mut visit: impl FnMut(Cell, f32, f32) -> Option<f32>,
    ) -> Option<f32> {
        let travel = to - from;
        let (mut enter, end) = self.clip(from, travel)?;
        let mut x = Axis::new(from.x, travel.x, enter, self.cell, self.costs.width());
        let mut y = Axis::new(from.y, travel.y, enter, self.cell, self.costs.height());
        let skip = min(skip, end);
        if skip > enter {
            enter = max(enter, max(x.skip_to(skip), y.skip_to(skip)));
        }
        loop {
            let leave = max(enter, min(min(x.exit, y.exit), end));
            let hit = visit(Cell::new(x.place as u32 / 2, y.place as u32 / 2), enter, leave);
            if hit.is_some() || leave >= end {
                return hit;
            }
            if !(if y.exit < x.exit { y.advance() } else { x.advance() }) {
                return None;
            }
            enter = leave;
        }
    }

    /// The shares of `travel` between which a line is over the map.
    #[inline]
    pub(super) fn clip(&self, from: Vec3, travel: Vec3) -> Option<(f32, f32)> {
        let (mut start, mut end, extent) = (0.0, 1.0, self.bounds().high);
        for axis in 0..2 {
            if travel[axis] != 0.0 {
                let [a, b] = [0.0, extent[axis]].map(|edge| (edge - from[axis]) / travel[axis]);
                (start, end) = (max(start, min(a, b)), min(end, max(a, b)));
            } else if !(0.0..=extent[axis]).contains(&from[axis]) {
                return None;
            }
        }
        (start <= end && from.is_finite() && travel.is_finite()).then_some((start, end))
    }
}
