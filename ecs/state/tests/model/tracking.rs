//! Change trackers and event queues, which must both go back with a restore if they are in the world.

use std::collections::BTreeMap;
use std::fmt::Debug;

use throng_ecs::{ChangeTracker, Entity, Events, World};

use crate::naive::{Model, Record};
use crate::types::*;

pub const COUNT: u8 = 4;

/// How many deliveries an event can be read for.
const LIFETIME: u32 = 2;

pub fn apply(world: &mut World, model: &mut Model, operation: u8, _: [Entity; 2], n: u8) {
    match operation {
        0 | 1 => {
            let now = values(model, |it| it.small.map(Small));
            let seen = model.tracked.iter().map(|(&id, &n)| (id, Small(n))).collect();
            compare(&mut world.resource_mut::<Tracked>().0, world, &seen, &now);
            model.tracked = now.into_iter().map(|(id, small)| (id, small.0)).collect();
        }
        2 => {
            let shouts = |small: u8| small % 8 == n % 8;
            let mut query = world.query::<(Entity, &Small)>();
            query.par_emit(&mut *world.resource_mut::<Events<Shout>>(), |chunk, events| {
                events.extend(
                    chunk.into_iter().filter(|it| shouts(it.1.0)).map(|it| Shout(it.0, text(n))),
                );
            });
            let senders = query
                .iter()
                .map(|it| it.0)
                .filter(|id| model.records[id].small.is_some_and(shouts));
            model.shouts.extend(senders.map(|id| (0, id, text(n))));
        }
        _ => {
            world.deliver_events(LIFETIME);
            model.shouts.iter_mut().for_each(|it| it.0 += 1);
            model.shouts.retain(|it| it.0 <= LIFETIME);
        }
    }
    let readable = model.shouts.iter().filter(|it| it.0 > 0).map(|it| Shout(it.1, it.2.clone()));
    assert_eq!(world.resource::<Events<Shout>>().read(), Vec::from_iter(readable));
}

/// Trackers that are kept outside the world, each with what it last saw.
#[derive(Default)]
pub struct Trackers {
    small: (ChangeTracker<Small>, BTreeMap<Entity, Small>),
    name: (ChangeTracker<Name>, BTreeMap<Entity, Name>),
    ping: (ChangeTracker<Ping>, BTreeMap<Entity, Ping>),
    note: (ChangeTracker<Note>, BTreeMap<Entity, Note>),
}

impl Trackers {
    /// Updates one that is often behind.
    pub fn check_rarely(&mut self, world: &World, model: &Model) {
        update(&mut self.name, world, values(model, |it| it.name.clone().map(Name)));
    }

    pub fn check(&mut self, world: &World, model: &Model) {
        update(&mut self.small, world, values(model, |it| it.small.map(Small)));
        update(&mut self.ping, world, values(model, |it| it.ping.map(Ping)));
        update(&mut self.note, world, values(model, |it| it.note.map(Note)));
    }
}

trait Value: Clone + Debug + PartialEq + Send + Sync + 'static {}

impl<T: Clone + Debug + PartialEq + Send + Sync + 'static> Value for T {}

fn values<T>(model: &Model, value: impl Fn(&Record) -> Option<T>) -> BTreeMap<Entity, T> {
    let simulated = model.records.iter().filter(|(id, _)| !id.is_local());
    simulated.filter_map(|(&id, record)| Some((id, value(record)?))).collect()
}

fn update<T: Value>(
    kept: &mut (ChangeTracker<T>, BTreeMap<Entity, T>),
    world: &World,
    now: BTreeMap<Entity, T>,
) {
    compare(&mut kept.0, world, &kept.1, &now);
    kept.1 = now;
}

fn compare<T: Value>(
    tracker: &mut ChangeTracker<T>,
    world: &World,
    seen: &BTreeMap<Entity, T>,
    now: &BTreeMap<Entity, T>,
) {
    let changes = tracker.update(world);
    let differing = seen
        .iter()
        .filter(|(id, old)| now.get(id) != Some(old))
        .map(|(&id, old)| (id, old.clone()));
    let (changed, removed): (Vec<_>, Vec<_>) = differing.partition(|(id, _)| now.contains_key(id));
    assert_eq!(
        changes.added,
        Vec::from_iter(now.keys().copied().filter(|id| !seen.contains_key(id)))
    );
    assert_eq!((changes.changed, changes.removed), (changed, removed));
}
