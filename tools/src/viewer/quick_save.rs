//! One saved battle: in a file, or in a browser in memory.

use std::path::{Path, PathBuf};

use throng_battle::{Battle, Simd};
use throng_state::Snapshot;

use super::SharedSetUp;
use crate::failure::Failure;
use crate::launch;

pub struct QuickSave {
    path: PathBuf,
    in_memory: Option<Vec<u8>>,
    set_up: SharedSetUp,
}

impl QuickSave {
    const HAS_FILES: bool = cfg!(not(target_arch = "wasm32"));

    pub fn new(path: Option<&Path>, set_up: SharedSetUp) -> Self {
        Self {
            path: path.unwrap_or(Path::new("throng-quick.save")).into(),
            in_memory: None,
            set_up,
        }
    }

    /// Says where it went.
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

    pub fn load(&self) -> Result<Battle, Failure> {
        if Self::HAS_FILES {
            return launch::resume(&self.path, Simd::detect(), &*self.set_up);
        }
        let bytes =
            self.in_memory.as_ref().ok_or(Failure::Viewer("nothing has been saved".to_owned()))?;
        let resumed = Snapshot::from_bytes(bytes)
            .and_then(|it| Battle::resume(it, Simd::detect(), &*self.set_up));
        Ok(resumed.map_err(|error| Failure::Snapshot(self.path.clone(), error))?.0)
    }
}
