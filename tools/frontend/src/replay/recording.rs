//! A replay that is being written to a file.

use std::path::Path;

use throng_battle::RULES_VERSION;
use throng_sim::replay::{Recorder, ReplayError};

use crate::Failure;
use crate::outputs::GrowingFile;

/// A [`Recorder`] whose failures name its file. It replaces an old file only once it can be played.
#[derive(Debug)]
pub struct Recording {
    recorder: Recorder,
    file: GrowingFile,
}

impl Recording {
    /// Locks a path for a replay, or fails if another run is writing it.
    pub fn claim(path: &Path) -> Result<GrowingFile, Failure> {
        GrowingFile::claim(path).map_err(|error| Failure::Write(path.into(), error))
    }

    /// Starts a replay of this build's rules.
    pub fn start(file: GrowingFile) -> Result<Self, Failure> {
        let recorder = file.writer().and_then(|writer| Recorder::new(writer, RULES_VERSION));
        Ok(Self { recorder: recorder.map_err(|error| failure(file.path(), error.into()))?, file })
    }

    /// Claims a path, and starts a replay there.
    pub fn create(path: &Path) -> Result<Self, Failure> {
        Self::start(Self::claim(path)?)
    }

    /// Calls the recorder, and replaces any old file as soon as the new one can be played.
    pub fn with<T>(
        &mut self,
        record: impl FnOnce(&mut Recorder) -> Result<T, ReplayError>,
    ) -> Result<T, Failure> {
        let recorded = record(&mut self.recorder).and_then(|result| {
            if self.file.needs_commit() && self.recorder.flush()? {
                self.file.commit()?;
            }
            Ok(result)
        });
        recorded.map_err(|error| failure(self.file.path(), error))
    }

    /// Ends the replay and closes its file.
    pub fn finish(self) -> Result<(), Failure> {
        self.recorder.finish().map_err(|error| failure(self.file.path(), error))
    }
}

/// Converts an error of the recorder to a failure that names `path`.
fn failure(path: &Path, error: ReplayError) -> Failure {
    match error {
        ReplayError::Io(error) => Failure::Write(path.into(), error),
        other => Failure::Replay(path.into(), other),
    }
}
