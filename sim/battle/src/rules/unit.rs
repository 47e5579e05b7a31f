//! The scenario's unit types, `[units.NAME]`.

use std::collections::{BTreeMap, BTreeSet};

use throng_math::max;

use super::damage::DamageForm;
use super::spawn::SPAWNS;
use super::{DISTANCE, Damage, Look, Resistances, SECONDS, SHARE, Spawn};
use crate::rules::label::Label;
use throng_schema::{
    Form, InputError, List, Manual, NameIn, Named, Needed, Nested, Number, OmitEmpty, Optional,
    Shape, Switch, Text, Value, table,
};

const PHASE: Number = Number(0.0..=3600.0, "s");
const ACCELERATION: Number = Number(0.01..=1e6, "m/s²");

table! {
    /// A type of unit. Its body is an upright capsule.
    pub struct UnitType {
        /// The radius of its body.
        radius: f32 = 0.4 => Number(0.05..=16.0, "m"),
        /// The height of its body, which is at least twice the radius. If left out, 4.5 times the radius.
        height: Option<f32> = None => Optional(Number(0.1..=200.0, "m")),
        /// The lighter of two units gives way more. If left out, 500 times the radius squared.
        mass: Option<f32> = None => Optional(Number(0.01..=1e6, "kg")),
        /// Its health when it is new.
        health: f32 = 100.0 => Number(0.001..=1e9, ""),
        /// Its top speed.
        speed: f32 = 3.0 => Number(0.0..=100.0, "m/s"),
        /// How fast it gains speed.
        acceleration: f32 = 20.0 => ACCELERATION,
        /// How fast it loses speed. It brakes in time to stop at its goal.
        braking: f32 = 40.0 => ACCELERATION,
        /// How fast it turns. If left out, at once.
        turn_rate: Option<f32> = None => Optional(Number(0.1..=100_000.0, "degrees a second")),
        /// It flies this high above the ground: over walls, and touching only other flyers.
        altitude: Option<f32> = None => Optional(Number(0.0..=1000.0, "m")),
        /// Whether it steers round others before it touches them.
        avoids: bool = true => Switch,
        /// How far it looks for targets, between the two surfaces; never less than its range.
        sight: f32 = 10.0 => DISTANCE,
        /// How far from its surface it lifts fog. If left out, `sight` as it is written.
        vision: Option<f32> = None => Optional(DISTANCE),
        /// Which of the enemies in sight it may target.
        targeting: Targeting = Targeting::default() => Nested,
        /// Its attack. If left out, it never targets or strikes.
        attack: Option<Attack> = None => Optional(Nested),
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

table! {
    /// A unit targets the nearest enemy that passes all of this.
    pub struct Targeting {
        /// The whole width of the sector that it looks in, centred on its facing.
        angle: f32 = 360.0 => Number(0.0..=360.0, "degrees"),
        /// How far above or below its own feet the enemy's may be. If left out, there is no limit.
        height: Option<f32> = None => Optional(Number(0.0..=10_000.0, "m")),
        /// The time between two searches for a target. If left out, four ticks.
        cooldown: Option<f32> = None => Optional(PHASE),
        /// Whether walls and hills hide enemies. If not, it shoots over them.
        line_of_sight: bool = true => Switch,
        /// Whether it targets units on the ground.
        ground: bool = true => Switch,
        /// Whether it targets flyers. If left out, it does if it flies or has a projectile.
        air: Option<bool> = None => Optional(Switch),
        /// If any are given, it targets only these types or tags.
        only: Vec<String> = Vec::new() => List(Label, 16),
        /// It never targets these types or tags.
        ignore: Vec<String> = Vec::new() => List(Label, 16),
    }
}

table! {
    /// An attack: aim, wind up, hit, recover, cool down. The four times add up to the time from one
    /// hit to the next, which is at least a tick.
    pub struct Attack where Attack::check {
        /// Its range: between the two surfaces, across the ground.
        range: f32 = 1.0 => Needed(DISTANCE),
        /// What a hit does. It is needed unless there is a projectile.
        damage: Option<Damage> = None => Optional(DamageForm),
        /// What it launches, in place of hitting at once.
        projectile: Option<String> = None => Optional(NameIn("projectiles")),
        /// Whether the attacker dies as it hits.
        suicide: bool = false => Switch,
        /// It stands and turns to its target for this long, and then until it faces it.
        aim: f32 = 0.0 => PHASE,
        /// The time from the end of the aim to the hit. If the target dies meanwhile, the attack is dropped.
        wind_up: f32 = 0.0 => PHASE,
        /// It stands for this long after the hit.
        recover: f32 = 0.0 => PHASE,
        /// It can then move, but not attack, for this long.
        cooldown: f32 = 1.0 => Needed(PHASE),
        /// A blow still lands if the target has got this far out of range during the wind-up.
        leeway: f32 = 1.0 => DISTANCE,
    }
}

impl UnitType {
    /// The height of its body.
    pub fn body_height(&self) -> f32 {
        max(self.height.unwrap_or(4.5 * self.radius), 2.0 * self.radius)
    }
}

impl Attack {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        match (&self.damage, &self.projectile) {
            (None, None) => Err(table.missing("damage")),
            _ => Ok(()),
        }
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
