//! What a unit can use besides its weapons.

use throng_schema::{
    Form, InputError, Manual, NameIn, Needed, Number, OmitEmpty, Optional, Shape, Switch, Text,
    Value, choice, table,
};

use super::damage::DamageForm;
use super::label::LABELS;
use super::spawn::SPAWNS;
use super::{DISTANCE, Damage, EFFECTS, PHASE, SHARE, Spawn};

/// The most abilities of one unit.
pub(crate) const MAX_ABILITIES: usize = 4;
const ENERGY: Number = Number(0.0..=1e6, "energy");

table! {
    /// Something that a unit uses by order, or on its own. It takes no time, and does not stop an attack.
    pub struct Ability where Ability::check {
        /// What it is used on.
        target: AbilityTarget = AbilityTarget::Enemy => AbilityTarget::FORM,
        /// If any are given, only these types or tags can be its target or get its `effects`.
        only: Vec<String> = Vec::new() => LABELS,
        /// Its range: between the two surfaces, across the ground.
        range: f32 = 10.0 => DISTANCE,
        /// The energy that it takes.
        cost: f32 = 0.0 => ENERGY,
        /// The time from one use to the next; at least a tick.
        cooldown: f32 = 10.0 => Needed(PHASE),
        /// Whether the unit also uses it with no order.
        automatic: bool = false => Switch,
        /// The effects that its target gets.
        effects: Vec<String> = Vec::new() => EFFECTS,
        /// The effects also go to the units this near to the target: allies for `"self"` and `"ally"`, or else enemies.
        radius: f32 = 0.0 => DISTANCE,
        /// The hit that it deals there.
        damage: Option<Damage> = None => Optional(DamageForm),
        /// What it launches. The damage and the effects then go to the units that this hits.
        projectile: Option<String> = None => Optional(NameIn("projectiles")),
        /// What appears at its target.
        spawn: Vec<Spawn> = Vec::new() => OmitEmpty(SPAWNS),
    }
}

impl Ability {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let (hits, gives) = (self.damage.is_some(), !self.effects.is_empty());
        if !hits && !gives && self.projectile.is_none() && self.spawn.is_empty() {
            return Err(table.fault("needs `effects`, `damage`, `projectile` or `spawn`"));
        }
        let is_thrown = self.projectile.is_some();
        let cause = "needs a `target` of \"enemy\" or \"point\"";
        table.refuse_if(is_thrown && self.target.is_friendly(), "projectile", cause)?;
        let cause = "has no meaning beside a `projectile`; give its damage a radius";
        table.refuse_if(is_thrown && self.radius > 0.0, "radius", cause)?;
        let is_placed = self.target == AbilityTarget::Point && !is_thrown;
        table.refuse_if(
            is_placed && gives && self.radius == 0.0,
            "effects",
            "on a point need a `radius`",
        )?;
        let is_lost = is_placed && self.damage.is_some_and(|damage| !damage.has_area());
        table.refuse_if(is_lost, "damage", "on a point needs a `radius` or a `beam`")
    }
}

choice! {
    /// What an ability is used on.
    pub enum AbilityTarget {
        /// The unit itself.
        Itself = "self",
        /// A unit of its alliance.
        Ally = "ally",
        /// An enemy that is not in fog.
        Enemy = "enemy",
        /// A place. On its own, the unit picks that of an enemy.
        Point = "point",
    }
}

impl AbilityTarget {
    pub(crate) fn is_friendly(self) -> bool {
        matches!(self, Self::Itself | Self::Ally)
    }
}

table! {
    /// A unit's store of energy.
    #[derive(Copy)]
    pub struct Energy {
        /// The most that it holds.
        most: f32 = 100.0 => Needed(ENERGY),
        /// The share of that with which it starts.
        start: f32 = 1.0 => SHARE,
        /// What it regains.
        regeneration: f32 = 1.0 => Number(0.0..=1e6, "energy a second"),
    }
}

/// The name of an ability that some unit type has.
pub(super) struct AbilityName;

impl Form<String> for AbilityName {
    fn read(&self, value: &Value<'_>, _: Option<&String>) -> Result<String, InputError> {
        let (name, units) = (value.name()?, value.root().entries_in("units"));
        let known =
            Vec::from_iter(units.values().flat_map(|it| it.entries_in("abilities").into_keys()));
        match known.contains(&name) {
            true => Ok(name),
            false => {
                Err(value.unknown("ability", &name, &Vec::from_iter(known.iter().map(|it| &**it))))
            }
        }
    }

    fn write(&self, value: &String) -> Option<String> {
        Text.write(value)
    }

    fn describe(&self, _: &mut Manual) -> String {
        "a name in the `abilities` of a unit".to_owned()
    }

    fn shape(&self) -> Shape {
        Shape::Text
    }
}
