//! Pieces of structures and loose bodies in one form, for the processors that treat them alike.

use throng_ecs::{Entity, World};
use throng_math::Vec3;
use throng_physics::destruction::{PieceState, read_leaves};
use throng_physics::fracture::Bounds;
use throng_physics::{Activity, Body, Motion, Pose, Subset, Velocity, mass_properties};

use super::Loose;

/// A leaf piece of a structure, or a whole loose body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    /// The pieces of one body come one after another.
    pub body: Entity,
    pub is_dynamic: bool,
    pub mass: f32,
    pub centre: Vec3,
    pub velocity: Velocity,
    pub bounds: Bounds,
}

impl Piece {
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity.at(point - self.centre)
    }
}

/// What is known of a body before its pieces are measured.
#[derive(Clone, Copy, Debug)]
pub(super) struct BodySummary {
    pub is_dynamic: bool,
    pub is_asleep: bool,
    /// Its mass, if it has only one piece.
    pub lone_mass: Option<f32>,
}

/// The pieces of the bodies that are `wanted` and not disabled, in the same order on every machine.
pub(super) fn pieces(world: &World, wanted: impl Fn(BodySummary) -> bool) -> Vec<Piece> {
    let (mut pieces, subsets) = (Vec::new(), world.lookup::<&Subset>());
    read_leaves(world, |leaf| {
        let (body, mass, is_asleep) =
            (leaf.body(), leaf.mass(), leaf.state() == PieceState::Sleeping);
        let is_dynamic = is_asleep || leaf.state() == PieceState::Dynamic;
        let lone_mass = subsets.get(body).filter(|it| it.0.len() == 1).map(|_| mass);
        if leaf.state() != PieceState::Disabled
            && wanted(BodySummary { is_dynamic, is_asleep, lone_mass })
        {
            let (centre, velocity, bounds) = (leaf.position(), leaf.velocity(), leaf.bounds());
            pieces.push(Piece { body, is_dynamic, mass, centre, velocity, bounds });
        }
    });
    let mut all = world.query::<(Entity, &Loose, &Body, &Pose, &Velocity, &Activity)>();
    for (body, &Loose { mass, reach, .. }, settings, pose, &velocity, &activity) in &mut all {
        let (is_dynamic, is_asleep) =
            (settings.motion == Motion::DYNAMIC, activity == Activity::ASLEEP);
        let summary = BodySummary { is_dynamic, is_asleep, lone_mass: Some(mass) };
        if activity != Activity::DISABLED && wanted(summary) {
            // Its velocity is that of its centre of mass, which a hull need not have at its origin.
            let own = mass_properties(world, settings, None).map_or(Vec3::ZERO, |it| it.centre);
            let centre = pose.transform(own);
            let bounds = Bounds::new(pose.position - reach, pose.position + reach);
            pieces.push(Piece { body, is_dynamic, mass, centre, velocity, bounds });
        }
    }
    pieces
}

/// Each body's pieces, with its whole mass.
pub(super) fn by_body(pieces: &[Piece]) -> impl Iterator<Item = (&[Piece], f32)> {
    let bodies = pieces.chunk_by(|a, b| a.body == b.body);
    bodies.map(|own| (own, own.iter().map(|piece| piece.mass).sum()))
}

/// Whether any body moves. A scene at rest costs only this test.
pub(super) fn is_any_moving(world: &World) -> bool {
    let mut bodies = world.query::<(&Activity, &Velocity)>();
    bodies
        .iter()
        .any(|(&activity, &velocity)| activity == Activity::AWAKE && velocity != Velocity::ZERO)
}
