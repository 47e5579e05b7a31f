//! Structures and loose bodies, as rigid pieces.

use std::collections::BTreeMap;

use glam::{BVec3, Vec3};
use throng_battle::View;
use throng_battle::bodies::{Building, GROUND, Loose};
use throng_ecs::{Entity, World};
use throng_physics::destruction::{self, AssetId, Cluster, PieceState, read_leaves};
use throng_physics::fracture::{Collection, Piece};
use throng_physics::{Activity, Body, Motion, Pose, SetupId, Subset, surfaces};
use throng_render::rigid::{Face, Finish, Placing, RigidBatch, RigidId, RigidMesh, Rigids};

use crate::scenery::is_visible;

type Colour = [u8; 3];

/// The colour of the map's walls.
const MASONRY: Colour = [179, 171, 156];
const BOULDER: Colour = [140, 134, 124];

/// The colours that a scenario gives, in the order of its rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct Colours {
    pub placements: Vec<Option<Colour>>,
    pub bodies: Vec<Option<Colour>>,
}

/// The rigid meshes of a battle. Each is built when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct Bodies {
    colours: Colours,
    rigids: Rigids,
    assets: BTreeMap<(AssetId, Colour), RigidId>,
    /// The key includes the mirrored axes. The value includes the number of shapes.
    setups: BTreeMap<(SetupId, Colour, [bool; 3]), (RigidId, u32)>,
}

/// The colour that marks the pieces in a state, in sRGB.
pub fn state_colour(state: PieceState) -> [u8; 3] {
    match state {
        PieceState::Static => [110, 150, 235],
        PieceState::Kinematic => [200, 110, 235],
        PieceState::Dynamic => [255, 120, 50],
        PieceState::Sleeping => [90, 225, 200],
        _ => [110, 110, 110],
    }
}

impl Bodies {
    pub fn new(colours: Colours) -> Self {
        Self { colours, ..Self::default() }
    }

    /// Starts afresh. The meshes go too, as an id may stand for another shape after a restore.
    pub fn cut(&mut self) {
        *self = Self::new(std::mem::take(&mut self.colours));
    }

    pub fn update(&mut self, world: &World, view: Option<&View<'_>>) -> Vec<RigidBatch> {
        self.place_pieces(world);
        self.place_loose(world, view);
        self.rigids.publish()
    }

    /// Places the pieces of structures. Like walls, they show through fog.
    fn place_pieces(&mut self, world: &World) {
        let mut last: Option<(Entity, RigidId)> = None;
        read_leaves(world, |leaf| {
            let owner = leaf.instance();
            last.take_if(|(known, _)| *known != owner);
            let (_, mesh) =
                *last.get_or_insert_with(|| (owner, self.mesh_of(world, owner, leaf.asset())));
            self.rigids.place(mesh, owner, leaf.number(), placing(leaf.pose(), leaf.state()));
        });
    }

    fn mesh_of(&mut self, world: &World, instance: Entity, asset: AssetId) -> RigidId {
        let building = world.lookup::<&Building>().get(instance).copied();
        let given = building.and_then(|it| *self.colours.placements.get(it.placement())?);
        let colour = given.unwrap_or(MASONRY);
        *self.assets.entry((asset, colour)).or_insert_with(|| {
            let found = destruction::assets(world).into_iter().find(|(id, _)| *id == asset);
            let (_, collection) = found.expect("a leaf's asset is the world's");
            self.rigids.add(collection_mesh(&collection, colour))
        })
    }

    fn place_loose(&mut self, world: &World, view: Option<&View<'_>>) {
        type Optional<'a> = (Option<&'a Subset>, Option<&'a Activity>, Option<&'a Loose>);
        let mut all = world.query::<(Entity, &Body, &Pose, Optional<'_>)>().without::<Cluster>();
        for (entity, body, &pose, (subset, activity, loose)) in &mut all {
            let is_hidden = match body.motion {
                Motion::STATIC => body.collision.channel == GROUND,
                _ => !is_visible(view, pose.position),
            };
            if is_hidden {
                continue;
            }
            let given = loose.and_then(|it| *self.colours.bodies.get(it.number())?);
            let (colour, mirrors) = (given.unwrap_or(BOULDER), body.scale.cmplt(Vec3::ZERO));
            let key = (body.setup, colour, mirrors.into());
            if !self.setups.contains_key(&key) {
                // The physics step reports a body whose setup is unknown.
                let Ok(shapes) = surfaces(world, body.setup) else { continue };
                let mesh = self.rigids.add(body_mesh(&shapes, colour, mirrors));
                self.setups.insert(key, (mesh, shapes.len() as u32));
            }
            let (mesh, shapes) = self.setups[&key];
            let mut placing = placing(pose, state_of(body, activity));
            placing.scale = body.scale.abs();
            let has = |shape: &u32| subset.is_none_or(|it| it.0.binary_search(shape).is_ok());
            (0..shapes).filter(has).for_each(|it| self.rigids.place(mesh, entity, it, placing));
        }
    }
}

fn placing(pose: Pose, state: PieceState) -> Placing {
    let mut placing = Placing::new(pose.position, pose.rotation);
    placing.mark = state_colour(state);
    placing
}

fn state_of(body: &Body, activity: Option<&Activity>) -> PieceState {
    match (body.motion, activity.copied()) {
        (_, Some(Activity::DISABLED)) => PieceState::Disabled,
        (Motion::STATIC, _) => PieceState::Static,
        (Motion::KINEMATIC, _) => PieceState::Kinematic,
        (_, Some(Activity::ASLEEP)) => PieceState::Sleeping,
        _ => PieceState::Dynamic,
    }
}

/// A mesh with the collection's piece numbers. Only the leaves have faces.
fn collection_mesh(collection: &Collection, colour: Colour) -> RigidMesh {
    let inner_colour = colour.map(|it| it + (u8::MAX - it) / 4);
    let faces = |piece: &Piece| {
        let (mesh, is_leaf) = (piece.mesh(), piece.is_leaf());
        let faces = mesh.faces().iter().filter(|_| is_leaf).map(|face| {
            let corners = face.corners().iter().map(|&at| mesh.vertices()[at as usize]);
            match face.is_outer() {
                true => Face::new(corners, colour, Finish::Masonry),
                false => Face::new(corners, inner_colour, Finish::Rough),
            }
        });
        faces.collect()
    };
    RigidMesh::new(collection.pieces().iter().map(faces))
}

/// A mesh with a piece for each shape.
fn body_mesh(shapes: &[Vec<[Vec3; 3]>], colour: Colour, mirrors: BVec3) -> RigidMesh {
    let signs = Vec3::select(mirrors, Vec3::NEG_ONE, Vec3::ONE);
    let face = |&[a, b, c]: &[Vec3; 3]| {
        let corners = if signs.element_product() < 0.0 { [a, c, b] } else { [a, b, c] };
        Face::new(corners.map(|it| it * signs), colour, Finish::Plain)
    };
    RigidMesh::new(shapes.iter().map(|triangles| triangles.iter().map(face).collect()))
}
