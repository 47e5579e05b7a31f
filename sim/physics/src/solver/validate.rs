//! Checks a scene from a snapshot against its records. Each step then checks the records against the fragments.
//!
//! It sees only rapier's public data, and so not the links of its islands, its tree or its graphs. It must accept every
//! state that a step can leave, or a restore would change what follows.

use rapier3d::prelude::{
    Collider, ColliderHandle, ContactManifold, MassProperties, PhysicsWorld, RigidBody,
    RigidBodyType, SharedShape,
};
use throng_ecs::Entity;

use super::Scene;
use super::bodies::BodyRecord;
use super::colliders::{self, Label};
use super::joints::{self, JointRecord};
use crate::error::{Result, invalid, require};
use crate::shapes::{Library, ScaledShape};
use crate::sort::sort_by;
use crate::table::{Map, same_bits};
use crate::{Motion, Pose, Shape};

/// Returns the shape that each collider should have.
pub fn check(scene: &Scene, library: Library<'_>) -> Result<Map<ColliderHandle, SharedShape>> {
    let (rapier, records) = (&*scene.rapier, scene.bodies.rows());
    let handles = records.iter().map(|(_, it)| it.handle()).chain([scene.anchor]);
    let is_paired = rapier.bodies.len() == records.len() + 1
        && rapier.bodies.iter().count() == records.len() + 1
        && are_distinct(handles.map(|it| it.into_raw_parts()).collect());
    require!(is_paired, "its bodies are not those of its records");
    let is_anchor = |it: &RigidBody| {
        it.is_fixed() && it.colliders().is_empty() && *it.position() == Default::default()
    };
    require!(rapier.bodies.get(scene.anchor).is_some_and(is_anchor), "its anchor is lost");

    let mut shapes = Map::default();
    for (entity, record) in records {
        check_body(record, rapier)
            .and_then(|()| find_shapes(*entity, record, rapier, library, &mut shapes))
            .map_err(|error| error.within(format_args!("body {entity:?}")))?;
    }
    let is_owned = rapier.colliders.len() == shapes.len()
        && rapier.colliders.iter().all(|(handle, _)| shapes.contains_key(&handle));
    require!(is_owned, "a collider belongs to no body");

    let mut held = 0;
    for (entity, record) in scene.joints.rows() {
        let is_held = check_joint(record, scene);
        held += usize::from(is_held.map_err(|it| it.within(format_args!("joint {entity:?}")))?);
    }
    require!(held == rapier.impulse_joints.len(), "its joints are not those of its records");
    let can_move = |handle| rapier.bodies.get(handle).is_some_and(|it| !it.is_fixed());
    require!(rapier.islands.active_bodies().all(can_move), "an awake body is not there");
    check_contacts(rapier).map(|()| shapes)
}

pub fn are_distinct<T: Ord>(mut all: Vec<T>) -> bool {
    sort_by(&mut all, T::cmp);
    all.is_sorted_by(|a, b| a < b)
}

fn check_body(record: &BodyRecord, rapier: &PhysicsWorld) -> Result<()> {
    record.body.check()?;
    record.activity.check()?;
    let body = rapier.bodies.get(record.handle()).ok_or_else(|| invalid("it is not there"))?;
    let motion = match body.body_type() {
        RigidBodyType::Fixed => Some(Motion::STATIC),
        RigidBodyType::KinematicPositionBased => Some(Motion::KINEMATIC),
        RigidBodyType::Dynamic => Some(Motion::DYNAMIC),
        _ => None,
    };
    require!(motion == Some(record.body.motion), "its motion is not that of its record");
    // Rapier disables a body whose state is no longer finite. The next step removes it.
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
    // A sleeping body may be nudged and sleep again within a step, which its record does not show.
    let is_in_place = match record.body.motion {
        Motion::STATIC => *now == record.pose.to_solver(),
        _ => !record.has_moved || same_bits(&Pose::from_solver(now), &record.pose),
    };
    require!(is_in_place, "its pose is not that of its record");
    Ok(())
}

/// Pairs the colliders of a valid body with its shapes.
fn find_shapes(
    entity: Entity,
    record: &BodyRecord,
    rapier: &PhysicsWorld,
    library: Library<'_>,
    found: &mut Map<ColliderHandle, SharedShape>,
) -> Result<()> {
    let setup = library.setups.get(record.body.setup)?;
    let mut wanted = library.shapes(&record.body, record.subset.as_deref())?;
    wanted.retain(|_| colliders::can_collide(&record.body));
    let (body, mut own) = (&rapier.bodies[record.handle()], Vec::new());
    for &handle in body.colliders() {
        let collider = rapier.colliders.get(handle).ok_or_else(|| invalid("a collider is lost"))?;
        own.push((handle, collider));
    }
    require!(own.len() == wanted.len(), "it has {} shapes, not {}", own.len(), wanted.len());
    sort_by(&mut own, |a, b| Label::of(a.1).shape.cmp(&Label::of(b.1).shape));
    for ((handle, collider), (number, scaled)) in own.into_iter().zip(wanted) {
        let label = Label::of(collider);
        let is_its_own = (label.entity, label.shape) == (entity, number)
            && collider.parent() == Some(record.handle())
            && is_made_of(collider, setup.shape(number), &scaled)
            && (!body.is_enabled() || collider.translation().is_finite());
        require!(is_its_own, "shape {number} is not that of its setup");
        found.insert(handle, scaled.shape);
    }
    Ok(())
}

fn is_made_of(collider: &Collider, source: &Shape, scaled: &ScaledShape) -> bool {
    let material = source.material;
    collider.position_wrt_parent() == Some(&scaled.pose)
        && [collider.friction(), collider.restitution()]
            == [material.friction, material.restitution]
        && collider.mass_properties()
            == MassProperties::default().transform_by(&scaled.pose.inverse())
        && !collider.is_sensor()
}

/// Also returns whether rapier has the joint. A joint that broke or lost a body is removed before its record is.
fn check_joint(record: &JointRecord, scene: &Scene) -> Result<bool> {
    record.joint.check()?;
    let Some(held) = scene.rapier.impulse_joints.get(record.handle()) else { return Ok(false) };
    let (ours, theirs) = (joints::describe(&record.joint), &held.data);
    let is_same = scene.ends_of(&record.joint) == [held.body1(), held.body2()].map(Some)
        && [ours.local_frame1, ours.local_frame2] == [theirs.local_frame1, theirs.local_frame2]
        && [ours.locked_axes, ours.limit_axes] == [theirs.locked_axes, theirs.limit_axes]
        && [ours.motor_axes, ours.coupled_axes] == [theirs.motor_axes, theirs.coupled_axes]
        && ours.limits.map(|it| [it.min, it.max]) == theirs.limits.map(|it| [it.min, it.max]);
    require!(is_same, "it is not that of its record");
    let is_disabled =
        [held.body1(), held.body2()].iter().any(|&it| !scene.rapier.bodies[it].is_enabled());
    let is_finite = (0..6).all(|at| (held.impulses[at] + theirs.limits[at].impulse).is_finite());
    require!(is_disabled || is_finite, "one of its impulses is not finite");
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
        let is_disabled = bodies.iter().flatten().any(|&it| !rapier.bodies[it].is_enabled());
        let is_valid = is_disabled || pair.solver_manifolds().iter().all(is_finite);
        require!(is_valid, "a contact is not finite");
    }
    Ok(())
}

fn is_finite(manifold: &ContactManifold) -> bool {
    // Only contacts that the solver uses can do harm.
    manifold.data.solver_contacts.is_empty()
        || manifold.data.normal.is_finite()
            && manifold.points.iter().all(|it| {
                let impulse = it.data.impulse + it.data.warmstart_impulse;
                (it.local_p1 + it.local_p2).is_finite() && (it.dist + impulse).is_finite()
            })
}
