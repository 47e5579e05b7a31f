//! The scripts' second turn in a tick. They get the tick's events, while dead units still exist.

use throng_ecs::{Commands, World};
use throng_script::{Library, Value};

use super::Compiled;
use crate::state::{Cause, Event, Events, Identity, Roster};

/// In the order of [`handler_of`].
const HANDLERS: [&str; 9] = [
    "on_spawned",
    "on_attacked",
    "on_hit",
    "on_died",
    "on_impact",
    "on_collected",
    "on_wave",
    "on_arrived",
    "on_refused",
];

pub(super) fn add_handlers(library: &mut Library) {
    HANDLERS.into_iter().for_each(|name| _ = library.handler(name, 1));
}

pub(crate) fn run(world: &World, commands: &mut Commands) {
    let (compiled, roster) = (world.resource::<Compiled>(), world.resource::<Roster>());
    let is_handled = HANDLERS.map(|name| compiled.scripts.handles(name));
    let (mut turn, count) =
        (compiled.scripts.turn(world, commands), world.resource::<Events>().0.len());
    for at in 0..count {
        // A handler may add to the events, so they are not borrowed while it runs.
        let heard = {
            let event = &world.resource::<Events>().0[at];
            let handler = handler_of(event).filter(|&handler| is_handled[handler]);
            handler.map(|handler| (HANDLERS[handler], describe(event, &roster)))
        };
        if let Some((handler, event)) = heard {
            turn.call(handler, &[event]);
        }
    }
}

fn handler_of(event: &Event) -> Option<usize> {
    Some(match event {
        Event::Spawned { .. } => 0,
        Event::Attacked { .. } => 1,
        Event::Hit { .. } => 2,
        Event::Died { .. } => 3,
        Event::Impact { .. } => 4,
        Event::Collected { .. } => 5,
        Event::Wave { .. } => 6,
        Event::Arrived { .. } => 7,
        Event::Refused { .. } => 8,
        Event::Said { .. } => return None,
    })
}

pub(super) fn describe(event: &Event, roster: &Roster) -> Value {
    let about = |unit: &Identity, more: &[(&str, Value)]| {
        let kind = roster[unit.kind].name.as_str().into();
        let own = [("unit", unit.entity.into()), ("kind", kind), ("team", unit.team.0.into())];
        Value::map(own.into_iter().chain(more.iter().cloned()))
    };
    let dealer = |by: Option<Identity>| ("by", by.map(|by| about(&by, &[])).into());
    match event {
        Event::Spawned { unit } => about(unit, &[]),
        Event::Attacked { unit, target } => about(unit, &[("target", (*target).into())]),
        Event::Hit { unit, by, damage, critical, .. } => about(
            unit,
            &[dealer(*by), ("damage", (*damage).into()), ("critical", (*critical).into())],
        ),
        Event::Died { unit, position, cause } => {
            let (cause, by) = match *cause {
                Cause::Damage(by) => ("damage", by),
                Cause::Suicide => ("suicide", None),
                Cause::Age => ("age", None),
                Cause::Depth => ("depth", None),
            };
            about(unit, &[dealer(by), ("at", position.truncate().into()), ("cause", cause.into())])
        }
        Event::Impact { kind, position, .. } => {
            Value::map([("kind", kind.as_str().into()), ("at", position.truncate().into())])
        }
        Event::Collected { unit, item, count } => {
            about(unit, &[("item", item.as_str().into()), ("count", (*count).into())])
        }
        Event::Wave { army, number } => {
            Value::map([("army", (*army).into()), ("number", (*number as i64).into())])
        }
        Event::Arrived { team, kind, to } => {
            let kind = roster[*kind].name.as_str().into();
            Value::map([("team", team.0.into()), ("kind", kind), ("to", (*to).into())])
        }
        Event::Refused { player, reason } => {
            Value::map([("player", player.0.into()), ("reason", reason.to_string().into())])
        }
        Event::Said { .. } => Value::Nothing,
    }
}
