//! Reports the pose, state and strain of each piece. It only reads, and computes each value on demand.

use std::fmt;

use glam::Vec3;
use throng_ecs::{Entity, World};

use super::assets::{Asset, Assets};
use super::fragments::{Record, Records};
use super::working_copy::RigidVelocity;
use super::{AssetId, Cluster, Destructible};
use crate::fracture::{Bounds, Piece};
use crate::{Activity, Body, Motion, Pose, Subset, Velocity};

/// What a piece is doing now. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PieceState {
    /// It stands: it is static or anchored, or is joined to a piece that is.
    Static,
    /// It follows its instance.
    Kinematic,
    /// It is loose and awake.
    Dynamic,
    /// It is loose and at rest.
    Sleeping,
    /// It lies where it came to rest, and takes no part in collisions or queries.
    Disabled,
}

impl fmt::Display for PieceState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Static => "static",
            Self::Kinematic => "kinematic",
            Self::Dynamic => "dynamic",
            Self::Sleeping => "sleeping",
            Self::Disabled => "disabled",
        })
    }
}

/// One piece of one instance, as it is now.
#[derive(Clone, Copy)]
pub struct Readout<'a> {
    view: &'a BodyView<'a>,
    number: u32,
}

/// What the pieces of one body have in common.
struct BodyView<'a> {
    body: Entity,
    entity: Entity,
    instance: &'a Destructible,
    asset: &'a Asset,
    records: &'a [Record],
    shapes: &'a [u32],
    pose: Pose,
    movement: RigidVelocity,
    state: PieceState,
}

/// Visits every leaf that has not been killed, in an order that is the same on every machine.
///
/// The pieces that `break_collections` has just freed are missing until the end of its stage.
pub fn read_leaves(world: &World, mut visit: impl FnMut(Readout<'_>)) {
    read_bodies(world, |view| {
        for &shape in view.shapes {
            visit(Readout { view, number: view.asset.leaves[shape as usize] });
        }
    });
}

/// Visits the leaves, and also each cluster whose leaves are all still in one body.
pub fn read_pieces(world: &World, mut visit: impl FnMut(Readout<'_>)) {
    read_bodies(world, |view| {
        let Asset { collection, leaves, shapes_before, .. } = view.asset;
        for (at, &shape) in view.shapes.iter().enumerate() {
            // A piece's shapes are a run of numbers, and the body's are in rising order.
            let is_whole = |&number: &u32| {
                let span = collection.pieces()[number as usize].span();
                let [first, end] = [span.start, span.end].map(|it| shapes_before[it as usize]);
                first == shape
                    && view.shapes.get(at + (end - 1 - first) as usize) == Some(&(end - 1))
            };
            let parent = |&number: &u32| collection.pieces()[number as usize].parent();
            let ancestors = std::iter::successors(Some(leaves[shape as usize]), parent);
            ancestors.take_while(is_whole).for_each(|number| visit(Readout { view, number }));
        }
    });
}

fn read_bodies(world: &World, mut visit: impl FnMut(&BodyView<'_>)) {
    if !world.has_resource::<Assets>() {
        return;
    }
    let assets = world.resource::<Assets>();
    let (instances, records) = (world.lookup::<&Destructible>(), world.lookup::<&Records>());
    let mut bodies =
        world.query::<(Entity, &Cluster, &Subset, &Body, &Pose, &Velocity, &Activity)>();
    for (body, cluster, Subset(shapes), settings, &pose, &velocity, &activity) in &mut bodies {
        let entity = cluster.instance;
        if let Some((instance, Records(records))) = instances.get(entity).zip(records.get(entity))
            && let Ok(asset) = assets.get(instance.asset)
            && records.len() == asset.collection.pieces().len()
            && asset.has_shapes(shapes)
        {
            let state = match (settings.motion, activity) {
                (_, Activity::DISABLED) => PieceState::Disabled,
                (Motion::STATIC, _) => PieceState::Static,
                (Motion::KINEMATIC, _) => PieceState::Kinematic,
                (_, Activity::ASLEEP) => PieceState::Sleeping,
                _ => PieceState::Dynamic,
            };
            let movement = RigidVelocity::new(asset, settings, pose, velocity, shapes);
            visit(&BodyView {
                body,
                entity,
                instance,
                asset,
                records,
                shapes,
                pose,
                movement,
                state,
            });
        }
    }
}

impl<'a> Readout<'a> {
    /// Its instance.
    pub fn instance(&self) -> Entity {
        self.view.entity
    }

    /// Its instance's asset.
    pub fn asset(&self) -> AssetId {
        self.view.instance.asset
    }

    /// Its number in the collection.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Its level, mesh, volume and the rest that never changes.
    pub fn piece(&self) -> &'a Piece {
        &self.view.asset.collection.pieces()[self.number as usize]
    }

    /// The body that it is part of, which can change when something breaks.
    pub fn body(&self) -> Entity {
        self.view.body
    }

    /// What it is doing.
    pub fn state(&self) -> PieceState {
        self.view.state
    }

    /// The transform of its mesh, from the collection's frame to the world's.
    pub fn pose(&self) -> Pose {
        self.view.pose
    }

    /// Where its centroid is.
    pub fn position(&self) -> Vec3 {
        self.view.pose.transform(self.piece().centroid())
    }

    /// The least box around it in the world. It takes a pass over its vertices.
    pub fn bounds(&self) -> Bounds {
        let vertices = self.piece().mesh().vertices().iter();
        Bounds::around(vertices.map(|&it| self.view.pose.transform(it)))
    }

    /// The velocity of its centroid, and its spin.
    pub fn velocity(&self) -> Velocity {
        self.view.movement.at(self.piece().centroid())
    }

    /// Its own mass, not its body's.
    pub fn mass(&self) -> f32 {
        self.piece().volume() * self.view.asset.density
    }

    /// The sum of the impulses that it took in the step before this tick's `break_collections`.
    pub fn collision_impulse(&self) -> f32 {
        self.record().collision_impulse
    }

    /// The larger of its collision impulse and this tick's external strain.
    pub fn strain(&self) -> f32 {
        self.record().strain()
    }

    /// Its internal strain, which lowers its threshold.
    pub fn internal_strain(&self) -> f32 {
        self.record().internal_strain
    }

    /// The damage threshold of its level in its instance.
    pub fn threshold(&self) -> f32 {
        self.view.instance.threshold(self.piece().level())
    }

    /// Whether it has broken off itself, and not only as part of a cluster.
    pub fn is_released(&self) -> bool {
        self.record().is_released == 1
    }

    fn record(&self) -> &Record {
        &self.view.records[self.number as usize]
    }
}

impl fmt::Debug for Readout<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Readout"))
            .field("instance", &self.instance())
            .field("number", &self.number)
            .field("state", &self.state())
            .field("position", &self.position())
            .finish_non_exhaustive()
    }
}
