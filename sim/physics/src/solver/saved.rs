//! The scene in a snapshot.
//!
//! Postcard writes every integer as a varint, so machines of any word size read each other's bytes.

use rapier3d::prelude::{
    BroadPhaseBvh, ColliderBuilder, ColliderHandle, ColliderSet, CollisionPipeline, IslandManager,
    NarrowPhase, PhysicsWorld, RigidBodyHandle, RigidBodySet, SharedShape,
};
use throng_ecs::{Encode, Entity, Resource};
use twox_hash::XxHash3_64;

use super::bodies::KnownBody;
use super::joints::KnownJoint;
use super::{Scene, audit, narrow};
use crate::error::{Result, require};
use crate::shapes::Library;
use crate::table::{Map, Table};
use crate::{PhysicsError, PhysicsEvents};

/// Names the form of the bytes: our own part's version, and rapier's.
const TAG: &str = "3, rapier3d 0.36.1";
const DAMAGED: &str = "the solver's saved state is damaged, and was rebuilt from the fragments";

/// The resource that holds the scene. The fragments that the scene writes stand for it in the hash.
#[derive(Default, Encode, Resource)]
#[channel(sim, name = "physics::Solver")]
pub struct Solver {
    #[unhashed]
    scene: Stored,
}

enum Stored {
    /// Fresh from a snapshot. It takes the world's setups to make a scene of it.
    Frozen(Frozen),
    Live(Scene),
}

#[derive(Default, Encode)]
struct Frozen {
    tag: String,
    checksum: u64,
    bytes: Vec<u8>,
}

/// Our own part of the bytes. Rapier's follows it.
#[derive(Encode)]
struct Records {
    anchor: [u32; 2],
    body_ids: Vec<Entity>,
    bodies: Vec<KnownBody>,
    joint_ids: Vec<Entity>,
    joints: Vec<KnownJoint>,
}

impl Solver {
    /// If the saved scene cannot be used, this is an empty one, which the fragments then fill. If
    /// that is for damage, and not for its version, the events say so.
    pub fn scene(
        &mut self,
        library: Library<'_>,
        substep: f32,
        events: &mut PhysicsEvents,
    ) -> &mut Scene {
        if let Stored::Frozen(frozen) = &self.scene {
            let thawed = (frozen.tag == TAG).then(|| thaw(frozen, library)).transpose();
            let scene = thawed.unwrap_or_else(|error| {
                events.refuse(Entity::NONE, Err(error.within(DAMAGED)));
                None
            });
            self.scene = Stored::Live(scene.unwrap_or_else(|| Scene::new(substep)));
        }
        let Stored::Live(scene) = &mut self.scene else { unreachable!("it has been thawed") };
        // Each collider's contact threshold depends on the length of a substep.
        if scene.rapier.integration_parameters.dt != substep {
            *scene = Scene::new(substep);
        }
        scene
    }
}

impl Default for Stored {
    fn default() -> Self {
        Self::Frozen(Frozen::default())
    }
}

impl Encode for Stored {
    fn encode(&self, output: &mut Vec<u8>) {
        match self {
            Self::Frozen(frozen) => frozen.encode(output),
            Self::Live(scene) => freeze(scene).encode(output),
        }
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Frozen::decode(input).map(Self::Frozen)
    }
}

fn freeze(scene: &Scene) -> Frozen {
    let (body_ids, bodies) = scene.bodies.rows().iter().cloned().unzip();
    let (joint_ids, joints) = scene.joints.rows().iter().cloned().unzip();
    let (anchor, mut bytes) = (scene.anchor.into_raw_parts().into(), Vec::new());
    Records { anchor, body_ids, bodies, joint_ids, joints }.encode(&mut bytes);

    // Rapier would write a shape once for each collider. The setups have them already.
    let (rapier, blank) = (&scene.rapier, SharedShape::ball(1.0));
    let mut colliders = rapier.colliders.clone();
    colliders.iter_mut().for_each(|(_, collider)| collider.set_shape(blank.clone()));
    let parts = (
        (rapier.integration_parameters.dt, &rapier.islands, &rapier.broad_phase),
        (&rapier.narrow_phase, &rapier.bodies, &colliders, &rapier.impulse_joints),
    );
    let bytes = postcard::to_extend(&parts, bytes).expect("all of it can be serialised");
    Frozen { tag: TAG.to_owned(), checksum: XxHash3_64::oneshot(&bytes), bytes }
}

fn thaw(frozen: &Frozen, library: Library<'_>) -> Result<Scene> {
    require!(frozen.checksum == XxHash3_64::oneshot(&frozen.bytes), "its checksum is wrong");
    let unreadable = || PhysicsError::Invalid("it cannot be read".to_owned());
    let mut bytes = &frozen.bytes[..];
    let Records { anchor, body_ids, bodies, joint_ids, joints } =
        Records::decode(&mut bytes).ok_or_else(unreadable)?;
    let mut rapier = Box::new(PhysicsWorld::new());
    (
        (rapier.integration_parameters.dt, rapier.islands, rapier.broad_phase),
        (rapier.narrow_phase, rapier.bodies, rapier.colliders, rapier.impulse_joints),
    ) = postcard::from_bytes(bytes).map_err(|_| unreadable())?;
    rapier.narrow_phase.set_query_dispatcher(narrow::Dispatcher);

    let mut scene = Scene {
        rapier,
        anchor: RigidBodyHandle::from_raw_parts(anchor[0], anchor[1]),
        bodies: table(body_ids, bodies)?,
        joints: table(joint_ids, joints)?,
        is_edited: false,
        journeys: Vec::new(),
    };
    let shapes = audit::check(&scene, library)?;
    restore_shapes(&mut scene.rapier.colliders, &shapes);
    Ok(scene)
}

fn table<T>(ids: Vec<Entity>, rows: Vec<T>) -> Result<Table<T>> {
    let is_paired = ids.len() == rows.len() && audit::are_distinct(ids.iter());
    require!(is_paired, "its records do not have one entity each");
    Ok(ids.into_iter().zip(rows).collect())
}

/// Gives each collider its shape, and leaves no mark of a change: that would wake its body and
/// drop its contacts. Only a step clears such marks, so each takes one, alone in an empty world.
fn restore_shapes(colliders: &mut ColliderSet, shapes: &Map<ColliderHandle, SharedShape>) {
    let (mut pipeline, mut islands) = (CollisionPipeline::new(), IslandManager::new());
    let (mut broad, mut narrow) = (BroadPhaseBvh::new(), NarrowPhase::new());
    let (mut bodies, mut alone) = (RigidBodySet::new(), ColliderSet::new());
    let slot = alone.insert(ColliderBuilder::ball(1.0));
    for (handle, collider) in colliders.iter_mut() {
        alone[slot] = collider.clone();
        alone[slot].set_shape(shapes[&handle].clone());
        pipeline.step(
            0.0,
            &mut islands,
            &mut broad,
            &mut narrow,
            &mut bodies,
            &mut alone,
            &(),
            &(),
        );
        *collider = alone[slot].clone();
    }
    colliders.take_modified();
}

#[cfg(test)]
mod tests;
