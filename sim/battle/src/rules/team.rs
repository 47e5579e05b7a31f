//! The scenario's `[[teams]]`, `[fog]` and `[[victories]]`.

use std::collections::BTreeMap;

use super::area::Rectangle;
use super::{Area, COUNT, SECONDS, TEAM};
use crate::rules::label::Label;
use throng_schema::{
    InputError, List, NameIn, Named, Needed, Nested, Number, OmitEmpty, Optional, Text, Value,
    Whole, table,
};

table! {
    /// Who commands a team.
    pub struct TeamRules {
        /// The team.
        team: u8 = 0 => Needed(TEAM),
        /// The player whose orders it obeys. If left out, the one with the team's number.
        player: Option<u8> = None => Optional(TEAM),
        /// A computer player that gives it orders: `"commander"`, or one that the game registers.
        controller: Option<String> = None => Optional(Text),
        /// How many units its player may spawn by order, in all.
        may_spawn: u32 = 0 => Whole(0..=u32::MAX, ""),
        /// The upgrades that it starts with.
        upgrades: Vec<Upgrade> = Vec::new() => OmitEmpty(List(Nested, 64)),
    }
}

table! {
    /// The `changes` of an effect, for good and for a whole team: for the units that it has, and those to come.
    pub struct Upgrade {
        /// The effect. A team can have it as many times as its `stacks`.
        effect: String = String::new() => Needed(NameIn("effects")),
        /// It is only for units of this type or with this tag.
        only: Option<String> = None => Optional(Label),
    }
}

table! {
    /// Fog of war. An alliance sees the cells within the `vision` of its units, and can target and
    /// order attacks on only what is in those.
    #[derive(Copy)]
    pub struct Fog {
        /// The side of a cell. It grows if the fog would pass 1024 cells a side.
        cell: f32 = 4.0 => Number(0.5..=256.0, "m"),
    }
}

table! {
    /// A way for a team's alliance to win. All that is given must hold at once.
    pub struct Victory where Victory::check {
        /// The team.
        team: u8 = 0 => Needed(TEAM),
        /// The alliance has a unit alive at this time or later.
        survive: Option<f32> = None => Optional(SECONDS),
        /// It has killed this many enemies.
        kills: Option<u64> = None => Optional(Whole(1..=u64::from(u32::MAX), "")),
        /// There were enemies of this type or with this tag, and none is left or yet to come.
        destroy: Option<String> = None => Optional(Label),
        /// It has held an area.
        occupy: Option<Occupation> = None => Optional(Nested),
        /// It has collected at least this many of each of these items.
        collect: BTreeMap<String, u64> = BTreeMap::new() => Named(Whole(1..=u64::from(u32::MAX), "")),
    }
}

impl Victory {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        if *self == (Self { team: self.team, ..Self::default() }) {
            return Err(table.fault("needs `survive`, `kills`, `destroy`, `occupy` or `collect`"));
        }
        let items = table.root().entries_in("items");
        match self.collect.keys().find(|&item| !items.contains_key(item)) {
            Some(item) => {
                let known: Vec<&str> = items.keys().map(String::as_str).collect();
                Err(table.get("collect").as_ref().unwrap_or(table).unknown("item", item, &known))
            }
            None => Ok(()),
        }
    }
}

table! {
    /// Holding an area. It is checked once a second.
    #[derive(Copy)]
    pub struct Occupation {
        /// The area.
        area: Area = Area::default() => Needed(Rectangle),
        /// How many of the alliance must be in it. No enemy may be.
        count: u32 = 1 => COUNT,
        /// For how long, with no break.
        seconds: f32 = 0.0 => SECONDS,
    }
}
