//! Saved scenes, whole and damaged.

use std::sync::Arc;

use glam::Vec3;
use rapier3d::prelude::{RigidBody, RigidBodyBuilder, RigidBodyType};
use throng_ecs::World;
use throng_sim::{Runner, Snapshot, Stage};

use super::*;
use crate::{Activity, Body, BodySetup, Joint, JointKind, Motion, Pose, Shape, add_setup};

/// One body falls, one hangs, one sleeps, and one rests on a static. It has just been restored.
fn restored() -> (Runner, [Entity; 3]) {
    let mut runner = Runner::new(World::new(), 15);
    runner.schedule_mut().push(Stage::Move, crate::step_bodies()).unwrap();
    let world = runner.world_mut();
    crate::install(world, Default::default()).unwrap();
    let setup = BodySetup::new([Shape::hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z])]);
    let body = Body::new(add_setup(world, &setup).unwrap(), Motion::DYNAMIC);
    let bodies = [-5.0, 0.0, 5.0].map(|x| world.spawn(body.at(Pose::at(Vec3::X * x))));
    world.spawn((Joint::new(JointKind::FIXED, [Entity::NONE, bodies[1]], [Pose::IDENTITY; 2]),));
    *world.get_mut(bodies[2]).unwrap() = Activity::ASLEEP;
    world.spawn(body.at(Pose::at(Vec3::new(19.75, -0.25, 1.0))));
    world.spawn((Body { motion: Motion::STATIC, ..body }, Pose::at(Vec3::X * 20.0)));
    (0..5).for_each(|_| _ = runner.step(&mut ()).unwrap());
    runner.restore(&Snapshot::of(runner.world()).unwrap()).unwrap();
    (runner, bodies)
}

fn deserialised(saved: &Serialised, world: &World) -> Scene {
    deserialise(saved, Library { setups: &world.resource(), cache: &world.resource() }).unwrap()
}

/// Passes a spoilt scene through a file and plays on. Gives what the first step refused.
fn play_on_after(spoil: impl FnOnce(&mut Serialised, &World)) -> String {
    let (mut runner, bodies) = restored();
    match &mut runner.world().resource_mut::<Solver>().scene {
        Stored::Serialised(saved) => spoil(saved, runner.world()),
        Stored::Live(_) => panic!("it has been stepped"),
    }
    let file = Snapshot::of(runner.world()).unwrap().to_bytes().unwrap();
    runner.restore(&Snapshot::from_bytes(&file).unwrap()).unwrap();
    runner.step(&mut ()).unwrap();
    let events = runner.world().resource::<PhysicsEvents>();
    let refused = events.refused().iter().map(|it| it.cause.as_str()).collect();
    drop(events);

    (0..9).for_each(|_| _ = runner.step(&mut ()).unwrap());
    for (body, fall) in bodies.into_iter().zip([9.81 / 2.0, 0.0, 0.0]) {
        assert!((runner.world().get::<Pose>(body).unwrap().position.z + fall).abs() < 0.03);
    }
    refused
}

#[track_caller]
fn assert_reported(refused: &str, cause: &str) {
    assert!(refused.starts_with(DAMAGED) && refused.ends_with(cause), "{refused:?} for {cause:?}");
}

fn first(scene: &mut Scene) -> &mut BodyRecord {
    scene.bodies.iter_mut().map(|it| it.1).find(|it| it.body.motion == Motion::DYNAMIC).unwrap()
}

fn falling(scene: &mut Scene) -> &mut RigidBody {
    let handle = first(scene).handle();
    &mut scene.rapier.bodies[handle]
}

fn collider(scene: &mut Scene) -> &mut rapier3d::prelude::Collider {
    let handle = falling(scene).colliders()[0];
    &mut scene.rapier.colliders[handle]
}

fn joint(scene: &mut Scene) -> &mut rapier3d::prelude::ImpulseJoint {
    scene.rapier.impulse_joints.iter_mut().next().unwrap().1
}

#[test]
fn shapes_are_shared_again_after_a_restore() {
    let (runner, _) = restored();
    let solver = runner.world().resource::<Solver>();
    let Stored::Serialised(saved) = &solver.scene else { panic!("it has been stepped") };
    let scene = deserialised(saved, runner.world());
    let shapes: Vec<_> = scene.rapier.colliders.iter().map(|it| it.1.shared_shape()).collect();
    assert!(shapes.len() == 5 && shapes.iter().all(|it| Arc::ptr_eq(&it.0, &shapes[0].0)));
}

#[test]
fn bytes_that_cannot_be_used_give_way_to_the_fragments() {
    assert_eq!(play_on_after(|saved, _| saved.tag.push('0')), "");
    assert_reported(&play_on_after(|saved, _| saved.bytes[40] ^= 1), "its checksum is wrong");
    let cut = |saved: &mut Serialised, _: &World| {
        saved.bytes.truncate(saved.bytes.len() - 50);
        saved.checksum = XxHash3_64::oneshot(&saved.bytes);
    };
    assert_reported(&play_on_after(cut), "it cannot be read");
}

#[test]
fn wrong_contents_under_a_right_checksum_are_reported_and_give_way_to_the_fragments() {
    let edited = |edit: fn(&mut Scene)| {
        play_on_after(|saved, world| {
            let mut scene = deserialised(saved, world);
            edit(&mut scene);
            *saved = serialise(&scene);
        })
    };
    assert_eq!(edited(|_| {}), "");
    type Edit = fn(&mut Scene);
    let cases: [(Edit, &str); 17] = [
        (|it| first(it).handle[0] = 99, "it is not there"),
        (|it| first(it).handle[1] += 1, "it is not there"),
        (|it| first(it).handle[0] += 1, "its bodies are not those of its records"),
        (|it| _ = it.rapier.insert_body(RigidBodyBuilder::dynamic()), "not those of its records"),
        (|it| it.anchor = RigidBodyHandle::invalid(), "its anchor is lost"),
        (
            |it| {
                let (entity, record) = it.bodies.rows()[0].clone();
                it.bodies.insert(entity, record);
            },
            "its records do not have one entity each",
        ),
        (|it| first(it).body.scale.x = 0.0, "not from 0.001 to 1000"),
        (|it| first(it).subset = Some(vec![]), "it has 1 shapes, not 0"),
        (|it| falling(it).set_linvel(Vec3::NAN, false), "one of its numbers is not finite"),
        (|it| falling(it).set_translation(Vec3::ONE, false), "its pose is not that of its record"),
        (
            |it| falling(it).set_body_type(RigidBodyType::Fixed, false),
            "its motion is not that of its record",
        ),
        (|it| collider(it).user_data += 7 << 64, "shape 0 is not that of its setup"),
        (|it| collider(it).set_friction(f32::NAN), "shape 0 is not that of its setup"),
        (|it| _ = it.rapier.colliders.insert(ColliderBuilder::ball(1.0)), "belongs to no body"),
        (|it| joint(it).data.local_frame1.translation.x = 1.0, "it is not that of its record"),
        (|it| joint(it).impulses[2] = f32::INFINITY, "one of its impulses is not finite"),
        (|it| it.joints = Table::default(), "its joints are not those of its records"),
    ];
    cases.into_iter().for_each(|(edit, cause)| assert_reported(&edited(edit), cause));
}

/// Rapier gives no mutable access to a contact, so this test changes its bytes.
#[test]
fn a_wrong_contact_under_a_right_checksum_is_reported() {
    fn replace(saved: &mut Serialised, old: &[u8], new: &[u8]) {
        let at = saved.bytes.windows(old.len()).position(|it| it == old).unwrap();
        saved.bytes[at..][..new.len()].copy_from_slice(new);
        saved.checksum = XxHash3_64::oneshot(&saved.bytes);
    }
    let pair = |saved: &Serialised, world: &World| {
        deserialised(saved, world).rapier.narrow_phase.contact_pairs().next().unwrap().clone()
    };
    let lost = play_on_after(|saved, world| {
        let old = postcard::to_extend(&pair(saved, world), Vec::new()).unwrap();
        // It starts with the number of its first collider.
        replace(saved, &old, &[99]);
    });
    assert_reported(&lost, "a contact names what is not there");
    let endless = play_on_after(|saved, world| {
        let point = pair(saved, world).solver_manifolds()[0].points[0];
        replace(saved, &postcard::to_extend(&point, Vec::new()).unwrap(), &f32::NAN.to_le_bytes());
    });
    assert_reported(&endless, "a contact is not finite");
}

#[test]
fn the_tag_names_the_library_in_use() {
    assert_eq!(TAG.rsplit(' ').next(), Some(rapier3d::VERSION));
}
