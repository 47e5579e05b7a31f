//! Sends the armies that come in waves.

use throng_ecs::{Commands, World};
use throng_sim::Time;

use super::spawn::{Muster, Spawns};
use crate::events::{Event, Events};
use crate::roster::Roster;
use crate::rules::Waves;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    for (army, position) in roster.rules.armies.iter().zip(0..) {
        let Some(waves) = army.waves.filter(|waves| tick <= last_tick(waves, &roster)) else {
            continue;
        };
        let (since, every) =
            (tick.checked_sub(roster.ticks(waves.start)), roster.ticks(waves.every).max(1));
        let Some(number) =
            since.filter(|since| since.is_multiple_of(every)).map(|since| since / every)
        else {
            continue;
        };
        let count = (f64::from(army.count) * (1.0 + f64::from(waves.growth) * number as f64))
            .round() as u32;
        world.resource_mut::<Spawns>().musters.push(Muster { count, ..Muster::of(army, &roster) });
        world.resource_mut::<Events>().0.push(Event::Wave { army: position, number });
    }
}

/// The tick of an army's last wave.
pub(crate) fn last_tick(waves: &Waves, roster: &Roster) -> u64 {
    let more = u64::from(waves.times).checked_sub(1);
    more.map_or(u64::MAX, |more| {
        roster.ticks(waves.start) + more * roster.ticks(waves.every).max(1)
    })
}
