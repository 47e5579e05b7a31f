//! Keeps units on the ground or at their altitude, and brings down units that are in the air.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use throng_ecs::{Commands, World};
use throng_tasks::Scratch;

use crate::map::Ground;
use crate::state::{Conditions, Dormancy, Elevation, Kind, Position, Resting, Roster};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    // A column that is only read is not hashed again.
    if ground.is_flat() && !is_any_airborne(world) {
        return;
    }
    let (gravity, seconds) = (roster.rules.gravity, 1.0 / roster.rate());
    let scratch = Scratch::new();
    let altitudes =
        &*scratch.slice(roster.kinds.iter().map(|kind| kind.spec.altitude.unwrap_or(0.0)));
    world
        .query::<(&Position, &Kind, &mut Elevation, &mut Conditions)>()
        .without::<Resting>()
        .par_for_each(|chunk| {
            let (positions, kinds, elevations, conditions) = chunk.slices();
            let scratch = Scratch::new();
            let floors = scratch.filled(positions.len(), 0.0);
            if let Some(heights) = &ground.heights {
                heights.at_each(positions.iter().map(|position| position.0 / ground.cell), floors);
            }
            if !elevations.iter().fold(false, |any, it| any | it.is_airborne()) {
                for ((floor, kind), elevation) in floors.iter().zip(kinds).zip(elevations) {
                    *elevation = Elevation::resting(floor + altitudes[kind.index()]);
                }
                return;
            }
            for (((floor, kind), elevation), conditions) in
                floors.iter().zip(kinds).zip(elevations).zip(conditions)
            {
                let floor = floor + altitudes[kind.index()];
                let z = elevation.z + (elevation.climb() - 0.5 * gravity * seconds) * seconds;
                if elevation.is_airborne() && z > floor {
                    *elevation = Elevation::airborne(z, elevation.climb() - gravity * seconds);
                } else {
                    *elevation = Elevation::resting(floor);
                    conditions.set(Conditions::AIRBORNE, false);
                }
            }
        });
}

fn is_any_airborne(world: &World) -> bool {
    let found = AtomicBool::new(false);
    world.query::<&Elevation>().awake().par_for_each(|chunk| {
        if chunk.slices().iter().fold(false, |any, it| any | it.is_airborne()) {
            found.store(true, Relaxed);
        }
    });
    found.into_inner()
}
