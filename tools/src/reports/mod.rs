//! What a battle with no window leaves: progress on the terminal, a summary, and output files.

mod dump;
mod pieces;
mod progress;
mod statistics;
mod summary;
pub mod table;
pub mod trace;

use std::path::Path;

pub use progress::Progress;
use serde_json::Value;
use summary::Summary;
use throng_battle::{Battle, Scenario, Simd};
use throng_frontend::{BattleArguments, Failure, Stopwatch, launch, outputs};

use crate::arguments::{HeadlessArguments, SimdChoice};

impl HeadlessArguments {
    pub fn simd(&self) -> Simd {
        match self.simd {
            SimdChoice::Auto => Simd::detect(),
            SimdChoice::Off => Simd::OFF,
        }
    }

    /// Checks that each output, and each of `more`, can be written and is not another file of the run. Only `--save`
    /// may replace one of `saves`, the snapshots that the run began from.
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

    /// Checks the outputs of a run that began from `scenario`, or from a snapshot.
    pub fn check_battle_outputs(
        &self,
        battle: &BattleArguments,
        scenario: Option<&Scenario>,
        load: Option<&Path>,
        more: &[Option<&Path>],
    ) -> Result<(), Failure> {
        let named = battle.scenario.as_path();
        let inputs = Vec::from_iter(scenario.iter().flat_map(|it| it.files().chain([named])));
        self.check_outputs(&inputs, &Vec::from_iter(load.into_iter().chain([named])), more)
    }

    /// Writes every output that it can, and fails with the errors of the rest.
    pub fn write_outputs(&self, battle: &Battle) -> Result<(), Failure> {
        Failure::all([self.write_save(battle), self.write_tables(battle)])
    }

    pub fn write_save(&self, battle: &Battle) -> Result<(), Failure> {
        self.save.as_ref().map_or(Ok(()), |path| launch::save(path, battle))
    }

    /// Writes the dump, the statistics and the pieces.
    pub fn write_tables(&self, battle: &Battle) -> Result<(), Failure> {
        Failure::all([
            self.dump.as_ref().map_or(Ok(()), |path| dump::write(path, battle)),
            self.stats.as_ref().map_or(Ok(()), |path| statistics::write(path, battle)),
            self.pieces.as_ref().map_or(Ok(()), |path| pieces::write(path, battle)),
        ])
    }

    /// The summary of a battle. It fails if a script has failed in the battle.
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

/// Merges two JSON objects.
pub fn joined(mut object: Value, mut more: Value) -> Value {
    if let (Some(object), Some(more)) = (object.as_object_mut(), more.as_object_mut()) {
        object.append(more);
    }
    object
}
