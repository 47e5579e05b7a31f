//! From flags and files to a battle.

pub(crate) mod overrides;
mod save_check;
pub(crate) mod set_up;
mod swap;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rayon::{ThreadPool, ThreadPoolBuilder};
pub use swap::asymmetry;
use throng_battle::{Battle, Scenario, Simd};
use throng_sim::replay;
use throng_state::{Migration, Snapshot, SnapshotError};

use crate::{BattleArguments, Failure, SetUp, ViewArguments, note, outputs, program};

impl BattleArguments {
    /// The scenario, with the flags applied.
    pub fn scenario(&self) -> Result<Scenario, Failure> {
        if !is_built_in(&self.scenario) {
            refuse_replay(&self.scenario)?;
            if is_snapshot(&self.scenario) {
                let cause = "this is a snapshot, and the command needs a scenario".to_owned();
                return Err(Failure::Unsuitable(self.scenario.clone(), cause));
            }
        }
        let mut scenario = overrides::load(&self.scenario, &self.set)?;
        if let Some(seed) = self.seed {
            scenario.set_seed(seed);
        }
        // Set the map first, as only a generated map is scaled.
        if let Some(map) = &self.map {
            scenario.set_map(map);
        }
        if let Some(units) = self.units {
            scenario.scale_to(units)?;
        }
        if self.swap { Ok(swap::sides(&scenario)?) } else { Ok(scenario) }
    }

    /// Whether any flag changes the scenario.
    pub fn has_changes(&self) -> bool {
        let Self { seed, units, map, set, swap, .. } = self;
        seed.is_some() || units.is_some() || map.is_some() || !set.is_empty() || *swap
    }

    /// The scenario, unless a snapshot is named in its place.
    pub fn optional_scenario(&self) -> Result<Option<Scenario>, Failure> {
        (!is_snapshot(&self.scenario)).then(|| self.scenario()).transpose()
    }

    /// Starts `scenario`, or resumes the snapshot that is named in its place or in `load`.
    pub fn start_or_resume(
        &self,
        scenario: Option<&Scenario>,
        load: Option<&Path>,
        simd: Simd,
        set_up: &SetUp,
    ) -> Result<Battle, Failure> {
        let mut battle = if let (Some(scenario), None) = (scenario, load) {
            let battle = start(scenario, simd, set_up)?;
            if self.swap
                && let Some(asymmetry) = swap::asymmetry(scenario)?
            {
                note(&format!("this is not the same match from the other side: {asymmetry}"));
            }
            battle
        } else {
            let save = load.unwrap_or(&self.scenario);
            let battle = resume(save, simd, set_up)?;
            self.check_save_matches(scenario, &battle, save)?;
            battle
        };
        self.contacts.apply(&mut battle)?;
        Ok(battle)
    }

    /// Whether a battle that has run this many ticks should stop.
    pub fn is_done(&self, battle: &Battle, ticks_run: u64) -> bool {
        self.ticks.map_or_else(|| battle.outcome().is_some(), |ticks| ticks_run >= ticks)
            || battle.script_failure().is_some()
    }
}

impl ViewArguments {
    /// The replay that is named in place of the scenario, or with `--load`.
    pub fn replay(&self) -> Option<&Path> {
        let file = Some(self.battle.scenario.as_path()).filter(|it| !is_built_in(it));
        self.load.as_deref().or(file).filter(|path| is_replay(path))
    }

    /// The scenario, unless a snapshot or a replay is named in its place.
    pub fn optional_scenario(&self) -> Result<Option<Scenario>, Failure> {
        let is_replaced = self.load.is_none() && self.replay().is_some();
        if is_replaced { Ok(None) } else { self.battle.optional_scenario() }
    }
}

/// Creates the battle of a scenario, with the game's set-up applied.
pub fn start(scenario: &Scenario, simd: Simd, set_up: &SetUp) -> Result<Battle, Failure> {
    let mut battle = Battle::new(scenario, simd)?;
    set_up.apply(&mut battle);
    scenario.check_names(&battle)?;
    Ok(battle)
}

/// A built-in name has priority over a file of that name.
fn is_built_in(path: &Path) -> bool {
    Scenario::built_in().any(|name| path.as_os_str() == name)
}

/// Whether a file starts as a snapshot does.
pub fn is_snapshot(path: &Path) -> bool {
    starts_as(path, Snapshot::is_file_form)
}

/// Whether a file starts as a replay does.
pub fn is_replay(path: &Path) -> bool {
    starts_as(path, replay::is_file_form)
}

/// Tests a file's first bytes. A pipe is not read, as that would consume them.
fn starts_as(path: &Path, is_form: fn(&[u8]) -> bool) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(16).read_to_end(&mut start)).is_ok()
        && is_form(&start)
}

fn refuse_replay(path: &Path) -> Result<(), Failure> {
    let name = program();
    let cause =
        format!("this is a replay: `{name} replay` plays it, and can `--save` a snapshot from it");
    if is_replay(path) { Err(Failure::Unsuitable(path.into(), cause)) } else { Ok(()) }
}

/// Reads a snapshot file.
pub fn load(path: &Path) -> Result<Snapshot, Failure> {
    refuse_replay(path)?;
    #[cfg(not(target_arch = "wasm32"))]
    let loaded = Snapshot::load(path);
    #[cfg(target_arch = "wasm32")]
    let loaded = Err(std::io::Error::other("a browser has no files").into());
    loaded.map_err(|error| Failure::Snapshot(path.into(), error))
}

/// Writes a snapshot file.
pub fn save(path: &Path, battle: &Battle) -> Result<(), Failure> {
    let bytes = Snapshot::of(battle.runner().world())?.to_bytes();
    let bytes = bytes.map_err(|error| Failure::Snapshot(path.into(), error))?;
    outputs::write(path, &bytes).map_err(|error| Failure::Write(path.into(), error))
}

/// Resumes the battle in a snapshot file, and prints a note for each migration.
pub fn resume(path: &Path, simd: Simd, set_up: &SetUp) -> Result<Battle, Failure> {
    let resumed = restore(load(path)?, simd, set_up);
    let (battle, migrations) = resumed.map_err(|error| Failure::Snapshot(path.into(), error))?;
    migrations.iter().for_each(|migration| note(&format!("{}: {migration}", path.display())));
    Ok(battle)
}

/// Resumes the battle in a snapshot, if this program has its controllers. Also returns the migrations.
pub(crate) fn restore(
    snapshot: Snapshot,
    simd: Simd,
    set_up: &SetUp,
) -> Result<(Battle, Vec<Migration>), SnapshotError> {
    let (battle, migrations) = set_up.resume(snapshot, simd)?;
    if let Some(name) = battle.missing_controller() {
        let cause = format!("this program has no controller named `{}`", name.escape_debug());
        return Err(SnapshotError::Mismatch(cause));
    }
    Ok((battle, migrations))
}

/// A pool of this many threads, or of one for each core.
pub fn pool(threads: Option<u16>) -> Result<ThreadPool, Failure> {
    Ok(ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build()?)
}
