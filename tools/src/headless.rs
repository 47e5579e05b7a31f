//! What the commands that fight with no window share: their progress, and the files that they leave.

use std::path::Path;

use indicatif::ProgressBar;
use throng_battle::{Battle, Event, Simd};
use throng_state::Snapshot;

use crate::arguments::{HeadlessArguments, SimdChoice};
use crate::failure::Failure;
use crate::stopwatch::Stopwatch;
use crate::summary::Summary;
use crate::terminal::{count, note, progress_bar};
use crate::{dump, outputs, pieces, statistics};

/// Only so many refused orders are reported, as a controller may repeat one every second.
const MAX_REFUSALS: u32 = 20;

impl HeadlessArguments {
    pub fn simd(&self) -> Simd {
        match self.simd {
            SimdChoice::Auto => Simd::detect(),
            SimdChoice::Off => Simd::OFF,
        }
    }

    /// Checks that each output, and each of `more`, can be written and is no other file of the run.
    /// Only the save may replace one of `saves`, which the run began from.
    pub fn check_outputs(
        &self,
        inputs: &[&Path],
        saves: &[&Path],
        more: &[Option<&Path>],
    ) -> Result<(), Failure> {
        let mut taken = [inputs, saves].concat();
        if let Some(path) = &self.save {
            outputs::check(path, inputs)?;
            taken.push(path);
        }
        let tables = [&self.dump, &self.stats, &self.pieces].map(Option::as_deref);
        for path in tables.into_iter().chain(more.iter().copied()).flatten() {
            outputs::check(path, &taken)?;
            taken.push(path);
        }
        Ok(())
    }

    /// Writes each output that can be written, and fails with all those that cannot.
    pub fn write_outputs(&self, battle: &Battle) -> Result<(), Failure> {
        Failure::all([self.write_save(battle), self.write_tables(battle)])
    }

    pub fn write_save(&self, battle: &Battle) -> Result<(), Failure> {
        self.save.as_ref().map_or(Ok(()), |path| save(path, battle))
    }

    /// Writes the dump, the statistics and the pieces.
    pub fn write_tables(&self, battle: &Battle) -> Result<(), Failure> {
        Failure::all([
            self.dump.as_ref().map_or(Ok(()), |path| dump::write(path, battle)),
            self.stats.as_ref().map_or(Ok(()), |path| statistics::write(path, battle)),
            self.pieces.as_ref().map_or(Ok(()), |path| pieces::write(path, battle)),
        ])
    }

    /// Sums a battle up, unless a script has failed in it.
    pub fn summary<'a>(
        &self,
        battle: &'a mut Battle,
        stopwatch: &'a Stopwatch,
    ) -> Result<Summary<'a>, Failure> {
        battle.script_failure().map_or(Ok(()), Err)?;
        let (hash, threads) = (battle.runner_mut().hash()?, rayon::current_num_threads());
        Ok(Summary { battle, stopwatch, hash, threads, simd: self.simd() })
    }
}

/// Writes a snapshot.
pub fn save(path: &Path, battle: &Battle) -> Result<(), Failure> {
    let bytes = Snapshot::of(battle.runner().world())?.to_bytes();
    let bytes = bytes.map_err(|error| Failure::Snapshot(path.into(), error))?;
    outputs::write(path, &bytes).map_err(|error| Failure::Write(path.into(), error))
}

/// A progress bar, and notes of refused orders.
pub struct Progress {
    bar: ProgressBar,
    /// With no set number of ticks, the bar counts the fallen.
    counts_ticks: bool,
    refusals: u32,
}

impl Progress {
    pub fn new(battle: &Battle, ticks: Option<u64>) -> Self {
        let bar = progress_bar(ticks.unwrap_or(battle.spawned()));
        Self { bar, counts_ticks: ticks.is_some(), refusals: 0 }
    }

    /// Says something above the bar.
    pub fn note(&self, text: &str) {
        self.bar.suspend(|| note(text));
    }

    /// Shows the tick that has just ended, which makes `ticks` in this run.
    pub fn show(&mut self, battle: &Battle, ticks: u64) {
        for event in battle.events().all() {
            if let Event::Refused { player, reason, .. } = event
                && self.refusals < MAX_REFUSALS
            {
                let (tick, player) = (battle.runner().tick() - 1, player.0);
                let text =
                    format!("tick {tick}: an order of player {player} was refused: {reason}");
                self.note(&text);
                self.refusals += 1;
            } else if let Event::Said { text, .. } = event {
                self.note(&format!("tick {}: {text}", battle.runner().tick() - 1));
            }
        }
        if !self.bar.is_hidden() {
            self.bar.set_position(if self.counts_ticks { ticks } else { battle.deaths() });
            self.bar.set_message(format!("tick {}, {} alive", count(ticks), count(battle.alive())));
        }
    }
}
