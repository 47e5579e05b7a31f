//! Wakes entities by name, now or later.

use crate::Entity;

/// A resource that holds signals until they are due and taken.
///
/// A processor that waits for a signal walks only the entities that it woke, and costs nothing
/// while all sleep. `throng-sim` adds this resource and advances it after each tick.
///
/// ```
/// # use throng_ecs::{Signals, World};
/// let mut world = World::new();
/// let bombs: Vec<_> = world.spawn_batch([(false,); 3]).collect();
/// let mut signals = Signals::default();
/// signals.raise("explode", [bombs[1]], 1);
///
/// assert!(signals.take("explode").is_empty());
/// signals.advance();
/// let woken = signals.take("explode");
/// world.query::<&mut bool>().only(&woken).iter().for_each(|exploded| *exploded = true);
/// assert!(*world.get::<bool>(bombs[1]).unwrap());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "derive",
    derive(crate::Encode, crate::Resource),
    channel(sim, name = "ecs::Signals")
)]
pub struct Signals {
    now: u64,
    /// By name, and then by when they are due.
    waiting: Vec<Raised>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "derive", derive(crate::Encode))]
struct Raised {
    name: String,
    due: u64,
    entities: Vec<Entity>,
}

impl Signals {
    /// Wakes these entities after `delay` ticks; with 0, at the next [`take`](Self::take).
    pub fn raise(&mut self, name: &str, entities: impl IntoIterator<Item = Entity>, delay: u64) {
        let due = self.now.saturating_add(delay);
        let found = self.waiting.binary_search_by_key(&(name, due), |it| (&it.name, it.due));
        let at = found.unwrap_or_else(|at| {
            self.waiting.insert(at, Raised { name: name.to_owned(), due, entities: Vec::new() });
            at
        });
        self.waiting[at].entities.extend(entities);
    }

    /// The entities for which this signal is due, each once, sorted by id. Some may have been despawned since.
    #[inline]
    pub fn take(&mut self, name: &str) -> Vec<Entity> {
        let first = self.waiting.partition_point(|it| *it.name < *name);
        let is_due = |it: &&Raised| it.name == name && it.due <= self.now;
        let due = self.waiting[first..].iter().take_while(is_due).count();
        let mut woken: Vec<_> =
            self.waiting.drain(first..first + due).flat_map(|it| it.entities).collect();
        woken.sort_unstable();
        woken.dedup();
        woken
    }

    /// Counts one tick.
    pub fn advance(&mut self) {
        self.now = self.now.saturating_add(1);
    }
}
