//! Paints costs and heights along a line.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use throng_math::{max, min};

use super::ground::{Ground, HeightLayer, Layer, MAX_HEIGHT};

#[derive(Clone, Copy, Debug)]
pub struct Brush {
    pub mode: BrushMode,
    /// In cells, around the cell under the pointer.
    pub radius: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum BrushMode {
    Cost(u8),
    /// Adds this many metres at the centre, and less toward the edge.
    Lift(f32),
    /// Sets the ground to this height, and blends it in at the edge.
    Level(f32),
}

impl Brush {
    pub fn layer(self) -> Layer {
        if matches!(self.mode, BrushMode::Cost(_)) { Layer::Costs } else { Layer::Heights }
    }

    /// Paints along a line, and returns whether any cell changed. Heights are measured from `before`, the ground at the
    /// start of the stroke, so passing over a cell twice changes it only once.
    pub fn paint(self, ground: &mut Ground, before: &Ground, line: [Vec2; 2]) -> bool {
        let mut cells = self.cells(ground, line);
        if let BrushMode::Cost(cost) = self.mode {
            cells.retain(|&(index, _)| ground.costs[index] != cost);
            cells.iter().for_each(|&(index, _)| Arc::make_mut(&mut ground.costs)[index] = cost);
            return !cells.is_empty();
        }
        let height =
            |ground: &Ground, index| ground.relief.as_ref().map_or(0.0, |it| it.height(index));
        let ease = |fraction: f32| fraction * fraction * (3.0 - 2.0 * fraction);
        let change = |(index, weight): (usize, f32)| {
            let (first, now) = (height(before, index), height(ground, index));
            let rise = match self.mode {
                BrushMode::Level(level) => (level - first) * ease(min(2.0 * weight, 1.0)),
                BrushMode::Lift(metres) => metres * ease(weight),
                BrushMode::Cost(_) => 0.0,
            };
            let new = (first + rise).clamp(-MAX_HEIGHT, MAX_HEIGHT);
            (rise.abs() > (now - first).abs()).then_some((index, new))
        };
        let changes: Vec<_> = cells.into_iter().filter_map(change).collect();
        if !changes.is_empty() {
            let count = ground.costs.len();
            ground.relief.get_or_insert_with(|| HeightLayer::flat(count)).set(&changes);
        }
        !changes.is_empty()
    }

    /// The index of each cell under the brush, and its weight: 1 on the line, and 0 at the edge.
    fn cells(self, ground: &Ground, line: [Vec2; 2]) -> Vec<(usize, f32)> {
        let [from, to] = line.map(|position| (position / ground.cell).floor());
        let (reach, along) = (self.radius as f32 + 0.5, to - from);
        let low = (from.min(to) - reach).as_ivec2().max(IVec2::ZERO);
        let high = (from.max(to) + reach).as_ivec2().min(ground.size.as_ivec2() - 1);
        let covered = |(x, y): (i32, i32)| {
            let offset = IVec2::new(x, y).as_vec2() - from;
            let fraction = (offset.dot(along) / max(along.length_squared(), 1.0)).clamp(0.0, 1.0);
            let weight = 1.0 - offset.distance(along * fraction) / reach;
            (weight >= 0.0).then_some((y as usize * ground.size.x as usize + x as usize, weight))
        };
        let block = (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y)));
        block.filter_map(covered).collect()
    }
}
