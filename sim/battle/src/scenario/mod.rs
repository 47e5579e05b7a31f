//! A battle as a file or a program describes it.

mod editing;
mod map;
mod scale;
mod scripts;
#[cfg(feature = "physics")]
mod sites;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "script")]
pub(crate) use scripts::Origin;
#[cfg(feature = "physics")]
pub(crate) use sites::Site;
use throng_ecs::Channel;
use throng_flow::Picture;

use crate::ground::Ground;
use crate::roster::Unfit;
use crate::rules::{Asset, Rules, TeamRules};
use crate::{Battle, InputError, Team};
use throng_schema::text::normal_name;
use throng_schema::text::read_text;
use throng_schema::{Document, Manual, Value};

const BUILT_IN: &[(&str, &str)] = &[
    ("skirmish", include_str!("../../scenarios/skirmish.toml")),
    ("clash", include_str!("../../scenarios/clash.toml")),
    ("combined-arms", include_str!("../../scenarios/combined-arms.toml")),
    ("horde", include_str!("../../scenarios/horde.toml")),
    ("choke-point", include_str!("../../scenarios/choke-point.toml")),
    ("crossing", include_str!("../../scenarios/crossing.toml")),
    ("valley", include_str!("../../scenarios/valley.toml")),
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
    /// They stand in for the map's files.
    pictures: BTreeMap<PathBuf, Arc<Picture>>,
}

/// Where the things are that can still fail when the battle is set up.
#[derive(Clone, Debug, Default)]
struct Lines {
    map: Option<usize>,
    map_file: Option<usize>,
    heights: Option<usize>,
    units: BTreeMap<String, usize>,
    /// By table and name.
    looks: BTreeMap<(&'static str, String), usize>,
    armies: Vec<usize>,
    teams: Vec<usize>,
    scripts: Vec<scripts::Origin>,
    triggers: Vec<usize>,
    #[cfg(feature = "physics")]
    sites: BTreeMap<Site, usize>,
}

impl Scenario {
    /// The most units in a scenario's armies, and alive at one time.
    pub const MAX_UNITS: u32 = 4_000_000;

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
        let (lines, pictures) = Default::default();
        Ok(Self { rules: checked(rules, &name)?, name, lines, pictures })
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

    /// Reads a scenario's text. `path` names it in messages, and the files that it
    /// names are found beside it.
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

    /// Fails if it names a controller, or a trigger names a fragment, that a battle made from it lacks.
    /// A game may add these, so call it once the battle is set up.
    pub fn check_names(&self, battle: &Battle) -> Result<(), InputError> {
        self.check_controllers(battle)?;
        let world = battle.runner().world();
        let is_usable =
            |name: &str| world.schema(name).is_some_and(|it| it.channel() == Channel::Sim);
        for (at, trigger) in self.rules.triggers.iter().enumerate() {
            if let Some(name) = trigger.marks().find(|name| !is_usable(name)) {
                let name = name.escape_debug();
                let cause =
                    format!("no fragment, tag or flag in the `sim` channel is named `{name}`");
                return Err(InputError::new(
                    &self.name,
                    self.lines.triggers.get(at).copied(),
                    cause,
                ));
            }
        }
        Ok(())
    }

    /// An error at the `look` of a type in `table`, which is `"units"` or `"projectiles"`.
    pub fn fault_in_look(&self, table: &str, name: &str, cause: &str) -> InputError {
        let found = self.lines.looks.iter().find(|((key, own), _)| *key == table && own == name);
        let cause = format!("`{table}.{}.look`: {cause}", name.escape_debug());
        InputError::new(&self.name, found.map(|(_, &line)| line), cause)
    }

    fn check_controllers(&self, battle: &Battle) -> Result<(), InputError> {
        let Some(name) = battle.missing_controller() else { return Ok(()) };
        let team = self.rules.teams.iter().position(|team| team.controller.as_ref() == Some(&name));
        let cause = format!(
            "unknown controller `{}`; the built-in one is `commander`",
            name.escape_debug()
        );
        Err(InputError::new(
            &self.name,
            team.and_then(|at| self.lines.teams.get(at).copied()),
            cause,
        ))
    }

    pub(crate) fn no_room(&self, army: usize, ground: &Ground) -> InputError {
        let name = self
            .rules
            .map
            .file
            .as_ref()
            .map_or(String::new(), |path| format!(" {}", path.display()));
        let ([width, height], count) =
            (ground.bounds().high.to_array(), self.rules.armies[army].count);
        let cause =
            format!("the {width} x {height} m map{name} has no room left for this army of {count}");
        InputError::new(&self.name, self.lines.armies.get(army).copied(), cause)
    }

    pub(crate) fn unfit(&self, (unit, cause): Unfit) -> InputError {
        let line = self.lines.units.get(&unit).copied();
        InputError::new(&self.name, line, format!("`units.{}` {cause}", unit.escape_debug()))
    }
}

impl Lines {
    fn of(root: &Value<'_>) -> Self {
        let line = |path: &[&str]| {
            Some(path.iter().try_fold(root.clone(), |table, key| table.get(key))?.line())
        };
        let entries = |key: &str| {
            root.get(key).and_then(|it| it.entries(usize::MAX).ok()).unwrap_or_default()
        };
        let looks = ["units", "projectiles"].into_iter().flat_map(|key| {
            entries(key)
                .into_iter()
                .map(move |(name, it)| ((key, name), it.get("look").unwrap_or(it).line()))
        });
        let starts = |key: &str| {
            let items = root.get(key).and_then(|list| list.items(usize::MAX).ok());
            items.iter().flatten().map(Value::line).collect()
        };
        Self {
            map: line(&["map"]),
            map_file: line(&["map", "file"]),
            heights: line(&["map", "heights", "file"]),
            looks: looks.collect(),
            units: entries("units").into_iter().map(|(name, unit)| (name, unit.line())).collect(),
            armies: starts("armies"),
            teams: starts("teams"),
            scripts: scripts::origins(root),
            triggers: starts("triggers"),
            #[cfg(feature = "physics")]
            sites: sites::lines(root),
        }
    }
}

fn checked(rules: Rules, name: &str) -> Result<Rules, InputError> {
    // The lines would be those of a text that the user has never seen.
    let read = Rules::reread(&rules.to_toml(), name)
        .map_err(|error| InputError::new(name, None, error.cause()))?;
    // Text cannot hold every path.
    Ok(Rules { map: rules.map, scripts: rules.scripts, ..read })
}
