//! The run whose digest `pins/physics-N.txt` holds. It has no battle, and takes its own digest of
//! the bodies, so only a change to physics can move it.

use throng_ecs::{Commands, Encode, Entity, Processor, Resource, World};
use throng_math::{Purpose, Random, Vec3, sin, vec3};
use throng_physics::destruction::{BreakEvents, break_collections};
use throng_physics::{
    Activity, CollisionChannel, CollisionWorld, Filter, Forces, KinematicTarget, PhysicsEvents,
    Pose, Quat, Velocity, Volume, step_bodies,
};
use throng_sim::{Runner, Snapshot, Stage, Time};
use twox_hash::XxHash3_64;

use crate::yard;

/// The N of the file whose pin applies.
pub const VERSION: u32 = 1;

const TICKS: u64 = 200;
/// The wall is still falling then.
const SNAPSHOT_TICK: u64 = 20;

/// What has happened so far.
#[derive(Default, Encode, Resource)]
#[channel(sim, name = "pin::Ledger")]
struct Ledger {
    digest: u64,
    /// How many events there were of each sort.
    events: [u64; 6],
    /// How many traces, sweeps and overlaps found something.
    finds: [u64; 3],
}

/// Plays the run. Gives its digest, and the file form of a snapshot from early in it.
pub fn play() -> (u64, Vec<u8>) {
    let mut runner = runner();
    run_to(&mut runner, SNAPSHOT_TICK);
    let snapshot = Snapshot::of(runner.world()).expect("the types have channels");
    (finish(runner), snapshot.to_bytes().expect("the scene is within the limits"))
}

/// Plays the rest of the run from a snapshot that [`play`] gave, and gives its digest.
pub fn play_on(snapshot: &[u8]) -> u64 {
    let mut runner = runner();
    let snapshot = Snapshot::from_bytes(snapshot).expect("the file is sound");
    runner.restore(&snapshot).expect("it is of this scene");
    assert_eq!(runner.tick(), SNAPSHOT_TICK);
    finish(runner)
}

fn runner() -> Runner {
    let mut runner = Runner::new(World::new(), 15);
    yard::build(runner.world_mut());
    runner.world_mut().insert_resource(Ledger::default());
    let processors = [
        (Stage::Behaviour, Processor::new("steer", steer)),
        (Stage::Behaviour, Processor::new("probe", probe)),
        (Stage::Damage, break_collections()),
        (Stage::Move, step_bodies()),
        (Stage::Move, Processor::new("record", record)),
    ];
    for (stage, processor) in processors {
        runner.schedule_mut().push(stage, processor).expect("the names differ");
    }
    runner
}

fn run_to(runner: &mut Runner, tick: u64) {
    while runner.tick() < tick {
        runner.step(&mut ()).expect("the types have channels");
    }
}

fn finish(mut runner: Runner) -> u64 {
    run_to(&mut runner, TICKS);
    let Ledger { digest, events, finds } = *runner.world().resource();
    assert!(!events.contains(&0) && !finds.contains(&0), "some never came: {events:?} {finds:?}");
    digest
}

fn steer(world: &World, _: &mut Commands) {
    let angle = world.resource::<Time>().tick() as f32 / 15.0;
    for target in &mut world.query::<&mut KinematicTarget>() {
        target.0 = Pose::new(vec3(2.0 * sin(angle), 0.0, 0.6), Quat::from_rotation_z(angle));
    }
}

/// Asks each sort of query, and pushes what it finds by the answer.
fn probe(world: &World, _: &mut Commands) {
    let tick = world.resource::<Time>().tick();
    let mut dice = Random::new(2, tick, 0, Purpose::new("probe"));
    let (shapes, filter) =
        (CollisionWorld::of(world), Filter::channel(CollisionChannel::default()));
    let mut ledger = world.resource_mut::<Ledger>();
    let volumes = [
        Volume::Sphere(0.4),
        Volume::Cuboid(vec3(0.5, 0.3, 0.2)),
        Volume::Capsule { radius: 0.2, half_height: 0.5 },
    ];
    for volume in volumes {
        let mut low = yard::pose(&mut dice, 1.0);
        low.position *= vec3(8.0, 4.0, 0.5);
        let high =
            Pose::new(low.position + yard::point(&mut dice, 2.0) + Vec3::Z * 6.0, low.rotation);
        let traced = shapes.trace_all(high.position, low.position, &filter).expect("sound");
        let swept = shapes.sweep_all(volume, high, low.position, &filter).expect("sound");
        let touched = shapes.overlap_all(volume, low, &filter).expect("sound");
        let [traced, swept] = [traced, swept].map(|hits| {
            Vec::from_iter(hits.iter().map(|it| (it.entity, it.point, it.normal * it.distance)))
        });
        let touched =
            touched.iter().map(|it| (it.entity, it.point, it.normal * it.depth)).collect();
        for (sort, found) in [traced, swept, touched].into_iter().enumerate() {
            ledger.finds[sort] += found.len() as u64;
            for (entity, point, push) in found {
                ledger.note(&[point, push]);
                if let Some((pose, forces)) = world.lookup::<(&Pose, &mut Forces)>().get_mut(entity)
                {
                    forces.add_impulse_at(push * 20.0, point - pose.position);
                }
            }
        }
    }
}

fn record(world: &World, _: &mut Commands) {
    let (mut ledger, events) = (world.resource_mut::<Ledger>(), world.resource::<PhysicsEvents>());
    assert_eq!(events.refused(), []);
    let counts = [
        events.contacts().len(),
        events.triggers().len(),
        events.woken().len(),
        events.slept().len(),
        events.broken_joints().len(),
        world.resource::<BreakEvents>().all().len(),
    ];
    ledger.events.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count as u64);
    ledger.note(&*events);
    ledger.note(&*world.resource::<BreakEvents>());

    let mut query = world.query::<(Entity, &Pose, &Velocity, &Activity)>();
    let mut bodies = Vec::from_iter(query.iter());
    bodies.sort_by_key(|it| it.0);
    for (_, pose, velocity, activity) in bodies {
        ledger.note(pose);
        ledger.note(velocity);
        ledger.note(activity);
    }
}

impl Ledger {
    fn note(&mut self, value: &impl Encode) {
        let mut bytes = self.digest.to_le_bytes().to_vec();
        value.encode(&mut bytes);
        self.digest = XxHash3_64::oneshot(&bytes);
    }
}
