//! Line of sight and ray casts, against the ground and its walls.

use throng_flow::{Cell, LineOfSight};
use throng_math::{Vec2, Vec3, max, min};

use super::Ground;

impl Ground {
    /// Whether nothing lies between two points that are on the map and above the ground.
    #[inline]
    pub fn is_visible(&self, from: Vec3, to: Vec3) -> bool {
        if self.is_flat() && max(from.z, to.z) < self.wall_height {
            return self.walls.is_clear(from.truncate(), to.truncate());
        }
        let line_of_sight = self.line_of_sight(from, to, 0.0);
        line_of_sight != LineOfSight::Blocked
            && self.cast_among(from, to, line_of_sight, |cell| self.is_closed(cell)).is_none()
    }

    /// The share of the way at which a line first meets a wall or the ground. There is nothing to meet off the map. A
    /// cell that a body blocks counts as a wall.
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<f32> {
        self.cast_among(from, to, self.line_of_sight(from, to, 0.0), |cell| self.is_closed(cell))
    }

    /// As `cast`, but it ignores bodies. Projectiles are traced against the bodies' own shapes.
    pub fn cast_past_bodies(&self, from: Vec3, to: Vec3) -> Option<f32> {
        self.cast_among(from, to, self.line_of_sight(from, to, 0.0), |cell| {
            self.built.is_wall(cell)
        })
    }

    #[inline]
    fn is_closed(&self, cell: Cell) -> bool {
        self.built.is_wall(cell) || self.is_footprint(cell)
    }

    /// Whether a line passes above the ground or through it, with the ground raised by `lift`.
    #[inline]
    fn line_of_sight(&self, from: Vec3, to: Vec3, lift: f32) -> LineOfSight {
        let in_cells = |end: Vec3| (end.truncate() / self.cell).extend(end.z - lift);
        match &self.heights {
            Some(heights) => heights.line_of_sight(in_cells(from), in_cells(to)),
            None if min(from.z, to.z) >= lift => LineOfSight::Clear,
            None => LineOfSight::Blocked,
        }
    }

    /// Most lines are well above the ground and near no wall, and need no walk over the cells.
    #[inline]
    fn cast_among(
        &self,
        from: Vec3,
        to: Vec3,
        line_of_sight: LineOfSight,
        is_wall: impl Fn(Cell) -> bool,
    ) -> Option<f32> {
        let is_above = line_of_sight == LineOfSight::Clear;
        let is_free = is_above
            && (self.walls.is_clear(from.truncate(), to.truncate())
                || self.line_of_sight(from, to, self.wall_height) == LineOfSight::Clear);
        if is_free { None } else { self.first_hit(from, to, is_above, is_wall) }
    }

    fn first_hit(
        &self,
        from: Vec3,
        to: Vec3,
        is_above: bool,
        is_wall: impl Fn(Cell) -> bool,
    ) -> Option<f32> {
        let at = |share: f32| from + (to - from) * share;
        if self.is_flat() && (!self.walls.has_obstacles() || min(from.z, to.z) >= self.wall_height)
        {
            let (start, end) = self.clip(from, to - from)?;
            return zero_crossing([start, end], [at(start).z, at(end).z]);
        }
        let gap = |share: f32| at(share).z - self.height_at(at(share).truncate());
        // One segment starts where the last ended, so they share a sample.
        let mut last_gap = None;
        self.walk(from, to, |cell, enter, leave| {
            let (is_wall, known) = (is_wall(cell), last_gap.take());
            if is_above && !is_wall {
                return None;
            }
            let top = if is_wall { self.wall_height } else { 0.0 };
            let gaps = [known.unwrap_or_else(|| gap(enter)), *last_gap.insert(gap(leave))];
            zero_crossing([enter, leave], gaps.map(|gap| gap - top))
        })
    }

    /// Whether a line across the map meets no wall, however steep the ground is.
    pub fn is_unbuilt(&self, from: Vec2, to: Vec2) -> bool {
        self.walk(from.extend(0.0), to.extend(0.0), |cell, enter, _| {
            self.is_closed(cell).then_some(enter)
        })
        .is_none()
    }

    /// Calls `visit` for each segment of a line, until it returns `Some`. `visit` gets the cell, and the shares of the
    /// line at which the segment starts and ends.
    fn walk(
        &self,
        from: Vec3,
        to: Vec3,
        mut visit: impl FnMut(Cell, f32, f32) -> Option<f32>,
    ) -> Option<f32> {
        let (start, end) = self.clip(from, to - from)?;
        let first = from + (to - from) * start;
        // The surface bends along the middles of the cells, so the walk is by half cells.
        let (half, travel) = (0.5 * self.cell, (to - from).truncate());
        let last = [self.costs.width(), self.costs.height()].map(|cells| 2 * cells as i32 - 1);
        let mut place = [0, 1].map(|axis| ((first[axis] / half) as i32).clamp(0, last[axis]));
        let mut enter = start;
        loop {
            let exits = [0, 1].map(|axis| {
                let edge = (place[axis] + i32::from(travel[axis] > 0.0)) as f32 * half;
                if travel[axis] == 0.0 { f32::INFINITY } else { (edge - from[axis]) / travel[axis] }
            });
            let axis = usize::from(exits[1] < exits[0]);
            let leave = max(enter, min(exits[axis], end));
            let cell = Cell::new(place[0] as u32 / 2, place[1] as u32 / 2);
            let hit = visit(cell, enter, leave);
            place[axis] += if travel[axis] > 0.0 { 1 } else { -1 };
            if hit.is_some() || leave >= end || !(0..=last[axis]).contains(&place[axis]) {
                return hit;
            }
            enter = leave;
        }
    }

    /// The shares of `travel` between which a line is over the map.
    fn clip(&self, from: Vec3, travel: Vec3) -> Option<(f32, f32)> {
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

/// Where a height that is nearly linear from `start` to `end` falls below zero.
#[inline]
fn zero_crossing([start, end]: [f32; 2], [before, after]: [f32; 2]) -> Option<f32> {
    if before < 0.0 {
        return Some(start);
    }
    (after < 0.0).then(|| start + (end - start) * before / (before - after))
}
