//! Units with a target close in on it, then aim, wind up, hit, recover and cool down.
//!
//! `body.rs` steers a unit and times the weapon in its hands, and `turret.rs` does so for each turret. Both end a
//! wind-up through `release.rs`, in parallel. `deliver.rs` then queues the results, on one thread.

mod body;
mod deliver;
mod pace;
mod release;
mod turret;

use throng_ecs::{Commands, Lookup, World};

use crate::combat::aiming::Aiming;
use crate::combat::find_targets::SearchClock;
use crate::combat::tally_shots::Incoming;
use crate::map::{FogOfWar, Ground, UnitGrid};
use crate::state::{Health, Roster, Squads, TaskOutputs, UnitLookup, VelocityLookup};

/// A unit faces its target when the cosine of the angle between is at least this: 8 degrees.
const FACING_COSINE: f32 = 0.99;

/// All that an attack reads.
struct AttackContext<'a> {
    aiming: Aiming<'a>,
    fog: &'a FogOfWar,
    squads: &'a Squads,
    incoming: &'a Incoming,
    units: UnitLookup<'a>,
    healths: Lookup<'a, &'static Health>,
    clock: SearchClock,
    /// Of any unit that is awake, in metres a tick.
    greatest_speed: f32,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let roster = world.resource::<Roster>();
    let (clock, outputs) = (SearchClock::new(world, &roster), TaskOutputs::of(world));
    let releases = {
        let (ground, fog) = (world.resource::<Ground>(), world.resource::<FogOfWar>());
        let context = AttackContext {
            aiming: Aiming {
                roster: &roster,
                ground: &ground,
                velocities: VelocityLookup::new(world, &roster),
            },
            fog: &fog,
            squads: &world.resource(),
            incoming: &world.resource(),
            units: UnitLookup::new(world, &roster),
            healths: world.lookup(),
            clock,
            greatest_speed: world.resource::<UnitGrid>().awake.greatest_speed(),
        };
        [
            body::advance_all(world, &context, &outputs),
            turret::advance_all(world, &context, &outputs),
        ]
    };
    deliver::deliver(releases.into_iter().flatten().copied().flatten(), world, &roster, clock);
}
