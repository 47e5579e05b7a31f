//! `throng verify`: fights one battle in several ways, and compares the hash of every tick.

use std::fmt;

use serde_json::{Value, json};
use throng_battle::{Battle, Scenario, Simd};
use throng_ecs::StateError;
use throng_state::{Snapshot, SnapshotError, StateHash};

use crate::arguments::BattleArguments;
use crate::failure::Failure;
use crate::terminal::{count, progress_bar, report};
use crate::{SetUp, launch};

/// One way to run a battle.
#[derive(Clone, Copy)]
struct Way {
    threads: u16,
    simd: Simd,
    stepping: Stepping,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stepping {
    Whole,
    /// A stage at a time, with a hash between stages, as a viewer might look between frames.
    ByStages,
    /// Two battles take turns, and each tick begins with a restore of the other's state. So
    /// whatever a battle keeps outside its snapshot is out of date.
    Restoring,
}

/// A restoring run also goes through the file form, into a new battle, once in this many ticks.
const FILE_PERIOD: u64 = 100;

/// What one way gave: the hash at the start and after each tick, up to the first that differs.
struct Trial {
    way: Way,
    hashes: Vec<StateHash>,
}

pub fn run(arguments: &BattleArguments, set_up: SetUp<'_>) -> Result<(), Failure> {
    let scenario = arguments.scenario()?;
    let way = |threads, simd, stepping| Way { threads, simd, stepping };
    let (on, off) = (Simd::detect(), Simd::OFF);
    let is_done =
        |battle: &Battle, hashes: &[StateHash]| arguments.is_done(battle, hashes.len() as u64 - 1);
    let expected =
        way(1, off, Stepping::Whole).try_out(&scenario, set_up, arguments.ticks, is_done)?;
    let (ticks, hash) = (expected.tick(), expected.hash());

    let is_done = |_: &Battle, hashes: &[StateHash]| {
        hashes.len() == expected.hashes.len()
            || hashes.last() != expected.hashes.get(hashes.len() - 1)
    };
    let others = [
        way(1, on, Stepping::Whole),
        way(2, on, Stepping::Restoring),
        way(7, off, Stepping::Whole),
        way(7, on, Stepping::ByStages),
    ];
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
            let (mut other, mut snapshot) = (None, Snapshot::default());
            while !is_done(&battle, &hashes) {
                if self.stepping == Stepping::Restoring {
                    battle.runner().capture(&mut snapshot)?;
                    let next =
                        self.hand_over(&snapshot, other.take(), battle.runner().tick(), set_up);
                    let next = next.map_err(|error| {
                        Failure::Difference(format!("a restore failed: {error}"))
                    })?;
                    other = Some(std::mem::replace(&mut battle, next));
                }
                hashes.push(self.step(&mut battle)?);
                bar.set_position(ticks.map_or(battle.deaths(), |_| hashes.len() as u64));
            }
            Ok(Trial { way: self, hashes })
        })
    }

    fn hand_over(
        self,
        snapshot: &Snapshot,
        other: Option<Battle>,
        tick: u64,
        set_up: SetUp<'_>,
    ) -> Result<Battle, SnapshotError> {
        match other.filter(|_| !tick.is_multiple_of(FILE_PERIOD)) {
            Some(mut other) => other.runner_mut().restore(snapshot).map(|()| other),
            None => {
                Ok(Battle::resume(Snapshot::from_bytes(&snapshot.to_bytes()?)?, self.simd, set_up)?
                    .0)
            }
        }
    }

    fn step(self, battle: &mut Battle) -> Result<StateHash, StateError> {
        let runner = battle.runner_mut();
        if self.stepping != Stepping::ByStages {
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
        let stages = match self.stepping {
            Stepping::Whole => "",
            Stepping::ByStages => ", a stage at a time",
            Stepping::Restoring => ", restored at every tick",
        };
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
            "by_stages": self.way.stepping == Stepping::ByStages,
            "restoring": self.way.stepping == Stepping::Restoring,
            "tick": self.tick(),
            "hash": self.hash().to_string(),
        })
    }
}
