//! Rapier's world, and a record of what it has been told.
//!
//! A step runs one way: fragments -> records -> rapier -> records -> fragments. Each body and joint is *declared* from
//! its fragments and compared with its record, and only a difference is passed to rapier. Every edit is made just
//! before a substep, since rapier does not save all pending edits.

mod bodies;
mod colliders;
mod contacts;
mod joint_load;
mod joints;
mod narrow_phase;
mod saved;
mod sleep;
mod validate;

use rapier3d::prelude::{PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use throng_ecs::Entity;

use self::bodies::BodyRecord;
pub use self::bodies::BodyState;
use self::contacts::{Hooks, Recorder};
use self::joints::JointRecord;
pub use self::saved::Solver;
use crate::shapes::Setups;
use crate::table::Table;
use crate::{Activity, Motion, PhysicsEvents, PhysicsSettings, Pose, Velocity};

/// The owner must declare every body and then every joint before each step. All that is not declared is removed.
pub struct Scene {
    rapier: Box<PhysicsWorld>,
    /// The fixed body that a joint to the world is attached to.
    anchor: RigidBodyHandle,
    bodies: Table<BodyRecord>,
    joints: Table<JointRecord>,
    /// Whether rapier has been edited since the last step.
    is_edited: bool,
    /// The kinematic bodies that the next step moves: from where, and to where.
    kinematic_moves: Vec<(RigidBodyHandle, [Pose; 2])>,
}

impl Scene {
    /// An empty scene whose substeps take this many seconds.
    pub fn new(substep: f32) -> Self {
        let mut rapier = Box::new(PhysicsWorld::new());
        rapier.integration_parameters.dt = substep;
        rapier.narrow_phase.set_query_dispatcher(narrow_phase::Dispatcher);
        let anchor = rapier.insert_body(RigidBodyBuilder::fixed());
        let (bodies, joints) = (Table::default(), Table::default());
        Self { rapier, anchor, bodies, joints, is_edited: false, kinematic_moves: Vec::new() }
    }

    /// Advances by `seconds`, which is all the substeps. Says whether there was anything to do.
    pub fn step(
        &mut self,
        settings: &PhysicsSettings,
        setups: &Setups,
        seconds: f32,
        events: &mut PhysicsEvents,
    ) -> bool {
        self.remove_undeclared_joints();
        if !std::mem::take(&mut self.is_edited) && self.rapier.islands.num_active_bodies() == 0 {
            return false;
        }
        self.rapier.gravity = settings.gravity;
        let recorder = Recorder::default();
        for done in 1..=settings.substeps {
            self.move_kinematic_bodies(done as f32 / settings.substeps as f32);
            self.rapier.step_with_events(&Hooks { bodies: &self.bodies, setups }, &recorder);
            self.break_joints(done < settings.substeps, events);
        }
        self.kinematic_moves.clear();
        events.contacts = recorder.finish();
        self.read_bodies(settings, seconds, events);
        true
    }

    pub fn body(&self, entity: Entity) -> Option<&BodyRecord> {
        self.bodies.get(entity)
    }

    /// The bodies that the last step may have changed.
    pub fn moved(&self) -> impl Iterator<Item = (Entity, &BodyRecord)> {
        self.bodies.rows().iter().filter(|(_, it)| it.has_moved).map(|(entity, it)| (*entity, it))
    }

    fn move_kinematic_bodies(&mut self, progress: f32) {
        for &(handle, [from, to]) in &self.kinematic_moves {
            let position = from.position.lerp(to.position, progress);
            let between = Pose::new(position, from.rotation.slerp(to.rotation, progress));
            let next = if progress < 1.0 { between } else { to };
            self.rapier.bodies[handle].set_next_kinematic_position(next.to_solver());
        }
    }

    fn read_bodies(
        &mut self,
        settings: &PhysicsSettings,
        seconds: f32,
        events: &mut PhysicsEvents,
    ) {
        let PhysicsWorld { islands, bodies, .. } = &mut *self.rapier;
        let mut active = Vec::new();
        for handle in islands.active_bodies() {
            let index = handle.into_raw_parts().0 as usize;
            active.resize(active.len().max(index + 1), false);
            active[index] = true;
        }
        for (entity, record) in self.bodies.iter_mut() {
            let is_active = active.get(record.handle[0] as usize) == Some(&true);
            record.has_moved = record.body.motion != Motion::STATIC
                && (is_active || record.activity == Activity::AWAKE || record.is_touched);
            record.is_touched = false;
            if !record.has_moved {
                continue;
            }
            let body = &bodies[record.handle()];
            record.pose = Pose::from_solver(body.position());
            record.velocity = Velocity { linear: body.linvel(), angular: body.angvel() };
            let activity = match (body.is_enabled(), is_active) {
                // Rapier disables a body rather than let a NaN spread from it.
                (false, _) => Activity::DISABLED,
                (true, true) => Activity::AWAKE,
                (true, false) => Activity::ASLEEP,
            };
            if std::mem::replace(&mut record.activity, activity) != activity {
                record.rested = 0.0;
                events.woken.extend((activity == Activity::AWAKE).then_some(entity));
                events.slept.extend((activity == Activity::ASLEEP).then_some(entity));
            }
            if record.body.motion == Motion::DYNAMIC {
                sleep::update(record, bodies, settings.sleep_delay, seconds);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    /// Parry 0.31.1 rounds this to the number of subtrees that it rebuilds, which orders contacts.
    /// It takes `ratio` with the platform's `log2`. The pin's tests check that this is still its version.
    #[test]
    fn no_error_in_a_logarithm_can_change_how_the_tree_of_shapes_is_rebuilt() {
        for shapes in 1..=1_u32 << 20 {
            let [root, subtree] = [1.0, 4.0].map(|it| ((shapes as f32).sqrt() * it).ceil());
            let ratio = root * throng_math::ln(root) / (subtree * throng_math::ln(subtree));
            let share = (shapes * 5).div_ceil(100) as f32 / subtree;
            let [low, high] = [1.0 + 2e-6, 1.0 - 2e-6].map(|error| (share - ratio * error).round());
            assert_eq!(low, high, "with {shapes} shapes");
        }
    }
}
