//! `throng run`.

use throng_battle::Battle;
use throng_frontend::{
    BattleArguments, Failure, Interrupt, Recording, SetUp, Stopwatch, launch, report,
};
use throng_sim::replay::{Recorder, ReplayError};

use crate::arguments::RunArguments;
use crate::reports::Progress;
use crate::reports::trace::{MAX_SLICES, Trace};

pub fn run(arguments: &RunArguments, set_up: &SetUp) -> Result<(), Failure> {
    launch::pool(arguments.headless.threads)?.install(|| {
        let mut battle = prepare(arguments, set_up)?;
        let interrupt = Interrupt::listen();
        let recording = arguments.record.as_deref().map(Recording::claim).transpose()?;
        let mut run = Run {
            battle: &mut battle,
            stopwatch: Stopwatch::default(),
            recording: recording.map(Recording::start).transpose(),
        };
        let mut run_ticks =
            |trace: Option<&mut Trace>| run.run_ticks(&arguments.battle, &interrupt, trace);
        let (ran, traced) = match &arguments.trace {
            Some(path) => {
                let (trace, ran) = Trace::of(MAX_SLICES, |trace| run_ticks(Some(trace)));
                (ran, trace.write(path))
            }
            None => (run_ticks(None), Ok(())),
        };
        let Run { stopwatch, recording, .. } = run;
        let recorded = recording.and_then(|it| it.map_or(Ok(()), Recording::finish));
        if matches!(ran, Err(Failure::State(_))) {
            // The battle has no state to write.
            return Failure::all([ran, recorded, traced]);
        }
        let written = arguments.headless.write_outputs(&battle);
        let reported = arguments.headless.summary(&mut battle, &stopwatch).and_then(|summary| {
            report(&summary.to_string(), arguments.battle.json.then(|| summary.json()))
        });
        Failure::all([ran, recorded, traced, written, reported])
    })
}

/// Starts or resumes the battle, and checks that its outputs can be written.
fn prepare(arguments: &RunArguments, set_up: &SetUp) -> Result<Battle, Failure> {
    let scenario = arguments.battle.optional_scenario()?;
    let (load, simd) = (arguments.load.as_deref(), arguments.headless.simd());
    let battle = arguments.battle.start_or_resume(scenario.as_ref(), load, simd, set_up)?;
    let more = [&arguments.record, &arguments.trace].map(Option::as_deref);
    arguments.headless.check_battle_outputs(&arguments.battle, scenario.as_ref(), load, &more)?;
    Ok(battle)
}

struct Run<'a> {
    battle: &'a mut Battle,
    stopwatch: Stopwatch,
    /// A write error ends the replay, but not the run.
    recording: Result<Option<Recording>, Failure>,
}

impl Run<'_> {
    fn run_ticks(
        &mut self,
        arguments: &BattleArguments,
        interrupt: &Interrupt,
        mut trace: Option<&mut Trace>,
    ) -> Result<(), Failure> {
        let mut progress = Progress::new(self.battle, arguments.ticks);
        loop {
            // Record before testing for the end, so that a run of no ticks still has a snapshot.
            self.record(&progress, |recorder, battle| recorder.before_tick(battle.runner_mut()));
            if arguments.is_done(self.battle, self.stopwatch.ticks()) {
                return Ok(());
            }
            interrupt.check(self.battle.runner().tick())?;
            let hash = match &mut trace {
                Some(trace) => trace.step(self.battle, &mut self.stopwatch)?,
                None => self.stopwatch.step(self.battle)?,
            };
            self.record(&progress, |recorder, _| recorder.after_tick(hash));
            progress.show(self.battle, self.stopwatch.ticks());
        }
    }

    fn record(
        &mut self,
        progress: &Progress,
        write: impl FnOnce(&mut Recorder, &mut Battle) -> Result<(), ReplayError>,
    ) {
        if let Ok(Some(recording)) = &mut self.recording
            && let Err(failure) = recording.with(|recorder| write(recorder, self.battle))
        {
            progress.note(&format!("the run goes on with no more replay: {failure}"));
            self.recording = Err(failure);
        }
    }
}
