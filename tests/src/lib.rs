//! What the whole-system tests and the benchmarks share.

mod survey;

pub use survey::Survey;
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

/// The hash that `pins/` holds for each rules version: that of `skirmish` at its end, mixed with that
/// of each other built-in scenario, scaled down, part of the way through.
pub fn pinned_hash(simd: Simd) -> u64 {
    let hash = |name: &str| {
        let mut battle = built_in(name, if name == "skirmish" { 2000 } else { 500 }, simd);
        if name == "skirmish" {
            finish(&mut battle)
        } else {
            run(&mut battle, 1400)
        }
        battle.runner_mut().hash().expect("the battle's types have channels").to_bits()
    };
    Scenario::built_in().map(hash).fold(0, |all, one| all.rotate_left(7) ^ one)
}

/// Does some work on a pool of this many threads.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.expect("threads can be started").install(work)
}
