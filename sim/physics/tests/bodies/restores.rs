//! A restore changes nothing that follows.

use std::num::NonZeroU64;

use throng_ecs::{Commands, Processor};
use throng_sim::{Snapshot, SyncTest, Time};

use crate::harness::*;

/// Every sort of body and joint, on a box, a painted mesh and a height field.
fn busy_scene() -> Harness {
    let mut harness = Harness::new();
    harness.floor(Material::default());
    let ice = [Material::new(0.0, 0.3, 1.0), Material::default()];
    harness.add(square(2.0).painted(ice, [0, 1]), Motion::STATIC, vec3(4.0, 0.0, 0.2));
    let bumps: Vec<f32> = (0..36).map(|at| (at * 7 % 5) as f32 * 0.05).collect();
    harness.add(Shape::height_field(6, Vec2::ONE, bumps), Motion::STATIC, vec3(-7.0, -2.5, 0.1));
    for at in 0..6 {
        harness.add(
            cube(),
            Motion::DYNAMIC,
            vec3(20.0 + (at / 2 * 3) as f32, 0.0, 0.5 + (at % 2) as f32),
        );
    }

    let mut gate = harness.body(Shape::cuboid(vec3(8.0, 3.0, 0.2)), Motion::STATIC);
    gate.collision.responses = Responses::all(Response::Overlap);
    gate.flags = BodyFlags::TRIGGER;
    harness.put(gate, vec3(0.0, 0.0, 2.0));
    let paddle = harness.add(cube(), Motion::KINEMATIC, vec3(0.0, 0.0, 0.5));
    harness.world_mut().insert(paddle, KinematicTarget(Pose::IDENTITY)).unwrap();

    let mut above = Entity::NONE;
    for (link, kind) in
        [JointKind::BALL, JointKind::HINGE, JointKind::FIXED].into_iter().enumerate()
    {
        let body = harness.add(cube(), Motion::DYNAMIC, vec3(1.0 + 2.0 * link as f32, 10.0, 9.0));
        let hook = if link == 0 { vec3(0.0, 10.0, 9.0) } else { Vec3::X };
        let mut joint = Joint::new(kind, [above, body], [Pose::at(hook), Pose::at(-Vec3::X)]);
        joint.break_force = 40_000.0 / (link + 1) as f32;
        harness.world_mut().spawn((joint,));
        above = body;
    }
    harness.0.schedule_mut().push(Stage::Behaviour, Processor::new("meddle", edit_bodies)).unwrap();
    harness
}

fn edit_bodies(world: &World, commands: &mut Commands) {
    let tick = world.resource::<Time>().tick();
    let mut random = random(tick);
    for target in &mut world.query::<&mut KinematicTarget>() {
        target.0 = Pose::at(vec3((tick % 40).abs_diff(20) as f32 * 0.1 - 2.0, 0.0, 0.5));
    }
    let shapes = match tick % 4 {
        0 => vec![Shape::sphere(0.4)],
        1 => vec![Shape::hull([(); 12].map(|()| point(&mut random, 0.6)))],
        2 => vec![Shape::capsule(0.3, 0.3)],
        _ => vec![wedge(), cube().at(Pose::at(-Vec3::X)), Shape::sphere(0.3)],
    };
    let subset = Subset((0..shapes.len() as u32).collect());
    let mut body = Body::new(add_setup(world, &BodySetup::new(shapes)).unwrap(), Motion::DYNAMIC);
    body.contact_threshold = 50.0;
    body.group = (tick % 5 / 3 * (tick % 3)) as i32;
    body.scale = if tick.is_multiple_of(7) { vec3(-1.0, 0.8, 1.2) } else { Vec3::ONE };
    let pose =
        Pose::new(point(&mut random, 1.0) * vec3(6.0, 1.5, 0.5) + Vec3::Z * 3.0, turn(&mut random));
    if tick < 45 {
        commands.spawn((body, pose, Velocity::ZERO, Activity::AWAKE, Forces::default(), subset));
    }

    let mut loose =
        world
            .query::<(Entity, &mut Body, &mut Velocity, &mut Activity, &mut Forces, &mut Subset)>();
    for (entity, body, velocity, activity, forces, subset) in &mut loose {
        match (random.fraction() * 300.0) as u32 {
            0 => commands.despawn(entity),
            1 => body.motion = Motion::STATIC,
            2 => body.motion = Motion::KINEMATIC,
            3..=6 => body.motion = Motion::DYNAMIC,
            7 => velocity.linear = point(&mut random, 3.0),
            8 => *activity = Activity::ASLEEP,
            9 => *activity = Activity::DISABLED,
            10..=12 => *activity = Activity::AWAKE,
            13 => forces.force = point(&mut random, 5e3),
            14 => forces.add_impulse_at(point(&mut random, 300.0), Vec3::X * 0.1),
            15..=25 if subset.0.len() > 1 => _ = subset.0.remove(0),
            _ => {}
        }
    }
    drop(loose);
    if tick == 50 {
        let mut all = world.query::<(&Pose, &mut Forces)>();
        all.iter().filter(|it| it.0.position.x > 24.0).for_each(|it| it.1.impulse.y = 500.0);
    }
}

#[test]
fn a_restore_from_the_file_form_at_every_tick_gives_the_same_hashes() {
    let mut test = SyncTest::new(|| busy_scene().0).rebuilding_every(NonZeroU64::MIN);
    let mut seen = [0; 5];
    for _ in 0..100 {
        test.step().unwrap_or_else(|error| panic!("{error}"));
        let events = test.lead().world().resource::<PhysicsEvents>();
        assert_eq!(events.refused(), []);
        seen[0] += events.contacts().len();
        seen[1] += events.triggers().len();
        seen[2] += events.woken().len();
        seen[3] += events.slept().len();
        seen[4] += events.broken_joints().len();
    }
    test.catch_up().unwrap();
    assert!(!seen.contains(&0), "some sort of event never came: {seen:?}");
}

/// Rapier takes other paths once there are hundreds of contacts and joints.
#[test]
fn a_large_collapse_with_chains_survives_a_restore_at_every_tick() {
    let build = || {
        let (mut harness, mut random, mut last) = (Harness::new(), random(8), Entity::NONE);
        harness.add(
            Shape::height_field(9, Vec2::splat(5.0), [0.0; 81]),
            Motion::STATIC,
            vec3(-15.0, -15.0, 0.0),
        );
        for at in 0..400 {
            let shape = Shape::hull([(); 10].map(|()| point(&mut random, 0.5)));
            let place = Vec3::from_array([at % 8, at / 8 % 8, at / 64 + 1].map(|it| it as f32));
            let body = harness.add(shape, Motion::DYNAMIC, place);
            if at % 8 > 0 && at < 256 {
                let frames = [0.5, -0.5].map(|x| Pose::at(Vec3::X * x));
                let mut joint = Joint::new(JointKind::BALL, [last, body], frames);
                joint.break_force = if at % 5 == 0 { 20_000.0 } else { f32::INFINITY };
                harness.world_mut().spawn((joint,));
            }
            last = body;
        }
        harness.0
    };
    let (mut lead, mut copy) = (build(), build());
    for tick in 0..30 {
        copy.restore(&Snapshot::of(copy.world()).unwrap()).unwrap();
        assert_eq!(copy.step(&mut ()).unwrap(), lead.step(&mut ()).unwrap(), "in tick {tick}");
    }
}

/// The sync test's copies live for a tick. These must not drift later either.
#[test]
fn a_copy_keeps_in_step_for_long_after_its_restore() {
    let (mut lead, mut copies) = (busy_scene().0, Vec::<Runner>::new());
    for tick in 0..150 {
        if tick % 16 == 5 {
            let mut copy = busy_scene().0;
            copy.restore(&Snapshot::of(lead.world()).unwrap()).unwrap();
            copies.push(copy);
        }
        let hash = lead.step(&mut ()).unwrap();
        for copy in &mut copies {
            assert_eq!(copy.step(&mut ()).unwrap(), hash, "in tick {tick}");
        }
    }
}

#[test]
fn a_snapshot_holds_a_shared_shape_once() {
    let size = |shape: Shape| {
        let mut harness = Harness::new();
        let body = harness.body(shape, Motion::STATIC);
        (0..20).for_each(|at| _ = harness.put(body, Vec3::Z * 10.0 * at as f32));
        let before = Snapshot::of(harness.world()).unwrap().to_bytes().unwrap().len();
        harness.run(1);
        Snapshot::of(harness.world()).unwrap().to_bytes().unwrap().len() - before
    };
    let mut random = random(1);
    let heights: Vec<f32> = (0..200 * 200).map(|_| random.fraction()).collect();
    assert!(size(Shape::height_field(200, Vec2::ONE, heights)) < 2 * size(cube()));
}

#[test]
fn the_step_leaves_a_world_without_physics_alone() {
    let [mut plain, mut stepped] = [(); 2].map(|()| Runner::new(World::new(), RATE));
    stepped.schedule_mut().push(Stage::Move, step_bodies()).unwrap();
    assert_eq!(plain.step(&mut ()).unwrap(), stepped.step(&mut ()).unwrap());
}

#[test]
fn setups_are_in_the_hash() {
    let [a, b] = [1.0, 2.0].map(|radius| {
        let mut harness = Harness::new();
        harness.body(Shape::sphere(radius), Motion::STATIC);
        harness.0.hash().unwrap()
    });
    assert_ne!(a, b);
}

/// Contacts of a shape that covers over a thousand cells are found in a way that rapier does not save.
#[test]
fn a_long_beam_comes_to_rest_on_hills_alike_with_a_restore_at_every_tick() {
    let build = || {
        let mut harness = Harness::new();
        let bumps: Vec<f32> = (0..60 * 60).map(|at| (at * 7 % 11) as f32 * 0.02).collect();
        harness.add(Shape::height_field(60, Vec2::ONE, bumps), Motion::STATIC, Vec3::ZERO);
        let ends = [vec3(-22.0, -22.0, 0.0), vec3(22.0, 22.0, 0.0)];
        let corners = [Vec3::X, -Vec3::X, Vec3::X + Vec3::Z, Vec3::Z - Vec3::X];
        let shape = Shape::hull(ends.map(|end| corners.map(|it| end + it)).concat());
        let beam = harness.add(shape, Motion::DYNAMIC, vec3(30.0, 30.0, 1.0));
        (harness, beam)
    };
    let ((mut lead, beam), (mut copy, _)) = (build(), build());
    for tick in 0..20 {
        copy.0.restore(&Snapshot::of(copy.world()).unwrap()).unwrap();
        assert_eq!(copy.0.step(&mut ()).unwrap(), lead.0.step(&mut ()).unwrap(), "in tick {tick}");
    }
    near(lead.position(beam), vec3(30.0, 30.0, 0.2), 0.1);
}
