//! What our layer adds to rapier, on 2,000 moving pieces; and what they cost once asleep, alone
//! and in a battle.
//!
//! `cargo bench -p throng-benches --bench physics`. The status is 1 if a target is missed.

use std::process::ExitCode;

use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, SharedShape};
use throng_battle::{Battle, Scenario, Simd};
use throng_benches::{Targets, median, time};
use throng_ecs::World;
use throng_math::{Purpose, Random, Vec3, vec3};
use throng_physics::destruction::{PieceState, read_leaves};
use throng_physics::{
    Activity, Body, BodySetup, Material, Motion, PhysicsEvents, PhysicsSettings, Pose, Quat, Shape,
    add_setup, install, step_bodies,
};
use throng_sim::{Runner, Stage, Time};
use throng_tests::{on_threads, run};

const PIECES: usize = 2000;
/// The fall, the crash and the settling.
const TICKS: usize = 60;
/// A tick does the same work in every round, so its median leaves out the machine's own hiccups.
const ROUNDS: usize = 3;
const FLOOR: Vec3 = vec3(100.0, 100.0, 1.0);
/// About what a piece gets from hitting the floor at 1 m/s.
const CONTACT_THRESHOLD: f32 = 200.0;

fn main() -> ExitCode {
    let rounds = on_threads(1, || [(); ROUNDS].map(|()| measure()));
    let [ours, bare] = [0, 1].map(|side| {
        let tick = |tick: usize| median(rounds.iter().map(|round| round.ticks[tick][side]));
        (0..TICKS).map(tick).sum::<f64>() / TICKS as f64
    });
    let contacts = rounds[0].contacts;
    println!("a tick is {ours:.2} ms, hash and {contacts} contact events in all included");
    println!("in bare rapier it is {bare:.2} ms");

    let mut targets = Targets::default();
    targets.at_most("2,000 moving pieces: our tick / bare rapier's", ours / bare, 1.2);
    let asleep = median(rounds.iter().map(|round| round.asleep));
    targets.at_most("2,000 sleeping pieces: milliseconds a tick", asleep, 0.5);
    let [strewn, clear] = on_threads(1, rubble_in_a_battle);
    println!("a tick of `clash` is {strewn:.2} ms with sleeping rubble, and {clear:.2} ms without");
    targets.at_most("100,000 units: a tick with sleeping rubble / without", strewn / clear, 1.05);
    targets.status()
}

struct Round {
    /// The milliseconds of each: ours, and rapier's.
    ticks: Vec<[f64; 2]>,
    contacts: usize,
    asleep: f64,
}

/// The two take turns, so that both meet the same load on the machine. Neither lets a piece sleep.
fn measure() -> Round {
    let (mut runner, mut bare, mut contacts) = (ours(), bare(), 0);
    let substeps = PhysicsSettings::default().substeps;
    let tick = |_| {
        let ours = time(|| _ = runner.step(&mut ()));
        contacts += runner.world().resource::<PhysicsEvents>().contacts().len();
        [ours / 1e6, time(|| (0..substeps).for_each(|_| bare.step())) / 1e6]
    };
    let ticks = (0..TICKS).map(tick).collect();
    let count = |runner: &Runner, wanted| {
        runner.world().query::<&Activity>().iter().filter(|it| **it == wanted).count()
    };
    assert_eq!([count(&runner, Activity::AWAKE), bare.islands.num_active_bodies()], [PIECES; 2]);

    runner.world().query::<&mut Activity>().iter().for_each(|it| *it = Activity::ASLEEP);
    let asleep = median((0..TICKS).map(|_| time(|| _ = runner.step(&mut ())) / 1e6));
    assert_eq!(count(&runner, Activity::ASLEEP), PIECES);
    Round { ticks, contacts, asleep }
}

/// The corners and the pose of each piece of a block 20 wide, 10 deep and 10 high.
fn pieces() -> impl Iterator<Item = (Vec<Vec3>, Pose)> {
    (0..PIECES).map(|number| {
        let mut random = Random::new(1, 0, number as u64, Purpose::new("pieces"));
        let mut point = || vec3(random.fraction(), random.fraction(), random.fraction()) - 0.5;
        let corners = (0..12).map(|_| point().normalize() * 0.5).collect();
        let place = [number % 20, number / 20 % 10, number / 200 + 1].map(|it| it as f32);
        (corners, Pose::new(Vec3::from_array(place) * 1.05, Quat::from_scaled_axis(point())))
    })
}

fn ours() -> Runner {
    let mut runner = Runner::new(World::new(), Time::DEFAULT_RATE);
    runner.schedule_mut().push(Stage::Move, step_bodies()).expect("the name is free");
    let world = runner.world_mut();
    install(world, PhysicsSettings::default()).expect("the settings are sound");
    let floor = add_setup(world, &BodySetup::new([Shape::cuboid(FLOOR)])).expect("it is sound");
    world.spawn((Body::new(floor, Motion::STATIC), Pose::at(Vec3::NEG_Z)));
    for (corners, pose) in pieces() {
        let setup = add_setup(world, &BodySetup::new([Shape::hull(corners)])).expect("it is solid");
        let mut body = Body::new(setup, Motion::DYNAMIC);
        (body.linear_sleep_threshold, body.contact_threshold) = (0.0, CONTACT_THRESHOLD);
        world.spawn(body.at(pose));
    }
    runner
}

fn bare() -> PhysicsWorld {
    let (settings, material) = (PhysicsSettings::default(), Material::default());
    let mut world = PhysicsWorld { gravity: settings.gravity, ..PhysicsWorld::new() };
    world.integration_parameters.dt = 1.0 / (Time::DEFAULT_RATE * settings.substeps) as f32;
    let collider =
        |shape| ColliderBuilder::new(shape).friction(material.friction).density(material.density);
    let floor = collider(SharedShape::cuboid(FLOOR.x, FLOOR.y, FLOOR.z));
    world.insert(RigidBodyBuilder::fixed().translation(Vec3::NEG_Z), floor);
    for (corners, Pose { position, rotation }) in pieces() {
        let pose = rapier3d::math::Pose::from_parts(position, rotation);
        let body = RigidBodyBuilder::dynamic().pose(pose).angular_damping(0.05).can_sleep(false);
        world.insert(body, collider(SharedShape::convex_hull(&corners).expect("it is solid")));
    }
    world
}

/// The mean milliseconds of a tick of `clash` with rubble under the units' feet, and with none.
fn rubble_in_a_battle() -> [f64; 2] {
    const WARM_UP: u64 = 100;
    const MEASURED: u32 = 300;
    let rubble = "
        [structures.rubble]
        solids = [{ size = [50, 40, 0.5], centre = [0, 0, 0.25], cuts = [{ slices = [25, 20, 1] }, { voronoi = 4 }] }]
        clustering = false
        [[placements]]
        structure = 'rubble'
        at = [100, 100]
        state = 'sleeping'";
    let clash = Scenario::load("clash").expect("it is built in").rules().to_toml();
    let mut battles = [rubble, ""].map(|more| {
        let scenario = Scenario::parse(&format!("{clash}{more}"), "clash").expect("it is sound");
        Battle::new(&scenario, Simd::detect()).expect("it is sound")
    });
    battles.iter_mut().for_each(|battle| run(battle, WARM_UP));
    // The two take turns at each tick, so that both meet the same load on the machine.
    let ticks = (0..MEASURED).map(|_| battles.each_mut().map(|it| time(|| _ = it.step(&mut ()))));
    let totals = ticks.fold([0.0; 2], |sums, tick| [sums[0] + tick[0], sums[1] + tick[1]]);

    let mut asleep = 0;
    read_leaves(battles[0].runner().world(), |leaf| {
        asleep += usize::from(leaf.state() == PieceState::Sleeping);
    });
    assert!(asleep >= PIECES, "only {asleep} pieces are asleep");
    // The units' ids differ, and so do their turns and rolls.
    let [strewn, clear] = battles.each_ref().map(Battle::alive);
    assert!(strewn.abs_diff(clear) < clear / 100, "{strewn} against {clear} is another battle");
    totals.map(|total| total / f64::from(MEASURED) / 1e6)
}
