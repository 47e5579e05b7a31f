//! The ground: one map, as costs for routes and as walls for contacts.

use throng_crowd::Walls;
use throng_ecs::{Encode, Resource};
use throng_flow::{Cell, CostGrid, Regions};
use throng_math::Vec2;

use crate::rules::Area;

#[derive(Clone, Debug, Resource)]
#[channel(content, name = "battle::Terrain")]
pub(crate) struct Terrain {
    pub costs: CostGrid,
    /// The side of a cell, in metres.
    pub cell: f32,
    pub walls: Walls,
}

impl Terrain {
    pub fn new(costs: CostGrid, cell: f32) -> Self {
        let walls =
            Walls::new(costs.width(), costs.height(), cell, |x, y| costs.is_wall(Cell::new(x, y)));
        Self { costs, cell, walls }
    }

    pub fn bounds(&self) -> Area {
        Area { low: Vec2::ZERO, high: self.walls.extent() }
    }

    /// The cell under a point, or the nearest one if it is off the map.
    #[inline]
    pub fn cell_at(&self, point: Vec2) -> Cell {
        let axis = |metres: f32, cells: u32| ((metres / self.cell) as u32).min(cells - 1);
        Cell::new(axis(point.x, self.costs.width()), axis(point.y, self.costs.height()))
    }

    /// The region of the free ground that is nearest to a point.
    pub fn region_near(&self, regions: &Regions<'_>, point: Vec2) -> Option<usize> {
        regions.of(self.cell_at(self.walls.nearest_free(point, 0.0)?))
    }

    #[inline]
    pub fn area_of(&self, cell: Cell) -> Area {
        let low = Vec2::new(cell.x as f32, cell.y as f32);
        Area { low: low * self.cell, high: (low + 1.0) * self.cell }
    }
}

/// The walls follow from the rest, so they are left out.
impl Encode for Terrain {
    fn encode(&self, output: &mut Vec<u8>) {
        [self.costs.width(), self.costs.height()].encode(output);
        self.cell.encode(output);
        output.extend_from_slice(self.costs.costs());
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        let [width, height] = Encode::decode(input)?;
        let cell = f32::decode(input).filter(|cell| (1e-3..=1e3).contains(cell))?;
        let mut costs = CostGrid::new(width, height).ok()?;
        let bytes = input.split_off(..costs.costs().len())?;
        costs.cells().zip(bytes).for_each(|(cell, &cost)| costs.set(cell, cost));
        Some(Self::new(costs, cell))
    }
}
