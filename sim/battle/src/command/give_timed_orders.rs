//! Gives the scenario's own orders, as if each team's player had.

use throng_ecs::{Commands, Entity, World};
use throng_math::Vec2;
use throng_sim::{Orders, Player, Time};

use crate::command::controller::View;
use crate::map::FogOfWar;
use crate::rules::{AbilityTarget, ScriptedOrder, Stance, Verb, direction_of};
use crate::state::orders::{Action, MarchOrder, Selection, UnitOrder};
use crate::state::{Arrangement, Roster, Team, UnitLookup, UnitReport, Victim};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    for timed in roster.rules.orders.iter().filter(|timed| timed.tick == tick) {
        let (player, order) = order_of(timed, world);
        world.resource_mut::<Orders>().give(player, &order);
    }
}

pub(crate) fn order_of(timed: &ScriptedOrder, world: &World) -> (Player, UnitOrder) {
    let (roster, fog) = (world.resource::<Roster>(), world.resource::<FogOfWar>());
    let team = Team(timed.team);
    let action = action(timed, world, &roster, &View::new(world, &roster, &fog, team));
    let units = timed.group.map(Selection::group).or(timed.region.map(Selection::region));
    let units =
        Selection { label: timed.only.clone(), ..units.unwrap_or_else(Selection::all).of(team) };
    (roster.player(team), UnitOrder { units, action, queued: timed.queued })
}

/// The scenario's reader has checked that each action has the keys that it needs.
fn action(timed: &ScriptedOrder, world: &World, roster: &Roster, view: &View<'_>) -> Action {
    let (to, shape) =
        (timed.to.unwrap_or_default(), timed.shape.as_ref().and_then(|name| roster.shape(name)));
    let is_detailed = shape.is_some() || timed.facing.or(timed.width).is_some() || timed.own_pace;
    match timed.action {
        Verb::Move | Verb::AttackMove if is_detailed => Action::March(MarchOrder {
            to,
            arrangement: Arrangement { formation: timed.formation, shape, width: timed.width },
            facing: timed.facing.map(direction_of),
            fights: timed.action == Verb::AttackMove,
            own_pace: timed.own_pace,
        }),
        Verb::Regiments => {
            Action::Regiments(timed.count.try_into().unwrap_or(u16::MAX), timed.formation)
        }
        Verb::Move => Action::Move(to, timed.formation),
        Verb::AttackMove => Action::AttackMove(to, timed.formation),
        Verb::Attack => {
            let structures = UnitLookup::new(world, roster).all_structures(world);
            Action::Attack(nearest(to, view, &structures, |unit| view.is_enemy(unit.team)))
        }
        Verb::Seek => Action::Seek,
        Verb::Hold => Action::Hold,
        Verb::Stop => Action::Stop,
        Verb::Patrol => Action::Patrol(to),
        Verb::Group => Action::Group(timed.join.unwrap_or(0)),
        Verb::Stance => Action::Stance(timed.stance.unwrap_or(Stance::Aggressive)),
        Verb::Use => use_ability(timed, roster, view),
        Verb::Spawn => {
            let kind = timed.unit.as_ref().and_then(|name| roster.kind(name)).unwrap_or_default();
            Action::Spawn { kind, count: timed.count, at: to, group: timed.join }
        }
    }
}

/// Types may have different abilities of one name. That of the first type that the order is for says what `to` means.
fn use_ability(timed: &ScriptedOrder, roster: &Roster, view: &View<'_>) -> Action {
    let id = timed.ability.as_ref().and_then(|name| roster.ability(name)).unwrap_or_default();
    let kinds =
        roster.kinds.iter().filter(|kind| timed.only.as_ref().is_none_or(|only| kind.is(only)));
    let ability =
        kinds.flat_map(|kind| &kind.abilities).find(|&&(own, _)| own == id).map(|(_, it)| it);
    match ability.zip(timed.to) {
        Some((ability, to)) if ability.target == AbilityTarget::Point => Action::UseAt(id, to),
        Some((ability, to)) if ability.target != AbilityTarget::Itself => {
            let is_fit = |unit: &UnitReport<'_>| {
                roster.kind(unit.kind).is_some_and(|kind| {
                    roster[kind].is_target_of(ability, !view.is_enemy(unit.team))
                })
            };
            Action::UseOn(id, nearest(to, view, &[], is_fit))
        }
        _ => Action::Use(id),
    }
}

/// Of the visible units that pass a test and the visible enemy structures, the one that is nearest to a point.
fn nearest(
    point: Vec2,
    view: &View<'_>,
    structures: &[Victim<'_>],
    passes: impl Fn(&UnitReport<'_>) -> bool,
) -> Entity {
    let mut best = (Entity::NONE, f32::INFINITY);
    let mut offer = |entity, position: Vec2| {
        if position.distance(point) < best.1 {
            best = (entity, position.distance(point));
        }
    };
    view.for_each_unit(|unit| {
        if passes(&unit) {
            offer(unit.id, unit.position);
        }
    });
    for Victim { entity, team, body, .. } in structures {
        if view.is_enemy(*team) && view.sees(*team, body.position(), body.radius) {
            offer(*entity, body.position());
        }
    }
    best.0
}
