//! The type of each cell's ground: how fast each way of moving crosses it, what routes pay for that, and its cover.

use throng_flow::{Cell, CostGrid};
use throng_math::{Vec2, max};

use super::{Ground, cells};
use crate::map::PlacedObstacle;
use crate::rules::{GroundType, Grounds, Rules, Travel};
use crate::state::KindRules;

/// In a scenario with types of ground, open ground costs this much, so that a road can cost less.
const FINE_COST: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Surface {
    Plain,
    /// With what speeds are multiplied by, in hundredths. Routes go by the cell's cost alone.
    Paced(u8),
    Typed(GroundType),
}

#[derive(Debug)]
pub(super) struct Surfaces {
    /// Row after row. It is empty until a cell is not plain.
    cells: Vec<Surface>,
    /// How many cells are not plain.
    count: usize,
    grounds: Grounds,
    /// By layer.
    travels: Vec<Travel>,
    open_cost: u8,
    climb: f32,
}

impl Surfaces {
    pub fn new(rules: &Rules) -> Self {
        let has_types = rules.obstacles.iter().any(|obstacle| obstacle.ground.is_some());
        Self {
            cells: Vec::new(),
            count: 0,
            grounds: rules.grounds,
            travels: rules.travels(),
            open_cost: if has_types { FINE_COST } else { CostGrid::OPEN },
            climb: rules.map.climb,
        }
    }

    /// Gives a block of cells the surface of an obstacle, or makes them plain.
    pub fn paint(&mut self, map: &CostGrid, block: [Cell; 2], obstacle: Option<&PlacedObstacle>) {
        let paced = |it: &PlacedObstacle| {
            it.speed.map(|speed| Surface::Paced((100.0 * speed).round() as u8))
        };
        let new = obstacle
            .and_then(|it| it.ground.map(Surface::Typed).or(paced(it)))
            .unwrap_or(Surface::Plain);
        if new == Surface::Plain && self.count == 0 {
            return;
        }
        self.cells.resize(map.costs().len(), Surface::Plain);
        for cell in cells(block) {
            let old =
                std::mem::replace(&mut self.cells[(cell.y * map.width() + cell.x) as usize], new);
            self.count = self.count + usize::from(new != Surface::Plain)
                - usize::from(old != Surface::Plain);
        }
    }
}

impl Ground {
    pub fn has_surfaces(&self) -> bool {
        self.surfaces.count > 0
    }

    /// Whether a walker's speed can depend on where it is.
    pub fn changes_speed(&self) -> bool {
        self.has_surfaces() || (!self.is_flat() && self.surfaces.climb > 0.0)
    }

    /// The number of ways of moving, each of which has its own costs.
    pub fn layers(&self) -> usize {
        self.surfaces.travels.len()
    }

    /// What a route pays for a cell of open ground.
    pub fn open_cost(&self) -> u8 {
        self.surfaces.open_cost
    }

    #[inline]
    pub fn type_of(&self, cell: Cell) -> Option<GroundType> {
        if let Surface::Typed(ground) = self.surface(cell) { Some(ground) } else { None }
    }

    /// The share of a shot's damage that the ground at a point stops.
    #[inline]
    pub fn cover_at(&self, point: Vec2) -> f32 {
        self.type_of(self.cell_at(point))
            .map_or(0.0, |ground| self.surfaces.grounds.of(ground).cover)
    }

    /// What the ground multiplies the speed of a walker by, whose feet are at the height `z` and who goes along `way`.
    #[inline]
    pub fn pace_at(&self, kind: &KindRules, point: Vec2, z: f32, way: Vec2) -> f32 {
        let level = match self.surface(self.cell_at(point)) {
            Surface::Plain => 1.0,
            Surface::Paced(hundredths) => 0.01 * f32::from(hundredths),
            Surface::Typed(ground) => self.surfaces.grounds.of(ground).speed(kind.spec.travel),
        };
        let run = 0.5 * self.cell;
        let rise = max(0.0, self.height_at(point + way * run) - z);
        level * run / (run + self.surfaces.climb * rise)
    }

    /// What a route pays for a cell, with one way of moving.
    #[inline]
    pub fn route_cost(&self, layer: usize, cell: Cell) -> u8 {
        let (cost, Surfaces { grounds, travels, open_cost, .. }) =
            (self.costs.cost(cell), &self.surfaces);
        let speed =
            self.type_of(cell).map_or(1.0, |ground| grounds.of(ground).speed(travels[layer]));
        match cost == CostGrid::WALL || speed == 0.0 {
            true => CostGrid::WALL,
            false if speed == 1.0 => cost.saturating_mul(*open_cost).min(CostGrid::WALL - 1),
            false => ((f32::from(cost) * f32::from(*open_cost) / speed).round() as u8)
                .clamp(1, CostGrid::WALL - 1),
        }
    }

    pub(super) fn is_closed_to_all(&self, cell: Cell) -> bool {
        let Surfaces { grounds, travels, .. } = &self.surfaces;
        self.type_of(cell)
            .is_some_and(|ground| travels.iter().all(|&it| grounds.of(ground).speed(it) == 0.0))
    }

    #[inline]
    fn surface(&self, cell: Cell) -> Surface {
        let at = (cell.y * self.costs.width() + cell.x) as usize;
        self.surfaces.cells.get(at).copied().unwrap_or(Surface::Plain)
    }
}
