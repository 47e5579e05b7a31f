//! Shields, charges, and the types of damage that a scenario names.

use throng_schema::{Needed, Number, Optional, Switch, table};

use super::damage::{AMOUNT, RESISTANCE};
use super::{ANGLE_OF_VIEW, SHARE};

pub(super) const ARMOUR: Number = Number(0.0..=1e9, "health");

table! {
    /// A type of damage, such as piercing or crushing. A weapon's `normal` damage can have one.
    #[derive(Copy)]
    pub struct DamageType {
        /// Whether `armour` counts against it, for a unit whose `defences` give no other.
        armour: bool = true => Switch,
        /// Whether shields stop it.
        shields: bool = true => Switch,
    }
}

table! {
    /// What a unit withstands of one type of damage.
    #[derive(Copy)]
    pub struct Defence {
        /// What is taken off each hit. If left out, its `armour`.
        armour: Option<f32> = None => Optional(ARMOUR),
        /// The share of the rest that it resists. If left out, its resistance to normal damage.
        resist: Option<f32> = None => Optional(RESISTANCE),
    }
}

table! {
    /// A shield. It stops a share of each hit that comes from ahead, but no damage over time.
    #[derive(Copy)]
    pub struct Shield {
        /// The share of the damage that it stops.
        block: f32 = 0.5 => Needed(SHARE),
        /// The whole width of the arc that it covers, centred on the unit's facing.
        angle: f32 = 120.0 => ANGLE_OF_VIEW,
    }
}

table! {
    /// A charge. It counts for the first blow after the unit has run into range.
    #[derive(Copy)]
    pub struct Charge {
        /// The normal damage that it adds.
        damage: f32 = 0.0 => Needed(AMOUNT),
        /// The least speed at which the unit must close on its target.
        speed: f32 = 5.0 => Number(0.1..=100.0, "m/s"),
    }
}

table! {
    /// Bracing. A unit that stands and faces a charge takes none of its added damage.
    #[derive(Copy)]
    pub struct Brace {
        /// The normal damage that the charger takes.
        damage: f32 = 0.0 => AMOUNT,
        /// The whole width of the arc that it covers, centred on the unit's facing.
        angle: f32 = 120.0 => ANGLE_OF_VIEW,
    }
}
