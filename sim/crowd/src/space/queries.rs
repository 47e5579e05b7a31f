//! Range queries by disc, box and capsule, and the k-nearest-neighbour search.

use std::ops::Range;

use throng_math::{Vec2, max, min};

use super::{Space, Tier};
use crate::walls::clamp;

impl Space {
    /// Visits each body that touches a disc.
    pub fn touching(&self, centre: Vec2, radius: f32, mut visit: impl FnMut(usize)) {
        for tier in &self.tiers {
            let reach = radius + tier.params.greatest_radius;
            let runs = tier.grid.runs_in(centre - reach, centre + reach);
            tier.visit_touching(runs, radius, |_| centre, &mut visit);
        }
    }

    /// Visits each body that touches a box.
    pub fn in_box(&self, low: Vec2, high: Vec2, mut visit: impl FnMut(usize)) {
        for tier in self.tiers.iter().filter(|_| low.cmple(high).all()) {
            let reach = tier.params.greatest_radius;
            let runs = tier.grid.runs_in(low - reach, high + reach);
            tier.visit_touching(runs, 0.0, |point| clamp(point, low, high), &mut visit);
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
    pub fn along(&self, from: Vec2, to: Vec2, radius: f32, mut visit: impl FnMut(usize)) {
        let line = to - from;
        // A line of zero length gives NaN, which is clamped to the line's start.
        let point_at = |share: f32| from + line * min(max(0.0, share), 1.0);
        let closest = |point: Vec2| point_at((point - from).dot(line) / line.length_squared());
        for tier @ Tier { grid, params, .. } in &self.tiers {
            let (cell, start, last_row) =
                (grid.cell_size(), grid.layout.start().y, grid.rows.len() - 1);
            // The extra 1% of a cell covers rounding at the edges of rows.
            let reach = radius + params.greatest_radius + 0.01 * cell;
            let rows =
                grid.row_at(min(from.y, to.y) - reach)..=grid.row_at(max(from.y, to.y) + reach);
            let runs = rows.map(|row| {
                // The outermost rows extend to infinity.
                let low = if row == 0 { f32::NEG_INFINITY } else { start + row as f32 * cell };
                let high =
                    if row == last_row { f32::INFINITY } else { start + (row + 1) as f32 * cell };
                let [a, b] = [low - reach, high + reach].map(|y| point_at((y - from.y) / line.y).x);
                grid.rows[row]
                    .ranks_in(grid.columns_near(0.5 * (a + b), 0.5 * (a - b).abs() + reach))
            });
            tier.visit_touching(runs, radius, closest, &mut visit);
        }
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
    /// Visits the bodies in `runs` whose edge is within `gap` of a shape. `closest` gives the shape's nearest point.
    #[inline]
    fn visit_touching(
        &self,
        runs: impl Iterator<Item = Range<usize>>,
        gap: f32,
        closest: impl Fn(Vec2) -> Vec2,
        visit: &mut impl FnMut(usize),
    ) {
        for rank in runs.flatten() {
            let (position, reach) = (self.grid.position(rank), gap + self.sides.radii[rank]);
            if position.distance_squared(closest(position)) <= reach * reach {
                visit(self.grid.index(rank));
            }
        }
    }
}
