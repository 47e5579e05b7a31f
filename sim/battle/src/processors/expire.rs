//! Kills units that have outlived their lifespan, or are below the kill height.

use throng_ecs::{Commands, Entity, World};
use throng_sim::Time;

use super::bury::Casualties;
use super::fall::Elevation;
use crate::events::Cause;
use crate::roster::Roster;
use crate::unit::{Born, Kind};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    if roster.rules.kill_height.is_none() && !roster.any(|unit| unit.lifespan.is_some()) {
        return;
    }
    let floor = roster.rules.kill_height.unwrap_or(f32::NEG_INFINITY);
    let spans =
        roster.kinds.iter().map(|kind| kind.spec.lifespan.map_or(u64::MAX, |it| roster.ticks(it)));
    let (spans, mut doomed): (Vec<u64>, _) = (spans.collect(), Vec::new());
    world.query::<(Entity, &Kind, &Born, &Elevation)>().par_emit(&mut doomed, |chunk, doomed| {
        for (entity, kind, born, elevation) in chunk {
            if elevation.z < floor {
                doomed.push((entity, Cause::Depth));
            } else if (tick + 1).saturating_sub(born.0) >= spans[usize::from(kind.0)] {
                doomed.push((entity, Cause::Age));
            }
        }
    });
    let mut casualties = world.resource_mut::<Casualties>();
    doomed.into_iter().for_each(|(entity, cause)| casualties.add(entity, cause));
}
