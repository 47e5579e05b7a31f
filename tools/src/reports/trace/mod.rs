//! `--trace`: records when each tick, stage and processor ran, and when each worker thread ran a job.

mod file;
mod workers;

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use throng_battle::Battle;
use throng_ecs::{Probe, StateError};
use throng_frontend::{Failure, Stopwatch, clock, count, note};
use throng_sim::{Runner, Stage, StateHash};

use self::workers::Workers;

/// A trace ends with the tick that brings it to this many slices, which is about 50 MB.
pub const MAX_SLICES: usize = 500_000;

/// The slices so far. They stay in memory until the end, so that no tick waits for the disk.
#[derive(Debug)]
pub struct Trace {
    /// The slices of the thread that runs the ticks, in the order in which they ended.
    slices: Vec<Slice>,
    workers: Workers,
    limit: usize,
    /// The first tick that was left out.
    cut_at: Option<u64>,
}

#[derive(Clone, Debug)]
struct Slice {
    label: Label,
    time: Range<Duration>,
}

#[derive(Clone, Copy, Debug)]
enum Label {
    Tick(u64),
    Stage(Stage),
    /// A processor's name, or `flush`, or `hash`.
    Processor(&'static str),
}

impl Trace {
    /// Runs `work` with a trace of at most about `limit` slices, and returns the trace and the result. Call it on a
    /// thread of a rayon pool.
    pub fn of<T>(limit: usize, work: impl FnOnce(&mut Self) -> T) -> (Self, T) {
        let workers = Workers::of_this_pool();
        let mut trace = Self { slices: Vec::new(), workers: workers.clone(), limit, cut_at: None };
        let result = workers.watch(|| work(&mut trace));
        (trace, result)
    }

    /// Runs a tick, as [`Stopwatch::step`] does.
    pub fn step(
        &mut self,
        battle: &mut Battle,
        stopwatch: &mut Stopwatch,
    ) -> Result<StateHash, StateError> {
        if self.cut_at.is_none() && self.slices.len() + self.workers.jobs().len() >= self.limit {
            self.cut_at = Some(battle.runner().tick());
            self.workers.release();
        }
        if self.cut_at.is_some() {
            return stopwatch.step(battle);
        }
        stopwatch.step_by(battle, |runner, stopwatch| self.tick(runner, stopwatch))
    }

    /// Writes the file, and prints a note if ticks were left out.
    pub fn write(&self, path: &Path) -> Result<(), Failure> {
        file::write(path, self).map_err(|error| Failure::Write(path.into(), error))?;
        if let Some(tick) = self.cut_at {
            let (path, limit) = (path.display(), count(self.limit));
            note(&format!("{path} ends before tick {tick}, at its limit of {limit} slices"));
        }
        Ok(())
    }

    fn tick(
        &mut self,
        runner: &mut Runner,
        stopwatch: &mut Stopwatch,
    ) -> Result<StateHash, StateError> {
        let (tick, tick_started) = (Label::Tick(runner.tick()), clock::now());
        loop {
            let (stage, started) = (Label::Stage(runner.next_stage()), clock::now());
            let hash = runner.step_stage(&mut Tracer { trace: self, stopwatch, started })?;
            self.close(stage, started);
            if let Some(hash) = hash {
                self.close(tick, tick_started);
                return Ok(hash);
            }
        }
    }

    fn close(&mut self, label: Label, started: Duration) {
        self.slices.push(Slice { label, time: started..clock::now() });
    }

    /// Each worker's job, with its thread, labelled with the processor that was running when the job started.
    fn worker_slices(&self) -> Vec<(usize, Slice)> {
        let processors: Vec<&Slice> =
            self.slices.iter().filter(|slice| matches!(slice.label, Label::Processor(_))).collect();
        let jobs = self.workers.jobs();
        let slices = jobs.iter().filter_map(|job| {
            let over = processors.partition_point(|slice| slice.time.end <= job.time.start);
            let Slice { label, time } = processors.get(over)?;
            // A thread reads the clock a little before its job starts, and a little after it ends.
            let time = job.time.start.max(time.start)..job.time.end.min(time.end);
            (!time.is_empty()).then_some((job.thread, Slice { label: *label, time }))
        });
        slices.collect()
    }
}

/// A probe that passes each processor's times to both the trace and the stopwatch.
struct Tracer<'a> {
    trace: &'a mut Trace,
    stopwatch: &'a mut Stopwatch,
    started: Duration,
}

impl Probe for Tracer<'_> {
    fn begin(&mut self, name: &'static str) {
        self.stopwatch.begin(name);
        self.started = clock::now();
    }

    fn end(&mut self, name: &'static str) {
        self.trace.close(Label::Processor(name), self.started);
        self.stopwatch.end(name);
    }
}

#[cfg(test)]
mod tests;
