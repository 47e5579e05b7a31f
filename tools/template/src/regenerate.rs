//! Wounds that close by themselves.

use throng_battle::Health;
use throng_ecs::{Commands, Fragment, World};
use throng_math::min;
use throng_sim::Time;

/// A scenario gives this to a unit type. The `sim` channel puts it in the hash and in saves.
#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
#[repr(C)]
struct Regeneration {
    /// Health in a second.
    rate: f32,
    /// It heals no further than this.
    limit: f32,
}

pub fn run(world: &World, _: &mut Commands) {
    let seconds = world.resource::<Time>().seconds_per_tick();
    for (health, regeneration) in &mut world.query::<(&mut Health, &Regeneration)>() {
        // The dead keep their rows until the tick ends.
        if health.0 > 0.0 && health.0 < regeneration.limit {
            health.0 = min(health.0 + regeneration.rate * seconds, regeneration.limit);
        }
    }
}
