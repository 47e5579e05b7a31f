//! The ground as it is now: the terrain with its slopes and obstacles, as costs for routes, as walls
//! for contacts, and as a surface for sight and projectiles.

mod cast;
mod room;
mod surface;
#[cfg(test)]
mod tests;
mod walk;

use throng_crowd::Walls;
use throng_ecs::Resource;
use throng_flow::{Cell, CostGrid, HeightMap};
use throng_math::{Vec2, cos, max, sin};

use self::surface::Surfaces;
use crate::map::PlacedObstacle;
use crate::rules::{Area, Rules};
use crate::state::{KindRules, Terrain};

#[derive(Debug, Resource)]
#[channel(derived, name = "battle::Ground")]
pub(crate) struct Ground {
    pub costs: CostGrid,
    /// The side of a cell, in metres.
    pub cell: f32,
    /// The cells that no walker can enter.
    pub walls: Walls,
    /// If the unit types walk in several ways: the cells that each way cannot enter, by layer.
    barriers: Vec<Walls>,
    /// The cells that units of speed 0 close to routes, if there are any. See [`Crowding`](crate::map::Crowding).
    pub fixtures: Option<Walls>,
    surfaces: Surfaces,
    /// The obstacles that are in the costs.
    pub obstacles: Vec<PlacedObstacle>,
    /// The costs without slopes. A wall here is a built wall, which rises above the ground and blocks sight.
    pub built: CostGrid,
    /// The cells that rigid bodies block, as walls; `None` until a body blocks one.
    footprints: Option<CostGrid>,
    pub heights: Option<HeightMap>,
    /// Counts its changes, for renderers. The simulation never reads this.
    pub revision: u64,
    /// Whether obstacles have been placed or removed in this tick.
    pub has_changed: bool,
    wall_height: f32,
    /// The cosine and sine of the steepest slope that can be walked.
    max_slope: Vec2,
    kill_height: f32,
    /// How many cells are not open ground.
    rough_cells: usize,
}

impl Ground {
    pub fn new(terrain: &Terrain, rules: &Rules, obstacles: &[PlacedObstacle]) -> Self {
        let (costs, cell, slope) = (&terrain.costs, terrain.cell, rules.map.max_slope.to_radians());
        let mut ground = Self {
            costs: costs.clone(),
            cell,
            walls: Walls::new(1, 1, cell, |_, _| false),
            barriers: Vec::new(),
            fixtures: None,
            surfaces: Surfaces::new(rules),
            obstacles: obstacles.to_vec(),
            built: costs.clone(),
            footprints: None,
            heights: terrain.heights.clone(),
            revision: 0,
            has_changed: false,
            wall_height: rules.map.wall_height,
            max_slope: Vec2::new(cos(slope), sin(slope)),
            kill_height: rules.kill_height.unwrap_or(f32::NEG_INFINITY),
            rough_cells: costs.costs().iter().filter(|&&cost| cost != CostGrid::OPEN).count(),
        };
        ground.paint(terrain, [Cell::new(0, 0), Cell::new(costs.width() - 1, costs.height() - 1)]);
        let is_wall = |x, y| ground.costs.is_wall(Cell::new(x, y));
        ground.walls = Walls::new(costs.width(), costs.height(), cell, is_wall);
        if ground.layers() > 1 {
            let barrier = |layer| {
                let is_closed = |x, y| ground.route_cost(layer, Cell::new(x, y)) == CostGrid::WALL;
                Walls::new(costs.width(), costs.height(), cell, is_closed)
            };
            ground.barriers = (0..ground.layers()).map(barrier).collect();
        }
        ground
    }

    /// Brings a block of cells up to date with the obstacles.
    pub fn repaint(&mut self, terrain: &Terrain, [low, high]: [Cell; 2]) {
        self.revision += 1;
        self.paint(terrain, [low, high]);
        self.walls
            .set((low.x, low.y), (high.x, high.y), |x, y| self.costs.is_wall(Cell::new(x, y)));
        let mut barriers = std::mem::take(&mut self.barriers);
        for (layer, barrier) in barriers.iter_mut().enumerate() {
            let is_closed = |x, y| self.route_cost(layer, Cell::new(x, y)) == CostGrid::WALL;
            barrier.set((low.x, low.y), (high.x, high.y), is_closed);
        }
        self.barriers = barriers;
    }

    /// The cells that a type cannot enter.
    #[inline]
    pub fn walls_for(&self, kind: &KindRules) -> &Walls {
        self.barriers.get(kind.layer).unwrap_or(&self.walls)
    }

    /// Whether some cells may be closed to some types and not to others.
    pub fn has_barriers(&self) -> bool {
        !self.barriers.is_empty()
    }

    pub fn bounds(&self) -> Area {
        let cells = Vec2::new(self.costs.width() as f32, self.costs.height() as f32);
        Area { low: Vec2::ZERO, high: cells * self.cell }
    }

    /// The cell under a point, or the nearest one if it is off the map.
    #[inline]
    pub fn cell_at(&self, point: Vec2) -> Cell {
        let axis = |metres: f32, cells: u32| ((metres / self.cell) as u32).min(cells - 1);
        Cell::new(axis(point.x, self.costs.width()), axis(point.y, self.costs.height()))
    }

    #[inline]
    pub fn area_of(&self, cell: Cell) -> Area {
        let low = Vec2::new(cell.x as f32, cell.y as f32);
        Area { low: low * self.cell, high: (low + 1.0) * self.cell }
    }

    /// The first and last of the cells that an area overlaps, unless it is off the map.
    pub fn block_of(&self, area: Area) -> Option<[Cell; 2]> {
        let on_map = area.high.cmpgt(Vec2::ZERO) & area.low.cmplt(self.bounds().high);
        let low = self.cell_at(area.low);
        let high = self.cell_at(((area.high / self.cell).ceil() - 0.5) * self.cell);
        on_map.all().then_some([low, Cell::new(high.x.max(low.x), high.y.max(low.y))])
    }

    /// A copy of a layer's costs in a block, whose first cell is the origin.
    pub fn window(&self, layer: usize, [low, high]: [Cell; 2]) -> CostGrid {
        let mut window =
            CostGrid::new(high.x - low.x + 1, high.y - low.y + 1).expect("it is part of the map");
        cells([low, high]).for_each(|cell| {
            window.set(Cell::new(cell.x - low.x, cell.y - low.y), self.route_cost(layer, cell))
        });
        window
    }

    /// Whether every cell is open ground, so that the best way anywhere is a straight line.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.rough_cells == 0 && !self.has_surfaces() && self.fixtures.is_none()
    }

    pub fn is_flat(&self) -> bool {
        self.heights.is_none()
    }

    #[inline]
    pub fn height_at(&self, point: Vec2) -> f32 {
        self.heights.as_ref().map_or(0.0, |heights| heights.at(point / self.cell))
    }

    /// Whether a unit of this type can go straight from one point to another.
    #[inline]
    pub fn is_open(&self, from: Vec2, to: Vec2, kind: &KindRules) -> bool {
        let (radius, walls) = (kind.gait.radius, self.walls_for(kind));
        kind.gait.flies
            || !walls.has_obstacles()
            || (walls.is_clear(from, to)
                && (2.0 * radius <= self.cell || self.is_wide(walls, from, to, radius)))
    }

    /// The same, with no unit of speed 0 in the way either.
    #[inline]
    pub fn is_unblocked(&self, from: Vec2, to: Vec2, kind: &KindRules) -> bool {
        self.is_open(from, to, kind)
            && (kind.gait.flies || self.fixtures.as_ref().is_none_or(|it| it.is_clear(from, to)))
    }

    /// Traces lines a cell apart, over most of a unit's width: a unit that only grazes a wall slides past it.
    fn is_wide(&self, walls: &Walls, from: Vec2, to: Vec2, radius: f32) -> bool {
        let (across, lines) =
            ((to - from).normalize_or_zero().perp(), (radius / self.cell).ceil() as i32);
        (-lines..=lines).all(|line| {
            let offset = across * (0.9 * radius * line as f32 / lines as f32);
            walls.is_clear(from + offset, to + offset)
        })
    }

    fn paint(&mut self, terrain: &Terrain, block: [Cell; 2]) {
        cells(block).for_each(|cell| self.built.set(cell, terrain.costs.cost(cell)));
        if let Some(footprints) = &mut self.footprints {
            cells(block).for_each(|cell| footprints.set(cell, CostGrid::OPEN));
        }
        self.surfaces.paint(&self.costs, block, None);
        for obstacle in &self.obstacles {
            let Some([low, high]) = self.block_of(obstacle.area) else { continue };
            let low = Cell::new(low.x.max(block[0].x), low.y.max(block[0].y));
            let high = Cell::new(high.x.min(block[1].x), high.y.min(block[1].y));
            let open = || {
                CostGrid::new(terrain.costs.width(), terrain.costs.height())
                    .expect("the map has that size")
            };
            let layer = match obstacle.is_footprint() {
                true => self.footprints.get_or_insert_with(open),
                false => &mut self.built,
            };
            cells([low, high]).for_each(|cell| layer.set(cell, obstacle.cost));
            if !obstacle.is_footprint() {
                self.surfaces.paint(&self.costs, [low, high], Some(obstacle));
            }
        }
        for cell in cells(block) {
            let (old, new) = (self.costs.cost(cell), self.cost_of(cell));
            self.rough_cells += usize::from(new != CostGrid::OPEN);
            self.rough_cells -= usize::from(old != CostGrid::OPEN);
            self.costs.set(cell, new);
        }
    }

    #[inline]
    fn is_footprint(&self, cell: Cell) -> bool {
        self.footprints.as_ref().is_some_and(|footprints| footprints.is_wall(cell))
    }

    fn cost_of(&self, cell: Cell) -> u8 {
        let (Vec2 { x: cosine, y: sine }, cost) = (self.max_slope, self.built.cost(cell));
        match &self.heights {
            _ if self.is_footprint(cell) || self.is_closed_to_all(cell) => CostGrid::WALL,
            // A slope that is on the limit must not fail by rounding.
            Some(heights) if heights.rise(cell) * max(0.0, cosine) > 1.0001 * self.cell * sine => {
                CostGrid::WALL
            }
            Some(heights) if heights.of(cell) < self.kill_height => cost.max(CostGrid::WALL - 1),
            _ => cost,
        }
    }
}

/// Every cell from one corner of a block to the other.
pub(crate) fn cells([low, high]: [Cell; 2]) -> impl Iterator<Item = Cell> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| Cell::new(x, y)))
}
