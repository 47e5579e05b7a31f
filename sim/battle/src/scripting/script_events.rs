//! The scripts' last turn in a tick. They get the tick's events, while dead units still exist.

use throng_ecs::{Commands, World};
use throng_script::Library;

use super::Compiled;
use super::event_maps::describe;
use crate::state::{Event, Events, Roster};

/// In the order of [`handler_of`].
const HANDLERS: [&str; 12] = [
    "on_spawned",
    "on_attacked",
    "on_hit",
    "on_died",
    "on_impact",
    "on_collected",
    "on_wave",
    "on_arrived",
    "on_refused",
    "on_used",
    "on_deployed",
    "on_morale",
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
        Event::Used { .. } => 9,
        Event::Deployed { .. } => 10,
        Event::Morale { .. } => 11,
        Event::Said { .. } => return None,
    })
}
