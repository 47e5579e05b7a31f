//! Holds a scene from a snapshot to our records, which each step holds to the fragments.
//!
//! It sees only what rapier shows, and so not the links of its islands, its tree or its graphs.
//! It must pass whatever a step can leave, or a restore would change what follows.

use rapier3d::prelude::{
    Collider, ColliderHandle, ContactManifold, MassProperties, PhysicsWorld, RigidBody,
    RigidBodyType, SharedShape,
};
use throng_ecs::Entity;

use super::Scene;
use super::bodies::KnownBody;
use super::colliders::{self, Label};
use super::joints::{self, KnownJoint};
use crate::error::{Result, require};
use crate::shapes::{Fitted, Library};
use crate::table::{Map, same};
use crate::{Motion, PhysicsError, Pose, Shape};

/// Gives the shape that each collider should have.
pub fn check(scene: &Scene, library: Library<'_>) -> Result<Map<ColliderHandle, SharedShape>> {
    let (rapier, records) = (&*scene.rapier, scene.bodies.rows());
    let handles = records.iter().map(|(_, it)| it.handle()).chain([scene.anchor]);
    let is_paired = rapier.bodies.len() == records.len() + 1
        && rapier.bodies.iter().count() == records.len() + 1
        && are_distinct(handles.map(|it| it.into_raw_parts()));
    require!(is_paired, "its bodies are not those of its records");
    let is_anchor = |it: &RigidBody| {
        it.is_fixed() && it.colliders().is_empty() && *it.position() == Default::default()
    };
    require!(rapier.bodies.get(scene.anchor).is_some_and(is_anchor), "its anchor is lost");

    let mut shapes = Map::default();
    for (entity, known) in records {
        check_body(known, rapier)
            .and_then(|()| find_shapes(*entity, known, rapier, library, &mut shapes))
            .map_err(|error| error.within(format_args!("body {entity:?}")))?;
    }
    let is_owned = rapier.colliders.len() == shapes.len()
        && rapier.colliders.iter().all(|(handle, _)| shapes.contains_key(&handle));
    require!(is_owned, "a collider belongs to no body");

    let mut held = 0;
    for (entity, known) in scene.joints.rows() {
        let is_held = check_joint(known, scene);
        held += usize::from(is_held.map_err(|it| it.within(format_args!("joint {entity:?}")))?);
    }
    require!(held == rapier.impulse_joints.len(), "its joints are not those of its records");
    let can_move = |handle| rapier.bodies.get(handle).is_some_and(|it| !it.is_fixed());
    require!(rapier.islands.active_bodies().all(can_move), "an awake body is not there");
    check_contacts(rapier).map(|()| shapes)
}

pub fn are_distinct<T: Ord>(all: impl Iterator<Item = T>) -> bool {
    let mut seen = std::collections::BTreeSet::new();
    all.into_iter().all(|it| seen.insert(it))
}

fn check_body(known: &KnownBody, rapier: &PhysicsWorld) -> Result<()> {
    known.body.check()?;
    known.activity.check()?;
    let body = rapier.bodies.get(known.handle()).ok_or_else(|| invalid("it is not there"))?;
    let motion = match body.body_type() {
        RigidBodyType::Fixed => Some(Motion::STATIC),
        RigidBodyType::KinematicPositionBased => Some(Motion::KINEMATIC),
        RigidBodyType::Dynamic => Some(Motion::DYNAMIC),
        _ => None,
    };
    require!(motion == Some(known.body.motion), "its motion is not that of its record");
    // Rapier disables a body whose numbers have run away. The next step removes it.
    if !body.is_enabled() {
        return Ok(());
    }

    let (now, next, mass) = (body.position(), body.next_position(), body.mass_properties());
    let vectors = [
        [now.translation, next.translation, body.center_of_mass()],
        [body.linvel(), body.angvel(), mass.effective_inv_mass],
        [body.user_force(), body.user_torque(), mass.local_mprops.inv_principal_inertia],
    ];
    let numbers =
        [body.mass(), body.gravity_scale(), body.linear_damping(), body.angular_damping()];
    let is_finite = vectors.as_flattened().iter().all(|it| it.is_finite())
        && [now.rotation, next.rotation].iter().all(|it| it.is_finite())
        && numbers.iter().all(|it| it.is_finite());
    require!(is_finite, "one of its numbers is not finite");
    // A sleeper may be nudged and sleep again within a step, which its record does not show.
    let is_in_place = match known.body.motion {
        Motion::STATIC => *now == known.pose.to_solver(),
        _ => !known.has_moved || same(&Pose::from_solver(now), &known.pose),
    };
    require!(is_in_place, "its pose is not that of its record");
    Ok(())
}

/// Pairs the colliders of a sound body with its shapes.
fn find_shapes(
    entity: Entity,
    known: &KnownBody,
    rapier: &PhysicsWorld,
    library: Library<'_>,
    found: &mut Map<ColliderHandle, SharedShape>,
) -> Result<()> {
    let setup = library.setups.get(known.body.setup)?;
    let mut wanted = library.shapes(&known.body, known.subset.as_deref())?;
    wanted.retain(|_| colliders::are_needed(&known.body));
    let (body, mut own) = (&rapier.bodies[known.handle()], Vec::new());
    for &handle in body.colliders() {
        let collider = rapier.colliders.get(handle).ok_or_else(|| invalid("a collider is lost"))?;
        own.push((handle, collider));
    }
    require!(own.len() == wanted.len(), "it has {} shapes, not {}", own.len(), wanted.len());
    own.sort_by_key(|(_, collider)| Label::of(collider).shape);
    for ((handle, collider), (number, fitted)) in own.into_iter().zip(wanted) {
        let label = Label::of(collider);
        let is_its_own = (label.entity, label.shape) == (entity, number)
            && collider.parent() == Some(known.handle())
            && is_made_of(collider, setup.shape(number), &fitted)
            && (!body.is_enabled() || collider.translation().is_finite());
        require!(is_its_own, "shape {number} is not that of its setup");
        found.insert(handle, fitted.shape);
    }
    Ok(())
}

fn is_made_of(collider: &Collider, source: &Shape, fitted: &Fitted) -> bool {
    let material = source.material;
    collider.position_wrt_parent() == Some(&fitted.pose)
        && [collider.friction(), collider.restitution()]
            == [material.friction, material.restitution]
        && collider.mass_properties()
            == MassProperties::default().transform_by(&fitted.pose.inverse())
        && !collider.is_sensor()
}

/// Says whether rapier has it, since one that broke or lost a body is gone before its record.
fn check_joint(known: &KnownJoint, scene: &Scene) -> Result<bool> {
    known.joint.check()?;
    let Some(held) = scene.rapier.impulse_joints.get(known.handle()) else { return Ok(false) };
    let (ours, theirs) = (joints::describe(&known.joint), &held.data);
    let is_same = scene.ends_of(&known.joint) == [held.body1(), held.body2()].map(Some)
        && [ours.local_frame1, ours.local_frame2] == [theirs.local_frame1, theirs.local_frame2]
        && [ours.locked_axes, ours.limit_axes] == [theirs.locked_axes, theirs.limit_axes]
        && [ours.motor_axes, ours.coupled_axes] == [theirs.motor_axes, theirs.coupled_axes]
        && ours.limits.map(|it| [it.min, it.max]) == theirs.limits.map(|it| [it.min, it.max]);
    require!(is_same, "it is not that of its record");
    let is_lost =
        [held.body1(), held.body2()].iter().any(|&it| !scene.rapier.bodies[it].is_enabled());
    let is_finite = (0..6).all(|at| (held.impulses[at] + theirs.limits[at].impulse).is_finite());
    require!(is_lost || is_finite, "one of its impulses is not finite");
    Ok(true)
}

/// Each collider must be known to have a body.
fn check_contacts(rapier: &PhysicsWorld) -> Result<()> {
    let graph = rapier.narrow_phase.contact_graph().raw_graph();
    for edge in graph.raw_edges() {
        let (pair, ends) = (&edge.weight, [edge.source(), edge.target()]);
        let colliders = [pair.collider1, pair.collider2];
        let bodies = colliders.map(|it| rapier.colliders.get(it).and_then(Collider::parent));
        let is_linked = !bodies.contains(&None)
            && colliders[0] != colliders[1]
            && ends
                .iter()
                .all(|&it| graph.node_weight(it).is_some_and(|it| colliders.contains(it)))
            && (pair.solver_manifolds().iter())
                .flat_map(|it| [it.data.rigid_body1, it.data.rigid_body2])
                .all(|body| body.is_none() || bodies.contains(&body));
        require!(is_linked, "a contact names what is not there");
        let is_lost = bodies.iter().flatten().any(|&it| !rapier.bodies[it].is_enabled());
        require!(
            is_lost || pair.solver_manifolds().iter().all(is_finite),
            "a contact is not finite"
        );
    }
    Ok(())
}

fn is_finite(manifold: &ContactManifold) -> bool {
    // Only those that the solver takes up can do harm.
    manifold.data.solver_contacts.is_empty()
        || manifold.data.normal.is_finite()
            && manifold.points.iter().all(|it| {
                let impulse = it.data.impulse + it.data.warmstart_impulse;
                (it.local_p1 + it.local_p2).is_finite() && (it.dist + impulse).is_finite()
            })
}

fn invalid(cause: &str) -> PhysicsError {
    PhysicsError::Invalid(cause.to_owned())
}
