//! The scenario's unit types, `[units.NAME]`.

use std::collections::{BTreeMap, BTreeSet};

use throng_math::max;

use super::spawn::SPAWNS;
use super::{
    ARMOUR, Ability, Attack, Aura, Brace, Charge, DISTANCE, Defence, Energy, Look, MAX_ABILITIES,
    MAX_BODY_WEAPONS, MAX_WEAPONS, Morale, PHASE, Place, Resistances, SECONDS, SHARE, Shield,
    Spawn, Stance, Targeting, Travel, check_names,
};
use throng_schema::{
    Form, InputError, List, Manual, NameIn, Named, Nested, Number, OmitEmpty, Optional, Shape,
    Switch, Text, Value, table,
};

const ACCELERATION: Number = Number(0.01..=1e6, "m/s²");

table! {
    /// A type of unit. Its body is an upright capsule.
    pub struct UnitType where UnitType::check {
        /// The radius of its body.
        radius: f32 = 0.4 => Number(0.05..=16.0, "m"),
        /// The height of its body, which is at least twice the radius. If left out, 4.5 times the radius.
        height: Option<f32> = None => Optional(Number(0.1..=200.0, "m")),
        /// The lighter of two units gives way more. If left out, 500 times the radius squared.
        mass: Option<f32> = None => Optional(Number(0.01..=1e6, "kg")),
        /// Its health when it is new.
        health: f32 = 100.0 => Number(0.001..=1e9, ""),
        /// The health that it regains, up to `health`.
        regeneration: f32 = 0.0 => OmitEmpty(Number(0.0..=1e9, "health a second")),
        /// Its top speed. At 0 it never moves, and nothing pushes it.
        speed: f32 = 3.0 => Number(0.0..=100.0, "m/s"),
        /// How fast it gains speed.
        acceleration: f32 = 20.0 => ACCELERATION,
        /// How fast it loses speed. It brakes in time to stop at its goal.
        braking: f32 = 40.0 => ACCELERATION,
        /// How fast it turns. If left out, at once.
        turn_rate: Option<f32> = None => Optional(Number(0.1..=100_000.0, "degrees a second")),
        /// How it moves, which sets its speed on each type of ground.
        travel: Travel = Travel::Foot => Travel::FORM,
        /// It flies this high above the ground: over walls, and touching only other flyers.
        altitude: Option<f32> = None => Optional(Number(0.0..=1000.0, "m")),
        /// Whether it steers round others before it touches them.
        avoids: bool = true => Switch,
        /// The time that it keeps behind the unit ahead, as people do. At 0 it walks on until it is pressed.
        headway: f32 = 0.0 => OmitEmpty(Number(0.0..=10.0, "s")),
        /// The distance between its slots in a formation; at least its width. If left out, three times its radius.
        spacing: Option<f32> = None => Optional(Number(0.1..=200.0, "m")),
        /// Where it stands in a regiment of several types. If left out, the rear if it shoots, and else the front.
        place: Option<Place> = None => Optional(Place::FORM),
        /// Its regiment can waver, rout and rally.
        morale: Option<Morale> = None => Optional(Nested),
        /// How far it looks for targets, between the two surfaces; never less than its range.
        sight: f32 = 10.0 => DISTANCE,
        /// How far from its surface it lifts fog. If left out, `sight` as it is written.
        vision: Option<f32> = None => Optional(DISTANCE),
        /// Which of the enemies in sight it may target.
        targeting: Targeting = Targeting::default() => Nested,
        /// Whether enemies may target it. A blast or a stray shot harms it in any case.
        targetable: bool = true => Switch,
        /// How readily it fights, until an order changes that.
        stance: Stance = Stance::Aggressive => Stance::FORM,
        /// How far a chase may lead it from its post or its route. If left out, 20 m more than `sight`.
        leash: Option<f32> = None => Optional(Number(0.0..=10_000.0, "m")),
        /// Its weapon. With neither this nor `attacks`, it never targets or strikes.
        attack: Option<Attack> = None => Optional(Nested),
        /// Its weapons, after any `attack`. There are at most eight in all, and at most four that are on no turret.
        attacks: Vec<Attack> = Vec::new() => OmitEmpty(List(Nested, MAX_WEAPONS)),
        /// What its speed adds to a blow.
        charge: Option<Charge> = None => Optional(Nested),
        /// It meets a charge with a blow of its own.
        brace: Option<Brace> = None => Optional(Nested),
        /// What it can use besides its weapons; at most four.
        abilities: BTreeMap<String, Ability> = BTreeMap::new() => OmitEmpty(Named(Nested)),
        /// What pays for its abilities.
        energy: Option<Energy> = None => Optional(Nested),
        /// The effects that it gives to the units near it.
        auras: Vec<Aura> = Vec::new() => OmitEmpty(List(Nested, 4)),
        /// What is taken off the normal damage of each hit. At least a tenth of that damage gets through.
        armour: f32 = 0.0 => OmitEmpty(ARMOUR),
        /// Its shield.
        shield: Option<Shield> = None => Optional(Nested),
        /// Its armour and resistance against each of the `damage_types`.
        defences: BTreeMap<String, Defence> = BTreeMap::new() => OmitEmpty(Named(Nested)),
        /// Its resistances.
        resist: Resistances = Resistances::default() => Nested,
        /// The farthest that all the knockback of one tick moves it.
        max_knockback: f32 = 4.0 => Number(0.0..=100.0, "m"),
        /// How it enters the battle.
        appear: Appear = Appear::default() => Nested,
        /// It starts asleep.
        sleep: Option<Sleep> = None => Optional(Nested),
        /// It wanders while it has no orders.
        patrol: Option<Patrol> = None => Optional(Nested),
        /// It dies at this age.
        lifespan: Option<f32> = None => Optional(SECONDS),
        /// What it leaves when it dies.
        loot: Vec<Spawn> = Vec::new() => SPAWNS,
        /// Its tags, on top of those that it inherits. Filters use them, and its entity has them.
        tags: BTreeSet<String> = BTreeSet::new() => Tags,
        /// More fragments for its entity: `NAME = { FIELD = NUMBER }`. A name that is not declared, and
        /// that none of the game's types has, is defined with `f32` fields. Fields that are left out are 0.
        fragments: BTreeMap<String, BTreeMap<String, f64>> = BTreeMap::new() => Named(Named(AnyNumber)),
        /// The flags that are on when it is new.
        flags: Vec<String> = Vec::new() => OmitEmpty(List(NameIn("flags"), 32)),
        /// How it is drawn.
        look: Option<Look> = None => Optional(Nested),
    }
}

impl UnitType {
    /// The height of its body.
    pub fn body_height(&self) -> f32 {
        max(self.height.unwrap_or(4.5 * self.radius), 2.0 * self.radius)
    }

    /// Its `attack`, and then its `attacks`. Events name a weapon by its place in this list.
    pub fn weapons(&self) -> impl Iterator<Item = &Attack> + Clone {
        self.attack.iter().chain(&self.attacks)
    }

    pub(crate) fn walks(&self) -> bool {
        self.altitude.is_none() && self.speed > 0.0
    }

    pub(crate) fn slot_spacing(&self) -> f32 {
        max(self.spacing.unwrap_or(3.0 * self.radius), 2.0 * self.radius)
    }

    pub(crate) fn body_mass(&self) -> f32 {
        self.mass.unwrap_or(500.0 * self.radius * self.radius)
    }

    pub(crate) fn leash_length(&self) -> f32 {
        self.leash.unwrap_or(self.sight + 20.0)
    }

    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let on_body = self.weapons().filter(|weapon| weapon.turret.is_none()).count();
        for (count, most, key, what) in [
            (self.weapons().count(), MAX_WEAPONS, "attacks", "weapons"),
            (on_body, MAX_BODY_WEAPONS, "attacks", "weapons that are on no turret"),
            (self.abilities.len(), MAX_ABILITIES, "abilities", "abilities"),
        ] {
            table.refuse_if(count > most, key, &format!("come to more than {most} {what}"))?;
        }
        let known = Vec::from_iter(table.root().entries_in("damage_types").into_keys());
        check_names(table, "defences", "damage type", &known)
    }
}

table! {
    /// How a unit enters the battle. It can be hit from the first tick.
    #[derive(Copy)]
    pub struct Appear {
        /// It does nothing for this long.
        seconds: f32 = 0.0 => PHASE,
        /// It starts this far above the ground, and falls.
        drop: f32 = 0.0 => Number(0.0..=1000.0, "m"),
    }
}

table! {
    /// Sleep. Damage or an order ends it, and the unit never sleeps again.
    #[derive(Copy)]
    pub struct Sleep {
        /// An enemy also ends it if it is this near, between the two surfaces, with no wall between.
        wake: f32 = 5.0 => DISTANCE,
    }
}

table! {
    /// Wandering round the place where a unit started, or was last given an order.
    #[derive(Copy)]
    pub struct Patrol {
        /// How far it strays.
        radius: f32 = 8.0 => DISTANCE,
        /// It picks a new spot this often, walks there and waits.
        every: f32 = 8.0 => PHASE,
        /// The share of its speed that it uses.
        pace: f32 = 0.5 => SHARE,
    }
}

/// A list of names, which adds to the inherited ones.
struct Tags;

impl Tags {
    const FORM: List<Text> = List(Text, 32);
}

impl Form<BTreeSet<String>> for Tags {
    fn read(
        &self,
        value: &Value<'_>,
        inherited: Option<&BTreeSet<String>>,
    ) -> Result<BTreeSet<String>, InputError> {
        let mut tags = inherited.cloned().unwrap_or_default();
        tags.extend(Self::FORM.read(value, None)?);
        match tags.len() > Self::FORM.1 {
            true => Err(value.fault(&format!("come to more than {}", Self::FORM.1))),
            false => Ok(tags),
        }
    }

    fn write(&self, value: &BTreeSet<String>) -> Option<String> {
        Self::FORM.write(&Vec::from_iter(value.iter().cloned()))
    }

    fn describe(&self, manual: &mut Manual) -> String {
        Form::<Vec<String>>::describe(&Self::FORM, manual)
    }

    fn shape(&self) -> Shape {
        Form::<Vec<String>>::shape(&Self::FORM)
    }
}

/// The value of a field whose type is not yet known.
struct AnyNumber;

impl Form<f64> for AnyNumber {
    fn read(&self, value: &Value<'_>, _: Option<&f64>) -> Result<f64, InputError> {
        // Past this, a whole number would be rounded.
        let number = value.real().filter(|number| number.abs() <= 9e15);
        number.map(|number| number + 0.0).ok_or_else(|| value.expected("a number within 9e15 of 0"))
    }

    fn write(&self, value: &f64) -> Option<String> {
        Some(value.to_string().to_lowercase())
    }

    fn describe(&self, _: &mut Manual) -> String {
        "a number".to_owned()
    }

    fn shape(&self) -> Shape {
        Shape::Number(-9e15..=9e15, "")
    }
}
