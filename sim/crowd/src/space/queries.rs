//! Range queries by disc, box and capsule, and the k-nearest-neighbour search.

use std::ops::Range;

use throng_math::{Vec2, max, min};

use super::{Label, Space, Tier};
use crate::walls::clamp;

/// A line of at most this many cells along each axis is searched by its bounding box.
const SHORT: f32 = 4.0;

impl Space {
    /// Visits each body that touches a disc.
    pub fn touching(&self, centre: Vec2, radius: f32, mut visit: impl FnMut(usize)) {
        for tier in &self.tiers {
            let reach = radius + tier.params.greatest_radius;
            let runs = tier.grid.runs_in(centre - reach, centre + reach);
            tier.visit_touching(runs.flatten(), radius, |_| centre, &mut visit);
        }
    }

    /// Visits each body that touches a box.
    pub fn in_box(&self, low: Vec2, high: Vec2, mut visit: impl FnMut(usize)) {
        for tier in self.tiers.iter().filter(|_| low.cmple(high).all()) {
            let reach = tier.params.greatest_radius;
            let runs = tier.grid.runs_in(low - reach, high + reach);
            tier.visit_touching(runs.flatten(), 0.0, |point| clamp(point, low, high), &mut visit);
        }
    }

    /// An upper bound on the number of bodies that touch a box. It reads no body, so it is fast.
    pub fn max_in_box(&self, low: Vec2, high: Vec2) -> usize {
        let in_tier = |Tier { grid, params, .. }: &Tier| -> usize {
            let reach = params.greatest_radius;
            grid.runs_in(low - reach, high + reach).map(|run| run.len()).sum()
        };
        self.tiers.iter().map(in_tier).sum()
    }

    /// Visits each body that a disc touches on its way along a straight line.
    pub fn along(&self, from: Vec2, to: Vec2, radius: f32, visit: impl FnMut(usize)) {
        self.rivals_along(from, to, radius, None, visit);
    }

    /// As [`along`](Self::along), and in the same order, but it skips the bodies of `side`. It is quick among those.
    #[inline]
    pub fn rivals_along(
        &self,
        from: Vec2,
        to: Vec2,
        radius: f32,
        side: Option<u8>,
        mut visit: impl FnMut(usize),
    ) {
        let line = to - from;
        let low = Vec2::new(min(from.x, to.x), min(from.y, to.y));
        let high = Vec2::new(max(from.x, to.x), max(from.y, to.y));
        // A line of zero length gives NaN, which is clamped to the line's start.
        let point_at = |share: f32| from + line * min(max(0.0, share), 1.0);
        let closest = |point: Vec2| point_at((point - from).dot(line) / line.length_squared());
        for tier @ Tier { grid, params, .. } in &self.tiers {
            let cell = grid.cell_size();
            // The extra 1% of a cell covers rounding at the edges of rows.
            let reach = radius + params.greatest_radius + 0.01 * cell;
            let is_short = max(line.x.abs(), line.y.abs()) <= SHORT * cell;
            let in_box = grid.layout.column(low.x - reach)..=grid.layout.column(high.x + reach);
            for row in grid.row_at(low.y - reach)..grid.row_at(high.y + reach) + 1 {
                let columns = if is_short {
                    in_box.clone()
                } else {
                    let [bottom, top] = tier.edges_of(row);
                    let [a, b] =
                        [bottom - reach, top + reach].map(|y| point_at((y - from.y) / line.y).x);
                    grid.columns_near(0.5 * (a + b), 0.5 * (a - b).abs() + reach)
                };
                let run = grid.rows[row].ranks_in(columns);
                if tier.may_hold_rival(&run, side) {
                    let rivals = run.filter(|&rank| Some(tier.side_at(rank)) != side);
                    tier.visit_touching(rivals, radius, closest, &mut visit);
                }
            }
        }
    }

    /// False only if [`rivals_along`](Self::rivals_along) would visit no body. It takes no branch on what it reads of
    /// the rows, so the cache misses of many calls in a row overlap.
    #[inline]
    pub fn may_have_rival_along(
        &self,
        from: Vec2,
        to: Vec2,
        radius: f32,
        side: Option<u8>,
    ) -> bool {
        let low = Vec2::new(min(from.x, to.x), min(from.y, to.y));
        let high = Vec2::new(max(from.x, to.x), max(from.y, to.y));
        self.tiers.iter().fold(false, |found, tier @ Tier { grid, params, .. }| {
            let reach = radius + params.greatest_radius + 0.02 * grid.cell_size();
            let (low, high) = (low - reach, high + reach);
            if high.y - low.y > 2.0 * (SHORT * grid.cell_size() + reach) {
                return true;
            } else if side
                .is_some_and(|side| !tier.sides.may_have_rival_in_box(grid, low, high, side))
            {
                return found;
            }
            grid.runs_in(low, high)
                .fold(found, |found, run| found | tier.may_hold_rival(&run, side))
        })
    }

    /// A k-nearest-neighbour search: the `count` accepted bodies whose edges are nearest to `centre`, nearest first and
    /// ties by index. `accept` is called in that order, at most once for each body.
    pub fn nearest(
        &self,
        centre: Vec2,
        count: usize,
        mut accept: impl FnMut(usize) -> bool,
    ) -> Vec<usize> {
        let (mut found, mut ring) = (Vec::new(), Vec::new());
        let first = self.tiers.iter().map(|tier| tier.grid.cell_size()).fold(f32::INFINITY, min);
        let (mut inner, mut outer) = (f32::NEG_INFINITY, first);
        while found.len() < count && inner < f32::MAX {
            for Tier { grid, params, sides } in &self.tiers {
                let reach = outer + params.greatest_radius + 0.01 * grid.cell_size();
                for rank in grid.runs_in(centre - reach, centre + reach).flatten() {
                    let gap = grid.position(rank).distance(centre) - sides.radii[rank];
                    if inner < gap && gap <= outer {
                        ring.push((gap, grid.index(rank)));
                    }
                }
            }
            ring.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let accepted = ring.drain(..).map(|(_, index)| index).filter(|&index| accept(index));
            found.extend(accepted.take(count - found.len()));
            // Once a ring is as wide as the map, one more takes in all that is left.
            let next = if outer < self.extent.max_element() { 2.0 * outer } else { f32::MAX };
            (inner, outer) = (outer, next);
        }
        found
    }
}

impl Tier {
    /// The least and greatest `y` of a row. The outermost rows extend to infinity.
    fn edges_of(&self, row: usize) -> [f32; 2] {
        let edge = |row: usize| self.grid.layout.start().y + row as f32 * self.grid.cell_size();
        let low = if row == 0 { f32::NEG_INFINITY } else { edge(row) };
        [low, if row + 1 == self.grid.rows.len() { f32::INFINITY } else { edge(row + 1) }]
    }

    #[inline(always)]
    fn side_at(&self, rank: usize) -> u8 {
        Label(self.grid.points.labels[rank]).side()
    }

    /// False if a run is empty, or wholly of `side`. It reads the padding rather than branch on an empty run.
    #[inline(always)]
    fn may_hold_rival(&self, run: &Range<usize>, side: Option<u8>) -> bool {
        let is_mixed = (self.sides.run_ends[run.start] as usize) < run.end;
        (run.start < run.end) & (is_mixed | (Some(self.side_at(run.start)) != side))
    }

    /// Visits the bodies in `ranks` whose edge is within `gap` of a shape. `closest` gives the shape's nearest point.
    #[inline]
    fn visit_touching(
        &self,
        ranks: impl Iterator<Item = usize>,
        gap: f32,
        closest: impl Fn(Vec2) -> Vec2,
        visit: &mut impl FnMut(usize),
    ) {
        for rank in ranks {
            let (position, reach) = (self.grid.position(rank), gap + self.sides.radii[rank]);
            if position.distance_squared(closest(position)) <= reach * reach {
                visit(self.grid.index(rank));
            }
        }
    }
}
