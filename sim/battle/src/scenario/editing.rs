//! What an editor needs of a scenario.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use throng_flow::{CostGrid, HeightMap, Picture};

use super::{BUILT_IN, Scenario};
use throng_schema::InputError;
use throng_schema::{Key, Table};

use crate::rules::Rules;
use crate::scenario::files::read_picture;

impl Scenario {
    /// The keys at the top level of a file. Their shapes lead to all the rest.
    pub fn keys() -> Vec<Key> {
        Rules::keys()
    }

    /// The file of the built-in scenario with this name.
    pub fn built_in_text(name: &str) -> Option<&'static str> {
        BUILT_IN.iter().find(|(own, _)| *own == name).map(|&(_, text)| text)
    }

    /// Makes the map use this picture in place of the file at `path`.
    pub fn supply_picture(&mut self, path: impl Into<PathBuf>, picture: Picture) {
        self.pictures.insert(path.into(), Arc::new(picture));
    }

    /// Reads or generates the map's costs, and its heights unless it is flat. The costs do not include obstacles or
    /// steep slopes.
    pub fn cells(&self) -> Result<(CostGrid, Option<HeightMap>), InputError> {
        self.terrain().map(|terrain| (terrain.costs, terrain.heights))
    }

    pub(super) fn picture(&self, path: &Path) -> Result<Arc<Picture>, InputError> {
        self.pictures.get(path).cloned().map_or_else(|| read_picture(path).map(Arc::new), Ok)
    }
}
