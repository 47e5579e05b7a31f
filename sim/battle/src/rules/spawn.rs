//! What deaths and projectiles leave behind, and `[items.NAME]`.

use super::{DISTANCE, SECONDS, SHARE};
use throng_schema::{InputError, List, NameIn, Nested, Optional, Switch, Value, Whole, table};

pub(super) const SPAWNS: List<Nested> = List(Nested, 16);

table! {
    /// Something that appears, on the team of the unit or projectile that left it. Give one of `unit`, `projectile` and
    /// `item`.
    pub struct Spawn where Spawn::check {
        /// Units. Units left by a unit take over its orders and its group.
        unit: Option<String> = None => Optional(NameIn("units")),
        /// Projectiles, each aimed at its own place within the spread.
        projectile: Option<String> = None => Optional(NameIn("projectiles")),
        /// One heap of `count` items.
        item: Option<String> = None => Optional(NameIn("items")),
        /// How many.
        count: u32 = 1 => Whole(1..=1000, ""),
        /// How likely it is that any appear.
        chance: f32 = 1.0 => SHARE,
        /// Each takes a random place this near.
        spread: f32 = 0.0 => DISTANCE,
    }
}

impl Spawn {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let given = [&self.unit, &self.projectile, &self.item].map(Option::is_some);
        table.need_one_of("exactly one of `unit`, `projectile` and `item`", &given)
    }
}

table! {
    /// A type of loot. It lies on the ground until a unit collects it for its team.
    #[derive(Copy)]
    pub struct ItemType {
        /// The nearest unit on the ground whose edge is this near collects it.
        reach: f32 = 1.0 => DISTANCE,
        /// Whether the team that dropped it, and its allies, can collect it.
        allies_collect: bool = false => Switch,
        /// It is removed at this age.
        lifespan: f32 = 60.0 => SECONDS,
    }
}
