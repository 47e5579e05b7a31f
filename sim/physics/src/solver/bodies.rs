//! Passes on to rapier what has changed in each body.

use glam::Vec3;
use rapier3d::prelude::{RigidBody, RigidBodyBuilder, RigidBodyHandle};
use throng_ecs::{Encode, Entity};

use super::{Scene, colliders, sleep};
use crate::error::{Result, invalid, require};
use crate::shapes::Library;
use crate::table::same_bits;
use crate::{Activity, Body, BodyFlags, Forces, Motion, Pose, Subset, Velocity, limits};

/// A body as its fragments have it.
#[derive(Clone, Copy, Debug)]
pub struct BodyState<'a> {
    pub body: &'a Body,
    pub subset: Option<&'a [u32]>,
    pub pose: &'a Pose,
    pub velocity: &'a Velocity,
    pub activity: Activity,
    /// The forces have already been checked.
    pub forces: Option<&'a Forces>,
    pub target: Option<Pose>,
    /// The body to which it is attached, and which it therefore must not push.
    pub carrier: Option<Entity>,
}

impl<'a> BodyState<'a> {
    #[inline]
    pub fn new(
        body: &'a Body,
        subset: Option<&'a Subset>,
        pose: Option<&'a Pose>,
        velocity: Option<&'a Velocity>,
        activity: Option<&Activity>,
    ) -> Result<Self> {
        let lacks = |fragment| invalid(format!("it has no {fragment}"));
        let (velocity, &activity) = match body.motion {
            Motion::STATIC => (&Velocity::ZERO, &Activity::AWAKE),
            _ => (
                velocity.ok_or_else(|| lacks("Velocity"))?,
                activity.ok_or_else(|| lacks("Activity"))?,
            ),
        };
        let (pose, subset) = (pose.ok_or_else(|| lacks("Pose"))?, subset.map(|it| &it.0[..]));
        let (forces, target, carrier) = (None, None, None);
        Ok(Self { body, subset, pose, velocity, activity, forces, target, carrier })
    }

    fn check(&self) -> Result<()> {
        self.body.check()?;
        self.pose.check()?;
        self.velocity.check()?;
        self.activity.check()?;
        self.target.map_or(Ok(()), Pose::check).map_err(|error| error.within("its target"))
    }
}

/// A body as its fragments had it after the last step.
#[derive(Clone, Debug, Encode)]
pub struct BodyRecord {
    pub body: Body,
    pub pose: Pose,
    pub velocity: Velocity,
    pub activity: Activity,
    pub(super) subset: Option<Vec<u32>>,
    pub(super) carrier: Option<Entity>,
    pub(super) handle: [u32; 2],
    /// The seconds for which it has been under its sleep thresholds.
    pub(super) rested: f32,
    /// Whether rapier holds a force or torque for it.
    is_forced: bool,
    /// Whether it has been edited for the step under way.
    pub(super) is_touched: bool,
    pub(super) has_moved: bool,
}

impl BodyRecord {
    pub(super) fn handle(&self) -> RigidBodyHandle {
        RigidBodyHandle::from_raw_parts(self.handle[0], self.handle[1])
    }

    #[inline]
    fn is_current(&self, state: &BodyState<'_>) -> bool {
        same_bits(&self.body, state.body)
            && same_bits(&self.pose, state.pose)
            && same_bits(&self.velocity, state.velocity)
            && self.activity == state.activity
            && self.subset.as_deref() == state.subset
            && self.carrier == state.carrier
            && !self.is_forced
            && state.forces.is_none()
            && state.target.is_none_or(|it| Pose::from_solver(&it.to_solver()) == self.pose)
    }
}

/// Bodies.
impl Scene {
    /// A body that is refused is removed.
    #[inline]
    pub fn declare_body(
        &mut self,
        entity: Entity,
        state: &BodyState<'_>,
        library: Library<'_>,
    ) -> Result<()> {
        if self.bodies.mark(entity).is_some_and(|record| record.is_current(state)) {
            return Ok(());
        }
        self.update_body(entity, state, library).inspect_err(|_| self.remove_body(entity))
    }

    /// Declares a body to be as the last step left it.
    pub fn keep_body(&mut self, entity: Entity) {
        self.bodies.mark(entity);
    }

    pub fn remove_body(&mut self, entity: Entity) {
        if let Some(record) = self.bodies.remove(entity) {
            self.remove_from_rapier(&record);
        }
    }

    pub fn remove_undeclared_bodies(&mut self) {
        self.bodies.remove_unmarked().iter().for_each(|record| self.remove_from_rapier(record));
    }

    fn remove_from_rapier(&mut self, record: &BodyRecord) {
        self.rapier.remove_body(record.handle());
        self.is_edited = true;
    }

    fn update_body(
        &mut self,
        entity: Entity,
        state: &BodyState<'_>,
        library: Library<'_>,
    ) -> Result<()> {
        state.check()?;
        let before = self.bodies.get(entity);
        let was_asleep = before.is_some_and(|it| it.activity == Activity::ASLEEP);
        let is_new = before.is_none_or(|it| {
            !same_bits(&structural_fields(&it.body), &structural_fields(state.body))
                || it.carrier != state.carrier
        });
        let is_reshaped = is_new || before.is_some_and(|it| it.subset.as_deref() != state.subset);
        let is_moved = before.is_some_and(|it| !same_bits(&it.pose, state.pose));
        let is_velocity_set =
            is_new || before.is_some_and(|it| !same_bits(&it.velocity, state.velocity));
        let is_dynamic = state.body.motion == Motion::DYNAMIC;
        let forces = state.forces.filter(|_| is_dynamic);
        // An order to sleep wins over all that would wake it.
        let must_sleep = state.activity == Activity::ASLEEP && !was_asleep;
        let must_wake = (state.activity == Activity::AWAKE && was_asleep)
            || (is_reshaped || is_moved || is_velocity_set || forces.is_some());

        let shapes = is_reshaped.then(|| library.shapes(state.body, state.subset)).transpose()?;
        let mass = shapes.as_ref().map(|it| crate::shapes::total_mass(state.body, it));
        if let Some(mass) = mass.filter(|_| is_dynamic) {
            require!(mass.mass() != 0.0, "it is dynamic, but has no solid shape with a density");
            limits::number("the mass", mass.mass(), limits::MASS)?;
            let setup = library.setups.get(state.body.setup)?;
            let has_field = shapes.iter().flatten().any(|it| setup.shape(it.0).is_height_field());
            require!(!has_field, "it is dynamic, but has a height field; give that as a mesh");
        }
        if is_new {
            self.remove_body(entity);
            self.insert_body(entity, state);
        }
        self.is_edited = true;
        let record = self.bodies.get_mut(entity).expect("it was there, or has been inserted");
        let handle = record.handle();
        if let Some((shapes, mass)) = shapes.zip(mass) {
            let setup = library.setups.get(state.body.setup)?;
            colliders::replace(&mut self.rapier, handle, entity, state, setup, shapes);
            record.subset = state.subset.map(<[u32]>::to_vec);
            if is_dynamic {
                let body = &mut self.rapier.bodies[handle];
                body.set_additional_mass_properties(mass, false);
                body.recompute_mass_properties_from_colliders(&self.rapier.colliders);
            }
        }

        let body = &mut self.rapier.bodies[handle];
        body.set_gravity_scale(state.body.gravity_scale, false);
        body.set_linear_damping(state.body.linear_damping);
        body.set_angular_damping(state.body.angular_damping);
        if is_moved {
            body.set_position(state.pose.to_solver(), false);
        }
        if is_velocity_set && is_dynamic {
            body.set_linvel(state.velocity.linear, false);
            body.set_angvel(state.velocity.angular, false);
        }
        if std::mem::take(&mut record.is_forced) {
            body.reset_forces(false);
            body.reset_torques(false);
        }
        if must_sleep {
            sleep::force(body);
        } else if must_wake && state.body.motion != Motion::STATIC {
            record.is_forced = forces.is_some_and(|forces| apply_forces(body, forces));
            record.rested = 0.0;
            body.wake_up(true);
            if is_dynamic {
                sleep::forbid(body);
            }
        }
        let is_away = |target: &Pose| Pose::from_solver(&target.to_solver()) != *state.pose;
        self.kinematic_moves
            .extend(state.target.filter(is_away).map(|to| (handle, [*state.pose, to])));
        (record.body, record.pose, record.velocity) = (*state.body, *state.pose, *state.velocity);
        (record.activity, record.is_touched) = (state.activity, true);
        Ok(())
    }

    fn insert_body(&mut self, entity: Entity, state: &BodyState<'_>) {
        let builder = match state.body.motion {
            Motion::STATIC => RigidBodyBuilder::fixed(),
            Motion::KINEMATIC => RigidBodyBuilder::kinematic_position_based(),
            _ => RigidBodyBuilder::dynamic(),
        };
        let is_bullet = state.body.flags.contains(BodyFlags::BULLET);
        let builder = builder.pose(state.pose.to_solver()).ccd_enabled(is_bullet);
        let record = BodyRecord {
            body: *state.body,
            pose: *state.pose,
            velocity: *state.velocity,
            activity: state.activity,
            subset: None,
            carrier: state.carrier,
            handle: self.rapier.insert_body(builder).into_raw_parts().into(),
            rested: 0.0,
            is_forced: false,
            is_touched: true,
            has_moved: false,
        };
        self.bodies.insert(entity, record);
    }
}

/// A body with only the fields whose change makes rapier build it again.
fn structural_fields(body: &Body) -> Body {
    Body {
        gravity_scale: 0.0,
        linear_damping: 0.0,
        angular_damping: 0.0,
        linear_sleep_threshold: 0.0,
        angular_sleep_threshold: 0.0,
        ..*body
    }
}

/// Applies forces and impulses, clamped to keep the body within its limits. Returns whether a force stays applied.
fn apply_forces(body: &mut RigidBody, forces: &Forces) -> bool {
    let mass = body.mass();
    let inertia = body.mass_properties().local_mprops.principal_inertia().max_element();
    let clamp = |vector: Vec3, most: f32| vector.clamp_length_max(most);
    body.apply_impulse(clamp(forces.impulse, mass * limits::SPEED), false);
    body.apply_torque_impulse(clamp(forces.angular_impulse, inertia * limits::SPEED), false);
    body.add_force(clamp(forces.force, mass * limits::ACCELERATION), false);
    body.add_torque(clamp(forces.torque, inertia * limits::ACCELERATION), false);
    forces.force != Vec3::ZERO || forces.torque != Vec3::ZERO
}
