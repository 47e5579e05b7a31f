//! Finds the overlaps that began or ended in a step.

use throng_ecs::{Entity, World};

use crate::{CollisionWorld, PhysicsEvents, Trigger};

/// Overlaps come from queries and not from the solver, so that they also hold between bodies that
/// it never pairs, such as a static and a kinematic one.
pub fn update(world: &World, triggers: &[Entity], events: &mut PhysicsEvents) {
    let mut now = Vec::new();
    if !triggers.is_empty() {
        let collision = CollisionWorld::of(world);
        for &trigger in triggers {
            collision.overlapping(trigger, |other| now.push([trigger, other]));
        }
    }
    now.sort();
    now.dedup();

    for (these, those, entered) in [(&now, &events.overlaps, true), (&events.overlaps, &now, false)]
    {
        let changed = these.iter().filter(|pair| those.binary_search(pair).is_err());
        events.triggers.extend(changed.map(|&[trigger, other]| Trigger {
            trigger,
            other,
            entered,
        }));
    }
    events.triggers.sort_by_key(|it| (it.trigger, it.other));
    events.overlaps = now;
}
