//! The hooks and the event handler that rapier calls during a substep.

use glam::Vec3;
use parking_lot::Mutex;
use rapier3d::prelude::{
    ColliderHandle, ColliderSet, CollisionEvent, ContactModificationContext, ContactPair,
    EventHandler, PairFilterContext, PhysicsHooks, RigidBodySet, SoftBodySet, SoftBodyTearEvent,
    SolverFlags,
};

use super::bodies::BodyRecord;
use super::colliders::Label;
use crate::shapes::Setups;
use crate::sort::sort_by;
use crate::table::Table;
use crate::{Contact, Material};

/// Applies collision groups and per-triangle materials, and keeps an attached body from colliding with its carrier.
pub struct Hooks<'a> {
    pub bodies: &'a Table<BodyRecord>,
    pub setups: &'a Setups,
}

impl Hooks<'_> {
    fn material(
        &self,
        all: &ColliderSet,
        handle: ColliderHandle,
        triangle: u32,
    ) -> Option<Material> {
        let label = Label::of(&all[handle]);
        let setup = self.setups.get(self.bodies.get(label.entity)?.body.setup).ok()?;
        Some(setup.shape(label.shape).surface(triangle).0)
    }
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let [a, b] = [pair.collider1, pair.collider2].map(|it| Label::of(&pair.colliders[it]));
        let carries = |a: Label, b: Label| {
            self.bodies.get(b.entity).is_some_and(|it| it.carrier == Some(a.entity))
        };
        let groups_meet = a.group == b.group || a.group == 0 || b.group == 0;
        (groups_meet && !carries(a, b) && !carries(b, a)).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext<'_>) {
        let (all, first, second) = (pair.colliders, pair.collider1, pair.collider2);
        if let Some(contact) = pair.rigid_mut()
            && let Some(a) = self.material(all, first, contact.manifold.subshape1)
            && let Some(b) = self.material(all, second, contact.manifold.subshape2)
        {
            *contact.friction = (a.friction + b.friction) / 2.0;
            *contact.restitution = (a.restitution + b.restitution) / 2.0;
        }
    }
}

/// Gathers the contacts of all the substeps of a step.
#[derive(Default)]
pub struct Recorder(Mutex<Vec<Contact>>);

impl Recorder {
    /// One contact for each pair of shapes, in the order of our ids.
    pub fn finish(self) -> Vec<Contact> {
        let mut all = self.0.into_inner();
        let key = |contact: &Contact| (contact.bodies, contact.shapes);
        sort_by(&mut all, |a, b| key(a).cmp(&key(b)));
        let merge = |substeps: &[Contact]| {
            let hardest = substeps.iter().max_by(|a, b| a.impulse.total_cmp(&b.impulse))?;
            Some(Contact { impulse: substeps.iter().map(|it| it.impulse).sum(), ..*hardest })
        };
        all.chunk_by(|a, b| key(a) == key(b)).filter_map(merge).collect()
    }
}

impl EventHandler for Recorder {
    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        pair: &ContactPair,
        _: f32,
    ) {
        let (mut impulse, mut point, mut normal) = (0.0, Vec3::ZERO, Vec3::ZERO);
        for manifold in pair.solver_manifolds() {
            for contact in &manifold.points {
                impulse += contact.data.impulse;
                point += contact.local_p1 * contact.data.impulse;
                normal += manifold.data.normal * contact.data.impulse;
            }
        }
        if impulse > 0.0 {
            let (first, second) = (&colliders[pair.collider1], &colliders[pair.collider2]);
            let (a, b, normal) = (Label::of(first), Label::of(second), normal.normalize_or_zero());
            let (a, b, normal) = if a.entity < b.entity { (a, b, normal) } else { (b, a, -normal) };
            let (bodies, shapes) = ([a.entity, b.entity], [a.shape, b.shape]);
            let point = first.position().transform_point(point / impulse);
            self.0.lock().push(Contact { bodies, shapes, point, normal, impulse });
        }
    }

    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
