//! Line of sight and ray casts, against the ground and its walls.
//!
//! A [walk](Ground::walk) over the half cells along a line gives the answer. All else here saves work: it shows that
//! the line is clear or blocked without a walk, or it finds a late point at which the walk can start.

use throng_flow::{Cell, LineOfSight};
use throng_math::{Vec2, Vec3, max, min};

use super::Ground;

/// A walk starts this many cells before the first point that may be a hit, which covers rounding.
const MARGIN: f32 = 0.05;

impl Ground {
    /// Whether nothing lies between two points that are on the map and above the ground.
    #[inline]
    pub fn is_visible(&self, from: Vec3, to: Vec3) -> bool {
        // Deep water is a wall to walkers, and not to sight.
        if self.is_flat() && !self.has_surfaces() && max(from.z, to.z) < self.wall_height {
            return self.walls.is_clear(from.truncate(), to.truncate());
        }
        self.is_short_and_clear(from, to) || self.trace_sight(from, to)
    }

    /// The share of the way at which a line first meets a wall or the ground. There is nothing to meet off the map. A
    /// cell that a body blocks counts as a wall.
    #[inline]
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<f32> {
        self.cast_among(from, to, |cell| self.is_closed(cell))
    }

    /// As `cast`, but it ignores bodies. Projectiles are traced against the bodies' own shapes.
    #[inline]
    pub fn cast_past_bodies(&self, from: Vec3, to: Vec3) -> Option<f32> {
        self.cast_among(from, to, |cell| self.built.is_wall(cell))
    }

    #[inline]
    pub(super) fn is_closed(&self, cell: Cell) -> bool {
        self.built.is_wall(cell) || self.is_footprint(cell)
    }

    /// A quick test that passes most steps of a projectile and most lines in a melee, and no line that meets anything.
    #[inline(always)]
    pub fn is_short_and_clear(&self, from: Vec3, to: Vec3) -> bool {
        let (start, end) = (from.truncate(), to.truncate());
        let peak = match &self.heights {
            Some(heights) => heights.peak_in_box(start / self.cell, end / self.cell),
            None => 0.0,
        };
        let gap = min(from.z, to.z) - peak;
        gap > 0.0 && (gap > self.wall_height || self.walls.is_short_and_clear(start, end))
    }

    fn trace_sight(&self, from: Vec3, to: Vec3) -> bool {
        let solid = self.walls.first_solid(from.truncate(), to.truncate());
        if let Some([enter, leave]) = solid
            && enter < leave
            && self.is_in_wall(from + (to - from) * (0.5 * (enter + leave)))
        {
            return false;
        }
        let line_of_sight = match &self.heights {
            Some(heights) => heights.line_of_sight(self.in_cells(from), self.in_cells(to)),
            None if min(from.z, to.z) >= 0.0 => LineOfSight::Clear,
            None => LineOfSight::Blocked,
        };
        match line_of_sight {
            LineOfSight::Blocked => false,
            LineOfSight::Clear if solid.is_none() => true,
            _ => self.cast_from(from, to, solid, |cell| self.is_closed(cell)).is_none(),
        }
    }

    /// Whether a point that is on the map is in a wall, or under one.
    #[inline]
    fn is_in_wall(&self, point: Vec3) -> bool {
        let place = point.truncate();
        self.is_closed(self.cell_at(place)) && point.z < self.height_at(place) + self.wall_height
    }

    #[inline]
    fn in_cells(&self, point: Vec3) -> Vec3 {
        (point.truncate() / self.cell).extend(point.z)
    }

    /// A share of a line before which it is above the ground, with the ground raised by `lift`; `None` if all of it is.
    #[inline]
    fn clear_until(&self, from: Vec3, to: Vec3, lift: f32) -> Option<f32> {
        let [from, to] = [from, to].map(|end| end.with_z(end.z - lift));
        match &self.heights {
            Some(heights) => heights.clear_until(self.in_cells(from), self.in_cells(to)),
            None if min(from.z, to.z) >= 0.0 => None,
            None => Some(if from.z > 0.0 { from.z / (from.z - to.z) } else { 0.0 }),
        }
    }

    #[inline(always)]
    fn cast_among(&self, from: Vec3, to: Vec3, is_wall: impl Fn(Cell) -> bool) -> Option<f32> {
        if self.is_short_and_clear(from, to) {
            return None;
        }
        self.cast_from(from, to, self.walls.first_solid(from.truncate(), to.truncate()), is_wall)
    }

    /// Walks from the first point at which a line may meet anything. `solid` is the line's first solid cell.
    fn cast_from(
        &self,
        from: Vec3,
        to: Vec3,
        solid: Option<[f32; 2]>,
        is_wall: impl Fn(Cell) -> bool,
    ) -> Option<f32> {
        let ground = self.clear_until(from, to, 0.0);
        let wall = solid
            .and_then(|[enter, _]| Some(max(enter, self.clear_until(from, to, self.wall_height)?)));
        let first = ground.into_iter().chain(wall).reduce(min)?;
        let span = (to - from).truncate().abs();
        let skip = first - MARGIN * self.cell / max(span.x, span.y);
        self.first_hit(from, to, skip, ground.is_none(), is_wall)
    }

    /// The line must meet nothing before the share `skip`. `is_above` says that it can meet only walls.
    pub(super) fn first_hit(
        &self,
        from: Vec3,
        to: Vec3,
        skip: f32,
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
        self.walk(from, to, skip, |cell, enter, leave| {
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
        self.walk(from.extend(0.0), to.extend(0.0), 0.0, |cell, enter, _| {
            self.is_closed(cell).then_some(enter)
        })
        .is_none()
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
