//! Plays one scenario in four ways, and panics unless all is well.

use peak_alloc::PeakAlloc;
use rayon::{ThreadPool, ThreadPoolBuilder};
use throng_battle::bodies::Loose;
use throng_battle::rules::Rules;
use throng_battle::{Battle, Outcome, Simd};
use throng_ecs::state::{self, Image};
use throng_ecs::{Scalar, Value};
use throng_physics::destruction::read_leaves;
use throng_sim::{FloatMode, Snapshot, StateHash};

use crate::features::Features;
use crate::generator::Sample;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const MAX_TICKS: usize = 90;
/// A battle is cut short once its entities and events, summed over its ticks, are this many.
const MAX_WORK: usize = 120_000;
/// Or once it has gained or spawned this many, as what spawns itself grows without end.
const MAX_GROWTH: usize = 1500;
/// A piece or a loose body, with its contacts, is about as much work as so many entities.
const WORK_FOR_BODY: usize = 100;
/// The heap that a battle may take in a tick, and what each entity and each body adds to that.
const MAX_BYTES: usize = 64 << 20;
const BYTES_FOR_ENTITY: usize = 2 << 10;
const BYTES_FOR_BODY: usize = 32 << 10;

/// What each way must agree on after each tick.
type Reading = (StateHash, Option<Outcome>);

pub struct Trial {
    one_thread: ThreadPool,
    /// Its threads are in a floating-point mode that changes nearly every result.
    host_threads: ThreadPool,
}

/// What a battle came to.
pub struct Figures {
    pub most_units: u64,
    pub has_damage: bool,
    pub features: Features,
}

impl Trial {
    pub fn new() -> Self {
        let lossy = |_| std::mem::forget(FloatMode::lossy());
        Self {
            one_thread: ThreadPoolBuilder::new().num_threads(1).build().unwrap(),
            host_threads: (ThreadPoolBuilder::new().num_threads(3).start_handler(lossy).build())
                .unwrap(),
        }
    }

    pub fn run(&self, Sample { scenario, mut battle }: Sample, seed: u64) -> Figures {
        let (readings, figures) = self.one_thread.install(|| lead(&mut battle, scenario.rules()));
        let (before, after) = readings.split_at(seed as usize % readings.len());
        let save = self.host_threads.install(|| {
            let mut scalar = Battle::new(&scenario, Simd::OFF).unwrap();
            follow(&mut scalar, before, "with no SIMD on the host's threads");
            let save = Snapshot::of(scalar.runner().world()).unwrap().to_bytes().unwrap();
            follow(&mut scalar, after, "with no SIMD on the host's threads");
            Snapshot::from_bytes(&save).unwrap()
        });
        self.one_thread.install(|| {
            battle.runner_mut().restore(&save).unwrap();
            follow(&mut battle, after, "rolled back");
            drop(battle);
        });
        self.host_threads.install(|| {
            let all = Simd::available();
            let simd = all[seed as usize % all.len()];
            let (mut resumed, migrations) = Battle::resume(save, simd, |_| {}).unwrap();
            assert_eq!(migrations, []);
            follow(&mut resumed, after, &format!("resumed with SIMD {}", simd.name()));
        });
        figures
    }
}

fn lead(battle: &mut Battle, rules: &Rules) -> (Vec<Reading>, Figures) {
    let (mut readings, mut work, mut growth, mut most_units) = (Vec::new(), 0, 0, 0);
    let (heap_at_start, size_at_start) = (HEAP.current_usage(), battle.runner().world().len());
    let (mut greatest, mut most_bodies) = (size_at_start, bodies(battle));
    let spawned_at_start = battle.spawned();
    let mut features = Features::default();
    while readings.len() < MAX_TICKS && work < MAX_WORK && growth < MAX_GROWTH {
        most_units = most_units.max(battle.alive());
        HEAP.reset_peak_usage();
        readings.push((battle.step(&mut ()), battle.outcome()));
        let (bytes, size) =
            (HEAP.peak_usage().saturating_sub(heap_at_start), battle.runner().world().len());
        greatest = greatest.max(size);
        most_bodies = most_bodies.max(bodies(battle));
        let cap = MAX_BYTES + BYTES_FOR_ENTITY * greatest + BYTES_FOR_BODY * most_bodies;
        assert!(bytes <= cap, "tick {} took {} MiB", readings.len(), bytes >> 20);
        work += size + WORK_FOR_BODY * most_bodies + battle.events().all().len();
        growth = (greatest - size_at_start).max((battle.spawned() - spawned_at_start) as usize);
        refuse_nan(battle);
        features.watch(battle, rules);
    }
    let has_damage = battle.tallies().iter().any(|tally| tally.damage_taken > 0.0);
    (readings, Figures { most_units, has_damage, features })
}

/// Its pieces and loose bodies.
fn bodies(battle: &Battle) -> usize {
    let mut count = battle.runner().world().query::<&Loose>().count();
    read_leaves(battle.runner().world(), |_| count += 1);
    count
}

fn follow(battle: &mut Battle, readings: &[Reading], how: &str) {
    throng_tests::always_parallel(battle);
    for expected in readings {
        let found = (battle.step(&mut ()), battle.outcome());
        assert_eq!(found, *expected, "{how}, it differs after tick {}", battle.runner().tick());
    }
}

/// Looks at every field of every fragment, and at the statistics.
fn refuse_nan(battle: &Battle) {
    let (mut image, tick) = (Image::default(), battle.runner().tick());
    image.capture(battle.runner().world()).unwrap();
    let data = image.data();
    for archetype in &data.archetypes {
        let members = archetype.members.iter().filter(|it| it.place == state::Place::Row);
        for (column, member) in members.enumerate() {
            let schema = &data.schemas[member.schema];
            let floats = schema
                .fields()
                .iter()
                .filter(|it| matches!(it.scalar(), Scalar::F32 | Scalar::F64));
            for (field, chunk) in
                floats.flat_map(|it| archetype.chunks.iter().map(move |chunk| (it, chunk)))
            {
                let values = state::values(schema, &chunk.columns[column], chunk.entities.len());
                let is_nan = |item| match field.read(item) {
                    Value::F32(number) => number.is_nan(),
                    Value::F64(number) => number.is_nan(),
                    _ => false,
                };
                let has_nan = values.flat_map(|value| value.chunks(schema.size())).any(is_nan);
                assert!(!has_nan, "NaN in {}.{} after tick {tick}", schema.name(), field.name());
            }
        }
    }
    for tally in battle.tallies() {
        assert!((tally.damage_dealt + tally.damage_taken).is_finite(), "{tally:?}");
    }
}
