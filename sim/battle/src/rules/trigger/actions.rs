//! What a trigger can do.

use throng_flow::CostGrid;
use throng_math::Vec2;

use super::conditions::{AMOUNT, Snippet};
use super::node::{Code, NodeForm, NodeType, add, counter, map};
use super::unit_actions::{EffectAction, HitChange, TeamUpgrade, TypeChange};
use crate::rules::area::{Point, Rectangle};
use crate::rules::damage::DamageForm;
use crate::rules::{Area, Army, Damage, Obstacle, ScriptedField, ScriptedOrder, TEAM};
use throng_schema::text::quote;
use throng_schema::{InputError, Needed, Optional, Prose, Text, Value, Whole, table};

pub(super) const ACTION: NodeForm = NodeForm(node_types, || NodeForm::keys(node_types()));

table! {
    /// What the players are shown.
    pub struct Message {
        /// In it, `{NAME}` stands for the value of that counter.
        text: String = "Hello".to_owned() => Needed(Prose("text")),
    }
}

table! {
    /// A change to a counter.
    pub struct Tally {
        /// Its name. Each starts at 0, and is that entry of the scripts' `state`.
        counter: String = "score".to_owned() => Needed(Text),
        /// What is added to it, or what it is set to.
        amount: i32 = 1 => AMOUNT,
    }
}

table! {
    /// Damage to the event's unit, from nobody.
    pub struct Hurt {
        /// What it does.
        damage: Damage = Damage::default() => Needed(DamageForm),
    }
}

table! {
    /// Damage round a place, from nobody.
    pub struct Blast where Blast::check {
        /// What it does. It needs a `radius`, and has no `beam`.
        damage: Damage = Damage::default() => Needed(DamageForm),
        /// The place. If left out, that of the event's unit.
        at: Option<Vec2> = None => Optional(Point),
    }
}

table! {
    /// An obstacle that stays until a trigger removes it.
    pub struct NewObstacle {
        /// Its name. It replaces any obstacle that has this name.
        name: String = "gate".to_owned() => Needed(Text),
        /// It covers every cell that this overlaps.
        area: Area = Area::default() => Needed(Rectangle),
        /// The cost of those cells. 255 is a wall, and 1 opens a way through the map's own walls.
        cost: u8 = CostGrid::WALL => Whole(1..=u8::MAX, ""),
    }
}

table! {
    /// An obstacle that a trigger has added.
    pub struct ObstacleName {
        /// Its name. If no obstacle has it, nothing happens.
        name: String = "gate".to_owned() => Needed(Text),
    }
}

table! {
    /// Who wins.
    pub struct Winner {
        /// The team.
        team: u8 = 0 => Needed(TEAM),
    }
}

impl Message {
    fn code(&self, function: &str) -> Code {
        let (mut parts, mut rest) = (Vec::new(), self.text.as_str());
        while let Some((before, after)) = rest.split_once('{')
            && let Some((name, after)) = after.split_once('}')
        {
            parts.extend([quote(before), counter(name)]);
            rest = after;
        }
        parts.push(quote(rest));
        // Statements, as a long sum would count as deep nesting.
        let sum: String = parts.iter().map(|part| format!("text = text + {part}; ")).collect();
        format!("{{ let text = \"\"; {sum}{function}(text) }}").into()
    }
}

impl Blast {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let is_round = self.damage.radius > 0.0 && self.damage.beam == 0.0;
        table.refuse_if(!is_round, "damage", "needs a `radius`, and no `beam`")
    }

    fn code(&self) -> Code {
        match self.at {
            Some(at) => format!("blast([{}, {}], {})", at.x, at.y, map(&self.damage)).into(),
            None => Code::of_unit(format!("blast(event.unit.position(), {})", map(&self.damage))),
        }
    }
}

impl NewObstacle {
    fn code(&self) -> Code {
        let obstacle = map(&Obstacle { area: self.area, cost: self.cost, ..Obstacle::default() });
        let number = obstacle_number(&self.name);
        format!("remove_obstacle({number}); {number} = add_obstacle({obstacle})").into()
    }
}

/// The entry of `state` that holds the number of a named obstacle.
fn obstacle_number(name: &str) -> String {
    format!("state[{}]", quote(&format!("obstacle {name}")))
}

fn node_types() -> Vec<NodeType> {
    vec![
        NodeType::new("say", "Tells the players.", |it: &Message| it.code("say")),
        NodeType::new("caption", "Sets the line that stays on show.", |it: &Message| {
            it.code("caption")
        }),
        NodeType::new("add", "Adds to a counter.", |it: &Tally| add(&it.counter, it.amount).into()),
        NodeType::new("set", "Sets a counter.", |it: &Tally| {
            format!("state[{}] = {}", quote(&it.counter), it.amount).into()
        }),
        NodeType::new("deploy", "Spawns an army, with no `waves`.", |it: &Army| {
            format!("deploy({})", map(it)).into()
        }),
        NodeType::new("order", "Gives an order, with no `tick`.", |it: &ScriptedOrder| {
            format!("order({})", map(it)).into()
        }),
        NodeType::new("hurt", "Harms the event's unit.", |it: &Hurt| {
            Code::of_unit(format!("event.unit.hurt({})", map(&it.damage)))
        }),
        NodeType::new("blast", "Harms all that are near a place.", Blast::code),
        NodeType::new("change_hit", "Changes the damage of a `hitting` event.", HitChange::code),
        NodeType::new("apply_effect", "Gives units an effect.", |it: &EffectAction| {
            it.code("apply_effect")
        }),
        NodeType::new("remove_effect", "Takes an effect off units.", |it: &EffectAction| {
            it.code("remove_effect")
        }),
        NodeType::new("upgrade", "Gives a team an upgrade.", TeamUpgrade::code),
        NodeType::new("change_type", "Gives units another type.", TypeChange::code),
        NodeType::new("add_obstacle", "Adds a wall, or costly ground.", NewObstacle::code),
        NodeType::new("remove_obstacle", "Removes such an obstacle.", |it: &ObstacleName| {
            let number = obstacle_number(&it.name);
            format!("remove_obstacle({number}); {number} = ()").into()
        }),
        NodeType::new(
            "fire",
            "Applies a field once, with no `from`, `until` or `persistent`.",
            |it: &ScriptedField| Code {
                needs_structures: true,
                ..format!("fire({})", map(it)).into()
            },
        ),
        NodeType::new("win", "Ends the battle with a victory.", |it: &Winner| {
            format!("win({})", it.team).into()
        }),
        NodeType::bare("draw", "Ends it with a draw.", "draw()".to_owned().into()),
        NodeType::new("script", "Runs statements.", Snippet::code),
    ]
}
