//! A battle as a file describes it. `docs/scenarios.md` lists the keys.

mod map;
mod parse;
mod scale;
mod value;

use std::path::{Path, PathBuf};

use map::{Map, Source};

use crate::InputError;
use crate::files::read_text;
use crate::processors::refresh_routes::Routes;
use crate::rules::Rules;
use crate::terrain::Terrain;

const BUILT_IN: [(&str, &str); 2] = [
    ("skirmish", include_str!("../../scenarios/skirmish.toml")),
    ("clash", include_str!("../../scenarios/clash.toml")),
];

const MAX_FILE_MIB: u64 = 1;

/// A map, unit types and armies.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The file or built-in name, for messages.
    name: String,
    map: Map,
    rules: Rules,
    /// The line on which each army starts.
    army_lines: Vec<usize>,
}

impl Scenario {
    /// The most units in a scenario.
    pub const MAX_UNITS: u32 = 4_000_000;

    /// The names of the built-in scenarios.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|&(name, _)| name)
    }

    /// The built-in scenario with this name, or else the file at this path.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, InputError> {
        let path = name_or_path.as_ref();
        if let Some((_, text)) = BUILT_IN.iter().find(|(name, _)| path.as_os_str() == *name) {
            return Self::parse(text, path);
        }
        if path.try_exists().is_ok_and(|exists| !exists) {
            let names = Self::built_in().collect::<Vec<_>>().join(", ");
            let cause = format!("there is no such file, and the built-in scenarios are: {names}");
            return Err(InputError::new(path.display(), None, cause));
        }
        let text = read_text(path, MAX_FILE_MIB)?;
        if text.trim_start_matches('\u{feff}').trim_start().starts_with("type octile") {
            let cause = "this is a map, not a scenario: name it in a scenario, or with `--map`";
            return Err(InputError::new(path.display(), Some(1), cause));
        }
        Self::parse(&text, path)
    }

    /// Reads a scenario's text. `path` names it in messages, and a map file is found beside it.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, InputError> {
        parse::scenario(text, path.as_ref())
    }

    /// Replaces the seed.
    pub fn set_seed(&mut self, seed: u64) {
        self.rules.seed = seed;
    }

    /// Replaces the map with a Moving AI file. The size of a cell and the armies stay as they are.
    pub fn set_map(&mut self, path: impl Into<PathBuf>) {
        self.map.source = Source::File { path: path.into(), named_at: None };
    }

    /// The map's file, unless the map is generated.
    pub fn map_file(&self) -> Option<&Path> {
        match &self.map.source {
            Source::File { path, .. } => Some(path),
            Source::Generated(_) => None,
        }
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.rules
    }

    pub(crate) fn terrain(&self) -> Result<Terrain, InputError> {
        let terrain = self.map.terrain(&self.name, self.rules.seed)?;
        let (fields, most) = (Routes::count(&self.rules), Routes::most(&terrain));
        if fields > most {
            let cause = format!("the armies have {fields} goals; a map this large allows {most}");
            return Err(InputError::new(&self.name, Some(self.map.line), cause));
        }
        Ok(terrain)
    }

    pub(crate) fn no_room(&self, army: usize, terrain: &Terrain) -> InputError {
        let name = self.map_file().map_or(String::new(), |path| format!(" {}", path.display()));
        let ([width, height], count) =
            (terrain.walls.extent().to_array(), self.rules.armies[army].count);
        let cause =
            format!("the {width} x {height} m map{name} has no room left for this army of {count}");
        InputError::new(&self.name, Some(self.army_lines[army]), cause)
    }
}
