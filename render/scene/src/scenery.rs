//! The map as ground, walls, boulders and trees, and the fog over it.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Vec2, Vec3, vec2, vec3};
use throng_battle::rules::GroundType;
use throng_battle::rules::Rules;
use throng_battle::{MapReport, View};
use throng_ecs::World;
use throng_flow::{Cell, CostGrid};
use throng_math::{Purpose, Random};
use throng_render::model::Image;
use throng_render::{BatchId, Batches, Fog, Frame, Ground, Instance};

use crate::appearance::ModelCache;

const SCATTER: Purpose = Purpose::new("scene::scatter");
/// A clump of walls that spans no more cells than this each way is drawn as boulders or trees.
const CLUMP: u32 = 4;
/// Past this many cells of wall, only cells beside open ground get a block, and at most this many.
const MAX_BLOCKS: usize = 1 << 20;
/// The depth in metres of the forest round the map.
const FOREST_DEPTH: f32 = 70.0;
const MAX_FOREST_TREES: f32 = 6000.0;

const ROAD: [u8; 4] = [190, 170, 126, 255];
const DEEP_WATER: [u8; 4] = [36, 72, 104, 255];

pub(crate) fn ground(map: &MapReport<'_>, rules: &Rules) -> Ground {
    let (costs, floor) = (map.costs(), rules.kill_height.unwrap_or(f32::MIN));
    let (sine, cosine) = rules.map.max_slope.to_radians().sin_cos();
    let is_steep =
        |cell| map.heights().is_some_and(|it| it.rise(cell) * cosine > rules.map.cell * sine);
    let paint = Image::from_fn([costs.width(), costs.height()], |x, y| {
        let cell = Cell::new(x, y);
        match costs.cost(cell) {
            _ if map.is_built(cell) => [96, 94, 84, 200],
            CostGrid::WALL if is_steep(cell) => [128, 120, 108, 255],
            _ if map.ground(cell).is_some() => colour_of(map.ground(cell)),
            // A rigid body blocks this cell, and is drawn separately.
            CostGrid::WALL => [0; 4],
            _ if map.heights().is_some_and(|it| it.of(cell) < floor) => DEEP_WATER,
            0 => ROAD,
            cost => [98, 78, 54, ((f32::from(cost).log2() * 80.0) as u8).min(240)],
        }
    });
    let heights = map.heights().map_or(Vec::new(), |it| it.heights().to_vec());
    Ground::new(rules.map.cell, paint, heights)
}

fn colour_of(ground: Option<GroundType>) -> [u8; 4] {
    match ground {
        Some(GroundType::Road) => ROAD,
        Some(GroundType::Wood) => [38, 66, 34, 220],
        Some(GroundType::Marsh) => [78, 96, 72, 235],
        Some(GroundType::ShallowWater) => [84, 132, 150, 255],
        _ => DEEP_WATER,
    }
}

/// Whether the viewer can see a point. With no view, there is no fog.
pub(crate) fn is_visible(view: Option<&View<'_>>, point: Vec3) -> bool {
    view.is_none_or(|view| view.is_visible(point.truncate()))
}

pub(crate) fn fog(view: &View<'_>) -> Option<Arc<Fog>> {
    let cell = view.fog_cell()?;
    let size = (view.extent() / cell).ceil().to_array().map(|it| it as u32);
    let veil = Image::from_fn(size, |x, y| {
        let middle = (vec2(x as f32, y as f32) + 0.5) * cell;
        let shade = || if view.is_explored(middle) { 130 } else { 210 };
        [0, 0, 0, if view.is_visible(middle) { 0 } else { shade() }]
    });
    Some(Arc::new(Fog::new(cell, veil)))
}

pub(crate) fn props(
    map: &MapReport<'_>,
    ground: &Ground,
    rules: &Rules,
    models: &mut ModelCache,
) -> Frame {
    let (cell, height, mut batches) = (ground.cell(), rules.map.wall_height, Batches::new());
    let mut batch = |name: &str, scale: Vec3| {
        let mut appearance = models.fitted(name, 1.0);
        (appearance.surface.scale, appearance.surface.varies_in_size) = (scale, name != "wall");
        batches.batch(&appearance.model, appearance.surface)
    };
    let wall = batch("wall", vec3(cell, cell, height));
    let rock = batch("rock", vec3(1.25 * cell, 1.25 * cell, height.min(1.3 * cell)));
    let trees = [batch("pine", Vec3::ONE), batch("oak", Vec3::ONE)];

    let mut world = World::new();
    let on_ground = |point: Vec2| point.extend(ground.height_at(point));
    let scatter = |batch: BatchId, point: Vec2, random: &mut Random| {
        let mut prop =
            Instance::new(on_ground(point), Vec2::from_angle(TAU * random.fraction()).extend(0.0));
        prop.scale = 0.75 + 0.5 * random.fraction();
        (batch, prop)
    };
    let (blocks, clumps) = classify_walls(map);
    let middle = |at: Cell| (vec2(at.x as f32, at.y as f32) + 0.5) * cell;
    let block = |&at: &Cell| (wall, Instance::new(on_ground(middle(at)), Vec3::X));
    world.spawn_batch(blocks.iter().map(block));
    for clump in clumps {
        let mut random = Random::new(0, clump[0].x.into(), clump[0].y.into(), SCATTER);
        let tree = (cell >= 1.5 && random.below(3) == 0).then(|| trees[random.below(2) as usize]);
        let batch = tree.unwrap_or(rock);
        world.spawn_batch(clump.iter().map(|&at| scatter(batch, middle(at), &mut random)));
    }
    let mut random = Random::new(0, 0, 0, SCATTER);
    for point in forest(ground.extent(), &mut random) {
        world.spawn(scatter(trees[usize::from(random.below(4) == 0)], point, &mut random));
    }
    batches.fill::<(&BatchId, &Instance)>(&mut world.query(), |_, (&batch, &prop), _| {
        Some((batch, prop))
    });
    batches.publish(0, rules.tick_rate)
}

/// Flood-fills the walls. Returns the cells to draw as masonry, and the clumps to draw as boulders or trees.
fn classify_walls(map: &MapReport<'_>) -> (Vec<Cell>, Vec<Vec<Cell>>) {
    let costs = map.costs();
    let neighbours = |Cell { x, y }: Cell| {
        let steps = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
        steps.into_iter().map(|(x, y)| Cell::new(x, y)).filter(|&it| costs.contains(it))
    };
    let mut is_unvisited: Vec<bool> = costs.cells().map(|cell| map.is_built(cell)).collect();
    let is_over_limit = is_unvisited.iter().filter(|&&it| it).count() > MAX_BLOCKS;
    let mut take =
        |at: &Cell| std::mem::take(&mut is_unvisited[(at.y * costs.width() + at.x) as usize]);
    let (mut blocks, mut clumps, mut total) = (Vec::new(), Vec::new(), 0);
    for first in costs.cells() {
        if total >= MAX_BLOCKS || !take(&first) {
            continue;
        }
        let (mut group, mut next) = (vec![first], 0);
        while let Some(&cell) = group.get(next) {
            group.extend(neighbours(cell).filter(&mut take));
            next += 1;
        }
        let is_clump = group.iter().all(|it| it.x.abs_diff(first.x).max(it.y - first.y) < CLUMP);
        group.retain(|&cell| !is_over_limit || neighbours(cell).any(|it| !map.is_built(it)));
        group.truncate(MAX_BLOCKS - total);
        total += group.len();
        if is_clump && !group.is_empty() { clumps.push(group) } else { blocks.extend(group) }
    }
    // Neighbours share a page, and are culled together.
    blocks.sort_by_key(|cell| (cell.y / 8, cell.x / 8));
    (blocks, clumps)
}

/// Positions for trees beyond the map's edges, in a band with a ragged outline.
fn forest(extent: Vec2, random: &mut Random) -> Vec<Vec2> {
    let depth = FOREST_DEPTH;
    let spacing =
        (2.0 * depth * (extent.element_sum() + 2.0 * depth) / MAX_FOREST_TREES).sqrt().max(4.5);
    let [columns, rows] = ((extent + 2.0 * depth) / spacing).to_array().map(|it| it as u32);
    let places = (0..rows).flat_map(|y| (0..columns).map(move |x| vec2(x as f32, y as f32)));
    let places =
        places.map(|it| (it + vec2(random.fraction(), random.fraction())) * spacing - depth);
    let is_wooded = |point: &Vec2| {
        let beyond = point.distance(point.clamp(Vec2::ZERO, extent));
        let ripple = (point.x * 0.11 + 2.0 * (point.y * 0.05).sin()).sin() + (point.y * 0.13).sin();
        (7.0 + 2.5 * ripple..depth * (0.75 + 0.12 * ripple)).contains(&beyond)
    };
    places.filter(is_wooded).collect()
}
