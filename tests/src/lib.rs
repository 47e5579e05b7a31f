//! What the whole-system tests and the benchmarks share.

pub mod physics_pin;
pub mod pin;
pub mod script_pin;
mod survey;
mod yard;

pub use survey::{Figure, Survey};
use throng_battle::{Battle, Scenario, Simd};

/// A built-in battle, scaled to this many units.
pub fn built_in(name: &str, units: u32, simd: Simd) -> Battle {
    let mut scenario = Scenario::load(name).expect("a built-in name");
    scenario.scale_to(units).expect("a count within the limits");
    Battle::new(&scenario, simd).expect("built-in scenarios are valid")
}

/// Runs this many ticks.
pub fn run(battle: &mut Battle, ticks: u64) {
    (0..ticks).for_each(|_| _ = battle.step(&mut ()));
}

/// Runs a battle until it ends.
pub fn finish(battle: &mut Battle) {
    while battle.outcome().is_none() {
        battle.step(&mut ());
    }
}

/// Makes a battle use the pool's threads however small it is, so that a test of threads has some.
pub fn always_parallel(battle: &mut Battle) {
    battle.runner_mut().set_parallel_threshold(0);
}

/// Does some work on a pool of this many threads.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.expect("threads can be started").install(work)
}

/// The built-in scenarios that have a save under rules 6 in `formats/rules-6`.
pub const RULES_6_SAVES: [&str; 9] = [
    "skirmish",
    "clash",
    "combined-arms",
    "horde",
    "choke-point",
    "crossing",
    "valley",
    "siege",
    "tower-defence",
];
