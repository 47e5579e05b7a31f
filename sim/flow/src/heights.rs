//! The height of the ground.

use throng_math::{Purpose, Random, Vec2, Vec3, max, min};

use crate::curvature::Curvature;
use crate::{Cell, CostGrid};

/// A height at the middle of each cell, and a smooth surface between them.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightMap {
    columns: u32,
    rows: u32,
    heights: Vec<f32>,
    curvature: Curvature,
}

/// Whether the ground blocks a line of sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineOfSight {
    /// No part of the line is below the ground.
    Clear,
    /// Some part of the line is below the ground.
    Blocked,
    /// The line is too near the ground for the quick test to decide.
    Unknown,
}

impl HeightMap {
    /// The heights of the cells of a grid, which are asked for row after row.
    pub fn new(grid: &CostGrid, height: impl FnMut(Cell) -> f32) -> Self {
        let (columns, rows) = (grid.width(), grid.height());
        let heights: Vec<f32> = grid.cells().map(height).collect();
        let of = |Cell { x, y }| heights[(y.min(rows - 1) * columns + x.min(columns - 1)) as usize];
        Self { columns, rows, curvature: Curvature::new(columns, rows, of), heights }
    }

    /// Rolling ground from 0 to `height`, with a hill or hollow every `size` cells.
    pub fn hills(grid: &CostGrid, height: f32, size: u32, seed: u64) -> Self {
        const HILLS: Purpose = Purpose::new("flow::hills");
        let size = size.max(1);
        let ease = |cells: u32| {
            let share = (cells % size) as f32 / size as f32;
            share * share * (3.0 - 2.0 * share)
        };
        Self::new(grid, |Cell { x, y }| {
            let peak = |dx: u32, dy: u32| {
                Random::new(seed, (x / size + dx).into(), (y / size + dy).into(), HILLS).fraction()
            };
            height * blend(peak, Vec2::new(ease(x), ease(y)))
        })
    }

    /// Every height, row after row.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The height of a cell, or of the nearest one if it is off the map.
    #[inline]
    pub fn of(&self, cell: Cell) -> f32 {
        self.heights
            [(cell.y.min(self.rows - 1) * self.columns + cell.x.min(self.columns - 1)) as usize]
    }

    /// The height at a point that is given in cells.
    #[inline]
    pub fn at(&self, point: Vec2) -> f32 {
        let (corner, share) = self.locate(point);
        self.interpolate(corner, share)
    }

    /// [`at`](Self::at) for many points, and faster. It fills `heights` until either list ends.
    #[inline]
    pub fn at_each(&self, mut points: impl Iterator<Item = Vec2>, heights: &mut [f32]) {
        const BATCH: usize = 64;
        for heights in heights.chunks_mut(BATCH) {
            let (mut batch, mut corners) = ([Vec2::ZERO; BATCH], [0; BATCH]);
            let slots = batch[..heights.len()].iter_mut().zip(&mut points);
            let count = slots.map(|(slot, point)| *slot = point).count();
            // This loop has no look-ups, so it is vectorised.
            for (point, corner) in batch.iter_mut().zip(&mut corners) {
                (*corner, *point) = self.locate(*point);
            }
            for ((height, &corner), &share) in heights[..count].iter_mut().zip(&corners).zip(&batch)
            {
                *height = self.interpolate(corner, share);
            }
        }
    }

    /// A quick test of a line of sight, from a few samples. `x` and `y` are in cells.
    #[inline]
    pub fn line_of_sight(&self, from: Vec3, to: Vec3) -> LineOfSight {
        let gaps = [from, to].map(|end| end.z - self.at(end.truncate()));
        // This is false for NaN too.
        match (to - from).truncate().abs().element_sum() <= (self.columns + self.rows) as f32 {
            true => self.bisect([from, to], gaps, 0),
            false => LineOfSight::Unknown,
        }
    }

    /// Halves a line until both ends of each part are higher than the ground between them can bulge.
    fn bisect(&self, [from, to]: [Vec3; 2], [first, last]: [f32; 2], depth: u32) -> LineOfSight {
        const MAX_DEPTH: u32 = 12;
        let (middle, span) = (0.5 * (from + to), (to - from).truncate().abs());
        let (gap, length) = (min(first, last), max(span.x, span.y));
        if gap < 0.0 {
            return LineOfSight::Blocked;
        } else if length <= Curvature::REACH
            && gap >= self.curvature.max_bulge(middle.truncate(), span)
        {
            return LineOfSight::Clear;
        } else if length <= 0.5 || depth == MAX_DEPTH {
            return LineOfSight::Unknown;
        }
        let gap = middle.z - self.at(middle.truncate());
        match self.bisect([from, middle], [first, gap], depth + 1) {
            LineOfSight::Clear => self.bisect([middle, to], [gap, last], depth + 1),
            other => other,
        }
    }

    /// The index of the first of the four cells around a point, and the point's interpolation weights.
    #[inline]
    fn locate(&self, point: Vec2) -> (u32, Vec2) {
        let axis = |cells: f32, count: u32| {
            // Adding this rounds to a whole number, which it leaves in the low bits.
            const ROUND: f32 = 8_388_608.0;
            let cells = min(max(0.0, cells - 0.5), (count - 1) as f32);
            let nearest = (cells + ROUND) - ROUND;
            let floor = nearest - if nearest > cells { 1.0 } else { 0.0 };
            ((floor + ROUND).to_bits() & 0xffff, cells - floor)
        };
        let ((x, across), (y, down)) = (axis(point.x, self.columns), axis(point.y, self.rows));
        (y * self.columns + x, Vec2::new(across, down))
    }

    #[inline]
    fn interpolate(&self, corner: u32, share: Vec2) -> f32 {
        let (corner, columns) = (corner as usize, self.columns as usize);
        match self.heights.get(corner..corner + columns + 2) {
            // In the last column the share is 0, so what follows it has no weight.
            Some(rows) => blend(|dx, dy| rows[dy as usize * columns + dx as usize], share),
            None => self.interpolate_at_edge(corner, share),
        }
    }

    #[cold]
    fn interpolate_at_edge(&self, corner: usize, share: Vec2) -> f32 {
        let (x, y) = (corner as u32 % self.columns, corner as u32 / self.columns);
        blend(|dx, dy| self.of(Cell::new(x + dx, y + dy)), share)
    }

    /// How much the ground rises across a cell: along each axis, the larger of its steps to the two neighbours. So both
    /// the top and the foot of a cliff are steep.
    pub fn rise(&self, cell: Cell) -> f32 {
        let Cell { x, y } = cell;
        let step = |x: u32, y: u32| (self.of(Cell::new(x, y)) - self.of(cell)).abs();
        let along_x = max(step(x.saturating_sub(1), y), step(x.saturating_add(1), y));
        Vec2::new(along_x, max(step(x, y.saturating_sub(1)), step(x, y.saturating_add(1)))).length()
    }
}

/// Bilinear interpolation between the corners of a unit square.
#[inline]
fn blend(corner: impl Fn(u32, u32) -> f32, share: Vec2) -> f32 {
    let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
    let row = |dy: u32| mix(corner(0, dy), corner(1, dy), share.x);
    mix(row(0), row(1), share.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Hills with a few spikes and pits, on a map whose sides are no multiple of a block.
    fn rough(random: &mut Random) -> HeightMap {
        let grid = CostGrid::new(61, 43).unwrap();
        let hills = HeightMap::hills(&grid, 6.0, 10, 3);
        HeightMap::new(&grid, |cell| {
            hills.of(cell) + [9.0, -9.0].get(random.below(1500) as usize).unwrap_or(&0.0)
        })
    }

    fn anywhere(random: &mut Random) -> Vec2 {
        Vec2::new(random.fraction() * 67.0, random.fraction() * 49.0) - 3.0
    }

    #[test]
    fn a_height_is_the_weighted_mean_of_the_cells_around() {
        let mut random = Random::new(1, 0, 0, Purpose::new("test"));
        let map = rough(&mut random);
        let points: Vec<Vec2> = (0..500).map(|_| anywhere(&mut random)).collect();
        let mut heights = vec![f32::NAN; points.len()];
        map.at_each(points.iter().copied(), &mut heights);
        for (point, height) in points.into_iter().zip(heights) {
            let inside = point.clamp(Vec2::splat(0.5), Vec2::new(60.5, 42.5)) - 0.5;
            let weight = |at: f32, cell: u32| max(0.0, 1.0 - (at - cell as f32).abs());
            let part = |cell| map.of(cell) * weight(inside.x, cell.x) * weight(inside.y, cell.y);
            let mean: f32 = CostGrid::new(61, 43).unwrap().cells().map(part).sum();
            assert!(height == map.at(point) && (height - mean).abs() < 1e-4, "at {point}");
        }
    }

    #[test]
    fn a_passage_agrees_with_close_sampling_and_is_mostly_sure() {
        let mut random = Random::new(2, 0, 0, Purpose::new("test"));
        let (map, mut counts) = (rough(&mut random), [0; 3]);
        for _ in 0..10_000 {
            let (start, length) = (anywhere(&mut random), 30.0 * random.fraction());
            let [from, to] = [start, start + random.in_disc(length)]
                .map(|end| end.extend(map.at(end) + 2.0 * random.fraction()));
            let samples = (0..=400).map(|at| from.lerp(to, at as f32 / 400.0));
            let least = samples.map(|at| at.z - map.at(at.truncate())).fold(f32::MAX, min);
            let line_of_sight = map.line_of_sight(from, to);
            assert!(line_of_sight != LineOfSight::Clear || least > -1e-4, "{from} to {to}");
            assert!(line_of_sight != LineOfSight::Blocked || least < 0.1, "{from} to {to}");
            counts[line_of_sight as usize] += 1;
        }
        // A spike leaves the low lines in nine blocks unsure.
        assert!(counts[0] > 5000 && counts[1] > 1000, "{counts:?}");
    }
}
