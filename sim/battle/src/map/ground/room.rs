//! Measures the room that a formation has. Its members step round small obstacles, so those do not count.

use throng_crowd::Walls;
use throng_math::{Vec2, max, min};

use super::Ground;
use crate::state::KindRules;

/// An obstacle of more cells than this is never small.
const MAX_SMALL_CELLS: usize = 128;

impl Ground {
    /// How far a type can go from a point along a unit vector, up to `most`, before the edge of the map or an obstacle
    /// that is more than `small` metres across.
    pub fn free_run(&self, kind: &KindRules, from: Vec2, way: Vec2, most: f32, small: f32) -> f32 {
        let inner = self.bounds().grow(-0.01 * self.cell);
        let from = inner.clamp(from);
        let to_edge = |axis: usize| match way[axis] {
            0.0 => f32::INFINITY,
            along => (if along > 0.0 { inner.high } else { inner.low }[axis] - from[axis]) / along,
        };
        let most = min(most, min(to_edge(0), to_edge(1)));
        let walls = [Some(self.walls_for(kind)), self.fixtures.as_ref()];
        walls
            .into_iter()
            .flatten()
            .fold(most, |most, walls| self.run_among(walls, from, way, most, small))
    }

    fn run_among(&self, walls: &Walls, from: Vec2, way: Vec2, most: f32, small: f32) -> f32 {
        let mut gone = 0.0;
        while gone < most {
            let Some([enter, leave]) = walls.first_solid(from + way * gone, from + way * most)
            else {
                break;
            };
            let [enter, leave] = [enter, leave].map(|share| gone + share * (most - gone));
            if small < self.cell
                || !self.is_small(walls, from + way * (0.5 * (enter + leave)), small)
            {
                return enter;
            }
            gone = max(leave, enter) + 0.05 * self.cell;
        }
        most
    }

    /// A flood fill of the solid cells that touch the one at a point, until they are too many or too far apart.
    fn is_small(&self, walls: &Walls, point: Vec2, small: f32) -> bool {
        let first = self.area_of(self.cell_at(point)).centre();
        let is_solid = |[x, y]: [i16; 2]| {
            let place = first + Vec2::new(x.into(), y.into()) * self.cell;
            self.bounds().contains(place) && walls.is_solid(place)
        };
        let (mut found, mut next, mut low, mut high) = (vec![[0, 0]], 0, [0, 0], [0, 0]);
        while let Some(&[x, y]) = found.get(next) {
            (low, high) = ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]);
            let across = f32::from((high[0] - low[0]).max(high[1] - low[1]) + 1) * self.cell;
            if across > small || found.len() > MAX_SMALL_CELLS {
                return false;
            }
            for beside in (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| [x + dx, y + dy])) {
                if is_solid(beside) && !found.contains(&beside) {
                    found.push(beside);
                }
            }
            next += 1;
        }
        true
    }
}
