//! Gives the scenario's own orders, as if each team's player had.

use throng_ecs::{Commands, Entity, World};
use throng_math::Vec2;
use throng_sim::{Orders, Player, Time};

use crate::command::controller::View;
use crate::map::FogOfWar;
use crate::rules::{ScriptedOrder, Verb};
use crate::state::orders::{Action, Selection, UnitOrder};
use crate::state::{Roster, Team};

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
    let action = action(timed, &roster, &View::new(world, &roster, &fog, team));
    let units = timed.group.map(Selection::group).or(timed.region.map(Selection::region));
    let units =
        Selection { label: timed.only.clone(), ..units.unwrap_or_else(Selection::all).of(team) };
    (roster.player(team), UnitOrder { units, action, queued: timed.queued })
}

/// The scenario's reader has checked that each action has the keys that it needs.
fn action(timed: &ScriptedOrder, roster: &Roster, view: &View<'_>) -> Action {
    let to = timed.to.unwrap_or_default();
    match timed.action {
        Verb::Move => Action::Move(to, timed.formation),
        Verb::AttackMove => Action::AttackMove(to, timed.formation),
        Verb::Attack => Action::Attack(enemy_nearest(to, view)),
        Verb::Seek => Action::Seek,
        Verb::Hold => Action::Hold,
        Verb::Stop => Action::Stop,
        Verb::Patrol => Action::Patrol(to),
        Verb::Group => Action::Group(timed.join.unwrap_or(0)),
        Verb::Spawn => {
            let kind = timed.unit.as_ref().and_then(|name| roster.kind(name)).unwrap_or_default();
            Action::Spawn { kind, count: timed.count, at: to, group: timed.join }
        }
    }
}

fn enemy_nearest(point: Vec2, view: &View<'_>) -> Entity {
    let mut best = (Entity::NONE, f32::INFINITY);
    view.for_each_unit(|unit| {
        if view.is_enemy(unit.team) && unit.position.distance(point) < best.1 {
            best = (unit.id, unit.position.distance(point));
        }
    });
    best.0
}
