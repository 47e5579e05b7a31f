//! The height of the ground.

#[cfg(test)]
mod tests;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u32x8};
use throng_math::{Purpose, Random, Vec2, Vec3, max, min};
use throng_tasks::Scratch;

use crate::curvature::Curvature;
use crate::peaks::Peaks;
use crate::{Cell, CostGrid};

/// A height at the middle of each cell, and a smooth surface between them.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightMap {
    columns: u32,
    rows: u32,
    heights: Vec<f32>,
    curvature: Curvature,
    peaks: Peaks,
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

/// The first part of a line that may be below the ground.
#[derive(Clone, Copy)]
struct LowPart {
    /// The share of the line at which the part starts.
    start: f32,
    /// Whether some of the part is certainly below the ground.
    is_blocked: bool,
}

impl HeightMap {
    /// The heights of the cells of a grid, which are asked for row after row.
    pub fn new(grid: &CostGrid, height: impl FnMut(Cell) -> f32) -> Self {
        let (columns, rows) = (grid.width(), grid.height());
        let heights: Vec<f32> = grid.cells().map(height).collect();
        let of = |Cell { x, y }| heights[(y.min(rows - 1) * columns + x.min(columns - 1)) as usize];
        let (curvature, peaks) = (Curvature::new(columns, rows, of), Peaks::new(columns, rows, of));
        Self { columns, rows, heights, curvature, peaks }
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
    pub fn at_each(&self, points: impl Iterator<Item = Vec2>, heights: &mut [f32]) {
        let (scratch, mut count) = (Scratch::new(), 0);
        let all = scratch.filled(heights.len(), Vec2::ZERO);
        all.iter_mut().zip(points).for_each(|(slot, point)| (*slot, count) = (point, count + 1));
        let ((batches, rest), (outputs, last)) =
            (all[..count].as_chunks(), heights[..count].as_chunks_mut());
        dispatch!(Level::new(), simd => {
            for (points, heights) in batches.iter().zip(outputs) {
                *heights = self.at_eight(simd, points).unwrap_or_else(|| points.map(|it| self.at(it)));
            }
        });
        last.iter_mut().zip(rest).for_each(|(height, &point)| *height = self.at(point));
    }

    /// [`at`](Self::at), with a point in each lane. `None` if any is by the last row.
    #[inline(always)]
    fn at_eight<S: Simd>(&self, simd: S, points: &[Vec2; 8]) -> Option<[f32; 8]> {
        let (x, y) = unzip(simd, &points.map(|point| point.to_array()));
        let ((x, across), (y, down)) =
            (locate_eight(simd, x, self.columns), locate_eight(simd, y, self.rows));
        let (corners, columns) = (y * self.columns + x, self.columns as usize);
        let mut pairs = [[[0.0; 2]; 8]; 2];
        for lane in 0..8 {
            let rows = self.heights.get(corners[lane] as usize..)?.get(..columns + 2)?;
            (pairs[0][lane], pairs[1][lane]) = (*rows.first_chunk()?, *rows.last_chunk()?);
        }
        let ((a, b), (c, d)) = (unzip(simd, &pairs[0]), unzip(simd, &pairs[1]));
        let (near, far) = (a + (b - a) * across, c + (d - c) * across);
        Some((near + (far - near) * down).into())
    }

    /// An upper bound on the height in the box between two points that are given in cells. It is finite for a box of
    /// less than two cells a side, and may be infinite for a larger one.
    #[inline]
    pub fn peak_in_box(&self, a: Vec2, b: Vec2) -> f32 {
        self.peaks.in_box(a, b)
    }

    /// A quick test of a line of sight, from a few samples. `x` and `y` are in cells.
    #[inline]
    pub fn line_of_sight(&self, from: Vec3, to: Vec3) -> LineOfSight {
        match self.first_low_part(from, to, f32::INFINITY) {
            None => LineOfSight::Clear,
            Some(LowPart { is_blocked: true, .. }) => LineOfSight::Blocked,
            Some(_) => LineOfSight::Unknown,
        }
    }

    /// A share of a line before which it is nowhere below the ground; `None` if that holds for the whole line. `x` and
    /// `y` are in cells.
    #[inline]
    pub fn clear_until(&self, from: Vec3, to: Vec3) -> Option<f32> {
        self.first_low_part(from, to, 1.0).map(|part| part.start)
    }

    /// A part that ends below the ground is halved until it is at most `resolution` cells long.
    #[inline]
    fn first_low_part(&self, from: Vec3, to: Vec3, resolution: f32) -> Option<LowPart> {
        let span = (to - from).truncate().abs();
        // This is false for NaN too.
        let is_in_range = span.element_sum() <= (self.columns + self.rows) as f32;
        let first = from.z - self.at(from.truncate());
        if first < 0.0 || !is_in_range {
            return Some(LowPart { start: 0.0, is_blocked: is_in_range });
        }
        let gaps = [first, to.z - self.at(to.truncate())];
        match self.is_above_bulge([from, to], gaps) {
            true => None,
            false => self.bisect([from, to], gaps, [0.0, 1.0], resolution),
        }
    }

    /// Whether both ends of a line are higher above the ground than it can bulge between them.
    #[inline(always)]
    fn is_above_bulge(&self, [from, to]: [Vec3; 2], [first, last]: [f32; 2]) -> bool {
        let (middle, span) = (0.5 * (from + to).truncate(), (to - from).truncate().abs());
        max(span.x, span.y) <= Curvature::REACH
            && min(first, last) >= self.curvature.max_bulge(middle, span)
    }

    /// Halves a part of a line that is not [above the bulge](Self::is_above_bulge), until each of its parts is. `start`
    /// and `end` are the shares of the whole line between which it lies.
    fn bisect(
        &self,
        [from, to]: [Vec3; 2],
        [first, last]: [f32; 2],
        [start, end]: [f32; 2],
        resolution: f32,
    ) -> Option<LowPart> {
        const LEAST_SHARE: f32 = 1.0 / 4096.0;
        let span = (to - from).truncate().abs();
        let is_blocked = last < 0.0;
        let least_length = if is_blocked { resolution } else { 0.5 };
        if max(span.x, span.y) <= least_length || end - start <= LEAST_SHARE {
            return Some(LowPart { start, is_blocked });
        }
        let (middle, share) = (0.5 * (from + to), 0.5 * (start + end));
        let gap = middle.z - self.at(middle.truncate());
        if !self.is_above_bulge([from, middle], [first, gap])
            && let Some(part) =
                self.bisect([from, middle], [first, gap], [start, share], resolution)
        {
            return Some(part);
        }
        match self.is_above_bulge([middle, to], [gap, last]) {
            true => None,
            false => self.bisect([middle, to], [gap, last], [share, end], resolution),
        }
    }

    /// The index of the first of the four cells around a point, and the point's interpolation weights.
    #[inline]
    fn locate(&self, point: Vec2) -> (u32, Vec2) {
        let axis = |cells: f32, count: u32| {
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

/// Adding this rounds to a whole number, which it leaves in the low bits.
const ROUND: f32 = 8_388_608.0;

/// One axis of [`HeightMap::locate`], in each lane.
#[inline(always)]
fn locate_eight<S: Simd>(simd: S, cells: f32x8<S>, count: u32) -> (u32x8<S>, f32x8<S>) {
    let (zero, last) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, (count - 1) as f32));
    let cells = (cells - 0.5).simd_gt(zero).select(cells - 0.5, zero);
    let cells = last.simd_lt(cells).select(last, cells);
    let nearest = (cells + ROUND) - ROUND;
    let floor = nearest.simd_gt(cells).select(nearest - 1.0, nearest);
    ((floor + ROUND).to_bits() & 0xffff, cells - floor)
}

/// The first and the second of each pair.
#[inline(always)]
fn unzip<S: Simd>(simd: S, pairs: &[[f32; 2]; 8]) -> (f32x8<S>, f32x8<S>) {
    let (low, high) = pairs.as_flattened().split_at(8);
    f32x8::from_slice(simd, low).deinterleave(f32x8::from_slice(simd, high))
}

/// Bilinear interpolation between the corners of a unit square.
#[inline]
fn blend(corner: impl Fn(u32, u32) -> f32, share: Vec2) -> f32 {
    let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
    let row = |dy: u32| mix(corner(0, dy), corner(1, dy), share.x);
    mix(row(0), row(1), share.y)
}
