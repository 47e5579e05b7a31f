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

type Colour = [u8; 3];

/// That of the map's walls.
const MASONRY: Colour = [179, 171, 156];
const BOULDER: Colour = [140, 134, 124];

/// The colours that a scenario gives, in the order of its rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct Colours {
    pub placements: Vec<Option<Colour>>,
    pub bodies: Vec<Option<Colour>>,
}

/// The meshes are made as they are first needed.
#[derive(Debug)]
pub(crate) struct Bodies {
    colours: Colours,
    rigids: Rigids,
    assets: BTreeMap<(AssetId, Colour), RigidId>,
    /// By the axes along which it is mirrored too, with how many shapes it has.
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
        let (rigids, assets, setups) = Default::default();
        Self { colours, rigids, assets, setups }
    }

    /// Forgets the meshes too, as an id may stand for another shape after a restore.
    pub fn cut(&mut self) {
        *self = Self::new(std::mem::take(&mut self.colours));
    }

    pub fn update(&mut self, world: &World, view: Option<&View<'_>>) -> Vec<RigidBatch> {
        self.place_pieces(world);
        self.place_loose(world, view);
        self.rigids.publish()
    }

    /// Like walls, they show through fog.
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
            self.rigids.add(broken(&found.expect("a leaf's asset is the world's").1, colour))
        })
    }

    fn place_loose(&mut self, world: &World, view: Option<&View<'_>>) {
        type Parts<'a> = (Option<&'a Subset>, Option<&'a Activity>, Option<&'a Loose>);
        let mut all = world.query::<(Entity, &Body, &Pose, Parts<'_>)>().without::<Cluster>();
        for (entity, body, &pose, (subset, activity, loose)) in &mut all {
            let is_hidden = match body.motion {
                Motion::STATIC => body.collision.channel == GROUND,
                _ => view.is_some_and(|view| !view.is_visible(pose.position.truncate())),
            };
            if is_hidden {
                continue;
            }
            let given = loose.and_then(|it| *self.colours.bodies.get(it.number())?);
            let (colour, mirrors) = (given.unwrap_or(BOULDER), body.scale.cmplt(Vec3::ZERO));
            let key = (body.setup, colour, mirrors.into());
            if !self.setups.contains_key(&key) {
                // The step reports a body whose setup is unknown.
                let Ok(shapes) = surfaces(world, body.setup) else { continue };
                let mesh = self.rigids.add(whole(&shapes, colour, mirrors));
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

/// It has the collection's numbers, but only the leaves have faces.
fn broken(collection: &Collection, colour: Colour) -> RigidMesh {
    let fresh = colour.map(|it| it + (u8::MAX - it) / 4);
    let faces = |piece: &Piece| {
        let (mesh, is_leaf) = (piece.mesh(), piece.is_leaf());
        let faces = mesh.faces().iter().filter(|_| is_leaf).map(|face| {
            let corners = face.corners().iter().map(|&at| mesh.vertices()[at as usize]);
            match face.is_outer() {
                true => Face::new(corners, colour, Finish::Masonry),
                false => Face::new(corners, fresh, Finish::Rough),
            }
        });
        faces.collect()
    };
    RigidMesh::new(collection.pieces().iter().map(faces))
}

/// It has a piece for each shape.
fn whole(shapes: &[Vec<[Vec3; 3]>], colour: Colour, mirrors: BVec3) -> RigidMesh {
    let signs = Vec3::select(mirrors, Vec3::NEG_ONE, Vec3::ONE);
    let face = |&[a, b, c]: &[Vec3; 3]| {
        let corners = if signs.element_product() < 0.0 { [a, c, b] } else { [a, b, c] };
        Face::new(corners.map(|it| it * signs), colour, Finish::Plain)
    };
    RigidMesh::new(shapes.iter().map(|triangles| triangles.iter().map(face).collect()))
}
