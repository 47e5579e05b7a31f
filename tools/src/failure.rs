//! Why a command failed, and the exit status for that.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use throng_battle::InputError;
use throng_ecs::StateError;
use throng_sim::replay::ReplayError;
use throng_state::SnapshotError;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    State(#[from] StateError),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("{}: cannot be written: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    #[error("{}: {}", .0.display(), .1)]
    Snapshot(PathBuf, SnapshotError),
    #[error("{}: {}", .0.display(), .1)]
    Replay(PathBuf, ReplayError),
    /// The file is not what the command needs.
    #[error("{}: {}", .0.display(), .1)]
    Unsuitable(PathBuf, String),
    /// The flags ask for something that cannot be.
    #[error("{0}")]
    Usage(String),
    #[cfg(feature = "viewer")]
    #[error(transparent)]
    Gl(#[from] throng_miniquad::GlError),
    #[cfg(not(feature = "viewer"))]
    #[error("this program cannot draw. Build `throng` with its feature `viewer`")]
    NoViewer,
    #[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
    #[error(transparent)]
    Gpu(#[from] throng_crowd::gpu::Error),
    #[cfg(not(all(feature = "gpu", not(target_arch = "wasm32"))))]
    #[error("this program has no GPU solver. Build `throng` with its feature `gpu`")]
    NoGpuSolver,
    /// Contacts cannot be solved where they were asked to be.
    #[error("{0}")]
    Contacts(String),
    /// There is no window to be had.
    #[error("{0}")]
    Window(String),
    #[error("{0}")]
    Viewer(String),
    /// There is no match to be had.
    #[error("{0}")]
    Match(String),
    #[error("{0}")]
    Difference(String),
    /// A signal with this number has ended the run early, at this tick.
    #[error("interrupted at tick {tick}")]
    Interrupted { signal: u8, tick: u64 },
    /// Each is reported as an error of its own.
    #[error("{}", Vec::from_iter(.0.iter().map(ToString::to_string)).join("\nerror: "))]
    Several(Vec<Failure>),
}

impl Failure {
    /// Fails with every failure among these results.
    pub fn all(results: impl IntoIterator<Item = Result<(), Self>>) -> Result<(), Self> {
        let mut failures = Vec::from_iter(results.into_iter().filter_map(Result::err));
        match failures.len() {
            0 | 1 => failures.pop().map_or(Ok(()), Err),
            _ => Err(Self::Several(failures)),
        }
    }

    pub fn status(&self) -> ExitCode {
        ExitCode::from(self.code())
    }

    fn code(&self) -> u8 {
        const FAULT: u8 = 2;
        match self {
            Self::Difference(_) | Self::Replay(_, ReplayError::Differs { .. }) => 1,
            Self::Interrupted { signal, .. } => 128 + signal,
            // Any status but that of a fault tells a caller that the outputs are there.
            Self::Several(all) if all.iter().all(|failure| failure.code() != FAULT) => {
                all.first().map_or(FAULT, Self::code)
            }
            _ => FAULT,
        }
    }
}
