//! Queues the spawns of each wave that is due in this tick.

use throng_ecs::{Commands, World};
use throng_sim::Time;

use crate::state::{Deployment, Event, Events, Roster, Spawns};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    for (army, index) in roster.rules.armies.iter().zip(0..) {
        let number = army.timetable(&roster.rules).and_then(|waves| waves.number_at(tick));
        let Some((waves, number)) = army.waves.zip(number) else { continue };
        let count = (f64::from(army.count) * (1.0 + f64::from(waves.growth) * number as f64))
            .round() as u32;
        world
            .resource_mut::<Spawns>()
            .musters
            .push(Deployment { count, ..Deployment::of(army, &roster) });
        world.resource_mut::<Events>().0.push(Event::Wave { army: index, number });
    }
}
