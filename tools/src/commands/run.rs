//! `throng run`.

use std::path::Path;

use throng_battle::Battle;

use crate::arguments::{BattleArguments, RunArguments};
use crate::contacts::Exact;
use crate::failure::Failure;
use crate::headless::Progress;
use crate::recording::Recording;
use crate::stopwatch::Stopwatch;
use crate::terminal::report;
use crate::trace::{MAX_SLICES, Trace};
use crate::{SetUp, launch};

pub fn run(arguments: &RunArguments, set_up: SetUp<'_>) -> Result<(), Failure> {
    launch::pool(arguments.headless.threads)?.install(|| {
        let mut battle = prepare(arguments, set_up)?;
        let mut recording = arguments.record.as_deref().map(Recording::create).transpose()?;
        let mut fight = |trace: Option<&mut Trace>| {
            fight(&mut battle, &arguments.battle, recording.as_mut(), trace)
        };
        let (stopwatch, traced) = match &arguments.trace {
            Some(path) => {
                let (trace, stopwatch) = Trace::of(MAX_SLICES, |trace| fight(Some(trace)));
                (stopwatch?, trace.write(path))
            }
            None => (fight(None)?, Ok(())),
        };
        // A failure of one leaves the others' files whole.
        let recorded = recording.map_or(Ok(()), Recording::finish);
        let summary = arguments.headless.conclude(&mut battle, &stopwatch)?;
        recorded.and(traced)?;
        report(&summary.to_string(), arguments.battle.json.then(|| summary.json()))
    })
}

/// Starts or resumes the battle, and checks that its outputs can be written.
fn prepare(arguments: &RunArguments, set_up: SetUp<'_>) -> Result<Battle, Failure> {
    let replay = arguments.record.as_ref().map(|_| Exact::Replay);
    replay.map_or(Ok(()), |it| it.check_flag(arguments.battle.contacts))?;
    let (named, scenario) = (arguments.battle.scenario.as_path(), arguments.battle.written()?);
    let (load, simd) = (arguments.load.as_deref(), arguments.headless.simd());
    let battle = arguments.battle.begin(scenario.as_ref(), load, simd, set_up)?;
    replay.map_or(Ok(()), |it| it.check_battle(&battle))?;
    let inputs: Vec<&Path> = scenario.iter().flat_map(|it| it.files().chain([named])).collect();
    let saves: Vec<&Path> = load.into_iter().chain([named]).collect();
    let more = [&arguments.record, &arguments.trace].map(Option::as_deref);
    arguments.headless.check_outputs(&inputs, &saves, &more)?;
    Ok(battle)
}

fn fight(
    battle: &mut Battle,
    arguments: &BattleArguments,
    mut recording: Option<&mut Recording>,
    mut trace: Option<&mut Trace>,
) -> Result<Stopwatch, Failure> {
    let (mut progress, mut stopwatch) = (Progress::new(battle, arguments.ticks), Stopwatch::new());
    loop {
        // Before the test, so that a run of no ticks has its snapshot too.
        if let Some(recording) = &mut recording {
            recording.with(|recorder| recorder.before_tick(battle.runner_mut()))?;
        }
        if arguments.is_done(battle, stopwatch.ticks()) {
            return Ok(stopwatch);
        }
        let hash = match &mut trace {
            Some(trace) => trace.step(battle, &mut stopwatch)?,
            None => stopwatch.step(battle)?,
        };
        if let Some(recording) = &mut recording {
            recording.with(|recorder| recorder.after_tick(hash))?;
        }
        progress.show(battle, stopwatch.ticks());
    }
}
