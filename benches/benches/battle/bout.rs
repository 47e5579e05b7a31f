//! The times of a run of ticks, and battles that are ready for one.

use std::hint::black_box;

use throng_battle::{Battle, Simd};
use throng_benches::{percentile, time};
use throng_sim::Snapshot;
use throng_tests::{built_in, on_threads, run};

/// The first tick that is measured.
pub const WARM_UP: u64 = 100;
/// How many are.
pub const MEASURED: u64 = 300;
/// A restored battle runs this many ticks untimed, to fill its caches and grow its buffers.
const RUN_IN: u64 = 4;

/// A snapshot from just before the first measured tick, so that several runs share one warm-up.
pub struct Start(Snapshot);

impl Start {
    pub fn of(name: &str, units: u32) -> Self {
        on_threads(2, || {
            let mut battle = built_in(name, units, Simd::detect());
            run(&mut battle, WARM_UP - RUN_IN);
            Self(Snapshot::of(battle.runner().world()).expect("every type has a channel"))
        })
    }

    /// The battle at tick [`WARM_UP`].
    pub fn battle(&self) -> Battle {
        let resumed = Battle::resume(self.0.clone(), Simd::detect(), |_| {});
        let (mut battle, _) = resumed.expect("this build took the snapshot");
        run(&mut battle, RUN_IN);
        battle
    }
}

/// The times of whole ticks, hash included.
#[derive(Default)]
pub struct Bout {
    nanoseconds: Vec<f64>,
    /// The sum over the ticks of the units alive at their start.
    unit_ticks: u64,
}

impl Bout {
    /// Times more ticks, on the current pool.
    pub fn run(&mut self, battle: &mut Battle, ticks: u64) {
        for _ in 0..ticks {
            self.unit_ticks += battle.alive();
            self.nanoseconds.push(time(|| _ = black_box(battle.step(&mut ()))));
        }
    }

    /// The mean nanoseconds of a tick for each living unit.
    pub fn per_unit(&self) -> f64 {
        self.nanoseconds.iter().sum::<f64>() / self.unit_ticks as f64
    }

    /// The mean milliseconds of a tick.
    pub fn mean(&self) -> f64 {
        self.nanoseconds.iter().sum::<f64>() / self.nanoseconds.len() as f64 / 1e6
    }

    /// The milliseconds of a tick, by nearest rank.
    pub fn percentile(&self, percent: usize) -> f64 {
        percentile(&self.nanoseconds, percent) / 1e6
    }
}
