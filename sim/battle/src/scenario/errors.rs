//! Errors that are found only when a battle is set up, each at its line in the scenario.

use std::collections::BTreeMap;

use throng_schema::InputError;
use throng_schema::Value;

use super::scripts;
use crate::rules::Area;
use crate::scenario::Scenario;
use crate::state::UnitTypeError;

/// The line of each entry that can still fail when the battle is set up.
#[derive(Clone, Debug, Default)]
pub(super) struct Lines {
    pub map: Option<usize>,
    pub map_file: Option<usize>,
    pub heights: Option<usize>,
    pub units: BTreeMap<String, usize>,
    /// By table and name.
    pub looks: BTreeMap<(&'static str, String), usize>,
    pub armies: Vec<usize>,
    pub teams: Vec<usize>,
    pub scripts: Vec<scripts::Origin>,
    pub triggers: Vec<usize>,
    #[cfg(feature = "physics")]
    pub bodies: BTreeMap<BodyEntry, usize>,
}

impl Lines {
    pub fn of(root: &Value<'_>) -> Self {
        let line = |path: &[&str]| {
            Some(path.iter().try_fold(root.clone(), |table, key| table.get(key))?.line())
        };
        let looks = ["units", "projectiles"].into_iter().flat_map(|key| {
            root.entries_in(key)
                .into_iter()
                .map(move |(name, it)| ((key, name), it.get("look").unwrap_or(it).line()))
        });
        let starts = |key| root.items_in(key).iter().map(Value::line).collect();
        Self {
            map: line(&["map"]),
            map_file: line(&["map", "file"]),
            heights: line(&["map", "heights", "file"]),
            looks: looks.collect(),
            units: root
                .entries_in("units")
                .into_iter()
                .map(|(name, unit)| (name, unit.line()))
                .collect(),
            armies: starts("armies"),
            teams: starts("teams"),
            scripts: scripts::origins(root),
            triggers: starts("triggers"),
            #[cfg(feature = "physics")]
            bodies: body_lines(root),
        }
    }
}

/// The entry of a scenario from which a body is made.
#[cfg(feature = "physics")]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BodyEntry {
    Map,
    Structure(String),
    Placement(usize),
    Body(usize),
}

#[cfg(feature = "physics")]
fn body_lines(root: &Value<'_>) -> BTreeMap<BodyEntry, usize> {
    (root
        .entries_in("structures")
        .into_iter()
        .map(|(name, table)| (BodyEntry::Structure(name), table)))
    .chain((0..).map(BodyEntry::Placement).zip(root.items_in("placements")))
    .chain((0..).map(BodyEntry::Body).zip(root.items_in("bodies")))
    .chain(root.get("map").map(|table| (BodyEntry::Map, table)))
    .map(|(entry, table)| (entry, table.line()))
    .collect()
}

impl Scenario {
    /// An error at the `look` of a type in `table`, which is `"units"` or `"projectiles"`.
    pub fn fault_in_look(&self, table: &str, name: &str, cause: &str) -> InputError {
        let found = self.lines.looks.iter().find(|((key, own), _)| *key == table && own == name);
        let cause = format!("`{table}.{}.look`: {cause}", name.escape_debug());
        InputError::new(&self.name, found.map(|(_, &line)| line), cause)
    }

    pub(crate) fn unit_error(&self, (unit, cause): UnitTypeError) -> InputError {
        self.error(self.lines.units.get(&unit), format!("`units.{}` {cause}", unit.escape_debug()))
    }

    pub(crate) fn no_room_error(&self, army: usize, map: Area) -> InputError {
        let file = self.rules.map.file.as_ref();
        let name = file.map_or(String::new(), |path| format!(" {}", path.display()));
        let ([width, height], count) = (map.high.to_array(), self.rules.armies[army].count);
        let cause =
            format!("the {width} x {height} m map{name} has no room left for this army of {count}");
        self.error(self.lines.armies.get(army), cause)
    }

    pub(crate) fn controller_error(&self, name: &str) -> InputError {
        let team = self.rules.teams.iter().position(|it| it.controller.as_deref() == Some(name));
        let name = name.escape_debug();
        let cause = format!("unknown controller `{name}`; the built-in one is `commander`");
        self.error(team.and_then(|at| self.lines.teams.get(at)), cause)
    }

    pub(crate) fn trigger_error(&self, trigger: usize, name: &str) -> InputError {
        let name = name.escape_debug();
        let cause = format!("no fragment, tag or flag in the `sim` channel is named `{name}`");
        self.error(self.lines.triggers.get(trigger), cause)
    }

    #[cfg(feature = "physics")]
    pub(crate) fn body_error(&self, (entry, cause): (BodyEntry, String)) -> InputError {
        let key = match &entry {
            BodyEntry::Map => "map".to_owned(),
            BodyEntry::Structure(name) => format!("structures.{}", name.escape_debug()),
            BodyEntry::Placement(_) => "placements".to_owned(),
            BodyEntry::Body(_) => "bodies".to_owned(),
        };
        self.error(self.lines.bodies.get(&entry), format!("`{key}`: {cause}"))
    }

    /// An error about a whole file is reported at the line that names the file.
    pub(super) fn named_at(&self, line: Option<usize>, key: &str, cause: InputError) -> InputError {
        match line.filter(|_| cause.line().is_none()) {
            Some(_) => InputError::new(&self.name, line, format!("`{key}`: {cause}")),
            None => cause,
        }
    }

    fn error(&self, line: Option<&usize>, cause: String) -> InputError {
        InputError::new(&self.name, line.copied(), cause)
    }
}
