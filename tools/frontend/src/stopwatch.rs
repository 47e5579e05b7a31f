//! Times ticks and processors.

use std::time::Duration;

use throng_battle::Battle;
use throng_ecs::{Probe, StateError};
use throng_sim::{Runner, StateHash};

use crate::clock;

/// The time of each tick, and the total time of each processor.
#[derive(Debug, Default)]
pub struct Stopwatch {
    /// The total time of each processor, in the order in which they run.
    pub totals: Vec<(&'static str, Duration)>,
    /// The sum over all ticks of the units alive at their start.
    unit_ticks: u64,
    ticks: Vec<Duration>,
    started: Duration,
}

impl Stopwatch {
    /// Runs a tick, and times it.
    pub fn step(&mut self, battle: &mut Battle) -> Result<StateHash, StateError> {
        self.step_by(battle, |runner, stopwatch| runner.step(stopwatch))
    }

    /// Times a tick that `step` runs. `step` must pass this stopwatch to the runner as its probe.
    pub fn step_by(
        &mut self,
        battle: &mut Battle,
        step: impl FnOnce(&mut Runner, &mut Self) -> Result<StateHash, StateError>,
    ) -> Result<StateHash, StateError> {
        self.unit_ticks += battle.alive();
        let started = clock::now();
        let hash = step(battle.runner_mut(), self)?;
        self.ticks.push(clock::now() - started);
        Ok(hash)
    }

    /// Adds to the total of a processor.
    pub fn add(&mut self, name: &'static str, elapsed: Duration) {
        match self.totals.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += elapsed,
            None => self.totals.push((name, elapsed)),
        }
    }

    /// How many ticks it has timed.
    pub fn ticks(&self) -> u64 {
        self.ticks.len() as u64
    }

    /// The time of all those ticks.
    pub fn total(&self) -> Duration {
        self.ticks.iter().sum()
    }

    /// The median, the 99th percentile and the longest tick, in milliseconds, by nearest rank.
    pub fn percentiles(&self) -> [f64; 3] {
        let mut sorted = self.ticks.clone();
        sorted.sort();
        [50, 99, 100].map(|percent| {
            let rank = (sorted.len() * percent).div_ceil(100);
            rank.checked_sub(1).map_or(0.0, |at| sorted[at].as_nanos() as f64 / 1e6)
        })
    }

    /// Divides a time by the number of living units, summed over all ticks.
    pub fn nanoseconds_per_unit_tick(&self, time: Duration) -> f64 {
        if self.unit_ticks == 0 { 0.0 } else { time.as_nanos() as f64 / self.unit_ticks as f64 }
    }
}

impl Probe for Stopwatch {
    fn begin(&mut self, _: &'static str) {
        self.started = clock::now();
    }

    fn end(&mut self, name: &'static str) {
        self.add(name, clock::now().saturating_sub(self.started));
    }
}
