//! The scripts' first turn in a tick. They see the orders, may refuse them, and give their own.

use throng_ecs::{Commands, Entity, World};
use throng_script::{Library, Turn, Value};
use throng_sim::{Orders, Player, Time};

use super::{Compiled, PlayerOrder, ScriptOutput, one_line};
use crate::command::selector::Selector;
use crate::rules::{Area, Stance};
use crate::state::orders::{Action, Refusal, UnitOrder};
use crate::state::{AbilityId, Event, Events, Kind, Roster, StructureTarget};

pub(super) fn add_handlers(library: &mut Library) {
    library.handler("on_start", 0).handler("on_order", 1).handler("on_tick", 0);
}

pub(crate) fn run(world: &World, commands: &mut Commands) {
    let compiled = world.resource::<Compiled>();
    let mut turn = compiled.scripts.turn(world, commands);
    if world.resource::<Time>().tick() == 0 {
        turn.call("on_start", &[]);
    }
    if compiled.scripts.handles("on_order") {
        review_orders(world, &mut turn);
    }
    turn.call("on_tick", &[]);
    for PlayerOrder { player, order } in world.resource_mut::<ScriptOutput>().orders.drain(..) {
        world.resource_mut::<Orders>().give(player, &order);
    }
}

fn review_orders(world: &World, turn: &mut Turn<'_>) {
    let roster = world.resource::<Roster>();
    let mut selector = Selector::new(world, &roster);
    // No function that a script can call borrows the orders.
    world.resource_mut::<Orders>().retain(|player, order: UnitOrder| {
        let heard = describe(player, &order, world, &mut selector);
        let Some(reason) = heard.and_then(|heard| turn.call("on_order", &[heard])) else {
            return true;
        };
        let reason = Refusal::Game(one_line(&reason));
        world.resource_mut::<Events>().0.push(Event::Refused { player, reason });
        false
    });
}

/// `None` for a malformed order, so that no player can make a script fail. `carry_out_orders` then refuses the order.
fn describe(
    player: Player,
    order: &UnitOrder,
    world: &World,
    selector: &mut Selector<'_>,
) -> Option<Value> {
    let roster = world.resource::<Roster>();
    let to = |place| Area::at(place).is_valid().then(|| ("to", Value::from(place)));
    let target = |id: Entity| {
        let exists = !id.is_local() && (world.has::<Kind>(id) || world.has::<StructureTarget>(id));
        exists.then(|| ("target", Value::from(id)))
    };
    let ability = |AbilityId(number)| {
        Some(("ability", Value::from(roster.abilities.get(usize::from(number))?.as_str())))
    };
    let (action, more) = match order.action {
        Action::Move(place, _) => ("move", vec![to(place)?]),
        Action::AttackMove(place, _) => ("attack-move", vec![to(place)?]),
        Action::March(march) => {
            (if march.fights { "attack-move" } else { "move" }, vec![to(march.to)?])
        }
        Action::Regiments(count, _) => ("regiments", vec![("count", count.into())]),
        Action::Patrol(place) => ("patrol", vec![to(place)?]),
        Action::Attack(id) => ("attack", vec![target(id)?]),
        Action::Seek => ("seek", Vec::new()),
        Action::Hold => ("hold", Vec::new()),
        Action::Stop => ("stop", Vec::new()),
        Action::Group(number) => ("group", vec![("join", number.into())]),
        Action::Spawn { kind, count, at, .. } => {
            let (unit, team) = (&*roster.kinds.get(kind.index())?.name, order.units.team?.0);
            let keys = [("unit", unit.into()), ("team", team.into()), ("count", count.into())];
            ("spawn", keys.into_iter().chain([to(at)?]).collect())
        }
        Action::Stance(stance) => {
            let (word, ..) = Stance::FORM.0.iter().find(|choice| choice.1 == stance)?;
            ("stance", vec![("stance", Value::from(*word))])
        }
        Action::Use(used) => ("use", vec![ability(used)?]),
        Action::UseOn(used, id) => ("use", vec![ability(used)?, target(id)?]),
        Action::UseAt(used, place) => ("use", vec![ability(used)?, to(place)?]),
    };
    if order.units.team.is_some_and(|team| roster.player(team) != player) {
        return None;
    }
    let units = match order.action {
        Action::Spawn { .. } => Vec::new(),
        _ => selector.select(&order.units, player).ok()?,
    };
    let keys = [
        ("player", player.0.into()),
        ("action", action.into()),
        ("units", units.iter().map(|unit| unit.entity).collect()),
        ("queued", order.queued.into()),
    ];
    Some(Value::map(keys.into_iter().chain(more)))
}
