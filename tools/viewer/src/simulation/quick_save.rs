//! The quick save: a file on a desktop, and a buffer in memory in a browser.

use std::path::{Path, PathBuf};

use throng_battle::{Battle, Simd};
use throng_frontend::{ContactChoice, Failure, SetUp, launch};
use throng_state::{Snapshot, SnapshotError};

pub struct QuickSave {
    path: PathBuf,
    in_memory: Option<Vec<u8>>,
    set_up: SetUp,
}

impl QuickSave {
    const HAS_FILES: bool = cfg!(not(target_arch = "wasm32"));

    /// With no path given, each scenario has a file of its own in the current folder.
    pub fn new(path: Option<&Path>, scenario: &Path, set_up: SetUp) -> Self {
        let name = scenario.file_stem().unwrap_or_default().to_string_lossy();
        let usual = || format!("{}.quick.save", name.trim_end_matches(".quick")).into();
        Self { path: path.map_or_else(usual, PathBuf::from), in_memory: None, set_up }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Saves the battle, and returns a message that says where.
    pub fn save(&mut self, battle: &Battle) -> Result<String, Failure> {
        let snapshot = Snapshot::of(battle.runner().world())?;
        let fault = |error| Failure::Snapshot(self.path.clone(), error);
        if !Self::HAS_FILES {
            self.in_memory = Some(snapshot.to_bytes().map_err(fault)?);
            return Ok("Saved until this page is closed".to_owned());
        }
        if self.path.exists() && !launch::is_snapshot(&self.path) {
            let cause = std::io::Error::other("it is not a saved battle, so it is left as it is");
            return Err(Failure::Write(self.path.clone(), cause));
        }
        #[cfg(not(target_arch = "wasm32"))]
        snapshot.save(&self.path).map_err(fault)?;
        Ok(format!("Saved to {}", self.path.display()))
    }

    /// Loads the save. The art and the camera need it to have the current battle's map size and unit types.
    pub fn load(&self, present: &Battle) -> Result<Battle, Failure> {
        let mut saved = self.read()?;
        let outline = |battle: &Battle| {
            (battle.rules().map.size, Vec::from_iter(battle.rules().units.keys().cloned()))
        };
        if outline(&saved) != outline(present) {
            let cause =
                "it is a save of another battle; name it in place of the scenario to open it";
            let error = SnapshotError::Mismatch(cause.into());
            return Err(Failure::Snapshot(self.path.clone(), error));
        }
        ContactChoice::of(present).apply(&mut saved)?;
        Ok(saved)
    }

    fn read(&self) -> Result<Battle, Failure> {
        if Self::HAS_FILES {
            return launch::resume(&self.path, Simd::detect(), &self.set_up);
        }
        let bytes =
            self.in_memory.as_ref().ok_or(Failure::Other("nothing has been saved".to_owned()))?;
        let resumed =
            Snapshot::from_bytes(bytes).and_then(|it| self.set_up.resume(it, Simd::detect()));
        Ok(resumed.map_err(|error| Failure::Snapshot(self.path.clone(), error))?.0)
    }
}
