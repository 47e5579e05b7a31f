//! The scene in a snapshot.
//!
//! Postcard writes every integer as a varint, so machines of any word size read each other's bytes.

use rapier3d::prelude::{
    BroadPhaseBvh, Collider, ColliderBuilder, ColliderSet, CollisionPipeline, IslandManager,
    NarrowPhase, PhysicsWorld, RigidBodyHandle, RigidBodySet, SharedShape,
};
use throng_ecs::{Encode, Entity, Resource};
use xxhash_rust::xxh3::xxh3_64;

use super::Scene;
use super::bodies::KnownBody;
use super::colliders::Label;
use super::joints::KnownJoint;
use crate::shapes::Library;
use crate::table::Table;

/// Names the form of the bytes: our own part's version, and rapier's.
const TAG: &str = "2, rapier3d 0.36.1";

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
    /// If the saved scene cannot be used, this is an empty one, which the fragments then fill.
    pub fn scene(&mut self, library: Library<'_>, substep: f32) -> &mut Scene {
        if let Stored::Frozen(frozen) = &self.scene {
            self.scene = Stored::Live(thaw(frozen, library).unwrap_or_else(|| Scene::new(substep)));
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
    Frozen { tag: TAG.to_owned(), checksum: xxh3_64(&bytes), bytes }
}

fn thaw(frozen: &Frozen, library: Library<'_>) -> Option<Scene> {
    if frozen.tag != TAG || frozen.checksum != xxh3_64(&frozen.bytes) {
        return None;
    }
    let mut bytes = &frozen.bytes[..];
    let Records { anchor, body_ids, bodies, joint_ids, joints } = Records::decode(&mut bytes)?;
    let mut rapier = Box::new(PhysicsWorld::new());
    (
        (rapier.integration_parameters.dt, rapier.islands, rapier.broad_phase),
        (rapier.narrow_phase, rapier.bodies, rapier.colliders, rapier.impulse_joints),
    ) = postcard::from_bytes(bytes).ok()?;

    let bodies: Table<KnownBody> = body_ids.into_iter().zip(bodies).collect();
    restore_shapes(&mut rapier.colliders, |collider| {
        let label = Label::of(collider);
        let body = &bodies.get(label.entity)?.body;
        body.check().ok()?;
        library.shapes(body, Some(&[label.shape])).ok()?.pop().map(|(_, fitted)| fitted.shape)
    })?;
    Some(Scene {
        rapier,
        anchor: RigidBodyHandle::from_raw_parts(anchor[0], anchor[1]),
        bodies,
        joints: joint_ids.into_iter().zip(joints).collect(),
        is_edited: false,
        journeys: Vec::new(),
    })
}

/// Gives each collider its shape, and leaves no mark of a change: that would wake its body and
/// drop its contacts. Only a step clears such marks, so each takes one, alone in an empty world.
fn restore_shapes(
    colliders: &mut ColliderSet,
    shape_of: impl Fn(&Collider) -> Option<SharedShape>,
) -> Option<()> {
    let (mut pipeline, mut islands) = (CollisionPipeline::new(), IslandManager::new());
    let (mut broad, mut narrow) = (BroadPhaseBvh::new(), NarrowPhase::new());
    let (mut bodies, mut alone) = (RigidBodySet::new(), ColliderSet::new());
    let slot = alone.insert(ColliderBuilder::ball(1.0));
    for (_, collider) in colliders.iter_mut() {
        let shape = shape_of(collider)?;
        alone[slot] = collider.clone();
        alone[slot].set_shape(shape);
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
    Some(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::Vec3;
    use throng_ecs::World;
    use throng_sim::{Runner, Snapshot, Stage};

    use super::*;
    use crate::{Activity, Body, BodySetup, Joint, JointKind, Motion, Pose, Shape, add_setup};

    /// One body falls, one hangs and one sleeps. The runner has just been restored.
    fn restored() -> (Runner, [Entity; 3]) {
        let mut runner = Runner::new(World::new(), 15);
        runner.schedule_mut().push(Stage::Move, crate::step_bodies()).unwrap();
        let world = runner.world_mut();
        crate::install(world, Default::default()).unwrap();
        let setup = BodySetup::new([Shape::hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z])]);
        let body = Body::new(add_setup(world, &setup).unwrap(), Motion::DYNAMIC);
        let bodies = [-5.0, 0.0, 5.0].map(|x| world.spawn(body.at(Pose::at(Vec3::X * x))));
        world
            .spawn((Joint::new(JointKind::FIXED, [Entity::NONE, bodies[1]], [Pose::IDENTITY; 2]),));
        *world.get_mut(bodies[2]).unwrap() = Activity::ASLEEP;
        (0..5).for_each(|_| _ = runner.step(&mut ()).unwrap());
        runner.restore(&Snapshot::of(runner.world()).unwrap()).unwrap();
        (runner, bodies)
    }

    #[test]
    fn shapes_are_shared_again_after_a_restore() {
        let (runner, _) = restored();
        let (world, solver) = (runner.world(), runner.world().resource::<Solver>());
        let Stored::Frozen(frozen) = &solver.scene else { panic!("it has not been stepped") };
        let library = Library { setups: &world.resource(), cache: &world.resource() };
        let scene = thaw(frozen, library).unwrap();
        let shapes: Vec<_> = scene.rapier.colliders.iter().map(|it| it.1.shared_shape()).collect();
        assert!(shapes.len() == 3 && shapes.iter().all(|it| Arc::ptr_eq(&it.0, &shapes[0].0)));
    }

    #[test]
    fn bytes_that_cannot_be_used_give_way_to_the_fragments() {
        let spoilers: [fn(&mut Frozen); 3] = [
            |frozen| frozen.tag.push('0'),
            |frozen| frozen.bytes[40] ^= 1,
            |frozen| {
                frozen.bytes.truncate(frozen.bytes.len() - 50);
                frozen.checksum = xxh3_64(&frozen.bytes);
            },
        ];
        for spoil in spoilers {
            let (mut runner, bodies) = restored();
            match &mut runner.world().resource_mut::<Solver>().scene {
                Stored::Frozen(frozen) => spoil(frozen),
                Stored::Live(_) => panic!("it has not been stepped"),
            }
            (0..10).for_each(|_| _ = runner.step(&mut ()).unwrap());
            for (body, fall) in bodies.into_iter().zip([9.81 / 2.0, 0.0, 0.0]) {
                assert!((runner.world().get::<Pose>(body).unwrap().position.z + fall).abs() < 0.03);
            }
        }
    }

    #[test]
    fn the_tag_names_the_library_in_use() {
        let entry =
            format!("name = \"rapier3d\"\nversion = \"{}\"", TAG.rsplit(' ').next().unwrap());
        assert!(include_str!("../../../../Cargo.lock").contains(&entry));
    }
}
