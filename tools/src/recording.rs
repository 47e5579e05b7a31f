//! A replay that is being written to a file.

use std::fs::File;
use std::path::{Path, PathBuf};

use throng_battle::RULES_VERSION;
use throng_sim::replay::{Recorder, ReplayError};

use crate::failure::Failure;

/// A [`Recorder`] whose failures name its file.
#[derive(Debug)]
pub struct Recording {
    path: PathBuf,
    recorder: Recorder,
}

impl Recording {
    /// Starts a replay of this build's rules, in place of any file that is there.
    pub fn create(path: &Path) -> Result<Self, Failure> {
        let recorder = File::create(path).and_then(|file| Recorder::new(file, RULES_VERSION));
        let recorder = recorder.map_err(|error| failure(path, error.into()))?;
        Ok(Self { path: path.into(), recorder })
    }

    /// Does something with the recorder.
    pub fn with<T>(
        &mut self,
        record: impl FnOnce(&mut Recorder) -> Result<T, ReplayError>,
    ) -> Result<T, Failure> {
        record(&mut self.recorder).map_err(|error| failure(&self.path, error))
    }

    pub fn finish(self) -> Result<(), Failure> {
        self.recorder.finish().map_err(|error| failure(&self.path, error))
    }
}

/// What an error of the recorder for `path` is to the user.
pub fn failure(path: &Path, error: ReplayError) -> Failure {
    match error {
        ReplayError::Io(error) => Failure::Write(path.into(), error),
        other => Failure::Replay(path.into(), other),
    }
}
