//! Every scenario key outside `[map]`, with its default and its limits.

use std::ops::RangeInclusive;
use std::path::Path;

use throng_math::{Vec2, max};
use throng_sim::Time;
use unicode_normalization::UnicodeNormalization;

use super::value::{Document, Value, suggest};
use super::{Map, Scenario};
use crate::InputError;
use crate::rules::{Area, ArmyRules, Attack, Contacts, Goal, KindRules, Rules, Stripes};
use crate::unit::{Kind, Team};

const MAX_KINDS: usize = 1024;
const MAX_ARMIES: usize = 1024;
const COORDINATE: RangeInclusive<f32> = -1e6..=1e6;

pub(super) fn scenario(text: &str, path: &Path) -> Result<Scenario, InputError> {
    let name = path.display().to_string();
    let document = Document::parse(text, &name)?;
    let root = document.root();
    let table = root.table(&["seed", "tick_rate", "map", "contacts", "units", "armies"])?;
    let seed = table.or("seed", 0, |seed| seed.whole(0..=u64::MAX))?;
    let rate = table.or("tick_rate", Time::DEFAULT_RATE, |rate| rate.whole(1..=240))?;
    let contacts = table.or("contacts", Contacts::default(), contacts)?;
    let map = Map::parse(&table.require("map")?, path.parent().unwrap_or(path))?;

    let units = table.require("units")?.entries(MAX_KINDS)?;
    let kinds = units.iter().map(|(name, unit)| kind(name, unit, rate));
    let kinds = kinds.collect::<Result<Vec<_>, _>>()?;

    let list = table.require("armies")?;
    let (mut armies, mut army_lines, mut total) = (Vec::new(), Vec::new(), 0);
    for value in list.items(MAX_ARMIES)? {
        let army = army(&value, &kinds)?;
        total += army.count;
        if total > Scenario::MAX_UNITS {
            let limit = Scenario::MAX_UNITS;
            return Err(value.fault(&format!("have {total} units so far; the limit is {limit}")));
        }
        armies.push(army);
        army_lines.push(value.line());
    }
    if total == 0 {
        return Err(list.fault("must have at least one unit"));
    }
    Ok(Scenario { name, map, rules: Rules { seed, rate, contacts, kinds, armies }, army_lines })
}

fn contacts(value: &Value<'_>) -> Result<Contacts, InputError> {
    let table = value.table(&["method", "iterations"])?;
    let method =
        table.or("method", "jacobi", |method| method.choice(&["jacobi", "gauss-seidel"]))?;
    let iterations = table.optional("iterations", |count| count.whole(1..=32))?;
    Ok(Contacts { gauss_seidel: method == "gauss-seidel", iterations })
}

fn kind(name: &str, value: &Value<'_>, rate: u32) -> Result<KindRules, InputError> {
    let table = value.table(&["radius", "mass", "speed", "health", "sight", "attack"])?;
    let radius = table.or("radius", 0.4, |radius| radius.number(0.05..=16.0))?;
    let attack = table.optional("attack", |attack| {
        let table = attack.table(&["range", "damage", "cooldown"])?;
        Ok(Attack {
            range: table.require("range")?.number(0.0..=500.0)?,
            damage: table.require("damage")?.number(0.0..=1e9)?,
            cooldown: {
                let seconds = table.require("cooldown")?.number(0.0..=3600.0)?;
                ((seconds * rate as f32).round() as u32).max(1)
            },
        })
    })?;
    let sight = table.or("sight", 10.0, |sight| sight.number(0.0..=500.0))?;
    Ok(KindRules {
        name: name.to_owned(),
        radius,
        inverse_mass: 1.0
            / table.or("mass", 500.0 * radius * radius, |kg| kg.number(0.01..=1e6))?,
        stride: table.or("speed", 3.0, |speed| speed.number(0.0..=100.0))? / rate as f32,
        health: table.or("health", 100.0, |health| health.number(0.001..=1e9))?,
        sight: max(sight, attack.map_or(0.0, |attack| attack.range)),
        attack,
    })
}

fn army(value: &Value<'_>, kinds: &[KindRules]) -> Result<ArmyRules, InputError> {
    let table = value.table(&["unit", "team", "count", "area", "stripes", "goal"])?;
    let unit = table.require("unit")?;
    let name = unit.text()?;
    // An accented letter can be typed as one character or as two, and the two look alike.
    let exact = kinds.iter().position(|kind| kind.name == name);
    let Some(kind) = exact.or_else(|| kinds.iter().position(|kind| kind.name.nfc().eq(name.nfc())))
    else {
        let known: Vec<&str> = kinds.iter().map(|kind| kind.name.as_str()).collect();
        return Err(unit.error(format!(
            "unknown unit `{}`{}",
            name.escape_debug(),
            suggest(name, &known)
        )));
    };
    Ok(ArmyRules {
        kind: Kind(kind as u16),
        team: Team(table.require("team")?.whole(0..=u8::MAX)?),
        count: table.require("count")?.whole(0..=Scenario::MAX_UNITS)?,
        area: area(&table.require("area")?)?,
        stripes: table.optional("stripes", stripes)?,
        goal: table.or("goal", Goal::Hold, goal)?,
    })
}

fn area(value: &Value<'_>) -> Result<Area, InputError> {
    let [x0, y0, x1, y1] = value.list(|metres| metres.number(COORDINATE))?;
    if x0 > x1 || y0 > y1 {
        return Err(value.fault("must be [x0, y0, x1, y1] with x0 <= x1 and y0 <= y1"));
    }
    Ok(Area { low: Vec2::new(x0, y0), high: Vec2::new(x1, y1) })
}

fn stripes(value: &Value<'_>) -> Result<Stripes, InputError> {
    let table = value.table(&["width", "period", "offset"])?;
    let width = table.require("width")?.number(0.1..=1e4)?;
    let period = table.require("period")?.number(width..=1e6)?;
    Ok(Stripes { width, period, offset: table.or("offset", 0.0, |x| x.number(0.0..=period))? })
}

fn goal(value: &Value<'_>) -> Result<Goal, InputError> {
    if value.text().is_ok() {
        return value.choice(&["enemy"]).map(|_| Goal::Enemy);
    }
    Ok(Goal::Point(value.list(|metres| metres.number(COORDINATE))?.into()))
}
