//! Corpses fall, lie and dissolve. They are local entities in a separate world, so the battle never sees them.

use std::collections::VecDeque;

use throng_ecs::{Entity, World};
use throng_render::{BatchId, Batches, Flags, Instance, Marks, Status};

use crate::playback::Playback;

/// The seconds from a death until the corpse is gone.
const LIFESPAN: f32 = 12.0;
const DISSOLVING: f32 = 2.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Corpse {
    pub batch: BatchId,
    /// The unit's last instance while alive.
    pub last: Instance,
    /// The death clip. With none, the corpse dissolves at once.
    pub die: Option<Playback>,
    /// The height of the ground under the corpse.
    pub floor: f32,
    pub tick: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Corpses {
    /// Oldest first, each with its tick.
    queue: VecDeque<(Entity, u64)>,
}

impl Corpses {
    pub fn add(&mut self, world: &mut World, corpse: Corpse) {
        self.queue.push_back((world.spawn_local((corpse,)), corpse.tick));
    }

    pub fn clear(&mut self, world: &mut World) {
        self.remove(world, |_| true);
    }

    pub fn fill(
        &mut self,
        world: &mut World,
        batches: &mut Batches,
        tick: u64,
        rate: f32,
        gravity: f32,
    ) {
        self.remove(world, |died| (tick - died) as f32 >= LIFESPAN * rate);
        batches.fill::<&Corpse>(
            &mut world.query_local(),
            #[inline(always)]
            |_, corpse, before| {
                let ticks = (tick - corpse.tick) as u32;
                let seconds = ticks as f32 / rate;
                let start = corpse.die.map_or(0.0, |_| LIFESPAN - DISSOLVING);
                let gone = (seconds - start) / DISSOLVING;
                let (mut now, place) = (corpse.last, corpse.last.pose.position());
                let height = (place.z - 0.5 * gravity * seconds * seconds).max(corpse.floor);
                now.pose = now.pose.moved_to(place.with_z(height));
                let last = before.unwrap_or(&corpse.last).animation;
                let still = || last.then(last.frames()[0]);
                now.animation =
                    corpse.die.map_or_else(still, |it| it.play(Some(last), it.once(ticks)));
                // Any dissolve above 0 tells a shader that the unit is dead.
                let dissolve = ((gone * f32::from(Marks::MOST)) as u16).max(1);
                now.marks = Marks::new(now.marks.team(), dissolve, Flags::NONE);
                (now.status, now.health) = (Status::default(), 0.0);
                (gone < 1.0).then_some((corpse.batch, now))
            },
        );
    }

    fn remove(&mut self, world: &mut World, is_over: impl Fn(u64) -> bool) {
        while let Some((entity, _)) = self.queue.pop_front_if(|&mut (_, died)| is_over(died)) {
            world.despawn(entity).expect("only this removes a corpse");
        }
    }
}
