//! Typed queues of events.
//!
//! A queue is one list, oldest first. The events at its front have been delivered and can be read; the rest wait for
//! the next delivery. Each delivered event counts the deliveries that it has left. The counts are at least 1 and never
//! fall along the list, so the events that expire are always at the front.
//!
//! A reader keeps no cursor. If a tick has N deliveries and an event lives for N, it is readable once at each place in
//! the tick. So reading changes nothing, and the queue is all the state that there is to hash and save.

use std::num::NonZeroU32;

use crate::{Encode, Sink, TypeBuilder, TypeIndex, World};

/// A type that can be sent through an [`Events`] queue. Only `#[derive(Event)]` implements it.
#[diagnostic::on_unimplemented(note = "add `#[derive(Event)]` to it")]
pub trait Event: Send + Sync + 'static {
    /// Whether it is in the `local` channel.
    #[doc(hidden)]
    const IS_LOCAL: bool;
}

/// The resource that holds the events of one type, in the order in which they were sent.
///
/// An event can be read after the next [delivery](World::deliver_events). The runner of `throng-sim` delivers after
/// each stage, and keeps an event for one tick from then. So each processor that reads once in a tick sees each event
/// once: in the same tick if its stage is later than the sender's, and otherwise in the next.
///
/// A queue of `sim` events is hashed and saved. It is a [`Sink`], so `par_emit` can send to it in iteration order.
///
/// ```
/// use throng_ecs::{Encode, Entity, Event, Events, World};
///
/// #[derive(Debug, PartialEq, Encode, Event)]
/// #[channel(sim)]
/// struct Died(Entity);
///
/// let mut world = World::new();
/// world.insert_resource(Events::<Died>::default());
/// let units: Vec<_> = world.spawn_batch([(3_i32,), (0,)]).collect();
///
/// world.query::<(Entity, &i32)>().par_emit(&mut *world.resource_mut::<Events<Died>>(), |chunk, died| {
///     died.extend(chunk.into_iter().filter(|(_, health)| **health <= 0).map(|(unit, _)| Died(unit)));
/// });
/// world.deliver_events(1);
/// assert_eq!(world.resource::<Events<Died>>().read(), [Died(units[1])]);
/// world.deliver_events(1);
/// assert_eq!(world.resource::<Events<Died>>().read(), []);
/// ```
#[derive(Clone, Debug)]
pub struct Events<E: Event> {
    events: Vec<E>,
    /// One count for each delivered event.
    deliveries_left: Vec<u32>,
}

impl<E: Event> Events<E> {
    /// Adds an event, which waits for the next delivery.
    pub fn send(&mut self, event: E) {
        self.events.push(event);
    }

    /// The events that have been delivered and have not expired, oldest first.
    pub fn read(&self) -> &[E] {
        &self.events[..self.deliveries_left.len()]
    }

    fn deliver(&mut self, lifetime: NonZeroU32) {
        let expired = count_delivery(&mut self.deliveries_left, self.events.len(), lifetime);
        self.events.drain(..expired);
    }
}

/// Brings the counts of a queue with `len` events past one delivery, and says how many events expire.
fn count_delivery(deliveries_left: &mut Vec<u32>, len: usize, lifetime: NonZeroU32) -> usize {
    let expired = deliveries_left.partition_point(|&left| left == 1);
    deliveries_left.drain(..expired);
    for left in deliveries_left.iter_mut() {
        *left = (*left - 1).min(lifetime.get());
    }
    deliveries_left.resize(len - expired, lifetime.get());
    expired
}

impl<E: Event> Default for Events<E> {
    fn default() -> Self {
        Self { events: Vec::new(), deliveries_left: Vec::new() }
    }
}

/// Sends each event.
impl<E: Event> Extend<E> for Events<E> {
    fn extend<I: IntoIterator<Item = E>>(&mut self, events: I) {
        self.events.extend(events);
    }
}

impl<E: Event> Sink for Events<E> {
    fn merge(&mut self, mut later: Self) {
        self.events.append(&mut later.events);
    }
}

/// A count, and then each event after the deliveries that it has left, or after 0 if it waits. So even an event with
/// no fields takes some bytes, and a false count runs out of input.
impl<E: Event + Encode> Encode for Events<E> {
    fn encode(&self, output: &mut Vec<u8>) {
        (self.events.len() as u64).encode(output);
        for (at, event) in self.events.iter().enumerate() {
            self.deliveries_left.get(at).unwrap_or(&0).encode(output);
            event.encode(output);
        }
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        let mut queue = Self::default();
        for _ in 0..u64::decode(input)? {
            let left = u32::decode(input)?;
            if left > 0 {
                let none_waits = queue.deliveries_left.len() == queue.events.len();
                if !none_waits || queue.deliveries_left.last() > Some(&left) {
                    return None;
                }
                queue.deliveries_left.push(left);
            }
            queue.events.push(E::decode(input)?);
        }
        Some(queue)
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        Vec::<Queued<E>>::describe_encoding(types)
    }
}

/// One event as a queue encodes it.
#[derive(Encode)]
struct Queued<E> {
    deliveries_left: u32,
    event: E,
}

/// An entry in the program's list of event types. The derive adds it, so a queue is delivered however it came into
/// the world, also by a restore.
#[derive(Debug)]
pub struct EventType {
    is_local: bool,
    /// Returns whether the world has a queue of this type with any event in it.
    deliver: fn(&World, NonZeroU32) -> bool,
}

inventory::collect!(EventType);

impl EventType {
    /// The entry of one type.
    pub const fn of<E: Event>() -> Self {
        Self {
            is_local: E::IS_LOCAL,
            deliver: |world, lifetime| {
                let has_events = world.has_resource::<Events<E>>()
                    && !world.resource::<Events<E>>().events.is_empty();
                if has_events {
                    world.resource_mut::<Events<E>>().deliver(lifetime);
                }
                has_events
            },
        }
    }
}

/// Events.
impl World {
    /// In every [`Events`] queue, makes the waiting events readable until `lifetime` more calls have been made, and
    /// drops those whose time is over.
    ///
    /// The runner of `throng-sim` calls this. A loop of your own passes the number of calls that it makes in a frame.
    /// With one call and a `lifetime` of 1, each frame reads what the frame before it sent.
    ///
    /// # Panics
    /// If `lifetime` is 0.
    #[track_caller]
    pub fn deliver_events(&mut self, lifetime: u32) {
        self.deliver_some_events(lifetime, true);
    }

    /// For the runner: a delivery that may leave `local` queues alone. Returns whether it changed any queue.
    #[doc(hidden)]
    #[track_caller]
    pub fn deliver_some_events(&mut self, lifetime: u32, with_local: bool) -> bool {
        let lifetime = NonZeroU32::new(lifetime).expect("the lifetime of an event cannot be 0");
        let mut has_changed = false;
        // The linker decides the order of this list. That is harmless, as no queue depends on another.
        for event_type in inventory::iter::<EventType> {
            if with_local || !event_type.is_local {
                has_changed |= (event_type.deliver)(self, lifetime);
            }
        }
        has_changed
    }
}
