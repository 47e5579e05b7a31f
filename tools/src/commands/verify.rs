//! `throng verify`: fights one battle in several ways, and compares the hash of every tick.

use std::fmt;

use indicatif::ProgressBar;
use serde_json::{Value, json};
use throng_battle::{Battle, InputError, Scenario, Simd};
use throng_ecs::StateError;
use throng_frontend::{BattleArguments, Failure, SetUp, count, launch, progress_bar, report};
use throng_sim::{Desync, Symptom, SyncError, SyncTest};
use throng_state::{SnapshotError, StateHash};

use super::diff;

/// One way to run a battle.
#[derive(Clone, Copy)]
struct Variant {
    threads: u16,
    simd: Simd,
    stepping: Stepping,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stepping {
    Whole,
    /// One stage at a time, with a hash between stages, as a viewer might read the world between frames.
    ByStages,
    /// Alongside copies that are restored from a snapshot at every tick, and compared after every processor.
    SyncTest,
}

/// The threads of the sync test's copies. The lead has one, so a processor that depends on the count is found.
const CHECKER_THREADS: u16 = 7;
/// The most differences of a desync that the JSON lists.
const MAX_DIFFERENCES: usize = 100;

/// The result of one run: the hash at the start and after each tick, up to the first that differs.
struct Trial {
    variant: Variant,
    hashes: Vec<StateHash>,
    script_failure: Option<InputError>,
}

pub fn run(arguments: &BattleArguments, set_up: &SetUp) -> Result<(), Failure> {
    // A small battle would keep to one thread, and so prove nothing of threads.
    let set_up = &set_up.then(|battle| battle.runner_mut().set_parallel_threshold(0));
    // The first two runs stay on the CPU, so that the others compare a GPU with it.
    let with_contacts = &arguments.contacts.add_to(set_up)?;
    let scenario = arguments.scenario()?;
    let variant = |threads, simd, stepping| Variant { threads, simd, stepping };
    let (on, off) = (Simd::detect(), Simd::OFF);
    // The sync test goes first, as only it survives a panic. The other runs then stop before that tick.
    let (mut tested, desync) =
        variant(1, on, Stepping::SyncTest).sync_test(&scenario, set_up, arguments)?;
    let panic = desync.as_ref().filter(|it| matches!(it.symptom, Symptom::Panic(_)));
    let is_done = |battle: &Battle, hashes: &[StateHash]| {
        let ticks = hashes.len() as u64 - 1;
        arguments.is_done(battle, ticks) || panic.is_some_and(|it| it.tick == ticks)
    };
    let expected =
        variant(1, off, Stepping::Whole).run(&scenario, set_up, arguments.ticks, is_done)?;
    let (ticks, hash) = (expected.tick(), expected.hash());

    let is_done = |_: &Battle, hashes: &[StateHash]| {
        hashes.len() == expected.hashes.len()
            || hashes.last() != expected.hashes.get(hashes.len() - 1)
    };
    let agreed = tested.hashes.iter().zip(&expected.hashes).take_while(|(a, b)| a == b).count();
    tested.hashes.truncate(agreed + 1);
    let others = [
        variant(2, on, Stepping::Whole),
        variant(7, off, Stepping::Whole),
        variant(7, on, Stepping::ByStages),
    ];
    let others = others.map(|variant| variant.run(&scenario, with_contacts, Some(ticks), is_done));
    let mut others = others.into_iter().collect::<Result<Vec<_>, _>>()?;
    others.insert(0, tested);

    let trials = || std::iter::once(&expected).chain(&others);
    let differs = |trial: &&Trial| trial.hashes.iter().zip(&expected.hashes).any(|(a, b)| a != b);
    let line =
        |trial: &Trial| format!("  {}  tick {}  {}\n", trial.hash(), trial.tick(), trial.variant);
    let mut text: String = trials().map(line).collect();
    let divergent = trials().filter(differs).min_by_key(|trial| trial.tick());
    // A fault in tick N shows in the hash after N + 1 ticks.
    let desync_tick = desync.as_ref().map(|desync| desync.tick + 1);
    let first_difference = divergent.map(Trial::tick).into_iter().chain(desync_tick).min();
    if first_difference.is_none() {
        expected.script_failure.clone().map_or(Ok(()), Err)?;
        text +=
            &format!("All {} runs agree on each of {} ticks.\n", trials().count(), count(ticks));
    }
    let json = json!({
        "ok": first_difference.is_none(),
        "tick": ticks,
        "hash": hash.to_string(),
        "first_difference": first_difference,
        "desync": desync.as_ref().map(desync_json),
        "runs": trials().map(Trial::json).collect::<Value>(),
    });
    report(&text, arguments.json.then_some(json))?;
    let divergent = divergent.filter(|_| first_difference != desync_tick).map(|trial| {
        let (tick, variant, reference) = (trial.tick(), trial.variant, expected.variant);
        format!("at tick {tick}, the run on {variant} differs from that on {reference}")
    });
    let messages: Vec<String> =
        divergent.into_iter().chain(desync.map(|it| it.to_string())).collect();
    if messages.is_empty() { Ok(()) } else { Err(Failure::Difference(messages.join("\n"))) }
}

fn desync_json(desync: &Desync) -> Value {
    json!({
        "tick": desync.tick,
        "stage": format!("{:?}", desync.stage),
        "processor": desync.processor,
        "fragments": desync.fragments,
        "count": desync.differences.len(),
        "differences": desync.differences.iter().take(MAX_DIFFERENCES).map(diff::json).collect::<Value>(),
        "message": desync.to_string(),
    })
}

/// The progress bar's position: ticks if their number is known, and otherwise deaths.
fn progress(battle: &Battle, ticks: Option<u64>) -> u64 {
    ticks.map_or(battle.deaths(), |_| battle.runner().tick())
}

impl Variant {
    fn run(
        self,
        scenario: &Scenario,
        set_up: &SetUp,
        ticks: Option<u64>,
        is_done: impl Fn(&Battle, &[StateHash]) -> bool + Sync,
    ) -> Result<Trial, Failure> {
        launch::pool(Some(self.threads))?.install(|| {
            let mut battle = launch::start(scenario, self.simd, set_up)?;
            let bar = self.progress_bar(&battle, ticks);
            let mut hashes = vec![battle.runner_mut().hash()?];
            while !is_done(&battle, &hashes) {
                hashes.push(self.step(&mut battle)?);
                bar.set_position(progress(&battle, ticks));
            }
            Ok(Trial { variant: self, hashes, script_failure: battle.script_failure() })
        })
    }

    fn sync_test(
        self,
        scenario: &Scenario,
        set_up: &SetUp,
        arguments: &BattleArguments,
    ) -> Result<(Trial, Option<Desync>), Failure> {
        let checkers = launch::pool(Some(CHECKER_THREADS))?;
        launch::pool(Some(self.threads))?.install(|| {
            let mut battle = launch::start(scenario, self.simd, set_up)?;
            let bar = self.progress_bar(&battle, arguments.ticks);
            let mut hashes = vec![battle.runner_mut().hash()?];
            let resume = |snapshot| Ok(set_up.resume(snapshot, self.simd)?.0);
            let mut test = SyncTest::resuming(battle, resume).checking_on(checkers);
            let mut run = || {
                while !arguments.is_done(test.lead(), hashes.len() as u64 - 1) {
                    hashes.push(test.step()?);
                    bar.set_position(progress(test.lead(), arguments.ticks));
                }
                test.catch_up()
            };
            let desync = match run() {
                Ok(()) => None,
                Err(SyncError::Desync(desync)) => Some(*desync),
                Err(SyncError::Snapshot(SnapshotError::State(error))) => return Err(error.into()),
                Err(error) => {
                    return Err(Failure::Difference(format!("a restore failed: {error}")));
                }
            };
            let script_failure = test.lead().script_failure();
            Ok((Trial { variant: self, hashes, script_failure }, desync))
        })
    }

    fn progress_bar(self, battle: &Battle, ticks: Option<u64>) -> ProgressBar {
        progress_bar(ticks.unwrap_or(battle.spawned())).with_message(self.to_string())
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

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.threads == 1 { "" } else { "s" };
        let stages = match self.stepping {
            Stepping::Whole => "",
            Stepping::ByStages => ", a stage at a time",
            Stepping::SyncTest => ", sync test",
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
            "threads": self.variant.threads,
            "simd": self.variant.simd.name(),
            "by_stages": self.variant.stepping == Stepping::ByStages,
            "restoring": self.variant.stepping == Stepping::SyncTest,
            "tick": self.tick(),
            "hash": self.hash().to_string(),
        })
    }
}
