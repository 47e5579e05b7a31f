//! A navigator with its ledger, a walker, and maps to try them on.

use throng_crowd::Walls;
use throng_flow::{Cell, CostGrid, FieldId, Ledger, Navigator, Way, generate};
use throng_math::{Purpose, Random, Vec2};

/// The width of a cell, and of a walker's step, in metres.
const CELL: f32 = 2.0;
const STEP: f32 = 0.2;

/// Navigation for one class.
pub struct Rig {
    pub costs: CostGrid,
    pub navigator: Navigator,
    pub ledger: Ledger,
    radius: f32,
    walls: Walls,
}

/// Where a walker went, in cells.
pub struct Walk {
    pub points: Vec<Vec2>,
    /// What it was told last. It is `Toward` only if the walker never stopped.
    pub end: Way,
}

impl Walk {
    pub fn last_cell(&self) -> Cell {
        cell_of(self.points[self.points.len() - 1])
    }

    /// The length, on to the centre of the last cell.
    pub fn length(&self) -> f32 {
        let last = self.points[self.points.len() - 1];
        let steps: f64 = self.points.windows(2).map(|it| f64::from(it[0].distance(it[1]))).sum();
        steps as f32 + last.distance(centre(self.last_cell()))
    }
}

impl Rig {
    pub fn new(costs: &CostGrid, radius: f32) -> Self {
        let navigator = Navigator::new(costs.clone(), &[Navigator::class_key(radius)]);
        let (ledger, walls) = (Ledger::default(), walls_of(costs));
        Self { costs: costs.clone(), navigator, ledger, radius, walls }
    }

    pub fn set_costs(&mut self, low: Cell, high: Cell, cost: u8) {
        for cell in rectangle(low, high) {
            self.costs.set(cell, cost);
            self.navigator.set_cost(cell, cost);
        }
        self.ledger.costs_changed(low, high);
        self.walls = walls_of(&self.costs);
    }

    /// One tick in which each unit asks its way.
    pub fn tick(&mut self, units: &[(FieldId, Vec2)], budget: u32) -> Vec<Way> {
        self.navigator.update(&mut self.ledger, budget);
        let ways = units.iter().map(|&(field, point)| self.navigator.way(field, point)).collect();
        self.navigator.note_use(&mut self.ledger);
        ways
    }

    /// The way from a point, once its tile is up to date.
    pub fn way(&mut self, field: FieldId, point: Vec2) -> Way {
        self.tick(&[(field, point)], u32::MAX);
        self.tick(&[(field, point)], u32::MAX)[0]
    }

    /// Follows a field, sliding along walls, for at most a length.
    pub fn walk(&mut self, field: FieldId, from: Vec2, most: f32) -> Walk {
        let mut walk = Walk { points: vec![from], end: self.way(field, from) };
        let mut point = from;
        while let Way::Toward { direction, .. } = walk.end
            && (walk.points.len() as f32) < most * CELL / STEP
        {
            assert!((direction.length() - 1.0).abs() < 1e-4, "{direction} at {point}");
            let (from, radius) = (point * CELL, self.radius * CELL);
            point = self.walls.slide(from, from + direction * STEP, radius) / CELL;
            walk.points.push(point);
            walk.end = match self.tick(&[(field, point)], u32::MAX)[0] {
                Way::Pending => self.way(field, point),
                way => way,
            };
        }
        walk
    }

    /// The map with a wall wherever the class, at the cell's centre, would overlap one.
    pub fn room(&self) -> CostGrid {
        let mut room = self.costs.clone();
        let is_tight = |&cell: &Cell| !self.walls.fits(centre(cell) * CELL, self.radius * CELL);
        self.costs.cells().filter(is_tight).for_each(|cell| room.set(cell, CostGrid::WALL));
        room
    }
}

fn walls_of(costs: &CostGrid) -> Walls {
    Walls::new(costs.width(), costs.height(), CELL, |x, y| costs.is_wall(Cell::new(x, y)))
}

pub fn centre(cell: Cell) -> Vec2 {
    Vec2::new(cell.x as f32, cell.y as f32) + 0.5
}

pub fn cell_of(point: Vec2) -> Cell {
    Cell::new(point.x as u32, point.y as u32)
}

pub fn rectangle(low: Cell, high: Cell) -> impl Iterator<Item = Cell> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| Cell::new(x, y)))
}

/// Open ground with walls over some rectangles, each given as left, top, right and bottom.
pub fn map_with(width: u32, height: u32, walls: &[[u32; 4]]) -> CostGrid {
    let mut costs = CostGrid::new(width, height).unwrap();
    for &[left, top, right, bottom] in walls {
        let cells = rectangle(Cell::new(left, top), Cell::new(right, bottom));
        cells.for_each(|cell| costs.set(cell, CostGrid::WALL));
    }
    costs
}

pub fn random(seed: u64) -> Random {
    Random::new(seed, 0, 0, Purpose::new("tests::navigation"))
}

pub fn any_cell(costs: &CostGrid, random: &mut Random) -> Cell {
    Cell::new(random.below(costs.width()), random.below(costs.height()))
}

/// A few tiles of rooms, specks, slabs and sealed yards. With `has_costs`, mud and roads too.
pub fn any_map(random: &mut Random, has_costs: bool) -> CostGrid {
    let mut costs = CostGrid::new(20 + random.below(130), 20 + random.below(130)).unwrap();

    for _ in 0..random.below(24) {
        let low = any_cell(&costs, random);
        let [long, short] = [random.below(60), random.below(12)];
        let (dx, dy) = if random.below(2) == 0 { (long, short) } else { (short, long) };
        let cost = if has_costs && random.below(3) > 0 { any_cost(random) } else { CostGrid::WALL };
        rectangle(low, Cell::new(low.x + dx, low.y + dy)).for_each(|cell| costs.set(cell, cost));
    }
    if random.below(3) == 0 {
        generate::rooms(&mut costs, 8 + random.below(30), 1 + random.below(7), random.bits());
    }
    let specks = [0.0, 0.0, 0.005, 0.03, 0.1, 0.35][random.below(6) as usize];
    for cell in costs.cells().filter(|_| random.fraction() < specks) {
        costs.set(cell, CostGrid::WALL);
    }
    costs
}

/// Like `any_map`, but some have costs, and some of those a different cost in every cell.
pub fn any_rough_map(random: &mut Random) -> CostGrid {
    let kind = random.below(5);
    let mut costs = any_map(random, kind > 1);
    for cell in costs.cells() {
        if kind == 4 && !costs.is_wall(cell) {
            costs.set(cell, any_cost(random));
        }
    }
    costs
}

fn any_cost(random: &mut Random) -> u8 {
    [0, 1, 2, 3, 9, 60, 254][random.below(7) as usize]
}
