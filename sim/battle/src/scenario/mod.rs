//! A battle as a file or a program describes it.

mod editing;
mod errors;
pub mod files;
mod map;
mod scale;
mod scripts;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "physics")]
pub(crate) use errors::BodyEntry;
use errors::Lines;
#[cfg(feature = "script")]
pub(crate) use scripts::Origin;
use throng_flow::Picture;

use throng_schema::InputError;
use throng_schema::text::normal_name;
use throng_schema::text::read_text;
use throng_schema::{Document, Manual};

use crate::rules::{Asset, MAX_UNITS, Rules, TeamRules};
use crate::state::Team;

const BUILT_IN: &[(&str, &str)] = &[
    ("skirmish", include_str!("../../scenarios/skirmish.toml")),
    ("clash", include_str!("../../scenarios/clash.toml")),
    ("combined-arms", include_str!("../../scenarios/combined-arms.toml")),
    ("horde", include_str!("../../scenarios/horde.toml")),
    ("choke-point", include_str!("../../scenarios/choke-point.toml")),
    ("crossing", include_str!("../../scenarios/crossing.toml")),
    ("valley", include_str!("../../scenarios/valley.toml")),
    ("cannae", include_str!("../../scenarios/cannae.toml")),
    #[cfg(feature = "physics")]
    ("siege", include_str!("../../scenarios/siege.toml")),
    #[cfg(feature = "script")]
    ("tower-defence", include_str!("../../scenarios/tower-defence.toml")),
];

const MAX_FILE_MIB: u64 = 1;

/// [`Rules`] that have been checked, and where they came from.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The file or built-in name, for messages.
    name: String,
    rules: Rules,
    lines: Lines,
    /// Pictures that an editor supplies in place of the map's files.
    pictures: BTreeMap<PathBuf, Arc<Picture>>,
}

impl Scenario {
    /// The most units in a scenario's armies, and alive at one time.
    pub const MAX_UNITS: u32 = MAX_UNITS;

    /// The names of the built-in scenarios.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|&(name, _)| name)
    }

    /// Every key of a scenario file, with its unit, limits and default, as Markdown.
    pub fn reference() -> String {
        let about = "`throng keys` prints this page. [Scenarios](scenarios.md) explains the file.";
        format!("# Scenario keys\n\n{about}\n{}", Manual::of::<Rules>())
    }

    /// Checks rules that a program has made, against the limits that a file has.
    pub fn new(rules: Rules) -> Result<Self, InputError> {
        let name = "the rules".to_owned();
        let rules = checked(rules, &name)?;
        Ok(Self { name, rules, lines: Lines::default(), pictures: BTreeMap::new() })
    }

    /// The built-in scenario with this name, or else the file at this path.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, InputError> {
        Self::parse(&Self::source(&name_or_path)?, name_or_path)
    }

    /// The text that [`load`](Self::load) reads, to change before it is [parsed](Self::parse).
    pub fn source(name_or_path: impl AsRef<Path>) -> Result<String, InputError> {
        let path = name_or_path.as_ref();
        if let Some(&(_, text)) = BUILT_IN.iter().find(|(name, _)| path.as_os_str() == *name) {
            return Ok(text.to_owned());
        }
        if path.try_exists().is_ok_and(|exists| !exists) {
            let names = Self::built_in().collect::<Vec<_>>().join(", ");
            let cause = format!("there is no such file, and the built-in scenarios are: {names}");
            return Err(InputError::new(path.display(), None, cause));
        }
        let text = read_text(path, MAX_FILE_MIB)?;
        if text.trim_start().starts_with("type octile") {
            let cause = "this is a map, not a scenario: name it in a scenario, or with `--map`";
            return Err(InputError::new(path.display(), Some(1), cause));
        }
        Ok(text)
    }

    /// Reads a scenario's text. `path` names the text in errors, and the paths in it are relative to its folder.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, InputError> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let document = Document::parse(text, path)?;
        let (rules, lines) = (Rules::read(&document.root())?, Lines::of(&document.root()));
        Ok(Self { name, rules, lines, pictures: BTreeMap::new() })
    }

    /// The value of every key. To change some, pass a clone to [`new`](Self::new).
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Replaces the seed.
    pub fn set_seed(&mut self, seed: u64) {
        self.rules.seed = seed;
    }

    /// Gives a team a controller, or takes its controller away.
    pub fn set_controller(&mut self, team: Team, controller: Option<&str>) {
        let (teams, controller) = (&mut self.rules.teams, controller.map(normal_name));
        match teams.iter_mut().find(|rules| rules.team == team.0) {
            Some(rules) => rules.controller = controller,
            None if controller.is_some() => {
                teams.push(TeamRules { team: team.0, controller, ..TeamRules::default() })
            }
            None => {}
        }
    }

    /// Replaces the map's cells with a Moving AI file or a PNG. All else stays as it is.
    pub fn set_map(&mut self, path: impl Into<PathBuf>) {
        let map = &mut self.rules.map;
        (map.file, map.size, map.rooms, map.boulders) = (Some(path.into()), None, None, None);
        self.lines.map_file = None;
    }

    /// The files that it names: the map's, the scripts, the models and their masks.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let Rules { map, units, projectiles, scripts, .. } = &self.rules;
        let looks =
            units.values().map(|it| &it.look).chain(projectiles.values().map(|it| &it.look));
        let assets = looks.flatten().flat_map(|look| [&look.model, &look.team_mask]).flatten();
        let art =
            assets.filter_map(|it| if let Asset::File(path) = it { Some(path) } else { None });
        map.file
            .iter()
            .chain(map.heights.iter().map(|it| &it.file))
            .chain(scripts.iter().flat_map(|it| &it.file))
            .chain(art)
            .map(PathBuf::as_path)
    }
}

fn checked(rules: Rules, name: &str) -> Result<Rules, InputError> {
    // The error's line number is dropped: it refers to generated text that the user has never seen.
    let read = Rules::reread(&rules.to_toml(), name)
        .map_err(|error| InputError::new(name, None, error.cause()))?;
    // TOML cannot hold every path, so the paths are kept as they were given.
    Ok(Rules { map: rules.map, scripts: rules.scripts, ..read })
}
