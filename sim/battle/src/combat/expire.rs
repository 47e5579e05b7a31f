//! Kills units that have outlived their lifespan, are below the kill height, or were left with no health by a game's
//! own code.

use throng_ecs::{Commands, Entity, World};
use throng_sim::Time;

use crate::state::{Born, Casualties, Cause, Elevation, Health, Kind, Profile, Roster, Team};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    let mut casualties = world.resource_mut::<Casualties>();
    let mut dead = Vec::new();
    world.query::<(Entity, &Health)>().with::<Born>().par_emit(&mut dead, |chunk, dead| {
        let (entities, healths) = chunk.slices();
        // This loop is vectorised, and nearly always finds nothing.
        for (entities, healths) in entities.chunks(64).zip(healths.chunks(64)) {
            if healths.iter().fold(false, |any, health| any | (health.0 <= 0.0)) {
                let rows = entities.iter().zip(healths).filter(|(_, health)| health.0 <= 0.0);
                dead.extend(rows.map(|(&entity, _)| entity));
            }
        }
    });
    dead.into_iter().for_each(|entity| casualties.add(entity, Cause::Damage(None)));
    if roster.rules.kill_height.is_none() && !roster.any(|unit| unit.lifespan.is_some()) {
        return;
    }
    let floor = roster.rules.kill_height.unwrap_or(f32::NEG_INFINITY);
    let spans = roster.rows().map(|row| row.spec.lifespan.map_or(u64::MAX, |it| roster.ticks(it)));
    let (spans, mut expired): (Vec<u64>, _) = (spans.collect(), Vec::new());
    world.query::<(Entity, &Kind, &Team, &Profile, &Born, &Elevation)>().par_emit(
        &mut expired,
        |chunk, expired| {
            for (entity, &kind, &team, &profile, born, elevation) in chunk {
                if elevation.z < floor {
                    expired.push((entity, Cause::Depth));
                } else if (tick + 1).saturating_sub(born.0)
                    >= spans[usize::from(roster.row_number(kind, team, profile))]
                {
                    expired.push((entity, Cause::Age));
                }
            }
        },
    );
    expired.into_iter().for_each(|(entity, cause)| casualties.add(entity, cause));
}
