//! Static obstacles: solid square cells, which no ball's centre ever enters.

mod lanes;
mod lines;
mod mask;

use std::ops::Range;

use throng_math::{Vec2, max, min};

use self::mask::Mask;

/// Solid cells on a map that starts at the origin. All outside the map is solid too.
#[derive(Clone, Debug, PartialEq)]
pub struct Walls {
    columns: i32,
    rows: i32,
    cell: f32,
    /// Row after row.
    cells: Vec<Surroundings>,
    /// The solid cells, and the same with rows and columns swapped.
    masks: [Mask; 2],
    solid_cells: u32,
}

type Cell = (i32, i32);

/// What is round a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Surroundings {
    /// The Chebyshev distance to the nearest solid cell, up to [`MAX_CLEARANCE`]. 0 is solid.
    clearance: u8,
    /// A bit for each of [`NEIGHBOURS`] that is solid, if the cell itself is not.
    neighbours: u8,
}

const NEIGHBOURS: [Cell; 8] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// Adding this leaves the nearest whole number in the low bits, with none of a cast's tests. A point between two cells
/// may get either, and one that is off the map or NaN gets none.
const ROUND: f32 = 12_582_912.0;
/// In each substep, a ball is pushed out of at most this many walls.
const MAX_PUSHES: usize = 3;
/// The greatest clearance that is recorded, and so how many cells away a change has an effect.
const MAX_CLEARANCE: u8 = 32;

impl Walls {
    /// A map of cells `cell` wide, where `is_solid(column, row)` says which are walls.
    ///
    /// # Panics
    /// Unless each side is from 1 to 32768 cells, and `cell` is positive and finite.
    pub fn new(columns: u32, rows: u32, cell: f32, is_solid: impl Fn(u32, u32) -> bool) -> Self {
        let sides_fit = [columns, rows].iter().all(|side| (1..=1 << 15).contains(side));
        assert!(sides_fit && cell > 0.0 && cell.is_finite(), "{columns} x {rows} cells of {cell}");
        let cells = vec![
            Surroundings { clearance: MAX_CLEARANCE, neighbours: 0 };
            (columns * rows) as usize
        ];
        let masks = [Mask::new(columns, rows), Mask::new(rows, columns)];
        let mut walls =
            Self { columns: columns as i32, rows: rows as i32, cell, cells, masks, solid_cells: 0 };
        walls.set((0, 0), (columns - 1, rows - 1), is_solid);
        walls
    }

    /// Asks `is_solid` again about the cells from `low` to `high`, inclusive, that are on the map.
    /// The cost follows their number, and the result is that of [`new`](Self::new).
    pub fn set(&mut self, low: (u32, u32), high: (u32, u32), is_solid: impl Fn(u32, u32) -> bool) {
        let last = (self.columns as u32 - 1, self.rows as u32 - 1);
        let high = (high.0.min(last.0), high.1.min(last.1));
        if low.0 > high.0 || low.1 > high.1 {
            return;
        }
        let around = |low: u32, high: u32, last: u32| {
            low.saturating_sub(MAX_CLEARANCE.into())..last.min(high + u32::from(MAX_CLEARANCE)) + 1
        };
        let (columns, rows) = (around(low.0, high.0, last.0), around(low.1, high.1, last.1));
        let affected = rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y)));
        for (x, y) in affected.clone() {
            let clearance = &mut self.cells[(y * self.columns as u32 + x) as usize].clearance;
            let is_asked = (low.0..=high.0).contains(&x) && (low.1..=high.1).contains(&y);
            let was_solid = *clearance == 0;
            let solid = if is_asked { is_solid(x, y) } else { was_solid };
            self.solid_cells = self.solid_cells + u32::from(solid) - u32::from(was_solid);
            *clearance = if solid { 0 } else { MAX_CLEARANCE };
            if solid != was_solid {
                self.masks[0].set(x, y, solid);
                self.masks[1].set(y, x, solid);
            }
        }
        // The cells just outside this area are still right, and account for the walls beyond them.
        let columns = columns.start as usize..columns.end as usize;
        rows.clone().for_each(|y| self.spread_clearance(y as i32, columns.clone(), -1));
        rows.rev().for_each(|y| self.spread_clearance(y as i32, columns.clone(), 1));
        affected.for_each(|(x, y)| self.note_neighbours((x as i32, y as i32)));
    }

    /// The far corner of the map.
    pub fn extent(&self) -> Vec2 {
        Vec2::new(self.columns as f32, self.rows as f32) * self.cell
    }

    /// Whether any cell on the map is solid.
    #[inline]
    pub fn has_obstacles(&self) -> bool {
        self.solid_cells > 0
    }

    /// Whether a point is in a wall or off the map.
    #[inline]
    pub fn is_solid(&self, point: Vec2) -> bool {
        let cell = ((point.x / self.cell) as i32, (point.y / self.cell) as i32);
        !(point.x >= 0.0 && point.y >= 0.0 && self.clearance(cell) > 0)
    }

    /// A distance along either axis within which there is surely no wall, nor the edge of the map.
    /// It is at most 31 cells, and at most 0 in a wall.
    #[inline]
    pub fn room(&self, point: Vec2) -> f32 {
        let index =
            |cells: f32| (cells - 0.5 + ROUND).to_bits().wrapping_sub(ROUND.to_bits()) as i32;
        let cells = point / self.cell;
        (f32::from(self.clearance((index(cells.x), index(cells.y)))) - 1.0) * self.cell
    }

    /// Whether a ball here is clear of every wall.
    #[inline]
    pub fn fits(&self, centre: Vec2, radius: f32) -> bool {
        radius < self.room(centre)
            || (!self.is_solid(centre) && self.nearest_wall(centre, radius).is_none())
    }

    /// Where a ball that tries to move in a straight line ends up, sliding along the walls that it
    /// meets. However long the move, it passes through none, nor between two that meet at a corner.
    /// A ball that starts in a wall is first put on the nearest free ground.
    #[inline]
    pub fn slide(&self, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
        if self.is_far_from_walls(from, to, radius) {
            to
        } else {
            self.slide_near_walls(from, to, radius)
        }
    }

    /// The point itself if it is free, or else the nearest place in a free cell where a ball would
    /// be clear of that cell's sides; `None` if there is no free cell.
    pub fn nearest_free(&self, point: Vec2, radius: f32) -> Option<Vec2> {
        if !self.is_solid(point) {
            return Some(point);
        }
        let point = clamp(point, -64.0 * self.extent(), 64.0 * self.extent());
        let inset = Vec2::splat(radius.clamp(0.01 * self.cell, 0.5 * self.cell));
        let home = self.cell_of(clamp(point, Vec2::ZERO, self.extent()));
        let (mut best, mut best_distance) = (None, f32::INFINITY);
        for ring in 0..=self.columns.max(self.rows) {
            if best_distance < (ring - 1) as f32 * self.cell {
                break;
            }
            for cell in cells_in_ring(home, ring).filter(|&cell| self.clearance(cell) > 0) {
                let (low, high) = self.corners(cell);
                let candidate = clamp(point, low + inset, high - inset);
                if candidate.distance(point) < best_distance {
                    (best, best_distance) = (Some(candidate), candidate.distance(point));
                }
            }
        }
        best
    }

    /// Whether the line from one point to another meets no wall, and a ball fits at its end.
    #[inline]
    pub(crate) fn is_path_free(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        self.is_far_from_walls(from, to, radius)
            || self.is_box_free(from, to, radius)
            || (self.fits(to, radius) && self.is_clear(from, to))
    }

    /// The nearest place where a ball is wholly on the map, whatever walls are there.
    #[inline]
    pub(crate) fn keep_on_map(&self, centre: Vec2, radius: f32) -> Vec2 {
        let inset = clamp(Vec2::splat(radius), Vec2::ZERO, 0.5 * self.extent());
        clamp(centre, inset, self.extent() - inset)
    }

    /// A quick test that passes most moves, and none that comes within `radius` of a wall.
    #[inline(always)]
    fn is_far_from_walls(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        if self.has_obstacles() {
            chebyshev_length(to - from) + radius < self.room(from) && to.is_finite()
        } else {
            let far = self.extent() - radius;
            let is_inside =
                |at: Vec2| (at.x > radius) & (at.y > radius) & (at.x < far.x) & (at.y < far.y);
            is_inside(from) & is_inside(to)
        }
    }

    /// A finer test: whether the box round a move lies on the map, and overlaps no solid cell.
    #[inline]
    fn is_box_free(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        let low = (Vec2::new(min(from.x, to.x), min(from.y, to.y)) - radius) / self.cell;
        let high = (Vec2::new(max(from.x, to.x), max(from.y, to.y)) + radius) / self.cell;
        let cell = |point: Vec2| (point.x as i32, point.y as i32);
        (self.contains(low) & self.contains(high) & low.cmple(high).all() & to.is_finite())
            && self.masks[0].is_block_free(cell(low), cell(high))
    }

    fn slide_near_walls(&self, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
        if self.is_box_free(from, to, radius) {
            return to;
        }
        let Some(mut centre) = self.nearest_free(from, radius) else { return from };
        let travel = if centre == from && to.is_finite() { to - from } else { Vec2::ZERO };
        let travel = travel * min(1.0, chebyshev_length(self.extent()) / chebyshev_length(travel));
        let steps = max(1.0, (chebyshev_length(travel) / (0.5 * self.cell)).ceil());
        for _ in 0..steps as u32 {
            centre = self.step_by_axis(centre, travel / steps);
            for _ in 0..MAX_PUSHES {
                let Some((away, distance)) = self.nearest_wall(centre, radius) else { break };
                centre = self.step_by_axis(centre, away * min(radius - distance, 0.5 * self.cell));
            }
        }
        centre
    }

    /// Moves a point by at most half a cell, one axis at a time, unless that would enter a wall.
    /// Every move near a wall goes through here, which is what makes walls solid.
    fn step_by_axis(&self, point: Vec2, step: Vec2) -> Vec2 {
        [Vec2::new(step.x, 0.0), Vec2::new(0.0, step.y)].into_iter().fold(point, |point, step| {
            if self.is_solid(point + step) { point } else { point + step }
        })
    }

    /// The direction away from the nearest wall within `radius` of a free point, and its distance.
    fn nearest_wall(&self, centre: Vec2, radius: f32) -> Option<(Vec2, f32)> {
        let (first, last) = (self.cell_of(centre - radius), self.cell_of(centre + radius));
        let (mut nearest, mut squared) = (None, radius * radius);
        for row in first.1.max(-1)..=last.1.min(self.rows) {
            for column in first.0.max(-1)..=last.0.min(self.columns) {
                if self.clearance((column, row)) == 0 {
                    let (low, high) = self.corners((column, row));
                    let offset = centre - clamp(centre, low, high);
                    if offset.length_squared() < squared {
                        squared = offset.length_squared();
                        // A centre right on the wall's face leaves from the middle of its cell.
                        nearest =
                            Some(if squared > 0.0 { offset } else { centre - (low + high) * 0.5 });
                    }
                }
            }
        }
        nearest.map(|away| (away.normalize_or_zero(), squared.sqrt()))
    }

    /// Whether a point that is given in cells is on the map.
    #[inline]
    fn contains(&self, point: Vec2) -> bool {
        (point.x >= 0.0)
            & (point.y >= 0.0)
            & (point.x < self.columns as f32)
            & (point.y < self.rows as f32)
    }

    /// One row of a two-pass distance transform: from the row on the side `toward`, and then along it from that side.
    fn spread_clearance(&mut self, y: i32, columns: Range<usize>, toward: i32) {
        let first = if toward < 0 { columns.start as i32 } else { columns.end as i32 - 1 };
        let mut done = self.clearance((first + toward, y));
        let mut beside = [0, first + toward, first].map(|x| self.clearance((x, y + toward)));
        for x in (0..columns.len() as i32).map(|step| first - toward * step) {
            beside = [beside[1], beside[2], self.clearance((x - toward, y + toward))];
            let own = &mut self.cells[(y * self.columns + x) as usize].clearance;
            done = (beside.into_iter().fold(*own, |least, it| least.min(it + 1))).min(done + 1);
            *own = done;
        }
    }

    #[inline]
    fn note_neighbours(&mut self, (x, y): Cell) {
        let bit = |(&(dx, dy), number): (&Cell, u8)| {
            u8::from(self.clearance((x + dx, y + dy)) == 0) << number
        };
        let neighbours =
            if self.clearance((x, y)) == 1 { NEIGHBOURS.iter().zip(0..).map(bit).sum() } else { 0 };
        self.cells[(y * self.columns + x) as usize].neighbours = neighbours;
    }

    #[inline]
    fn clearance(&self, (column, row): Cell) -> u8 {
        let on_map = (column as u32) < self.columns as u32 && (row as u32) < self.rows as u32;
        if on_map { self.cells[(row * self.columns + column) as usize].clearance } else { 0 }
    }

    #[inline]
    fn cell_of(&self, point: Vec2) -> Cell {
        let axis = |metres: f32| if metres >= 0.0 { (metres / self.cell) as i32 } else { -1 };
        (axis(point.x), axis(point.y))
    }

    #[inline]
    fn corners(&self, (column, row): Cell) -> (Vec2, Vec2) {
        let low = Vec2::new(column as f32, row as f32);
        (low * self.cell, (low + 1.0) * self.cell)
    }
}

/// The larger of a vector's two absolute components.
#[inline]
fn chebyshev_length(vector: Vec2) -> f32 {
    max(vector.x.abs(), vector.y.abs())
}

/// The nearest point of a rectangle. NaN goes to its low side.
#[inline]
pub(crate) fn clamp(point: Vec2, low: Vec2, high: Vec2) -> Vec2 {
    Vec2::new(min(max(low.x, point.x), high.x), min(max(low.y, point.y), high.y))
}

/// The cells at a Chebyshev distance of exactly `ring` from `centre`.
fn cells_in_ring(centre: Cell, ring: i32) -> impl Iterator<Item = Cell> {
    (-ring..=ring).flat_map(move |dy| {
        let step = if dy.abs() == ring { 1 } else { 2 * ring as usize };
        (-ring..=ring).step_by(step).map(move |dx| (centre.0 + dx, centre.1 + dy))
    })
}
