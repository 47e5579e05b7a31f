//! The scene in a snapshot.
//!
//! Postcard writes every integer as a varint, so machines of any word size read each other's bytes.

use rapier3d::prelude::{
    BroadPhaseBvh, ColliderBuilder, ColliderHandle, ColliderSet, CollisionPipeline, IslandManager,
    NarrowPhase, RigidBodyHandle, RigidBodySet, SharedShape,
};
use throng_ecs::{Encode, Entity, Resource};
use twox_hash::XxHash3_64;

use super::bodies::BodyRecord;
use super::joints::JointRecord;
use super::{Scene, narrow_phase, validate};
use crate::PhysicsEvents;
use crate::error::{Result, invalid, require};
use crate::shapes::Library;
use crate::table::{Map, Table};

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
    /// Just read from a snapshot. Making a scene of it needs the world's setups.
    Serialised(Serialised),
    Live(Scene),
}

#[derive(Default, Encode)]
struct Serialised {
    tag: String,
    checksum: u64,
    bytes: Vec<u8>,
}

/// Our own part of the bytes. Rapier's follows it.
#[derive(Encode)]
struct Records {
    anchor: [u32; 2],
    body_ids: Vec<Entity>,
    bodies: Vec<BodyRecord>,
    joint_ids: Vec<Entity>,
    joints: Vec<JointRecord>,
}

impl Solver {
    /// The live scene. If the saved one cannot be used, this is an empty scene, which the fragments then fill. Damage
    /// is reported in the events, and another version is not.
    pub fn scene(
        &mut self,
        library: Library<'_>,
        substep: f32,
        events: &mut PhysicsEvents,
    ) -> &mut Scene {
        if let Stored::Serialised(saved) = &self.scene {
            let deserialised = (saved.tag == TAG).then(|| deserialise(saved, library)).transpose();
            let scene = deserialised.unwrap_or_else(|error| {
                events.refuse(Entity::NONE, Err(error.within(DAMAGED)));
                None
            });
            self.scene = Stored::Live(scene.unwrap_or_else(|| Scene::new(substep)));
        }
        let Stored::Live(scene) = &mut self.scene else { unreachable!("it has been restored") };
        // Each collider's contact threshold depends on the length of a substep.
        if scene.rapier.integration_parameters.dt != substep {
            *scene = Scene::new(substep);
        }
        scene
    }
}

impl Default for Stored {
    fn default() -> Self {
        Self::Serialised(Serialised::default())
    }
}

impl Encode for Stored {
    fn encode(&self, output: &mut Vec<u8>) {
        match self {
            Self::Serialised(saved) => saved.encode(output),
            Self::Live(scene) => serialise(scene).encode(output),
        }
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Serialised::decode(input).map(Self::Serialised)
    }
}

fn serialise(scene: &Scene) -> Serialised {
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
    Serialised { tag: TAG.to_owned(), checksum: XxHash3_64::oneshot(&bytes), bytes }
}

fn deserialise(saved: &Serialised, library: Library<'_>) -> Result<Scene> {
    require!(saved.checksum == XxHash3_64::oneshot(&saved.bytes), "its checksum is wrong");
    let unreadable = || invalid("it cannot be read");
    let mut bytes = &saved.bytes[..];
    let Records { anchor, body_ids, bodies, joint_ids, joints } =
        Records::decode(&mut bytes).ok_or_else(unreadable)?;
    let mut scene = Scene::new(0.0);
    let rapier = &mut *scene.rapier;
    (
        (rapier.integration_parameters.dt, rapier.islands, rapier.broad_phase),
        (rapier.narrow_phase, rapier.bodies, rapier.colliders, rapier.impulse_joints),
    ) = postcard::from_bytes(bytes).map_err(|_| unreadable())?;
    rapier.narrow_phase.set_query_dispatcher(narrow_phase::Dispatcher);

    scene.anchor = RigidBodyHandle::from_raw_parts(anchor[0], anchor[1]);
    (scene.bodies, scene.joints) = (table(body_ids, bodies)?, table(joint_ids, joints)?);
    let shapes = validate::check(&scene, library)?;
    restore_shapes(&mut scene.rapier.colliders, &shapes);
    Ok(scene)
}

fn table<T>(ids: Vec<Entity>, rows: Vec<T>) -> Result<Table<T>> {
    let is_paired = ids.len() == rows.len() && validate::are_distinct(ids.clone());
    require!(is_paired, "its records do not have one entity each");
    let mut table = Table::default();
    ids.into_iter().zip(rows).for_each(|(entity, row)| table.insert(entity, row));
    // Every row is marked, so this only clears the marks.
    table.remove_unmarked();
    Ok(table)
}

/// Gives each collider its shape without a change flag, which would wake its body and drop its contacts. Only a step
/// clears such flags, so each collider takes one step, alone in an empty world.
fn restore_shapes(colliders: &mut ColliderSet, shapes: &Map<ColliderHandle, SharedShape>) {
    let (mut pipeline, islands) = (CollisionPipeline::new(), &mut IslandManager::new());
    let (broad, narrow) = (&mut BroadPhaseBvh::new(), &mut NarrowPhase::new());
    let (bodies, mut alone) = (&mut RigidBodySet::new(), ColliderSet::new());
    let slot = alone.insert(ColliderBuilder::ball(1.0));
    for (handle, collider) in colliders.iter_mut() {
        alone[slot] = collider.clone();
        alone[slot].set_shape(shapes[&handle].clone());
        pipeline.step(0.0, islands, broad, narrow, bodies, &mut alone, &(), &());
        *collider = alone[slot].clone();
    }
    colliders.take_modified();
}

#[cfg(test)]
mod tests;
