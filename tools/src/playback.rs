//! A battle that is played from a replay.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};

use throng_battle::{Battle, RULES_VERSION, Scenario, Simd};
use throng_ecs::Probe;
use throng_sim::replay::{Ending, Playable, Playback, Replay, ReplayError};
use throng_sim::{Runner, Snapshot, SnapshotError, StateHash};

use crate::contacts::Exact;
use crate::failure::Failure;
use crate::terminal::{count, program};
use crate::{SharedSetUp, launch};

/// A [`Playback`] with its battle. Parallel work runs on the current rayon pool.
///
/// Each snapshot that it goes to makes a new [`Battle`], so keep nothing in the old one's world.
pub struct BattlePlayback<R = File> {
    path: PathBuf,
    playback: Playback<R>,
    game: Game,
}

impl BattlePlayback {
    /// Opens a file, at its first tick.
    pub fn open(path: &Path, simd: Simd, set_up: &SharedSetUp) -> Result<Self, Failure> {
        let replay = File::open(path).map_err(ReplayError::from).and_then(Replay::open);
        Self::new(path, replay.map_err(|error| unopened(path, error))?, simd, set_up)
    }
}

impl<R: Read + Seek> BattlePlayback<R> {
    /// Goes to the first tick of a replay. `path` names it in messages.
    pub fn new(
        path: &Path,
        replay: Replay<R>,
        simd: Simd,
        set_up: &SharedSetUp,
    ) -> Result<Self, Failure> {
        let game =
            Game { battle: None, loads: 0, simd, set_up: set_up.clone(), migrations: Vec::new() };
        let playback = Playback::new(replay, RULES_VERSION);
        let mut this = Self { path: path.into(), playback, game };
        this.seek(0, &mut ())?;
        Ok(this)
    }

    pub fn replay(&self) -> &Replay<R> {
        self.playback.replay()
    }

    pub fn checks_hashes(&self) -> bool {
        self.playback.checks_hashes()
    }

    /// How many times the battle has been made anew.
    pub fn loads(&self) -> u64 {
        self.game.loads
    }

    pub fn battle(&self) -> &Battle {
        self.game.battle.as_ref().expect(LOADED)
    }

    pub fn into_battle(self) -> Battle {
        self.game.battle.expect(LOADED)
    }

    /// The battle, to step it after [`before_tick`](Self::before_tick). Give it no orders.
    pub fn battle_mut(&mut self) -> &mut Battle {
        self.game.battle.as_mut().expect(LOADED)
    }

    /// Plays the next tick with `run`, which gives its hash; `false` if there is none.
    pub fn step(
        &mut self,
        run: impl FnOnce(&mut Battle) -> Result<StateHash, Failure>,
    ) -> Result<bool, Failure> {
        let has_tick = self.before_tick()?;
        if has_tick {
            let hash = run(self.battle_mut())?;
            self.after_tick(hash)?;
        }
        Ok(has_tick)
    }

    /// See [`Playback::before_tick`].
    pub fn before_tick(&mut self) -> Result<bool, Failure> {
        self.playback.before_tick(&mut self.game).map_err(|error| self.failure(error))
    }

    /// See [`Playback::after_tick`].
    pub fn after_tick(&mut self, hash: StateHash) -> Result<(), Failure> {
        self.playback.after_tick(&mut self.game, hash).map_err(|error| self.failure(error))
    }

    /// See [`Playback::seek`].
    pub fn seek(&mut self, tick: u64, probe: &mut dyn Probe) -> Result<u64, Failure> {
        self.playback.seek(&mut self.game, tick, probe).map_err(|error| self.failure(error))
    }

    /// What its viewer should be told of the replay, damage apart.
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
        notes.extend(
            replay.gaps().map(|it| format!("it skips from tick {} to {}", it.start, it.end)),
        );
        if let stranded @ 1.. = replay.stranded_ticks() {
            notes
                .push(format!("ticks left out, as no snapshot leads to them: {}", count(stranded)));
        }
        notes.iter().map(|note| format!("{}: {note}", self.path.display())).collect()
    }

    /// Fails if the replay is damaged, though it plays up to there.
    pub fn check_intact(&self) -> Result<(), Failure> {
        let Ending::Damaged(damage) = self.replay().ending() else { return Ok(()) };
        let cause = format!("{damage}; it plays up to tick {}", self.replay().last_tick());
        Err(Failure::Unsuitable(self.path.clone(), cause))
    }

    fn failure(&self, error: ReplayError) -> Failure {
        Failure::Replay(self.path.clone(), error)
    }
}

/// Says what a file is, if it is something other than a replay.
fn unopened(path: &Path, error: ReplayError) -> Failure {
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

struct Game {
    battle: Option<Battle>,
    loads: u64,
    simd: Simd,
    set_up: SharedSetUp,
    /// What was done to bring the last snapshot up to date.
    migrations: Vec<String>,
}

impl Playable for Game {
    fn load(&mut self, snapshot: Snapshot) -> Result<(), SnapshotError> {
        let (battle, migrations) = launch::revive(snapshot, self.simd, &*self.set_up)?;
        let checked = Exact::Replay.check_battle(&battle);
        checked.map_err(|refusal| SnapshotError::Mismatch(refusal.to_string()))?;
        self.migrations = migrations.iter().map(ToString::to_string).collect();
        (self.battle, self.loads) = (Some(battle), self.loads + 1);
        Ok(())
    }

    fn runner(&mut self) -> &mut Runner {
        self.battle.as_mut().expect(LOADED).runner_mut()
    }
}
