//! The replay and the save that a machine keeps if a match breaks off.
//!
//! Every file name here comes from the command line or from a counter, and never from the network.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use throng_battle::Battle;
use throng_ecs::StateError;
use throng_net::Turn;
use throng_sim::replay::{Recorder, ReplayError};
use throng_sim::{Player, Runner, Snapshot, StateHash};

use crate::outputs::GrowingFile;
use crate::{Failure, Recording, launch, note};

/// Records every match, as nobody knows beforehand which will break off.
#[derive(Debug, Default)]
pub struct MatchRecorder {
    /// The path of `--record`.
    requested: Option<PathBuf>,
    /// That file, locked against other runs while the lobby is open.
    claimed: Option<Result<GrowingFile, Failure>>,
    replay: Replay,
}

#[derive(Debug, Default)]
enum Replay {
    #[default]
    Empty,
    /// Nothing is written until the match begins. This is the state that it will begin with.
    Unopened(Checkpoint),
    Open(PathBuf, Recording),
    /// A write error ends the replay, but not the match.
    Failed(Failure),
}

type Checkpoint = (u64, StateHash, Snapshot);

impl MatchRecorder {
    pub fn new(requested: Option<&Path>) -> Self {
        let claimed = requested.map(Recording::claim);
        Self { requested: requested.map(Path::to_owned), claimed, replay: Replay::Empty }
    }

    pub fn turn(&mut self, turn: &Turn) {
        let orders = turn.orders().iter().map(|order| (Player(order.team()), order.bytes()));
        self.record(|recorder| recorder.tick(turn.tick(), orders, turn.hash()));
    }

    /// Takes a snapshot if the battle `is_new`, or if a periodic snapshot is due.
    pub fn observe(&mut self, battle: &mut Battle, is_new: bool) {
        let runner = battle.runner_mut();
        match self.replay {
            Replay::Unopened(_) if !is_new => {}
            Replay::Empty | Replay::Unopened(_) => {
                self.replay = checkpoint(runner).map_or(Replay::Empty, Replay::Unopened)
            }
            Replay::Open(..) => self.record(|recorder| {
                if !is_new && !recorder.wants_snapshot(runner.tick()) {
                    return Ok(());
                }
                let (tick, hash, snapshot) = checkpoint(runner)?;
                recorder.snapshot(tick, hash, snapshot)
            }),
            Replay::Failed(_) => {}
        }
    }

    /// Closes the replay, and returns its path. Without `--record`, the replay is kept only if the match `broke_off`.
    pub fn close(mut self, broke_off: bool) -> Result<Option<PathBuf>, Failure> {
        if !broke_off && self.requested.is_none() {
            self.discard();
            return Ok(None);
        }
        self.record(|_| Ok(()));
        match self.replay {
            Replay::Open(path, recording) => recording.finish().map(|()| Some(path)),
            Replay::Failed(failure) => Err(failure),
            Replay::Empty | Replay::Unopened(_) => Ok(None),
        }
    }

    /// Removes the replay, unless `--record` asked for it.
    pub fn discard(self) {
        if let (None, Replay::Open(path, recording)) = (self.requested, self.replay) {
            drop(recording);
            _ = fs::remove_file(path);
        }
    }

    fn record(&mut self, write: impl FnOnce(&mut Recorder) -> Result<(), ReplayError>) {
        let written = self.open().and_then(|()| match &mut self.replay {
            Replay::Open(_, recording) => recording.with(write),
            _ => Ok(()),
        });
        if let Err(failure) = written {
            note(&format!("the match goes on with no more replay: {failure}"));
            self.replay = Replay::Failed(failure);
        }
    }

    fn open(&mut self) -> Result<(), Failure> {
        if matches!(self.replay, Replay::Open(..) | Replay::Failed(_)) {
            return Ok(());
        }
        let claim_unused = || Recording::claim(&create_unused_path("replay")?);
        let file = self.claimed.take().unwrap_or_else(claim_unused)?;
        let path = file.path().to_owned();
        let mut recording = Recording::start(file)?;
        if let Replay::Unopened((tick, hash, snapshot)) = std::mem::take(&mut self.replay) {
            recording.with(|recorder| recorder.snapshot(tick, hash, snapshot))?;
        }
        self.replay = Replay::Open(path, recording);
        Ok(())
    }
}

/// Saves a battle in a new file, with its replay's name if that is free.
pub fn save_beside_replay(battle: &Battle, replay: Option<&Path>) -> Result<PathBuf, Failure> {
    let beside =
        replay.map(|it| it.with_extension("save")).filter(|it| File::create_new(it).is_ok());
    let path = beside.map_or_else(|| create_unused_path("save"), Ok)?;
    launch::save(&path, battle).inspect_err(|_| _ = fs::remove_file(&path))?;
    Ok(path)
}

fn checkpoint(runner: &mut Runner) -> Result<Checkpoint, StateError> {
    Ok((runner.tick(), runner.hash()?, Snapshot::of(runner.world())?))
}

/// Creates a file with an unused name, in the current folder or else in the temporary folder.
fn create_unused_path(extension: &str) -> Result<PathBuf, Failure> {
    let create_in = |folder: PathBuf| -> io::Result<PathBuf> {
        let mut paths = (1_u32..).map(|it| folder.join(format!("throng-match-{it}.{extension}")));
        let created = paths.find_map(|path| match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => None,
            other => Some(other.map(|_| path)),
        });
        created.expect("some name is free")
    };
    create_in(PathBuf::new()).or_else(|error| {
        let name = format!("throng-match-1.{extension}");
        create_in(std::env::temp_dir()).map_err(|_| Failure::Write(name.into(), error))
    })
}
