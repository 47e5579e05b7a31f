//! What a hit does, and what a unit withstands.

use throng_ecs::Encode;
use throng_math::{max, min};

use super::{DISTANCE, SECONDS, SHARE};
use throng_schema::{
    Change, Form, InputError, Manual, Needed, Nested, Number, Optional, Shape, Switch, Value,
    choice, table,
};

const MAX_PUSH: f32 = 100.0;
pub(super) const AMOUNT: Number = Number(0.0..=1e9, "health");
const RATE: Number = Number(0.0..=1e9, "health a second");
pub(super) const RESISTANCE: Number = Number(-10.0..=1.0, "");

table! {
    /// What a hit does. A plain number stands for `{ normal = NUMBER }`.
    #[derive(Copy, Encode)]
    pub struct Damage {
        /// Normal damage.
        normal: f32 = 0.0 => AMOUNT,
        /// Fire damage.
        fire: f32 = 0.0 => AMOUNT,
        /// Ice damage.
        ice: f32 = 0.0 => AMOUNT,
        /// Poison damage.
        poison: f32 = 0.0 => AMOUNT,
        /// Damage as a part of the victim's full health.
        percent: f32 = 0.0 => Number(0.0..=100.0, "%"),
        /// A chance to multiply the five amounts above.
        critical: Option<Critical> = None => Optional(Nested),
        /// It harms all units this near to where it lands, or to its beam.
        radius: f32 = 0.0 => DISTANCE,
        /// It harms all units along a line of this length, or up to the first wall. The line starts at the
        /// attacker, or where the projectile hit.
        beam: f32 = 0.0 => DISTANCE,
        /// How damage, knockback and launch fade toward the radius, or toward the beam's end.
        falloff: Falloff = Falloff::None => Falloff::FORM,
        /// Whether it harms allies too. It never harms the attacker.
        friendly_fire: bool = false => Switch,
        /// The victim is pushed this far, in the same tick.
        knockback: f32 = 0.0 => Number(0.0..=MAX_PUSH, "m"),
        /// The victim is thrown up at this speed, and cannot act until it lands.
        launch: f32 = 0.0 => Number(0.0..=MAX_PUSH, "m/s"),
        /// The victim is slowed.
        slow: Option<Slow> = None => Optional(Nested),
        /// The victim goes on taking damage.
        over_time: Option<OverTime> = None => Optional(Nested),
    }
}

impl Damage {
    /// Normal damage and nothing else.
    pub fn normal(amount: f32) -> Self {
        Self { normal: amount, ..Self::default() }
    }

    /// A copy with each size and share within its limits, so that none can put NaN in a position.
    pub(crate) fn bounded(self) -> Self {
        let bound = |value: f32, most: f32| min(max(0.0, value), most);
        let [radius, beam] = [self.radius, self.beam].map(|size| bound(size, *DISTANCE.0.end()));
        let [knockback, launch] = [self.knockback, self.launch].map(|push| bound(push, MAX_PUSH));
        let slow = self.slow.map(|slow| Slow { factor: bound(slow.factor, 1.0), ..slow });
        Self { radius, beam, knockback, launch, slow, ..self }
    }

    /// Whether it harms all in an area, and not one victim.
    pub(crate) fn has_area(&self) -> bool {
        self.radius > 0.0 || self.beam > 0.0
    }
}

choice! {
    /// How a hit fades with `d`, the share of the way to its edge.
    #[derive(throng_ecs::Encode)]
    pub enum Falloff {
        /// It does not fade.
        None = "none",
        /// By `1 - d`.
        Linear = "linear",
        /// By `(1 - d)²`.
        Squared = "squared",
    }
}

table! {
    /// A critical hit. It is rolled for each victim.
    #[derive(Copy, Encode)]
    pub struct Critical {
        /// How likely it is.
        chance: f32 = 0.1 => SHARE,
        /// What the damage is multiplied by.
        factor: f32 = 2.0 => Number(0.0..=1000.0, ""),
    }
}

table! {
    /// A slow. Each hit adds one, and they multiply.
    #[derive(Copy, Encode)]
    pub struct Slow {
        /// What the victim's speed is multiplied by.
        factor: f32 = 0.5 => Needed(SHARE),
        /// How long it lasts.
        seconds: f32 = 1.0 => Needed(SECONDS),
    }
}

table! {
    /// Damage over time, dealt in each tick from the hit on. Each hit adds its own.
    #[derive(Copy, Encode)]
    pub struct OverTime {
        /// Normal damage.
        normal: f32 = 0.0 => RATE,
        /// Fire damage.
        fire: f32 = 0.0 => RATE,
        /// Ice damage.
        ice: f32 = 0.0 => RATE,
        /// Poison damage.
        poison: f32 = 0.0 => RATE,
        /// How long it lasts.
        seconds: f32 = 1.0 => Needed(SECONDS),
    }
}

table! {
    /// The share of each type of harm that a unit resists. 1 is immune, and less than 0 is a weakness.
    #[derive(Copy)]
    pub struct Resistances {
        /// Resistance to normal damage.
        normal: f32 = 0.0 => RESISTANCE,
        /// Resistance to fire damage.
        fire: f32 = 0.0 => RESISTANCE,
        /// Resistance to ice damage.
        ice: f32 = 0.0 => RESISTANCE,
        /// Resistance to poison damage.
        poison: f32 = 0.0 => RESISTANCE,
        /// Resistance to damage by percent.
        percent: f32 = 0.0 => RESISTANCE,
        /// Resistance to knockback and launch.
        knockback: f32 = 0.0 => RESISTANCE,
        /// Resistance to slows.
        slow: f32 = 0.0 => SHARE,
    }
}

impl Resistances {
    /// What is left of some normal, fire, ice and poison damage.
    pub(crate) fn reduce(&self, [normal, fire, ice, poison]: [f32; 4]) -> f32 {
        normal * (1.0 - self.normal)
            + fire * (1.0 - self.fire)
            + ice * (1.0 - self.ice)
            + poison * (1.0 - self.poison)
    }
}

/// A number, or a table.
pub(super) struct DamageForm;

impl Form<Damage> for DamageForm {
    fn read(&self, value: &Value<'_>, inherited: Option<&Damage>) -> Result<Damage, InputError> {
        if value.is_table() {
            return Nested.read(value, inherited);
        }
        Ok(Damage { normal: AMOUNT.read(value, None)?, ..inherited.copied().unwrap_or_default() })
    }

    fn write(&self, value: &Damage) -> Option<String> {
        Nested.write(value)
    }

    fn describe(&self, manual: &mut Manual) -> String {
        format!("a number, or {}", Form::<Damage>::describe(&Nested, manual))
    }

    fn shape(&self) -> Shape {
        Shape::Either(Box::new([AMOUNT.shape(), Form::<Damage>::shape(&Nested)]))
    }

    /// The damage as one number stands for each of its amounts that is not 0.
    fn change(&self, value: &mut Damage, path: &[&str], change: Change<'_>) {
        if !path.is_empty() {
            return Nested.change(value, path, change);
        }
        let Damage { normal, fire, ice, poison, .. } = value;
        let amounts = [normal, fire, ice, poison].into_iter().filter(|amount| **amount > 0.0);
        amounts.for_each(|amount| AMOUNT.change(amount, path, change));
    }
}
