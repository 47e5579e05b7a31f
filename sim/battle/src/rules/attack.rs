//! A unit type's weapons, and how it chooses whom to use them on.

use std::collections::BTreeMap;

use throng_schema::{
    InputError, NameIn, Named, Needed, Nested, Number, OmitEmpty, Optional, Switch, Value, Whole,
    choice, table,
};

use super::damage::DamageForm;
use super::label::{LABELS, labels};
use super::{ANGLE_OF_VIEW, DISTANCE, Damage, EFFECTS, FACTOR, Impact, PHASE, check_names};

/// The most weapons of one unit, and the most of those that are on no turret.
pub(crate) const MAX_WEAPONS: usize = 8;
pub(crate) const MAX_BODY_WEAPONS: usize = 4;

table! {
    /// Which enemies a unit may target, and which of those come first.
    pub struct Targeting {
        /// The whole width of the sector that it looks in, centred on its facing.
        angle: f32 = 360.0 => ANGLE_OF_VIEW,
        /// How far above or below its own feet the enemy's may be. If left out, there is no limit.
        height: Option<f32> = None => Optional(Number(0.0..=10_000.0, "m")),
        /// The time between two searches for a target. If left out, eight ticks: 16 in a crowd, and four after it has lost one.
        cooldown: Option<f32> = None => Optional(PHASE),
        /// Whether walls and hills hide enemies. If not, it shoots over them.
        line_of_sight: bool = true => Switch,
        /// Whether it targets units on the ground.
        ground: bool = true => Switch,
        /// Whether it targets flyers. If left out, a weapon does if it has a projectile or the unit flies.
        air: Option<bool> = None => Optional(Switch),
        /// If any are given, it targets only these types or tags.
        only: Vec<String> = Vec::new() => LABELS,
        /// It never targets these types or tags.
        ignore: Vec<String> = Vec::new() => LABELS,
        /// These types or tags come before all others, in this order.
        prefer: Vec<String> = Vec::new() => OmitEmpty(LABELS),
    }
}

choice! {
    /// How readily a unit fights.
    #[derive(throng_ecs::Encode)]
    pub enum Stance {
        /// It chases as far as its `leash`, and goes after those who shoot at it.
        Aggressive = "aggressive",
        /// It chases only a quarter as far, and is not drawn out by shots.
        Defensive = "defensive",
        /// It attacks only a target that an order names.
        HoldFire = "hold-fire",
    }
}

table! {
    /// A weapon. Its attack is: aim, wind up, hit, recover, cool down. The four times add up to the time from one hit
    /// to the next, which is at least 0.01 s. If all are 0, it hits 15 times a second.
    pub struct Attack where Attack::check {
        /// Its range: between the two surfaces, across the ground.
        range: f32 = 1.0 => Needed(DISTANCE),
        /// It cannot be used on a target that is nearer than this.
        least_range: f32 = 0.0 => OmitEmpty(DISTANCE),
        /// What a hit does. It is needed unless there is a projectile.
        damage: Option<Damage> = None => Optional(DamageForm),
        /// The type of its `normal` damage.
        damage_type: Option<String> = None => Optional(NameIn("damage_types")),
        /// What its damage is multiplied by against a type or a tag. The bonuses that apply multiply.
        bonus: BTreeMap<String, f32> = BTreeMap::new() => OmitEmpty(Named(FACTOR)),
        /// What its damage is multiplied by on a victim's side: from 45 to 135 degrees off its facing.
        flank: f32 = 1.0 => FACTOR,
        /// What its damage is multiplied by on a victim's back.
        rear: f32 = 1.0 => FACTOR,
        /// What it gains on ground that is higher than its target's.
        high_ground: Option<HighGround> = None => Optional(Nested),
        /// The effects that a hit gives its victim.
        effects: Vec<String> = Vec::new() => EFFECTS,
        /// What it launches, in place of hitting at once.
        projectile: Option<String> = None => Optional(NameIn("projectiles")),
        /// What a blow does to a structure. A projectile has an `impact` of its own.
        impact: Option<Impact> = None => Optional(Nested),
        /// Which of the unit's targets this weapon is for. If left out, all.
        targets: Option<Targets> = None => Optional(Nested),
        /// How often it can be used. If left out, there is no end.
        ammunition: Option<u32> = None => Optional(Whole(0..=1_000_000, "")),
        /// Whether it is also used during a plain move, in any direction and with no stop.
        on_the_move: bool = false => OmitEmpty(Switch),
        /// It is on a turret of its own, and so has its own target and is used on the move.
        turret: Option<Turret> = None => Optional(Nested),
        /// Whether the attacker dies as it hits.
        suicide: bool = false => Switch,
        /// It turns to its target for this long, and then until it faces it.
        aim: f32 = 0.0 => PHASE,
        /// The time from the end of the aim to the hit. If the target dies meanwhile, the attack is dropped.
        wind_up: f32 = 0.0 => PHASE,
        /// It stands for this long after the hit.
        recover: f32 = 0.0 => PHASE,
        /// It can then move, but not use this weapon, for this long.
        cooldown: f32 = 1.0 => Needed(PHASE),
        /// An attack goes on while the target is at most this far out of range.
        leeway: f32 = 1.0 => DISTANCE,
    }
}

impl Attack {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        if self.damage.is_none() && self.projectile.is_none() {
            return Err(table.missing("damage"));
        }
        table.refuse_if(self.least_range > self.range, "least_range", "is more than `range`")?;
        let has_both = self.impact.is_some() && self.projectile.is_some();
        table.refuse_if(has_both, "impact", "belongs in the table of the projectile")?;
        match self.bonus.is_empty() {
            true => Ok(()),
            false => check_names(table, "bonus", "unit or tag", &labels(table)),
        }
    }
}

table! {
    /// The targets of one weapon. They must pass the unit's `targeting` too.
    pub struct Targets {
        /// Whether it is used on units on the ground.
        ground: bool = true => Switch,
        /// Whether it is used on flyers. If left out, as the unit's `targeting` says.
        air: Option<bool> = None => Optional(Switch),
        /// If any are given, it is used only on these types or tags.
        only: Vec<String> = Vec::new() => LABELS,
        /// It is never used on these types or tags.
        ignore: Vec<String> = Vec::new() => LABELS,
    }
}

table! {
    /// A mount that turns apart from the unit's body.
    #[derive(Copy)]
    pub struct Turret {
        /// How fast it turns.
        turn_rate: f32 = 90.0 => Number(0.1..=100_000.0, "degrees a second"),
    }
}

table! {
    /// The edge that higher ground gives. Flying gives none.
    #[derive(Copy)]
    pub struct HighGround {
        /// The share that each metre adds to its damage.
        damage: f32 = 0.05 => Number(0.0..=10.0, "a metre"),
        /// The range that each metre adds.
        range: f32 = 0.0 => Number(0.0..=10.0, "m a metre"),
        /// The most metres that count.
        most: f32 = 10.0 => Number(0.0..=50.0, "m"),
    }
}
