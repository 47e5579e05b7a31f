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

    /// Writes the outputs, and sums the battle up.
    pub fn conclude<'a>(
        &self,
        battle: &'a mut Battle,
        stopwatch: &'a Stopwatch,
    ) -> Result<Summary<'a>, Failure> {
        if let Some(path) = &self.save {
            let saved = Snapshot::of(battle.runner().world())?.save(path);
            saved.map_err(|error| Failure::Snapshot(path.clone(), error))?;
        }
        if let Some(path) = &self.dump {
            dump::write(path, battle)?;
        }
        if let Some(path) = &self.stats {
            statistics::write(path, battle)?;
        }
        if let Some(path) = &self.pieces {
            pieces::write(path, battle)?;
        }
        battle.script_failure().map_or(Ok(()), Err)?;
        let (hash, threads) = (battle.runner_mut().hash()?, rayon::current_num_threads());
        Ok(Summary { battle, stopwatch, hash, threads, simd: self.simd() })
    }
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
