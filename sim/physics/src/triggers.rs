//! Finds the overlaps that began or ended in a step.

use throng_ecs::{Entity, World};

use crate::sort::sort_by;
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
    sort_by(&mut now, Ord::cmp);
    now.dedup();

    let before = &events.overlaps;
    for (these, those, entered) in [(&now, before, true), (before, &now, false)] {
        let changed = these.iter().filter(|pair| those.binary_search(pair).is_err());
        let event = |&[trigger, other]: &[Entity; 2]| Trigger { trigger, other, entered };
        events.triggers.extend(changed.map(event));
    }
    sort_by(&mut events.triggers, |a, b| (a.trigger, a.other).cmp(&(b.trigger, b.other)));
    events.overlaps = now;
}
