//! Finds each unit a place to start: clear of walls, and of the units placed before it.

use throng_crowd::{Body, Gait, Simd, Space, Walls};
use throng_flow::{Cell, Regions};
use throng_math::{Random, Vec2, max, min};

use super::buckets::Buckets;
use crate::map::{Ground, cells};
use crate::rules::{Area, Stripes};
use crate::state::{Deployment, Kind, LEAST_REGIMENT, Roster};

/// Each unit is given this many times its radius. The spare room is used up by a random offset.
const CLEARANCE: f32 = 1.06;
/// Units of speed 0 only touch, and do not overlap, at this share of their radii.
const TOUCHING: f32 = 0.99;
/// An area that needs more lattice points than this for each unit is mostly wall, and is not searched further.
const MAX_TRIES_PER_UNIT: f32 = 256.0;

/// An area is crowded if there is no room within this many radii of it.
const CROWD_MARGIN: f32 = 8.0;
/// A crowd makes no room once the squares round its bodies cover the ground this many times.
const MAX_PACKING: f32 = 1.3;
/// Fewer bodies than this are quicker to test one by one than to index.
const WORTH_AN_INDEX: usize = 64;

/// The first deployment that, with the earlier ones, surely cannot fit on the map. This is a quick test by area.
pub(crate) fn first_too_large(
    deployments: &[Deployment],
    roster: &Roster,
    ground: &Ground,
) -> Option<usize> {
    let free_cells = ground.costs.cells().filter(|&cell| !ground.costs.is_wall(cell)).count();
    let mut room = free_cells as f32 * ground.cell * ground.cell;
    deployments.iter().position(|deployment| {
        let radius = roster[deployment.params.kind].gait.radius;
        room -= deployment.count as f32 * 4.0 * radius * radius;
        room < 0.0
    })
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

/// The stripes of `whole` that are within `area`. With no stripes, all of `area`.
fn parts(whole: Area, stripes: Option<Stripes>, area: Area) -> Vec<Area> {
    let Some(stripes) = stripes else { return vec![area] };
    let origin = whole.low.x + stripes.offset;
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
pub(crate) struct Placer<'a> {
    roster: &'a Roster,
    ground: &'a Ground,
    /// Those of the type that is being placed.
    walls: &'a Walls,
    layer: usize,
    largest_radius: f32,
    placed: Buckets,
    /// The part of `placed` that is near the area being searched, and its spatial index.
    near: Vec<Body>,
    space: Space,
    /// Whether the battle is under way, and whether the units that are being placed may stand among others that can move.
    is_under_way: bool,
    joins_crowd: bool,
}

impl<'a> Placer<'a> {
    pub fn new(roster: &'a Roster, ground: &'a Ground, is_under_way: bool) -> Self {
        let largest_radius = roster.kinds.iter().map(|kind| kind.gait.radius).fold(0.0, max);
        let space = Space::new(ground.bounds().high, &roster.gaits(), Simd::OFF);
        Self {
            roster,
            ground,
            walls: &ground.walls,
            layer: 0,
            largest_radius,
            placed: Buckets::new(ground.bounds().high),
            near: Vec::new(),
            space,
            is_under_way,
            joins_crowd: false,
        }
    }

    pub fn take(&mut self, places: &[Vec2], kind: Kind) {
        places.iter().for_each(|&position| self.placed.add(Body::new(position, kind.0, 0)));
    }

    /// Places for `count` units in an area or as near to it as can be; fewer if the map is full.
    pub fn place(
        &mut self,
        kind: Kind,
        count: usize,
        whole: Area,
        stripes: Option<Stripes>,
        random: &mut Random,
    ) -> Vec<Vec2> {
        let (ground, radius) = (self.ground, self.roster[kind].gait.radius);
        let area =
            Area { low: ground.bounds().clamp(whole.low), high: ground.bounds().clamp(whole.high) };
        let rules = &self.roster[kind];
        (self.walls, self.layer) = (ground.walls_for(rules), rules.layer);
        if rules.gait.inverse_mass == 0.0
            && count == 1
            && self.has_room_for_fixture(area.centre(), radius)
        {
            self.take(&[area.centre()], kind);
            return vec![area.centre()];
        }
        // A few who are sent into the thick of a crowd would otherwise start at its edge, after a search of all of it.
        self.joins_crowd = false;
        self.joins_crowd = self.is_under_way
            && count < LEAST_REGIMENT as usize
            && self.is_crowded(area, radius, count);
        let mut places = self.fill(area, &parts(whole, stripes, area), radius, count);
        thin_out(&mut places, count, random);
        self.take(&places, kind);
        if places.len() < count {
            // Ground that the area is joined to comes first, so that no unit starts sealed off.
            let (rest, home) = (count - places.len(), self.walls.nearest_free(area.centre(), 0.0));
            let mut around = self.spread(area, radius, rest, home);
            if around.len() < rest {
                around = self.spread(area, radius, rest, None);
            }
            self.take(&around, kind);
            places.extend(around);
        }
        for place in places.iter_mut().filter(|_| rules.gait.inverse_mass > 0.0) {
            *place += random.direction() * (0.9 * (CLEARANCE - 1.0) * radius * random.fraction());
        }
        places
    }

    /// Whether there is no room for `count` in an area or just round it, but the crowd there can make some.
    fn is_crowded(&mut self, area: Area, radius: f32, count: usize) -> bool {
        let around = area.grow(CROWD_MARGIN * radius);
        if self.fill(around, &[around], radius, count).len() >= count {
            return false;
        }
        let within = self.near.iter().filter(|body| around.contains(body.position));
        let taken: f32 = within
            .map(|body| self.roster[Kind(body.gait)].gait.radius)
            .map(|it| 4.0 * it * it)
            .sum();
        taken < MAX_PACKING * around.size().element_product()
    }

    /// At least `count` places in `parts` of `area`, as far apart as they can be, or all that fit.
    fn fill(&mut self, area: Area, parts: &[Area], radius: f32, count: usize) -> Vec<Vec2> {
        if count == 0 {
            return Vec::new();
        }
        self.index_area(area);
        let surface: f32 = parts.iter().map(|part| part.size().element_product()).sum();
        let length: f32 = parts.iter().map(|part| max(part.size().x, part.size().y)).sum();
        let spacing_for = |points: f32| max((surface / points).sqrt(), length / points);
        let tightest =
            max(2.0 * CLEARANCE * radius, spacing_for(MAX_TRIES_PER_UNIT * count as f32));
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

    /// The `count` free places nearest to `area`, or all that there are. With `home`, only places
    /// that can be walked to from there.
    fn spread(&mut self, area: Area, radius: f32, count: usize, home: Option<Vec2>) -> Vec<Vec2> {
        let (ground, spacing) = (self.ground, 2.0 * CLEARANCE * radius);
        let distance = |point: Vec2| point.distance(area.clamp(point));
        let mut margin = ground.cell + spacing * (count as f32).sqrt();
        loop {
            self.index_area(area.grow(margin + 2.0 * ground.cell));
            let mut places = Vec::new();
            let mut far_enough = f32::INFINITY;
            for (away, cell) in cells_around(ground, self.layer, area, margin, home) {
                if away > far_enough {
                    break;
                }
                let points = shared_lattice(ground.area_of(cell), spacing);
                places.extend(points.filter(|&point| self.is_free(point, radius)));
                if places.len() >= count {
                    // Cells a little farther may still hold places that are nearer.
                    far_enough = min(far_enough, away + 1.5 * ground.cell);
                }
            }
            if places.len() >= count || margin > ground.bounds().high.length() {
                places.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                places.truncate(count);
                return places;
            }
            margin *= 2.0;
        }
    }

    /// Gets `is_free` ready for points in this area.
    fn index_area(&mut self, area: Area) {
        let area = area.grow(2.0 * CLEARANCE * self.largest_radius);
        self.placed.find(area, &mut self.near);
        if self.joins_crowd {
            self.near.retain(|body| self.roster[Kind(body.gait)].gait.inverse_mass == 0.0);
        }
        if self.near.len() >= WORTH_AN_INDEX {
            self.space.build(&self.near);
        }
    }

    /// Whether each body whose edge is within `reach` of a point passes a test. Others may be tested too.
    #[inline]
    fn all_near(&self, point: Vec2, reach: f32, passes: impl Fn(f32, &Gait) -> bool) -> bool {
        let passes =
            |body: &Body| passes(point.distance(body.position), &self.roster[Kind(body.gait)].gait);
        if self.near.len() < WORTH_AN_INDEX {
            return self.near.iter().all(passes);
        }
        let mut all = true;
        self.space.touching(point, reach, |other| all &= passes(&self.near[other]));
        all
    }

    /// Whether a unit of speed 0 can stand exactly here. It may touch walls and its like, and pushes other units aside.
    fn has_room_for_fixture(&mut self, point: Vec2, radius: f32) -> bool {
        self.index_area(Area::at(point));
        let is_clear = |distance, other: &Gait| {
            other.inverse_mass > 0.0 || distance >= TOUCHING * (radius + other.radius)
        };
        self.ground.walls.fits(point, TOUCHING * radius) && self.all_near(point, radius, is_clear)
    }

    fn is_free(&self, point: Vec2, radius: f32) -> bool {
        let reach = CLEARANCE * radius + (CLEARANCE - 1.0) * self.largest_radius;
        self.walls.fits(point, CLEARANCE * radius)
            && self.all_near(point, reach, |distance, other| {
                distance >= CLEARANCE * (radius + other.radius)
            })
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
fn cells_around(
    ground: &Ground,
    layer: usize,
    area: Area,
    margin: f32,
    home: Option<Vec2>,
) -> Vec<(f32, Cell)> {
    let (first, last) = (ground.cell_at(area.low - margin), ground.cell_at(area.high + margin));
    let measure = |cell: Cell| {
        let nearest = ground.area_of(cell).clamp(area.centre());
        (nearest.distance(area.clamp(nearest)), cell)
    };
    // A flood of the whole map would take a second on the largest.
    let window = ground.window(layer, [first, last]);
    let (regions, local) = (Regions::new(&window), |cell: Cell| {
        Cell::new(cell.x.wrapping_sub(first.x), cell.y.wrapping_sub(first.y))
    });
    let home = home.map(|home| regions.of(local(ground.cell_at(home))));
    let mut found: Vec<_> = cells([first, last])
        .filter(|&cell| {
            regions
                .of(local(cell))
                .is_some_and(|region| home.is_none_or(|home| home == Some(region)))
        })
        .map(measure)
        .filter(|&(away, _)| away <= margin)
        .collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found
}
