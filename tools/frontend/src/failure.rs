//! Why a command failed, and the exit status for that.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use throng_battle::InputError;
use throng_ecs::StateError;
use throng_sim::replay::ReplayError;
use throng_state::SnapshotError;

/// Why a command failed. Its text is the message for the user.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// A scenario or a map is invalid.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The battle's state cannot be hashed or saved.
    #[error(transparent)]
    State(#[from] StateError),
    /// A thread pool cannot be started.
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// An output cannot be written.
    #[error("{}: cannot be written: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    /// A snapshot cannot be read or written.
    #[error("{}: {}", .0.display(), .1)]
    Snapshot(PathBuf, SnapshotError),
    /// A replay cannot be read, or its hashes differ.
    #[error("{}: {}", .0.display(), .1)]
    Replay(PathBuf, ReplayError),
    /// The file is not what the command needs.
    #[error("{}: {}", .0.display(), .1)]
    Unsuitable(PathBuf, String),
    /// The feature `viewer` is off.
    #[error("this program cannot draw. Build `throng` with its feature `viewer`")]
    NoViewer,
    /// The feature `gpu` is off.
    #[error("this program has no GPU solver. Build `throng` with its feature `gpu`")]
    NoGpuSolver,
    /// No window can be opened, or OpenGL has failed. Some commands then go on without a window.
    #[error("{0}")]
    Window(String),
    /// A network match cannot be opened or joined.
    #[error("{0}")]
    Match(String),
    /// A check has found a difference, or a match has broken off.
    #[error("{0}")]
    Difference(String),
    /// Any other error, such as flags that conflict.
    #[error("{0}")]
    Other(String),
    /// A signal has ended the run early.
    #[error("interrupted at tick {tick}")]
    Interrupted {
        /// The signal's number.
        signal: u8,
        /// The tick that the battle had reached.
        tick: u64,
    },
    /// Several failures, each of which is printed as an error of its own.
    #[error("{}", Vec::from_iter(.0.iter().map(ToString::to_string)).join("\nerror: "))]
    Several(Vec<Failure>),
}

impl Failure {
    /// Wraps an error of the window system or of OpenGL.
    pub fn window(error: impl ToString) -> Self {
        Self::Window(error.to_string())
    }

    /// Wraps any other error or message.
    pub fn other(error: impl ToString) -> Self {
        Self::Other(error.to_string())
    }
    /// Fails with every failure among these results.
    pub fn all(results: impl IntoIterator<Item = Result<(), Self>>) -> Result<(), Self> {
        let mut failures = Vec::from_iter(results.into_iter().filter_map(Result::err));
        match failures.len() {
            0 | 1 => failures.pop().map_or(Ok(()), Err),
            _ => Err(Self::Several(failures)),
        }
    }

    /// The program's exit status.
    pub fn status(&self) -> ExitCode {
        ExitCode::from(self.code())
    }

    fn code(&self) -> u8 {
        const ERROR: u8 = 2;
        match self {
            Self::Difference(_) | Self::Replay(_, ReplayError::Differs { .. }) => 1,
            Self::Interrupted { signal, .. } => 128 + signal,
            // Any status but 2 tells a caller that the outputs were written.
            Self::Several(all) if all.iter().all(|failure| failure.code() != ERROR) => {
                all.first().map_or(ERROR, Self::code)
            }
            _ => ERROR,
        }
    }
}
