//! Makes the bodies that a battle starts with.

use std::collections::BTreeMap;
use std::error::Error;

use throng_ecs::{Commands, Entity, World};
use throng_math::{Vec2, Vec3, cos, max, min, sin};
use throng_physics::destruction::{self, AssetId, add_asset, read_leaves};
use throng_physics::fracture::{self, Blueprint, Bounds, DynamicState};
use throng_physics::{
    Activity, Body, BodySetup, CollisionWorld, Filter, Motion, PhysicsSettings, Pose, Quat, Shape,
    Velocity, Volume, add_setup, mass_properties,
};

use super::block_ways::{self, BlockerDigest};
use super::pieces::pieces;
use super::place_walls::WallTiles;
use super::send_fields::Persistent;
use super::{Building, GROUND, LOOSE, Loose, PIECES, floor, place_targets, solid};
use crate::map::{Ground, place_obstacles};
use crate::rules::field_effect::effect;
use crate::rules::{BodyState, Cut, LooseBody, Material, Placement, Rules, Solid, Structure};
use crate::scenario::BodyEntry;
use crate::state::Roster;

/// The most times that the centre of a piece or a body may start inside another. Each piece or body adds four.
const MAX_OVERLAPS: usize = 10_000;

type BuildResult<T> = Result<T, Box<dyn Error>>;

/// Adds the resources of physics, if the rules have bodies. [`build`] adds the bodies.
pub(crate) fn install(world: &mut World) {
    let roster = world.resource::<Roster>();
    let rules = &roster.rules;
    if !rules.has_bodies() {
        return;
    }
    let mut settings = PhysicsSettings::default();
    settings.gravity = Vec3::NEG_Z * rules.gravity;
    settings.substeps = rules.physics.unwrap_or_default().substeps;
    drop(roster);
    throng_physics::install(world, settings)
        .and_then(|()| destruction::install(world))
        .expect("the world is new, and the rules are within the limits");
    world.insert_resource(Persistent::default());
    world.insert_resource(BlockerDigest::default());
    world.insert_resource(WallTiles::default());
}

/// Spawns the terrain, the structures and the loose bodies, blocks the cells under them, and gives each team's
/// structures their targets.
pub(crate) fn build(world: &mut World, rules: &Rules) -> Result<(), (BodyEntry, String)> {
    let at = |entry: BodyEntry| move |error: Box<dyn Error>| (entry, error.to_string());
    spawn_floor(world).map_err(at(BodyEntry::Map))?;
    let mut assets = BTreeMap::new();
    for (name, structure) in &rules.structures {
        let asset =
            cut(world, structure, rules.seed).map_err(at(BodyEntry::Structure(name.clone())))?;
        assets.insert(name, asset);
    }
    for (number, placement) in rules.placements.iter().enumerate() {
        place(world, placement, assets[&placement.structure], Building(number as u32))
            .map_err(at(BodyEntry::Placement(number)))?;
    }
    for (number, body) in rules.bodies.iter().enumerate() {
        add_loose_body(world, body, number as u32).map_err(at(BodyEntry::Body(number)))?;
    }
    refuse_overlaps(world)?;
    block_ways::survey(world);
    place_obstacles::place(world);
    let mut commands = Commands::new();
    place_targets::place_first(world, &mut commands);
    commands.apply(world);
    Ok(())
}

/// Bodies that start within each other have a contact for each pair, so their memory grows with the square of their
/// number. Bodies that only touch, or that come together later, do not.
fn refuse_overlaps(world: &World) -> Result<(), (BodyEntry, String)> {
    let pieces = pieces(world, |_| true);
    let (shapes, filter) = (CollisionWorld::of(world), Filter::objects([PIECES, LOOSE]));
    let (most, mut overlaps) = (MAX_OVERLAPS + 4 * pieces.len(), 0);
    for piece in &pieces {
        let probe = Volume::Sphere(1e-3);
        let around = shapes.overlap_all(probe, Pose::at(piece.centre), &filter).unwrap_or_default();
        overlaps += around.iter().filter(|it| it.entity != piece.body).count();
        if overlaps > most {
            let Vec3 { x, y, .. } = piece.centre;
            let cause = format!(
                "pieces and bodies start within each other more than {most} times, as at [{x:.1}, {y:.1}]"
            );
            return Err((entry_of(piece.body, world), cause));
        }
    }
    Ok(())
}

fn entry_of(body: Entity, world: &World) -> BodyEntry {
    let mut entry =
        world.get::<Loose>(body).map_or(BodyEntry::Map, |loose| BodyEntry::Body(loose.number()));
    read_leaves(world, |leaf| {
        if let Some(building) =
            world.get::<Building>(leaf.instance()).ok().filter(|_| leaf.body() == body)
        {
            entry = BodyEntry::Placement(building.placement());
        }
    });
    entry
}

fn spawn_floor(world: &mut World) -> BuildResult<()> {
    let setup = floor::setup(&world.resource());
    let mut body = Body::new(add_setup(world, &setup)?, Motion::STATIC);
    body.collision = solid(GROUND);
    world.spawn((body, Pose::IDENTITY));
    Ok(())
}

fn cut(world: &World, structure: &Structure, seed: u64) -> BuildResult<AssetId> {
    let anchors = structure.anchors.iter().map(|anchor| {
        let (centre, half) = (Vec3::from(anchor.centre), 0.5 * Vec3::from(anchor.size));
        Bounds::new(centre - half, centre + half)
    });
    let blueprint = Blueprint::new(seed)
        .thresholds(structure.thresholds.iter().copied())
        .max_level(structure.max_level)
        .clustering(structure.clustering);
    let blueprint = structure.solids.iter().map(shape).fold(blueprint, Blueprint::solid);
    let collection = anchors.fold(blueprint, Blueprint::anchor).build()?;
    Ok(add_asset(world, collection, material(structure.material))?)
}

fn shape(solid: &Solid) -> fracture::Solid {
    let pose = Pose::new(solid.centre.into(), yaw(solid.facing));
    let points = solid.points.iter().flatten().map(|&point| pose.transform(point.into()));
    let whole = match solid.size.map(Vec3::from) {
        Some(size) => fracture::Solid::rotated_cuboid(pose.position, pose.rotation, 0.5 * size),
        None => fracture::Solid::hull(points),
    };
    let cuts = solid.cuts.iter().map(|&Cut { voronoi, slices, jitter }| match voronoi {
        Some(sites) => fracture::Cut::voronoi(sites),
        None => fracture::Cut::slices(slices.unwrap_or([1; 3]), jitter),
    });
    cuts.fold(whole, fracture::Solid::cut).group(solid.group).state(state(solid.state))
}

fn place(world: &mut World, rules: &Placement, asset: AssetId, mark: Building) -> BuildResult<()> {
    let pose = stand(world, rules.at, rules.lift, rules.facing)?;
    let mut placement = destruction::Placement::new(asset, pose)
        .collision(solid(PIECES))
        .state(rules.state.map_or(DynamicState::UserDefined, state));
    if let Some(thresholds) = &rules.thresholds {
        placement = placement.thresholds(thresholds.iter().copied());
    }
    for field in &rules.fields {
        placement = placement.field(effect(&field.target, &field.field, pose.position)?);
    }
    let instance = placement.spawn(world)?;
    Ok(world.insert(instance, mark)?)
}

fn add_loose_body(world: &mut World, rules: &LooseBody, number: u32) -> BuildResult<()> {
    let (shape, reach, bottom) = match (rules.radius, rules.size.map(|it| 0.5 * Vec3::from(it))) {
        (Some(radius), _) => (Shape::sphere(radius), radius, -radius),
        (_, Some(half)) => (Shape::cuboid(half), half.length(), -half.z),
        _ => {
            let points = Vec::from_iter(rules.points.iter().flatten().copied().map(Vec3::from));
            let reach = points.iter().map(|point| point.length()).fold(0.0, max);
            let bottom = points.iter().map(|point| point.z).fold(f32::INFINITY, min);
            (Shape::hull(points), reach, bottom)
        }
    };
    let setup = add_setup(world, &BodySetup::new([shape.made_of(material(rules.material))]))?;
    let (motion, activity) = match rules.state {
        BodyState::Static => (Motion::STATIC, Activity::AWAKE),
        BodyState::Kinematic => (Motion::KINEMATIC, Activity::AWAKE),
        BodyState::Dynamic => (Motion::DYNAMIC, Activity::AWAKE),
        BodyState::Sleeping => (Motion::DYNAMIC, Activity::ASLEEP),
    };
    let mut body = Body::new(setup, motion);
    body.collision = solid(LOOSE);
    let loose = Loose { number, mass: mass_properties(world, &body, None)?.mass, reach };
    let pose = stand(world, rules.at, rules.lift - bottom, rules.facing)?;
    let velocity = if rules.state == BodyState::Dynamic { rules.velocity } else { [0.0; 3] };
    let (body, pose, velocity, _, forces) = body.moving(pose, Velocity::linear(velocity.into()));
    world.spawn((body, pose, velocity, activity, forces, loose));
    Ok(())
}

fn stand(world: &World, at: Vec2, lift: f32, facing: f32) -> BuildResult<Pose> {
    let ground = world.resource::<Ground>();
    if !ground.bounds().contains(at) {
        let Vec2 { x, y } = ground.bounds().high;
        return Err(format!("`at` is {at}, which is off the {x} x {y} m map").into());
    }
    Ok(Pose::new(at.extend(ground.height_at(at) + lift), yaw(facing)))
}

fn yaw(degrees: f32) -> Quat {
    let half = 0.5 * degrees.to_radians();
    Quat::from_xyzw(0.0, 0.0, sin(half), cos(half))
}

fn material(Material { friction, restitution, density }: Material) -> throng_physics::Material {
    throng_physics::Material::new(friction, restitution, density)
}

fn state(state: BodyState) -> DynamicState {
    match state {
        BodyState::Static => DynamicState::Static,
        BodyState::Kinematic => DynamicState::Kinematic,
        BodyState::Dynamic => DynamicState::Dynamic,
        BodyState::Sleeping => DynamicState::Sleeping,
    }
}
