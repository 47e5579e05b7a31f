//! Gives a body one collider for each of its shapes.

use rapier3d::prelude::{
    ActiveEvents, ActiveHooks, Collider, ColliderBuilder, Group, InteractionGroups,
    InteractionTestMode, MassProperties, PhysicsWorld, RigidBodyHandle,
};
use throng_ecs::Entity;

use super::BodyState;
use crate::shapes::{ScaledShape, Setup};
use crate::{Body, Shape, Usage};

/// A collider's user data: its body, its shape's number and its collision group.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub entity: Entity,
    pub shape: u32,
    pub group: u32,
}

impl Label {
    pub fn of(collider: &Collider) -> Self {
        let bits = collider.user_data;
        let entity = Entity::from_bits(bits as u64);
        Self { entity, shape: (bits >> 64) as u32, group: (bits >> 96) as u32 }
    }

    fn to_bits(self) -> u128 {
        u128::from(self.entity.to_bits())
            | u128::from(self.shape) << 64
            | u128::from(self.group) << 96
    }
}

/// Whether a body can collide with anything.
pub fn can_collide(body: &Body) -> bool {
    body.usage.has(Usage::PHYSICS) && body.group >= 0
}

/// Gives a body these shapes, which are in ascending order. Colliders that it already has are kept.
pub fn replace(
    rapier: &mut PhysicsWorld,
    handle: RigidBodyHandle,
    entity: Entity,
    state: &BodyState<'_>,
    setup: &Setup,
    shapes: Vec<(u32, ScaledShape)>,
) {
    let body = state.body;
    if !can_collide(body) {
        return;
    }
    let mut is_there = vec![false; shapes.len()];
    for collider in rapier.bodies[handle].colliders().to_vec() {
        let number = Label::of(&rapier.colliders[collider]).shape;
        match shapes.binary_search_by_key(&number, |(number, _)| *number) {
            Ok(place) => is_there[place] = true,
            Err(_) => drop(rapier.remove_collider(collider)),
        }
    }
    let substep = rapier.integration_parameters.dt;
    for ((shape, scaled), _) in shapes.into_iter().zip(is_there).filter(|(_, there)| !there) {
        let label = Label { entity, shape, group: body.group.unsigned_abs() };
        let collider = describe(state, setup.shape(shape), scaled, substep);
        rapier.insert_collider(collider.user_data(label.to_bits()), Some(handle));
    }
}

fn describe(
    state: &BodyState<'_>,
    source: &Shape,
    scaled: ScaledShape,
    substep: f32,
) -> ColliderBuilder {
    let body = state.body;
    // Two bodies collide if each blocks the other's channel, which is rapier's own test of groups.
    let groups = InteractionGroups::new(
        Group::from_bits_retain(body.collision.channel.bit()),
        Group::from_bits_retain(body.collision.responses.blocked()),
        InteractionTestMode::And,
    );
    // A hook stops rapier from reusing a pair's contacts, so a collider has only the hooks that it needs.
    let mut hooks = ActiveHooks::empty();
    hooks.set(ActiveHooks::FILTER_CONTACT_PAIRS, body.group != 0 || state.carrier.is_some());
    hooks.set(ActiveHooks::MODIFY_SOLVER_CONTACTS, source.is_painted());
    let builder = ColliderBuilder::new(scaled.shape)
        .position(scaled.pose)
        // The body carries the mass, since it needs that even when it has no colliders. Rapier adds the collider's mass
        // properties to the body's, using the platform's `acos`, unless they are all zero in the body's frame. The
        // inverse pose keeps them zero; rounding would spoil that for a rotated pose.
        .mass_properties(MassProperties::default().transform_by(&scaled.pose.inverse()))
        .friction(source.material.friction)
        .restitution(source.material.restitution)
        .collision_groups(groups)
        .active_hooks(hooks);
    match body.contact_threshold / substep {
        f32::INFINITY => builder,
        force => builder
            .active_events(ActiveEvents::CONTACT_FORCE_EVENTS)
            .contact_force_event_threshold(force),
    }
}
