//! The statistics of each team and unit type, as JSON and as CSV.

use std::path::Path;

use serde_json::{Map, Value, json};
use throng_battle::{Battle, Tally};
use throng_frontend::Failure;

use super::table::{self, as_text};

const COLUMNS: [&str; 9] = [
    "team",
    "kind",
    "spawned",
    "alive",
    "deaths",
    "kills",
    "attacks",
    "damage_dealt",
    "damage_taken",
];

pub fn json(battle: &Battle) -> Value {
    let object =
        |row: [Value; 9]| COLUMNS.map(String::from).into_iter().zip(row).collect::<Map<_, _>>();
    rows(battle).map(object).collect()
}

pub fn write(path: &Path, battle: &Battle) -> Result<(), Failure> {
    let text = |cell: Value| cell.as_str().map_or_else(|| cell.to_string(), as_text);
    table::write(path, &COLUMNS, rows(battle).map(|row| row.map(text)))
}

fn rows(battle: &Battle) -> impl Iterator<Item = [Value; 9]> {
    battle.tallies().into_iter().map(|tally| {
        let Tally {
            team, kind, spawned, deaths, kills, attacks, damage_dealt, damage_taken, ..
        } = tally;
        [
            json!(team.0),
            json!(battle.name_of(kind)),
            json!(spawned),
            json!(spawned.saturating_sub(deaths)),
            json!(deaths),
            json!(kills),
            json!(attacks),
            json!(damage_dealt),
            json!(damage_taken),
        ]
    })
}
