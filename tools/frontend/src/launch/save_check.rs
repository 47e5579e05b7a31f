//! `--load`: compares a save with the scenario and the flags that it is loaded with.
//!
//! A save keeps its own rules and map. So a flag that disagrees with the save is refused, and any other difference is
//! printed as a note.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use throng_battle::rules::Rules;
use throng_battle::{Battle, Scenario, Team};
use throng_state::SnapshotError;
use toml_edit::{DocumentMut, Item};

use super::overrides;
use crate::toml_items::{items, keys_in};
use crate::{BattleArguments, Failure, note};

/// A message names at most this many keys.
const MAX_NAMED: usize = 5;

impl BattleArguments {
    /// Checks that the battle from `save` is the one that these arguments name. `scenario` has the flags applied, and
    /// is `None` if a snapshot is named in its place.
    pub(super) fn check_save_matches(
        &self,
        scenario: Option<&Scenario>,
        battle: &Battle,
        save: &Path,
    ) -> Result<(), Failure> {
        let refuse =
            |cause: String| Err(Failure::Snapshot(save.into(), SnapshotError::Mismatch(cause)));
        let Some(scenario) = scenario else {
            if self.scenario == save && !self.has_changes() {
                return Ok(());
            }
            let flags = "--seed, --units, --map, --set, --swap or --load";
            return refuse(format!("a snapshot in place of a scenario takes no {flags}"));
        };
        let mut notes = Vec::new();
        if !battle.began_from(scenario) {
            let keys = differing_keys(battle, scenario)?;
            if self.has_changes() {
                return refuse(format!(
                    "it differs in {keys}, so it began with another scenario, --seed, --units, \
                     --map, --set or --swap; leave those flags out"
                ));
            } else if !battle.resembles(scenario) {
                let advice = "name it in place of the scenario to run it";
                return refuse(format!("it is a save of another scenario; {advice}"));
            }
            notes.push(format!(
                "the save began with other settings than the scenario has, and keeps its own: {keys}"
            ));
        }
        // A window or a match changes controllers, so a controller must agree only if `--set` asks for it.
        let (saved, wanted) = (controllers(&battle.rules()), controllers(scenario.rules()));
        for team in BTreeSet::from_iter(saved.keys().chain(wanted.keys())) {
            let (saved, wanted) = (saved.get(team), wanted.get(team));
            if saved == wanted {
                continue;
            }
            let difference = format!("team {team} has {} in the save", described(saved));
            if !self.set.is_empty()
                && controllers(overrides::load(&self.scenario, &[])?.rules()).get(team) != wanted
            {
                let wanted = described(wanted);
                return refuse(format!(
                    "{difference}, but --set gives it {wanted}; leave that out"
                ));
            }
            let wanted = described(wanted);
            notes.push(format!(
                "{difference}, and {wanted} in the scenario; the save keeps its own"
            ));
        }
        notes.iter().for_each(|text| note(text));
        Ok(())
    }
}

/// The controller of each team that has one.
fn controllers(rules: &Rules) -> BTreeMap<u8, String> {
    rules.teams.iter().filter_map(|it| Some((it.team, it.controller.clone()?))).collect()
}

fn described(controller: Option<&String>) -> String {
    controller
        .map_or("no controller".into(), |it| format!("the controller `{}`", it.escape_debug()))
}

/// Names the keys, other than controllers, in which a battle differs from a scenario that it did not start from.
fn differing_keys(battle: &Battle, scenario: &Scenario) -> Result<String, Failure> {
    let (saved, mut scenario) = (battle.rules(), scenario.clone());
    for team in &saved.teams {
        scenario.set_controller(Team(team.team), team.controller.as_deref());
    }
    let [wanted, _] = scenario.content()?;
    let trees = [saved.to_toml(), String::from_utf8_lossy(&wanted).into_owned()];
    // A seed past 2^63 is not a TOML integer, so such rules cannot be compared by key.
    let [Ok(saved), Ok(wanted)] = trees.map(|text| text.parse::<DocumentMut>()) else {
        return Ok("the rules or the map's cells".to_owned());
    };
    let mut keys = Vec::new();
    compare(saved.as_item(), wanted.as_item(), "", &mut keys);
    let named =
        Vec::from_iter(keys.iter().take(MAX_NAMED).map(|key| format!("`{key}`"))).join(", ");
    Ok(match keys.len() {
        0 => "the map's cells".to_owned(),
        1..=MAX_NAMED => named,
        all => format!("{named} and {} more", all - MAX_NAMED),
    })
}

/// Adds to `found` each key under `key` whose value differs, written as for `--set`.
fn compare(a: &Item, b: &Item, key: &str, found: &mut Vec<String>) {
    let within = |part: &str| format!("{key}.{part}").trim_start_matches('.').to_owned();
    let holds_tables = |list: &Item| items(Some(list)).all(Item::is_table_like);
    if a.is_table_like() && b.is_table_like() {
        for name in BTreeSet::from_iter(keys_in(Some(a)).chain(keys_in(Some(b)))) {
            let [a, b] = [a, b].map(|table| table.get(name).unwrap_or(&Item::None));
            compare(a, b, &within(&name.escape_debug().to_string()), found);
        }
    } else if a.is_array() && holds_tables(a) && items(Some(a)).count() == items(Some(b)).count() {
        for (index, (a, b)) in items(Some(a)).zip(items(Some(b))).enumerate() {
            compare(a, b, &within(&index.to_string()), found);
        }
    } else if a.to_string().trim() != b.to_string().trim() {
        found.push(key.to_owned());
    }
}
