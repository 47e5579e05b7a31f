//! The fragments that say what a unit is. Those that one processor keeps up are in its file.

use throng_ecs::{Bundle, Fragment, Template};
use throng_math::Vec2;

use crate::processors::attack::Cooldown;
use crate::processors::find_targets::Target;
use crate::processors::move_units::{Facing, Heading, Stride};
use crate::rules::{Goal, Rules};

/// The centre of a unit, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Position")]
pub struct Position(pub Vec2);

/// The damage that a unit can still take. It dies when a hit leaves it with none.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Health")]
pub struct Health(pub f32);

/// A unit's side. All other teams are its enemies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Fragment)]
#[channel(sim, name = "battle::Team")]
pub struct Team(pub u8);

/// A position in [`Rules::kinds`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Kind")]
pub(crate) struct Kind(pub u16);

/// A position in [`Rules::armies`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Army")]
pub(crate) struct Army(pub u16);

/// The fragments of every unit, with the values of one at rest.
pub(crate) fn template() -> Template {
    let mut unit = Template::new();
    unit.with(Position(Vec2::ZERO)).with(Health(1.0)).with(Team(0)).with(Kind(0)).with(Army(0));
    unit.with(Target::NONE).with(Cooldown::READY).with(Heading::STAND).with(Stride::default());
    unit.with(Facing(Vec2::X));
    unit
}

/// What sets a fresh unit of an army apart from the template.
pub(crate) fn recruit(rules: &Rules, army: Army, position: Vec2) -> impl Bundle + use<> {
    let (kind, team) = (rules[army].kind, rules[army].team);
    // An army that had to turn about first would be at a disadvantage.
    let facing = match rules[army].goal {
        Goal::Point(goal) => (goal - position).normalize_or(Vec2::Y),
        Goal::Hold | Goal::Enemy => Vec2::Y,
    };
    (Position(position), Health(rules[kind].health), team, kind, army, Facing(facing))
}
