//! Recovery files, which keep unsaved work through a crash or a kill.
//!
//! A recovery file is a whole scenario with its own pictures: `NAME.unsaved.toml`, beside the scenario or else in the
//! temporary folder. An editor locks its own file, so that no other editor offers to recover it.

use std::fs::{self, File, OpenOptions};
use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use throng_frontend::Failure;
use throng_frontend::outputs::{check_is_free, open_exclusive};
use twox_hash::XxHash3_64;

use super::draft::Draft;
use super::ground::Layer;
use super::relocation::relocated;
use super::scenario_file::{self, SaveError, ScenarioFile};

const SUFFIX: &str = ".unsaved";

/// The recovery file of one open document.
#[derive(Debug)]
pub struct Recovery {
    file: ScenarioFile,
    lock: Option<File>,
}

/// A recovery file that an earlier editor has left.
#[derive(Clone, Debug)]
pub struct OrphanedRecovery {
    pub path: PathBuf,
    /// Whether the scenario's own file is newer than the recovery file.
    pub is_outdated: bool,
}

impl Recovery {
    /// Writes the draft of the scenario at `scenario` to a new recovery file.
    pub fn create(draft: &Draft, scenario: &Path) -> Result<Self, Failure> {
        let create = |like: &Path| {
            let file = ScenarioFile::new(scenario_file::free_path(like, SUFFIX));
            let mut recovery = Self { file, lock: None };
            recovery.write(draft, scenario).map(|()| recovery)
        };
        create(scenario).or_else(|failure| create(&temporary_path(scenario)).map_err(|_| failure))
    }

    /// Takes over an orphaned file, and returns its contents as a draft of the scenario at `scenario`.
    pub fn open(orphan: &OrphanedRecovery, scenario: &Path) -> Result<(Self, Draft), Failure> {
        let path = &orphan.path;
        let lock = open_exclusive(path, &mut OpenOptions::new());
        let lock = lock.map_err(|error| Failure::Write(path.clone(), error))?;
        let (mut file, source) = ScenarioFile::read(path)?;
        let mut draft = Draft::new(source, path);
        // The file's pictures become painted layers again, which the next save writes under the scenario's name.
        for layer in Layer::ALL {
            let name = layer.key_path().find(draft.source.root()).and_then(|it| it.as_str());
            let own = layer.file_name(path, 1);
            let name = name.filter(|name| name.starts_with(own.trim_end_matches(".png")));
            if let Some(picture) =
                name.filter(|_| draft.has_ground).map(|it| path.with_file_name(it))
                && draft.name_picture(layer, layer.file_name(scenario, 1)).is_some()
            {
                file.adopt_picture(picture);
            }
        }
        Ok((Self { file, lock: Some(lock) }, relocated(&draft, path, scenario)))
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Replaces the file's contents with this draft.
    pub fn write(&mut self, draft: &Draft, scenario: &Path) -> Result<(), Failure> {
        let path = self.path().to_owned();
        self.lock = None;
        let saved = self.file.save(relocated(draft, scenario, &path), &path, false);
        self.lock = open_exclusive(&path, &mut OpenOptions::new()).ok();
        saved.map(drop).map_err(|error| match error {
            SaveError::Conflict => Failure::Write(path, ErrorKind::AlreadyExists.into()),
            SaveError::Failed(failure) => failure,
        })
    }

    /// Removes the file, and its pictures unless the scenario at `scenario` or a neighbour names them.
    pub fn remove(self, scenario: &Path) {
        drop(self.lock);
        self.file.remove(scenario);
    }
}

impl OrphanedRecovery {
    /// The newest orphaned recovery file of a scenario.
    pub fn find(scenario: &Path) -> Option<Self> {
        let files =
            [scenario.into(), temporary_path(scenario)].into_iter().flat_map(recovery_files);
        let dated = files.filter_map(|path| Some((modified(&path)?, path)));
        let (time, path) = dated.filter(|(_, path)| check_is_free(path).is_ok()).max()?;
        Some(Self { path, is_outdated: modified(scenario) > Some(time) })
    }
}

/// The files in the folder of `like` whose names are those of its recovery files.
fn recovery_files(like: PathBuf) -> impl Iterator<Item = PathBuf> {
    let start = format!("{}{SUFFIX}", like.file_stem().unwrap_or_default().to_string_lossy());
    let entries = fs::read_dir(like.with_file_name(".")).into_iter().flatten().flatten();
    entries.filter_map(move |entry| {
        let name = entry.file_name().into_string().ok()?;
        let number = name.strip_prefix(&start)?.strip_suffix(".toml")?;
        let is_numbered = number.strip_prefix('-').is_some_and(|it| it.parse::<u32>().is_ok());
        (number.is_empty() || is_numbered).then(|| like.with_file_name(name))
    })
}

/// A path in the temporary folder that stands for a scenario. A hash separates scenarios with the same file name.
fn temporary_path(scenario: &Path) -> PathBuf {
    let whole = path::absolute(scenario).unwrap_or_default();
    let hash = XxHash3_64::oneshot(whole.as_os_str().as_encoded_bytes()) as u32;
    let stem = scenario.file_stem().unwrap_or_default().to_string_lossy();
    std::env::temp_dir().join(format!("{stem}-{hash:08x}.toml"))
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?.modified().ok()
}
