//! A battle that is played from a replay.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use throng_battle::{Battle, RULES_VERSION, Scenario, Simd};
use throng_sim::replay::{Ending, Playable, Playback, Replay, ReplayError};
use throng_sim::{Runner, Snapshot, SnapshotError, StateHash};

use crate::{Failure, SetUp, count, launch, program};

/// A [`Playback`] with its battle. Parallel work runs on the current rayon pool.
///
/// Each snapshot that it loads makes a new [`Battle`], so keep nothing in the old one's world.
#[derive(Debug)]
pub struct BattlePlayback {
    path: PathBuf,
    playback: Playback<File>,
    game: Game,
}

impl BattlePlayback {
    /// Opens a file, at its first tick.
    pub fn open(path: &Path, simd: Simd, set_up: &SetUp) -> Result<Self, Failure> {
        let replay = File::open(path).map_err(ReplayError::from).and_then(Replay::open);
        let replay = replay.map_err(|error| open_failure(path, error))?;
        let game =
            Game { battle: None, loads: 0, simd, set_up: set_up.clone(), migrations: Vec::new() };
        let playback = Playback::new(replay, RULES_VERSION);
        let mut this = Self { path: path.into(), playback, game };
        this.seek(0)?;
        Ok(this)
    }

    /// The file's index of ticks and snapshots.
    pub fn replay(&self) -> &Replay<File> {
        self.playback.replay()
    }

    /// Whether the replay has this build's rules version, so that its hashes can be checked.
    pub fn checks_hashes(&self) -> bool {
        self.playback.checks_hashes()
    }

    /// How many times the battle has been replaced by one from a snapshot.
    pub fn loads(&self) -> u64 {
        self.game.loads
    }

    /// The battle at the current tick.
    pub fn battle(&self) -> &Battle {
        self.game.battle.as_ref().expect(LOADED)
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn into_battle(self) -> Battle {
        self.game.battle.expect(LOADED)
    }

    /// The battle, for hashing. Do not give it orders.
    pub fn battle_mut(&mut self) -> &mut Battle {
        self.game.battle.as_mut().expect(LOADED)
    }

    /// Plays the next tick with `run`, which returns the hash. Returns `false` at the end of the replay.
    pub fn step(
        &mut self,
        run: impl FnOnce(&mut Battle) -> Result<StateHash, Failure>,
    ) -> Result<bool, Failure> {
        let has_tick = self.playback.before_tick(&mut self.game).map_err(|it| self.failure(it))?;
        if has_tick {
            let hash = run(self.battle_mut())?;
            self.playback.after_tick(&mut self.game, hash).map_err(|it| self.failure(it))?;
        }
        Ok(has_tick)
    }

    /// The tick that the user gave with `flag`, or else the first. It fails if the replay lacks that tick.
    pub fn start_tick(&self, flag: &str, given: Option<u64>) -> Result<u64, Failure> {
        let (first, last) = (self.replay().first_tick(), self.replay().last_tick());
        let tick = given.unwrap_or(first);
        if !(first..=last).contains(&tick) {
            self.check_intact()?;
            let cause = format!("`{flag} {tick}` is outside the replay's ticks, {first} to {last}");
            return Err(Failure::Unsuitable(self.path.clone(), cause));
        }
        Ok(tick)
    }

    /// See [`Playback::seek`].
    pub fn seek(&mut self, tick: u64) -> Result<u64, Failure> {
        self.playback.seek(&mut self.game, tick, &mut ()).map_err(|error| self.failure(error))
    }

    /// Warnings for the user about the replay. Damage is reported by [`check_intact`](Self::check_intact).
    pub fn notes(&self) -> Vec<String> {
        let (replay, mut notes) = (self.replay(), Vec::new());
        if !self.checks_hashes() {
            let version = replay.rules_version();
            let age = if version < RULES_VERSION { "older" } else { "newer" };
            notes.push(format!(
                "it was recorded under {age} rules (version {version}; these are {RULES_VERSION}), \
                 so no hash is checked, and the battle may drift between its snapshots"
            ));
        }
        notes.extend(self.game.migrations.iter().cloned());
        if replay.ending() == Ending::CutShort {
            notes.push(format!("it is cut short, and plays up to tick {}", replay.last_tick()));
        }
        let gaps = replay.gaps().map(|it| format!("it skips from tick {} to {}", it.start, it.end));
        notes.extend(gaps);
        if let stranded @ 1.. = replay.stranded_ticks() {
            notes
                .push(format!("ticks left out, as no snapshot leads to them: {}", count(stranded)));
        }
        notes.iter().map(|note| format!("{}: {note}", self.path.display())).collect()
    }

    /// Fails if the replay is damaged. It still plays up to the damage.
    pub fn check_intact(&self) -> Result<(), Failure> {
        let Ending::Damaged(damage) = self.replay().ending() else { return Ok(()) };
        let cause = format!("{damage}; it plays up to tick {}", self.replay().last_tick());
        Err(Failure::Unsuitable(self.path.clone(), cause))
    }

    fn failure(&self, error: ReplayError) -> Failure {
        Failure::Replay(self.path.clone(), error)
    }
}

/// The failure for a file that did not open as a replay. It says what the file is, if that is known.
fn open_failure(path: &Path, error: ReplayError) -> Failure {
    if matches!(&error, ReplayError::Io(it) if it.kind() == ErrorKind::NotSeekable) {
        return Failure::Unsuitable(path.into(), "a replay cannot be read from a pipe".into());
    }
    let may_be_scenario = matches!(error, ReplayError::NotAReplay) || !path.exists();
    let kind = if launch::is_snapshot(path) {
        "snapshot"
    } else if may_be_scenario && Scenario::load(path).is_ok() {
        "scenario"
    } else {
        return Failure::Replay(path.into(), error);
    };
    let cause =
        format!("this is a {kind}, not a replay: `{} run` takes it, and can `--record`", program());
    Failure::Unsuitable(path.into(), cause)
}

const LOADED: &str = "a playback starts by loading a snapshot";

#[derive(Debug)]
struct Game {
    battle: Option<Battle>,
    loads: u64,
    simd: Simd,
    set_up: SetUp,
    /// The migrations that were applied to the last snapshot.
    migrations: Vec<String>,
}

impl Playable for Game {
    fn load(&mut self, snapshot: Snapshot) -> Result<(), SnapshotError> {
        let (battle, migrations) = launch::restore(snapshot, self.simd, &self.set_up)?;
        self.migrations = migrations.iter().map(ToString::to_string).collect();
        (self.battle, self.loads) = (Some(battle), self.loads + 1);
        Ok(())
    }

    fn runner(&mut self) -> &mut Runner {
        self.battle.as_mut().expect(LOADED).runner_mut()
    }
}
