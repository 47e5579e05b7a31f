//! The actions that change units: their effects, upgrades and types, and the hits that they take.

use throng_schema::text::quote;
use throng_schema::{NameIn, Needed, Nested, Number, Optional, table};

use super::node::{Code, map};
use crate::rules::label::Label;
use crate::rules::{FACTOR, Filter, TEAM, Upgrade};

table! {
    /// A change to the damage of a hit. The result is at least 0.
    pub struct HitChange {
        /// What is added to it first.
        add: f32 = 0.0 => Number(-1e9..=1e9, "health"),
        /// What it is then multiplied by.
        factor: f32 = 1.0 => FACTOR,
    }
}

table! {
    /// An effect, and the units that gain or lose it.
    pub struct EffectAction {
        /// The effect.
        effect: String = String::new() => Needed(NameIn("effects")),
        /// Which units. If left out, the event's unit.
        units: Option<Filter> = None => Optional(Nested),
    }
}

table! {
    /// The `changes` of an effect, for good and for a whole team.
    pub struct TeamUpgrade {
        /// The team.
        team: u8 = 0 => Needed(TEAM),
        /// The effect. A team can have it as many times as its `stacks`.
        effect: String = String::new() => Needed(NameIn("effects")),
        /// It is only for units of this type or with this tag.
        only: Option<String> = None => Optional(Label),
    }
}

table! {
    /// A change of type. A unit keeps its id, place, orders, effects and share of health.
    pub struct TypeChange {
        /// The new type.
        into: String = String::new() => Needed(NameIn("units")),
        /// Which units. If left out, the event's unit.
        units: Option<Filter> = None => Optional(Nested),
    }
}

impl HitChange {
    /// The code changes `event` too, for the actions after it.
    pub(super) fn code(&self) -> Code {
        let changed = format!("max(0.0, (event.damage + {:?}) * {:?})", self.add, self.factor);
        let text = format!("event.damage = {changed}; set_damage(event.damage)");
        Code { has_pending_hit: true, ..text.into() }
    }
}

impl EffectAction {
    pub(super) fn code(&self, function: &str) -> Code {
        for_each_unit(self.units.as_ref(), function, &self.effect)
    }
}

impl TeamUpgrade {
    pub(super) fn code(&self) -> Code {
        let upgrade = Upgrade { effect: self.effect.clone(), only: self.only.clone() };
        format!("upgrade({}, {})", self.team, map(&upgrade)).into()
    }
}

impl TypeChange {
    pub(super) fn code(&self) -> Code {
        for_each_unit(self.units.as_ref(), "change_type", &self.into)
    }
}

/// Calls `function(unit, name)` for the units that pass a filter, or else for the event's unit.
fn for_each_unit(filter: Option<&Filter>, function: &str, name: &str) -> Code {
    let call = |unit: &str| format!("{function}({unit}, {})", quote(name));
    match filter {
        Some(filter) => format!("for unit in find({}) {{ {}; }}", map(filter), call("unit")).into(),
        None => Code::of_unit(call("event.unit")),
    }
}
