//! The scenario's `[effects.NAME]`, and the auras that spread them.

use std::sync::LazyLock;

use throng_schema::{
    Form, InputError, List, Manual, NameIn, Needed, Nested, Number, OmitEmpty, Optional, Shape,
    Switch, Table, Text, Value, Whole, choice, table,
};

use super::damage::AMOUNT;
use super::label::LABELS;
use super::{DISTANCE, FACTOR, SECONDS, UnitType};

pub(super) const EFFECTS: OmitEmpty<List<NameIn>> = OmitEmpty(List(NameIn("effects"), 8));

table! {
    /// Something that a weapon, an ability, an aura or a script does to a unit.
    pub struct EffectType {
        /// How long it lasts. If left out, until a script removes it.
        seconds: Option<f32> = None => Optional(SECONDS),
        /// The numbers of the unit's type that are different while it lasts.
        changes: Vec<NumberChange> = Vec::new() => List(Nested, 32),
        /// Whether the unit can neither move nor fight while it lasts.
        stun: bool = false => Switch,
        /// The health that it gives back at once.
        heal: f32 = 0.0 => AMOUNT,
        /// How many times it can count on one unit. Each new time starts its `seconds` again.
        stacks: u8 = 1 => Whole(1..=32, ""),
    }
}

impl EffectType {
    /// Whether anything of it stays with a unit.
    pub(crate) fn lasts(&self) -> bool {
        self.stun || !self.changes.is_empty()
    }
}

table! {
    /// A change to one number. All that is added to a number comes first, and then all its factors. The result is
    /// kept within the key's limits.
    pub struct NumberChange {
        /// The number, such as `"speed"` or `"attack.range"`.
        key: String = "speed".to_owned() => Needed(NumberKey),
        /// What is added to it.
        add: f32 = 0.0 => Number(-1e9..=1e9, ""),
        /// What it is multiplied by.
        factor: f32 = 1.0 => FACTOR,
    }
}

table! {
    /// An effect that a unit gives, once a second, to itself and the others whose edges are near its centre. It lasts
    /// for its `seconds`, and at least until the next time. It does not stack.
    pub struct Aura {
        /// The effect.
        effect: String = String::new() => Needed(NameIn("effects")),
        /// How near.
        radius: f32 = 10.0 => Needed(DISTANCE),
        /// Who gets it.
        on: Recipients = Recipients::Allies => Recipients::FORM,
        /// If any are given, only these types or tags get it.
        only: Vec<String> = Vec::new() => LABELS,
    }
}

choice! {
    /// Who gets the effect of an aura.
    pub enum Recipients {
        /// The unit and its allies.
        Allies = "allies",
        /// Its enemies.
        Enemies = "enemies",
        /// Everyone.
        All = "all",
    }
}

/// The dotted path of a number of a unit type.
struct NumberKey;

impl NumberKey {
    /// Routes and placement depend on a unit's size, and the rest are no numbers of the battle.
    const FIXED: [&str; 7] =
        ["radius", "height", "altitude", "attacks", "fragments", "look", "loot"];

    /// Each path, with its meaning.
    fn all() -> &'static [(String, &'static str)] {
        static ALL: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
            let paths = Shape::Table(UnitType::keys).number_paths().into_iter();
            let free = paths.filter(|(path, _)| !NumberKey::FIXED.contains(&path[0]));
            free.map(|(path, about)| (path.join("."), about)).collect()
        });
        &ALL
    }
}

impl Form<String> for NumberKey {
    fn read(&self, value: &Value<'_>, _: Option<&String>) -> Result<String, InputError> {
        let (key, known) = (value.name()?, Vec::from_iter(Self::all().iter().map(|it| &*it.0)));
        match key.split('.').next() {
            _ if known.contains(&&*key) => Ok(key),
            Some("attacks") => {
                Err(value.fault("must start with `attack`, which stands for all weapons"))
            }
            Some(first) if Self::FIXED.contains(&first) => {
                Err(value.fault("cannot be changed by an effect; change the unit's type instead"))
            }
            _ => Err(value.unknown("number of a unit", &key, &known)),
        }
    }

    fn write(&self, value: &String) -> Option<String> {
        Text.write(value)
    }

    fn describe(&self, _: &mut Manual) -> String {
        "the path of a number in [UnitType](#unittype)".to_owned()
    }

    fn shape(&self) -> Shape {
        Shape::Choice(Self::all().iter().map(|(path, about)| (&**path, *about)).collect())
    }
}
