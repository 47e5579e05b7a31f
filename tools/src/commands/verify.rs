//! `throng verify`: fights one battle in several ways, and compares the hash of every tick.

use std::fmt;

use serde_json::{Value, json};
use throng_battle::{Battle, Scenario, Simd};
use throng_ecs::StateError;
use throng_sim::StateHash;

use crate::arguments::BattleArguments;
use crate::failure::Failure;
use crate::terminal::{count, progress_bar, report};
use crate::{SetUp, launch};

/// One way to run a battle.
#[derive(Clone, Copy)]
struct Way {
    threads: u16,
    simd: Simd,
    /// Advance a stage at a time, and hash between stages as a viewer might look between frames.
    by_stages: bool,
}

/// What one way gave: the hash at the start and after each tick, up to the first that differs.
struct Trial {
    way: Way,
    hashes: Vec<StateHash>,
}

pub fn run(arguments: &BattleArguments, set_up: SetUp<'_>) -> Result<(), Failure> {
    let scenario = arguments.scenario()?;
    let way = |threads, simd, by_stages| Way { threads, simd, by_stages };
    let (on, off) = (Simd::detect(), Simd::OFF);
    let is_done =
        |battle: &Battle, hashes: &[StateHash]| arguments.is_done(battle, hashes.len() as u64 - 1);
    let expected = way(1, off, false).try_out(&scenario, set_up, arguments.ticks, is_done)?;
    let (ticks, hash) = (expected.tick(), expected.hash());

    let is_done = |_: &Battle, hashes: &[StateHash]| {
        hashes.len() == expected.hashes.len()
            || hashes.last() != expected.hashes.get(hashes.len() - 1)
    };
    let others = [way(1, on, false), way(2, on, false), way(7, off, false), way(7, on, true)];
    let others = others.map(|way| way.try_out(&scenario, set_up, Some(ticks), is_done));
    let others = others.into_iter().collect::<Result<Vec<_>, _>>()?;

    let trials = || std::iter::once(&expected).chain(&others);
    let differs = |trial: &&Trial| trial.hashes != expected.hashes;
    let line =
        |trial: &Trial| format!("  {}  tick {}  {}\n", trial.hash(), trial.tick(), trial.way);
    let mut text: String = trials().map(line).collect();
    let first_difference = trials().filter(differs).min_by_key(|trial| trial.tick());
    if first_difference.is_none() {
        text +=
            &format!("All {} runs agree on each of {} ticks.\n", trials().count(), count(ticks));
    }
    let json = json!({
        "ok": first_difference.is_none(),
        "tick": ticks,
        "hash": hash.to_string(),
        "first_difference": first_difference.map(Trial::tick),
        "runs": trials().map(Trial::json).collect::<Value>(),
    });
    report(&text, arguments.json.then_some(json))?;
    first_difference.map_or(Ok(()), |trial| {
        let (tick, way, reference) = (trial.tick(), trial.way, expected.way);
        Err(Failure::Difference(format!(
            "at tick {tick}, the run on {way} differs from that on {reference}"
        )))
    })
}

impl Way {
    fn try_out(
        self,
        scenario: &Scenario,
        set_up: SetUp<'_>,
        ticks: Option<u64>,
        is_done: impl Fn(&Battle, &[StateHash]) -> bool + Sync,
    ) -> Result<Trial, Failure> {
        launch::pool(Some(self.threads))?.install(|| {
            let mut battle = launch::start(scenario, self.simd, set_up)?;
            let bar =
                progress_bar(ticks.unwrap_or(battle.spawned())).with_message(self.to_string());
            let mut hashes = vec![battle.runner_mut().hash()?];
            while !is_done(&battle, &hashes) {
                hashes.push(self.step(&mut battle)?);
                bar.set_position(ticks.map_or(battle.deaths(), |_| hashes.len() as u64));
            }
            Ok(Trial { way: self, hashes })
        })
    }

    fn step(self, battle: &mut Battle) -> Result<StateHash, StateError> {
        let runner = battle.runner_mut();
        if !self.by_stages {
            return runner.step(&mut ());
        }
        loop {
            match runner.step_stage(&mut ())? {
                Some(hash) => return Ok(hash),
                None => runner.hash()?,
            };
        }
    }
}

impl fmt::Display for Way {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.threads == 1 { "" } else { "s" };
        let stages = if self.by_stages { ", a stage at a time" } else { "" };
        write!(out, "{} thread{plural}, SIMD {}{stages}", self.threads, self.simd.name())
    }
}

impl Trial {
    fn tick(&self) -> u64 {
        self.hashes.len() as u64 - 1
    }

    fn hash(&self) -> StateHash {
        self.hashes[self.hashes.len() - 1]
    }

    fn json(&self) -> Value {
        json!({
            "threads": self.way.threads,
            "simd": self.way.simd.name(),
            "by_stages": self.way.by_stages,
            "tick": self.tick(),
            "hash": self.hash().to_string(),
        })
    }
}
