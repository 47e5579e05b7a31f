//! The scenario's `[[orders]]`, which are given at set ticks.

use throng_math::Vec2;

use super::ability::AbilityName;
use super::area::{Point, Rectangle};
use super::regiment::{MAX_DIVISION, WIDTH};
use super::{Area, COUNT, FACING, Formation, GROUP, Stance, TEAM};
use crate::rules::label::Label;
use throng_schema::{
    InputError, NameIn, Needed, OmitEmpty, Optional, Switch, Value, Whole, choice, table,
};

table! {
    /// An order that the scenario gives for a team's player. It is refused where the player's own
    /// would be.
    pub struct ScriptedOrder where ScriptedOrder::check {
        /// When it is given.
        tick: u64 = 0 => Needed(Whole(0..=u64::from(u32::MAX), "")),
        /// Whose units it is for. With no `group` or `region`, it is for all of them.
        team: u8 = 0 => Needed(TEAM),
        /// What they do.
        action: Verb = Verb::Stop => Needed(Verb::FORM),
        /// It is for this group.
        group: Option<u16> = None => Optional(GROUP),
        /// It is for the units that are in this area at that tick.
        region: Option<Area> = None => Optional(Rectangle),
        /// It is only for units of this type or with this tag.
        only: Option<String> = None => Optional(Label),
        /// The place, for the actions that need one.
        to: Option<Vec2> = None => Optional(Point),
        /// The shape that each regiment keeps.
        formation: Formation = Formation::Loose => Formation::FORM,
        /// A shape of the scenario's own, in place of a `formation`.
        shape: Option<String> = None => Optional(NameIn("shapes")),
        /// The direction that a formation faces at the end, from +x toward +y. If left out, the way that it came.
        facing: Option<f32> = None => Optional(FACING),
        /// The width of the whole front.
        width: Option<f32> = None => Optional(WIDTH),
        /// Whether each type goes at its own speed, and not at that of the slowest.
        own_pace: bool = false => OmitEmpty(Switch),
        /// Whether they first finish the orders that they have.
        queued: bool = false => Switch,
        /// The group to join, for `"group"` and `"spawn"`.
        join: Option<u16> = None => Optional(GROUP),
        /// The type to spawn.
        unit: Option<String> = None => Optional(NameIn("units")),
        /// How many units to spawn, or how many regiments to form.
        count: u32 = 1 => COUNT,
        /// The stance to take.
        stance: Option<Stance> = None => Optional(Stance::FORM),
        /// The ability to use.
        ability: Option<String> = None => Optional(AbilityName),
    }
}

impl ScriptedOrder {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        use Verb::{Attack, AttackMove, Group, Move, Patrol, Spawn, Use};
        let is_placed = matches!(self.action, Move | AttackMove | Attack | Patrol | Spawn);
        let (is_march, is_spawn) = (matches!(self.action, Move | AttackMove), self.action == Spawn);
        let (is_stance, is_use) = (self.action == Verb::Stance, self.action == Use);
        let is_division = self.action == Verb::Regiments;
        let has_ranks = self.formation != Formation::Loose || self.shape.is_some();
        // Whether each key is given, needed and allowed.
        for (key, given, needed, allowed) in [
            ("to", self.to.is_some(), is_placed, is_placed || is_use),
            ("stance", self.stance.is_some(), is_stance, is_stance),
            ("ability", self.ability.is_some(), is_use, is_use),
            ("formation", self.formation != Formation::Loose, false, is_march || is_division),
            ("shape", self.shape.is_some(), false, is_march),
            ("count", self.count != 1, false, is_spawn || is_division),
            ("unit", self.unit.is_some(), is_spawn, is_spawn),
            ("join", self.join.is_some(), self.action == Group, self.action == Group || is_spawn),
        ] {
            if needed && !given {
                return Err(table.missing(key));
            }
            table.refuse_if(given && !allowed, key, "has no meaning for this action")?;
        }
        let of_ranks = [
            ("facing", self.facing.is_some()),
            ("width", self.width.is_some()),
            ("own_pace", self.own_pace),
        ];
        for (key, given) in of_ranks {
            table.refuse_if(
                given && !(is_march && has_ranks),
                key,
                "is for a march with a `formation` or a `shape`",
            )?;
        }
        let cause = format!("must be from 1 to {MAX_DIVISION} regiments");
        table.refuse_if(
            is_division && !(1..=MAX_DIVISION.into()).contains(&self.count),
            "count",
            &cause,
        )?;
        let has_both = self.formation != Formation::Loose && self.shape.is_some();
        table.refuse_if(has_both, "shape", "cannot go with `formation`")?;
        table.refuse_if(self.group.and(self.region).is_some(), "region", "cannot go with `group`")
    }
}

choice! {
    /// What a scripted order does.
    #[derive(throng_ecs::Encode)]
    pub enum Verb {
        /// Go `to` a point, and fight nobody on the way.
        Move = "move",
        /// Go `to` a point, fighting what they meet.
        AttackMove = "attack-move",
        /// Pursue the visible enemy, or its structure, that is nearest `to` a point.
        Attack = "attack",
        /// March on the nearest enemy, again and again.
        Seek = "seek",
        /// Stand, and strike what is in range.
        Hold = "hold",
        /// Forget all orders.
        Stop = "stop",
        /// Attack-move `to` a point and back, for ever.
        Patrol = "patrol",
        /// Become the only members of the group `join`.
        Group = "group",
        /// Make `count` of `unit` round the point `to`.
        Spawn = "spawn",
        /// Take a `stance`.
        Stance = "stance",
        /// Use an `ability`: on the point `to`, or on the unit nearest to it that can be its target.
        Use = "use",
        /// Become `count` regiments, side by side. They keep their orders, and seek in this `formation`.
        Regiments = "regiments",
    }
}
