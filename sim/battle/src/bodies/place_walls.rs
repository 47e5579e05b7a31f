//! Makes the map's walls solid to bodies.
//!
//! The map is cut into square *tiles*. Only a tile that a dynamic body is near is *solid*: its walls are static boxes,
//! each an entity. So the cost follows the bodies, and not the size of the map. A tile becomes solid before the step in
//! which a body could reach it, and stays so until a survey finds no dynamic body near.
//!
//! The list of tiles and the boxes are ordinary state, so a restore has nothing to rebuild.

use std::collections::BTreeSet;

use throng_ecs::{Commands, Encode, Entity, Fragment, Resource, World};
use throng_flow::Cell;
use throng_math::{Vec3, min};
use throng_physics::destruction::BreakEvents;
use throng_physics::fracture::Bounds;
use throng_physics::{
    Activity, Body, BodySetup, Forces, Motion, Pose, Shape, Subset, Usage, Velocity, add_setup,
    bounding_box, mass_properties,
};
use throng_sim::Time;
use twox_hash::XxHash3_64;

use super::block_ways::is_survey_due;
use super::wall_boxes::{WallBox, cover};
use super::{GROUND, solid};
use crate::map::{Ground, cells};
use crate::rules::Area;
use crate::state::Roster;

/// The side of a tile, in cells.
const TILE: u32 = 16;
/// Walls are solid this many metres past where a body's own speed can take it, as another body may push it.
const MARGIN: f32 = 2.0;
/// The solver lets no body go faster, in metres a second.
const TOP_SPEED: f32 = 400.0;
/// Each box is a cube of this side, scaled. It keeps the scale of any wall within the limits of a body.
const CUBE: f32 = 32.0;

/// A tile's column and row.
type Tile = [u32; 2];

#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::WallTiles")]
pub(super) struct WallTiles {
    /// The solid tiles, sorted.
    solid: Vec<Tile>,
    /// A hash of the obstacles that their boxes were made for.
    obstacles: u64,
}

/// The fragment of one box.
#[derive(Clone, Copy, Debug, Fragment)]
#[channel(sim, name = "battle::Wall")]
struct Wall(WallBox);

pub(crate) fn run(world: &World, commands: &mut Commands) {
    let (ground, roster) = (world.resource::<Ground>(), world.resource::<Roster>());
    let (wall_height, tiles) =
        (roster.rules.map.wall_height, &mut *world.resource_mut::<WallTiles>());
    if wall_height == 0.0 || (tiles.solid.is_empty() && !ground.walls.has_obstacles()) {
        return;
    }
    let digest = obstacle_digest(&ground);
    let has_changed = std::mem::replace(&mut tiles.obstacles, digest) != digest;
    let is_survey = has_changed || is_survey_due(world);
    let mut wanted = tiles_in_reach(world, &ground, 1.0 / roster.rate(), is_survey);
    let is_solid = |tile: &Tile| tiles.solid.binary_search(tile).is_ok();
    if !has_changed
        && wanted.iter().all(is_solid)
        && (!is_survey || wanted.len() == tiles.solid.len())
    {
        return;
    }
    if !is_survey {
        wanted.extend(&tiles.solid);
    }

    // A box that is still right is kept, so that the bodies on it sleep on.
    let is_stale = |tile: &Tile| has_changed || !is_solid(tile);
    let blocks = wanted.iter().filter(|tile| is_stale(tile)).filter_map(|&it| block(&ground, it));
    let mut missing = BTreeSet::from_iter(blocks.flat_map(|block| cover(&ground, block)));
    let mut unwanted = Vec::new();
    for (entity, Wall(wall)) in &mut world.query::<(Entity, &Wall)>() {
        let tile = wall.low.map(|cell| cell / TILE);
        if !wanted.contains(&tile) || (is_stale(&tile) && !missing.remove(wall)) {
            unwanted.push(entity);
        }
    }
    remove_boxes(world, commands, &unwanted);
    let missing =
        Vec::from_iter(missing.into_iter().map(|it| (it, it.bounds(&ground, wall_height))));
    add_boxes(world, commands, &missing);
    // A body that starts asleep stays so, wherever it is.
    if has_changed && world.resource::<Time>().tick() > 0 {
        wake_bodies_in(world, &missing);
    }
    tiles.solid = Vec::from_iter(wanted);
}

/// The tiles that a dynamic body may touch in the next `seconds`. Sleeping bodies count only in a survey.
fn tiles_in_reach(world: &World, ground: &Ground, seconds: f32, is_survey: bool) -> BTreeSet<Tile> {
    let mut tiles = BTreeSet::new();
    let mut add = |area: Area| {
        let Some(block) = ground.block_of(area.grow(MARGIN)) else { return };
        let block = block.map(|cell| Cell::new(cell.x / TILE, cell.y / TILE));
        tiles.extend(cells(block).map(|tile| [tile.x, tile.y]));
    };
    let mut bodies =
        world.query::<(&Body, &Pose, &Velocity, &Activity, Option<&Subset>, Option<&Forces>)>();
    for (body, &pose, velocity, &activity, subset, forces) in &mut bodies {
        let push = forces.map_or(Vec3::ZERO, |it| it.impulse + it.force * seconds);
        let may_move =
            activity == Activity::AWAKE || push != Vec3::ZERO || *velocity != Velocity::ZERO;
        let subset = subset.map(|it| &it.0[..]);
        if body.motion == Motion::DYNAMIC
            && activity != Activity::DISABLED
            && (may_move || is_survey)
            && let Ok(bounds) = bounding_box(world, body, subset, pose)
            && bounds.touches(bounds)
        {
            let mass = (push != Vec3::ZERO).then(|| mass_properties(world, body, subset).ok());
            let gain = mass.flatten().map_or(0.0, |it| push.length() / it.mass);
            let travel = min(velocity.linear.length() + gain, TOP_SPEED) * seconds;
            let swing =
                min(velocity.angular.length() * seconds, 1.0) * bounds.low.distance(bounds.high);
            add(Area { low: bounds.low.truncate(), high: bounds.high.truncate() }
                .grow(travel + swing));
        }
    }
    // The pieces that have just broken off are not yet bodies, so their speed is not known.
    for broken in world.resource::<BreakEvents>().all() {
        add(Area::at(broken.position.truncate()).grow(TOP_SPEED * seconds));
    }
    tiles
}

fn obstacle_digest(ground: &Ground) -> u64 {
    let mut bytes = Vec::new();
    ground.obstacles.iter().filter(|it| !it.is_footprint()).for_each(|it| it.encode(&mut bytes));
    XxHash3_64::oneshot(&bytes)
}

/// The first and last cell of a tile, if it is on the map.
fn block(ground: &Ground, [column, row]: Tile) -> Option<[Cell; 2]> {
    let (width, height) = (ground.built.width(), ground.built.height());
    let low = Cell::new(column.saturating_mul(TILE), row.saturating_mul(TILE));
    (low.x < width && low.y < height)
        .then(|| [low, Cell::new((low.x + TILE).min(width) - 1, (low.y + TILE).min(height) - 1)])
}

/// A despawn waits for the end of the tick, so each box is also taken out of this tick's step.
fn remove_boxes(world: &World, commands: &mut Commands, boxes: &[Entity]) {
    let mut activities = world.lookup::<&mut Activity>();
    for &entity in boxes {
        if let Some(activity) = activities.get_mut(entity) {
            *activity = Activity::DISABLED;
        }
        commands.despawn(entity);
    }
}

fn add_boxes(world: &World, commands: &mut Commands, boxes: &[(WallBox, Bounds)]) {
    if boxes.is_empty() {
        return;
    }
    let cube = BodySetup::new([Shape::cuboid(Vec3::splat(0.5 * CUBE))]);
    // Only a game's own setups can have filled the world's list.
    let Ok(cube) = add_setup(world, &cube) else { return };
    for &(wall, Bounds { low, high }) in boxes {
        let mut body = Body::new(cube, Motion::STATIC);
        body.scale = (high - low) / CUBE;
        body.collision = solid(GROUND);
        // A query would find the walls of some tiles and not of others.
        body.usage = Usage::PHYSICS;
        commands.spawn((body, Pose::at(0.5 * (low + high)), Activity::AWAKE, Wall(wall)));
    }
}

/// A new static body wakes nothing, so a sleeping body would stay in the wall that has appeared round it.
fn wake_bodies_in(world: &World, boxes: &[(WallBox, Bounds)]) {
    if boxes.is_empty() {
        return;
    }
    let mut bodies = world.query::<(&Body, &Pose, Option<&Subset>, &mut Activity)>();
    for (body, &pose, subset, activity) in &mut bodies {
        if *activity == Activity::ASLEEP
            && body.motion == Motion::DYNAMIC
            && let Ok(bounds) = bounding_box(world, body, subset.map(|it| &it.0[..]), pose)
            && boxes.iter().any(|(_, wall)| wall.touches(bounds))
        {
            *activity = Activity::AWAKE;
        }
    }
}
