//! Starts and ends the scenario's fields on time.

use throng_ecs::{Commands, Encode, Resource, World};
use throng_physics::destruction::{DestructionQueue, FieldId};
use throng_sim::Time;

use crate::map::Ground;
use crate::rules::field_effect::effect;
use crate::state::Roster;

/// The resource that lists the scenario's fields that act now and are set to end.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::PersistentFields")]
pub(super) struct Persistent(Vec<Running>);

#[derive(Debug, Encode)]
struct Running {
    id: FieldId,
    until: u64,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    let mut queue = world.resource_mut::<DestructionQueue>();
    let running = &mut world.resource_mut::<Persistent>().0;
    for field in roster.rules.fields.iter().filter(|field| roster.ticks(field.from) == tick) {
        let origin = field.at.extend(world.resource::<Ground>().height_at(field.at));
        // The graph was checked on load, and only a game's own fields can have filled the queue.
        let Ok(effect) = effect(&field.target, &field.field, origin) else { continue };
        if field.persistent {
            let started = queue.add_persistent(effect).ok().zip(field.until);
            running.extend(started.map(|(id, until)| Running { id, until: roster.ticks(until) }));
        } else {
            _ = queue.apply(effect);
        }
    }
    for ended in running.extract_if(.., |field| field.until <= tick) {
        queue.remove_persistent(ended.id);
    }
}
