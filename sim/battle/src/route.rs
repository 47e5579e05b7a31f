//! A flow field as a unit follows it, and the camp at its end.

use std::f32::consts::SQRT_2;

use throng_flow::{Cell, FlowField, Regions};
use throng_math::{Vec2, max, min};

use crate::rules::{Goal, Rules};
use crate::terrain::Terrain;

/// A camp has this many times the ground that its units need when packed in squares.
const CAMP_SLACK: f32 = 1.5;
/// Within this many cells of its goal, a unit that can see it walks straight there.
const FINAL_APPROACH: f32 = 8.0;

#[derive(Debug)]
pub(crate) struct Route {
    field: FlowField,
    camp: Option<Camp>,
}

/// Where armies that march to one point come to rest.
#[derive(Clone, Copy, Debug)]
struct Camp {
    centre: Vec2,
    cell: Cell,
    /// The field's distance, in cells, within which they all fit.
    radius: f32,
}

/// The straight part of a route that starts where a unit is.
pub(crate) struct Leg {
    pub end: Vec2,
    /// The metres of route that are left after it.
    pub beyond: f32,
}

impl Route {
    /// To the nearest of some cells, with no camp.
    pub fn to_cells(cells: impl Iterator<Item = Cell>, terrain: &Terrain) -> Self {
        Self { field: FlowField::new(&terrain.costs, cells), camp: None }
    }

    /// To a point, or as near to it as a unit can get, with a camp for all who march there.
    pub fn to_point(point: Vec2, rules: &Rules, terrain: &Terrain, regions: &Regions<'_>) -> Self {
        let centre = terrain.bounds().clamp(point);
        let cell = terrain.cell_at(centre);
        let field = FlowField::new(&terrain.costs, regions.nearest_to(cell));

        // Only ground that the armies can reach counts toward their camp.
        let (mut needed, mut home) = (0.0, None);
        for army in rules.armies.iter().filter(|army| army.goal == Goal::Point(point)) {
            let width = 2.0 * rules[army.kind].radius / terrain.cell;
            needed += CAMP_SLACK * army.count as f32 * width * width;
            home = home.or_else(|| terrain.region_near(regions, army.area.centre()));
        }
        let mut distances: Vec<u32> =
            (terrain.costs.cells().filter(|&cell| regions.of(cell) == home))
                .filter_map(|cell| Some(field.distance(cell)?.ceil() as u32))
                .collect();
        let radius = match distances.len().checked_sub(1) {
            Some(last) => *distances.select_nth_unstable(last.min(needed as usize)).1 as f32,
            None => 0.0,
        };
        // Even a small group can straddle the corner of a cell.
        Self { field, camp: Some(Camp { centre, cell, radius: max(radius, 1.0) + 1.0 }) }
    }

    pub fn has_camp(&self) -> bool {
        self.camp.is_some()
    }

    /// Where a unit of this radius should walk to from here; `None` if there is nowhere.
    #[inline]
    pub fn next_leg(&self, terrain: &Terrain, position: Vec2, radius: f32) -> Option<Leg> {
        let cell = terrain.cell_at(position);
        let next = self.field.next(cell);
        if let Some(camp) = self.camp {
            let is_near =
                self.field.distance(cell)? < FINAL_APPROACH || !terrain.walls.has_obstacles();
            if next.is_none() || (is_near && terrain.walls.is_clear(position, camp.centre)) {
                return Some(Leg { end: camp.centre, beyond: 0.0 });
            }
        }
        // Aiming at the same spot in the next cell, and not at its middle, keeps a column's width.
        let (here, there) = (terrain.area_of(cell), terrain.area_of(next?));
        let inner = there.grow(-min(radius, 0.49 * terrain.cell));
        let end = inner.clamp(position + (there.low - here.low));
        Some(Leg { end, beyond: self.field.distance(next?)? * terrain.cell })
    }

    #[inline]
    pub fn is_in_camp(&self, terrain: &Terrain, position: Vec2) -> bool {
        let distance = self.field.distance(terrain.cell_at(position));
        self.camp.zip(distance).is_some_and(|(camp, distance)| distance <= camp.radius)
    }

    /// For a unit in the camp with no wall to go round: its offset to the centre, and the camp's
    /// radius in metres.
    #[inline]
    pub fn across_camp(&self, terrain: &Terrain, position: Vec2) -> Option<(Vec2, f32)> {
        let (camp, cell) = (self.camp?, terrain.cell_at(position));
        let distance = self.field.distance(cell).filter(|&distance| distance <= camp.radius)?;
        let (dx, dy) = (cell.x.abs_diff(camp.cell.x), cell.y.abs_diff(camp.cell.y));
        let on_open_ground = dx.abs_diff(dy) as f32 + SQRT_2 * dx.min(dy) as f32;
        ((distance - on_open_ground).abs() < 0.1)
            .then(|| (camp.centre - position, camp.radius * terrain.cell))
    }
}
