//! What the commands that fight a battle share.

use rayon::{ThreadPool, ThreadPoolBuilder};
use throng_battle::{Battle, Scenario, Simd};

use crate::SetUp;
use crate::arguments::BattleArguments;
use crate::failure::Failure;

impl BattleArguments {
    /// The scenario, with the flags applied.
    pub fn scenario(&self) -> Result<Scenario, Failure> {
        let mut scenario = Scenario::load(&self.scenario)?;
        if let Some(seed) = self.seed {
            scenario.set_seed(seed);
        }
        // The map first: only a generated one is scaled.
        if let Some(map) = &self.map {
            scenario.set_map(map);
        }
        if let Some(units) = self.units {
            scenario.scale_to(units)?;
        }
        Ok(scenario)
    }

    /// Whether a battle that has run this many ticks should stop.
    pub fn is_done(&self, battle: &Battle, ticks_run: u64) -> bool {
        self.ticks.map_or_else(|| battle.outcome().is_some(), |ticks| ticks_run >= ticks)
    }
}

pub fn start(scenario: &Scenario, simd: Simd, set_up: SetUp<'_>) -> Result<Battle, Failure> {
    let mut battle = Battle::new(scenario, simd)?;
    set_up(&mut battle);
    Ok(battle)
}

/// A pool of this many threads, or of one for each core.
pub fn pool(threads: Option<u16>) -> Result<ThreadPool, Failure> {
    Ok(ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build()?)
}
