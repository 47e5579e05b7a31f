//! How a match ended, and its line of the CSV file.

use std::str::FromStr;

use csv::ByteRecord;
use throng_battle::{Battle, Outcome, RULES_VERSION};
use throng_ecs::StateError;
use throng_sim::StateHash;

use super::plan::{Match, Plan};
use crate::reports::table::as_text;

/// The columns that follow one column for each varied key. The hash is last, so that a truncated row never parses.
const COLUMNS: [&str; 10] = [
    "seed",
    "swapped",
    "outcome",
    "winner",
    "ticks",
    "alive",
    "command",
    "rules_version",
    "setting",
    "hash",
];
const OUTCOMES: [&str; 6] =
    ["victory", "annihilation", "stalemate", "draw", "time_up", "undecided"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub winner: Option<u8>,
    outcome: &'static str,
    ticks: u64,
    alive: u64,
    hash: StateHash,
}

pub fn header(plan: &Plan<'_>) -> Vec<String> {
    plan.keys().chain(COLUMNS).map(as_text).collect()
}

/// Whether a line is complete, up to the end of its hash.
pub fn is_complete(record: &ByteRecord, plan: &Plan<'_>) -> bool {
    let hash = record.get(plan.keys().count() + COLUMNS.len() - 1).unwrap_or_default();
    hash.len() == 16 && hash.iter().all(u8::is_ascii_hexdigit)
}

impl Row {
    pub fn of(battle: &mut Battle) -> Result<Self, StateError> {
        let [victory, annihilation, stalemate, draw, time_up, undecided] = OUTCOMES;
        let (outcome, winner) = match battle.outcome() {
            Some(Outcome::Victory(team)) => (victory, Some(team.0)),
            Some(Outcome::Annihilation) => (annihilation, None),
            Some(Outcome::TimeUp) => (time_up, None),
            Some(Outcome::Stalemate) => (stalemate, None),
            Some(_) => (draw, None),
            None => (undecided, None),
        };
        let (ticks, alive) = (battle.runner().tick(), battle.alive());
        Ok(Self { winner, outcome, ticks, alive, hash: battle.runner_mut().hash()? })
    }

    pub fn cells(&self, plan: &Plan<'_>, one: Match) -> Vec<String> {
        let setting = &plan.settings[one.setting];
        // A spreadsheet must not take text for a formula, nor a negative number for text.
        let cell = |it: String| if it.parse::<f64>().is_ok() { it } else { as_text(&it) };
        let own: [String; COLUMNS.len()] = [
            one.seed.to_string(),
            one.is_swapped.to_string(),
            self.outcome.to_owned(),
            self.winner.map(|team| team.to_string()).unwrap_or_default(),
            self.ticks.to_string(),
            self.alive.to_string(),
            as_text(&format!("{} --ticks {}", plan.command(one), self.ticks)),
            RULES_VERSION.to_string(),
            format!("{:016x}", setting.fingerprint),
            self.hash.to_string(),
        ];
        setting.values.iter().map(|it| cell(it.value())).chain(own).collect()
    }

    /// Reads a line that has the columns of [`header`], and finds its match in the plan.
    pub fn read(record: &ByteRecord, plan: &Plan<'_>) -> Result<(Match, Self), String> {
        let keys = plan.keys().count();
        if record.len() != keys + COLUMNS.len() {
            return Err(format!("it has {} cells, not {}", record.len(), keys + COLUMNS.len()));
        }
        let cells = Cells { record, keys };
        let number = |name| cells.get(name, parse_integer::<u64>);
        let bits = |name| {
            cells.get(name, |text| u64::from_str_radix(text, 16).ok().filter(|_| text.len() == 16))
        };
        let outcome = cells.get("outcome", |text| OUTCOMES.into_iter().find(|it| *it == text))?;
        let winner = cells.get("winner", |text| match outcome {
            "victory" => parse_integer(text).map(Some),
            _ => text.is_empty().then_some(None),
        })?;
        let (ticks, alive) = (number("ticks")?, number("alive")?);
        let row = Self { winner, outcome, ticks, alive, hash: StateHash::from_bits(bits("hash")?) };

        let (version, fingerprint) = (number("rules_version")?, bits("setting")?);
        if version != u64::from(RULES_VERSION) {
            return Err(format!("it is from rules version {version}, and this is {RULES_VERSION}"));
        }
        let setting = plan.settings.iter().position(|it| it.fingerprint == fingerprint);
        let setting = setting.ok_or(
            "it is from other settings: the scenario, its map, a value, --units or --max-ticks differs",
        )?;
        let is_swapped = cells.get("swapped", |text| text.to_lowercase().parse().ok())?;
        Ok((Match { setting, seed: number("seed")?, is_swapped }, row))
    }
}

/// Some programs save a column of whole numbers as `3.0`.
fn parse_integer<N: FromStr>(text: &str) -> Option<N> {
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}

struct Cells<'r> {
    record: &'r ByteRecord,
    keys: usize,
}

impl Cells<'_> {
    fn get<T>(&self, name: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, String> {
        let column = COLUMNS.iter().position(|it| *it == name).expect("it is a column");
        let text = String::from_utf8_lossy(&self.record[self.keys + column]);
        parse(&text)
            .ok_or_else(|| format!("`{name}` cannot be `{:.40}`", text.escape_debug().to_string()))
    }
}
