//! Finds each unit a place to start: clear of walls, and of the units placed before it.

use throng_crowd::Grid;
use throng_flow::{Cell, Regions};
use throng_math::{Purpose, Random, Vec2, max, min};

use crate::rules::{Area, ArmyRules, Rules};
use crate::terrain::Terrain;

/// Each unit is given this many times its radius. The spare room is used up by a random offset.
const ELBOW_ROOM: f32 = 1.06;
/// An area that needs more lattice points than this for each unit is mostly wall, and is left.
const MAX_TRIES_PER_UNIT: f32 = 256.0;

/// The positions of each army's units, or the number of the first army that does not fit.
pub(crate) fn place(rules: &Rules, terrain: &Terrain) -> Result<Vec<Vec<Vec2>>, usize> {
    const DEPLOY: Purpose = Purpose::new("battle::deploy");
    let free_cells = terrain.costs.cells().filter(|&cell| !terrain.costs.is_wall(cell)).count();
    let mut room = free_cells as f32 * terrain.cell * terrain.cell;
    let mut ground = Ground::new(terrain, rules.greatest(|kind| kind.radius));
    let (regions, mut armies) = (Regions::new(&terrain.costs), Vec::new());
    for (number, army) in rules.armies.iter().enumerate() {
        let (radius, count) = (rules[army.kind].radius, army.count as usize);
        room -= army.count as f32 * 4.0 * radius * radius;
        if room < 0.0 {
            return Err(number);
        }
        let bounds = terrain.bounds();
        let area = Area { low: bounds.clamp(army.area.low), high: bounds.clamp(army.area.high) };
        let mut places = ground.fill(area, &parts(army, area), radius, count);
        let mut random = Random::new(rules.seed, 0, number as u64, DEPLOY);
        thin_out(&mut places, count, &mut random);
        ground.take(&places, radius);
        // Ground that the area is joined to comes first, so that none start sealed off.
        let (rest, home) = (count - places.len(), terrain.region_near(&regions, area.centre()));
        let around = (ground.spread(area, radius, rest, |cell| regions.of(cell) == home))
            .or_else(|| ground.spread(area, radius, rest, |_| true))
            .ok_or(number)?;
        ground.take(&around, radius);
        places.extend(around);
        for place in &mut places {
            *place += random.direction() * (0.9 * (ELBOW_ROOM - 1.0) * radius * random.fraction());
        }
        armies.push(places);
    }
    Ok(armies)
}

/// Keeps at most `count`, chosen at random: any pattern would favour one flank.
fn thin_out(places: &mut Vec<Vec2>, count: usize, random: &mut Random) {
    let (mut wanted, mut left) = (count as u32, places.len() as u32);
    places.retain(|_| {
        let keep = random.below(left) < wanted;
        (wanted, left) = (wanted - u32::from(keep), left - 1);
        keep
    });
}

/// The army's stripes within `area`, or all of it.
fn parts(army: &ArmyRules, area: Area) -> Vec<Area> {
    let Some(stripes) = army.stripes else { return vec![area] };
    let origin = army.area.low.x + stripes.offset;
    let first = max(0.0, ((area.low.x - origin) / stripes.period).floor()) as u32;
    (first..)
        .map(|number| origin + number as f32 * stripes.period)
        .take_while(|&left| left < area.high.x)
        .map(|left| Area {
            low: area.clamp(Vec2::new(left, area.low.y)),
            high: area.clamp(Vec2::new(left + stripes.width, area.high.y)),
        })
        .filter(|stripe| stripe.size().x > 0.0)
        .collect()
}

/// The map and the units placed on it so far.
struct Ground<'t> {
    terrain: &'t Terrain,
    largest_radius: f32,
    taken: Vec<(Vec2, f32)>,
    /// The part of `taken` that is near the area being searched, and its index.
    near: Vec<(Vec2, f32)>,
    grid: Grid,
}

impl<'t> Ground<'t> {
    fn new(terrain: &'t Terrain, largest_radius: f32) -> Self {
        let grid = Grid::new(terrain.walls.extent(), 2.0 * largest_radius);
        Self { terrain, largest_radius, taken: Vec::new(), near: Vec::new(), grid }
    }

    fn take(&mut self, places: &[Vec2], radius: f32) {
        self.taken.extend(places.iter().map(|&place| (place, radius)));
    }

    /// At least `count` places in `parts` of `area`, as far apart as they can be, or all that fit.
    fn fill(&mut self, area: Area, parts: &[Area], radius: f32, count: usize) -> Vec<Vec2> {
        if count == 0 {
            return Vec::new();
        }
        self.look_at(area);
        let surface: f32 = parts.iter().map(|part| part.size().element_product()).sum();
        let length: f32 = parts.iter().map(|part| max(part.size().x, part.size().y)).sum();
        let spacing_for = |points: f32| max((surface / points).sqrt(), length / points);
        let tightest =
            max(2.0 * ELBOW_ROOM * radius, spacing_for(MAX_TRIES_PER_UNIT * count as f32));
        let mut spacing = spacing_for(count as f32);
        loop {
            spacing = max(spacing, tightest);
            let points = parts.iter().flat_map(|&part| lattice(part, spacing));
            let places: Vec<Vec2> = points.filter(|&point| self.is_free(point, radius)).collect();
            if places.len() >= count || spacing == tightest {
                return places;
            }
            spacing *= (places.len() as f32 / count as f32).sqrt().clamp(0.5, 0.98);
        }
    }

    /// The `count` free places in `allowed` cells nearest to `area`; `None` if there are too few.
    fn spread(
        &mut self,
        area: Area,
        radius: f32,
        count: usize,
        allowed: impl Fn(Cell) -> bool,
    ) -> Option<Vec<Vec2>> {
        if count == 0 {
            return Some(Vec::new());
        }
        let (terrain, spacing) = (self.terrain, 2.0 * ELBOW_ROOM * radius);
        let distance = |point: Vec2| point.distance(area.clamp(point));
        let mut margin = terrain.cell + spacing * (count as f32).sqrt();
        loop {
            self.look_at(area.grow(margin + 2.0 * terrain.cell));
            let mut places = Vec::new();
            let mut far_enough = f32::INFINITY;
            for (away, cell) in
                cells_around(terrain, area, margin).into_iter().filter(|it| allowed(it.1))
            {
                if away > far_enough {
                    break;
                }
                let points = shared_lattice(terrain.area_of(cell), spacing);
                places.extend(points.filter(|&point| self.is_free(point, radius)));
                if places.len() >= count {
                    // Cells a little farther may still hold places that are nearer.
                    far_enough = min(far_enough, away + 1.5 * terrain.cell);
                }
            }
            if places.len() >= count {
                places.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                places.truncate(count);
                return Some(places);
            } else if margin > terrain.walls.extent().length() {
                return None;
            }
            margin *= 2.0;
        }
    }

    /// Gets `is_free` ready for points in this area.
    fn look_at(&mut self, area: Area) {
        let area = area.grow(2.0 * ELBOW_ROOM * self.largest_radius);
        self.near.clear();
        self.near.extend(self.taken.iter().filter(|(place, _)| area.clamp(*place) == *place));
        self.grid.build(&self.near.iter().map(|&(place, _)| place).collect::<Vec<_>>());
    }

    fn is_free(&self, point: Vec2, radius: f32) -> bool {
        let mut free = self.terrain.walls.fits(point, ELBOW_ROOM * radius);
        self.grid.within(point, ELBOW_ROOM * (radius + self.largest_radius), |other| {
            let (place, their_radius) = self.near[other];
            free &= point.distance(place) >= ELBOW_ROOM * (radius + their_radius);
        });
        free
    }
}

/// Points that cover an area evenly, no nearer to each other than `spacing`.
fn lattice(area: Area, spacing: f32) -> impl Iterator<Item = Vec2> {
    let counts = (area.size() / spacing).floor().map(|count| max(count, 1.0));
    let step = area.size() / counts;
    let point = move |x: u32, y: u32| area.low + (Vec2::new(x as f32, y as f32) + 0.5) * step;
    (0..counts.y as u32).flat_map(move |y| (0..counts.x as u32).map(move |x| point(x, y)))
}

/// The points in an area of the one lattice that covers the whole map.
fn shared_lattice(area: Area, spacing: f32) -> impl Iterator<Item = Vec2> {
    let [first, end] = [area.low, area.high].map(|corner| (corner / spacing - 0.51).ceil());
    let point = move |x: u32, y: u32| (Vec2::new(x as f32, y as f32) + 0.51) * spacing;
    (first.y as u32..end.y as u32)
        .flat_map(move |y| (first.x as u32..end.x as u32).map(move |x| point(x, y)))
}

/// The free cells within `margin` of an area, with their distances, nearest first.
fn cells_around(terrain: &Terrain, area: Area, margin: f32) -> Vec<(f32, Cell)> {
    let (first, last) = (terrain.cell_at(area.low - margin), terrain.cell_at(area.high + margin));
    let measure = |cell: Cell| {
        let nearest = terrain.area_of(cell).clamp(area.centre());
        (nearest.distance(area.clamp(nearest)), cell)
    };
    let mut cells: Vec<_> = (first.y..=last.y)
        .flat_map(|y| (first.x..=last.x).map(move |x| Cell::new(x, y)))
        .filter(|&cell| !terrain.costs.is_wall(cell))
        .map(measure)
        .filter(|&(away, _)| away <= margin)
        .collect();
    cells.sort_by(|a, b| a.0.total_cmp(&b.0));
    cells
}
