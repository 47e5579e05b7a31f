//! Tells the presentation of the simulation's events, once each, however often their ticks are run.
//!
//! A subscription remembers what it has told of each tick that a rollback can reach, grouped by key. When the tick
//! runs again, the Nth event with a key is the same event as the Nth with that key before. So a group is a list of all
//! that were ever told, and a count of those at its front that happened in the last run.

use std::any::type_name;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::mpsc::{Receiver, SendError, Sender, channel};

use throng_ecs::{Event, Events, World};

use crate::Runner;

/// News of one event, for a [subscriber](Runner::subscribe).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notice<E> {
    /// The tick in which it was sent.
    pub tick: u64,
    /// What has become of it.
    pub status: EventStatus,
    /// The event, as the subscriber first got it.
    pub event: E,
}

/// What a [`Notice`] says of its event. With no rollback, it is always `New`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventStatus {
    /// It has happened. This is the first notice of each event, and comes once.
    New,
    /// It was mispredicted: its tick has run again and did not send it.
    Cancelled,
    /// It was cancelled, but a later run of its tick has sent it after all.
    Restored,
}

/// Events for the presentation.
impl<H> Runner<H> {
    /// A receiver that gets a [`Notice`] of each event in [`Events<E>`], at the end of its tick. Use it for sound and
    /// effects, on any thread. Notices wait until they are received; dropping the receiver ends the subscription.
    ///
    /// When a tick runs again after a [rollback](Self::roll_back), only the differences are told, the cancellations
    /// first. Two events of one tick are the same if they have the same `key`, so leave out of the key what a small
    /// correction would change, such as a position. Events with equal keys are counted.
    ///
    /// ```
    /// use throng_ecs::{Encode, Event, Events, Processor, World};
    /// use throng_sim::{Runner, Stage};
    ///
    /// #[derive(Clone, Encode, Event)]
    /// #[channel(sim)]
    /// struct Chime { bell: u8, volume: f32 }
    ///
    /// let mut runner = Runner::new(World::new(), 60);
    /// runner.world_mut().insert_resource(Events::<Chime>::default());
    /// runner.schedule_mut().push(Stage::Move, Processor::new("ring", |world, _| {
    ///     world.resource_mut::<Events<Chime>>().send(Chime { bell: 1, volume: 0.5 });
    /// }))?;
    /// runner.set_rollback_depth(8);
    /// let chimes = runner.subscribe(|chime: &Chime| chime.bell);
    ///
    /// runner.step(&mut ())?;
    /// assert_eq!(chimes.try_iter().count(), 1);
    /// runner.roll_back(0)?;
    /// runner.step(&mut ())?;
    /// assert_eq!(chimes.try_iter().count(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// If the world has no `Events<E>`, or `E` is `local`: a rollback neither undoes nor repeats those.
    #[track_caller]
    pub fn subscribe<E: Event + Clone, K: Ord + Send + 'static>(
        &mut self,
        key: impl Fn(&E) -> K + Send + 'static,
    ) -> Receiver<Notice<E>> {
        let name = type_name::<E>();
        assert!(!E::IS_LOCAL, "`{name}` is a local event: read its queue in a local processor");
        assert!(self.world.has_resource::<Events<E>>(), "the world has no `Events<{name}>`");
        let (sender, receiver) = channel();
        let mut subscription = Subscription { key: Box::new(key), sender, told: BTreeMap::new() };
        self.subscriptions.0.push(Box::new(move |message| subscription.handle(message).is_ok()));
        receiver
    }
}

/// What the runner says to each subscription.
#[derive(Clone, Copy)]
pub(crate) enum Message<'w> {
    /// A tick has ended. No tick before `oldest` will run again.
    TickEnded { world: &'w World, tick: u64, oldest: u64 },
    /// The runner has gone to an unrelated state.
    Restored,
}

/// Returns `false` once it has found that its receiver is gone.
type Handler = dyn FnMut(Message<'_>) -> bool + Send;

#[derive(Default)]
pub(crate) struct Subscriptions(Vec<Box<Handler>>);

impl Subscriptions {
    pub fn tell(&mut self, message: Message<'_>) {
        self.0.retain_mut(|handle| handle(message));
    }
}

impl fmt::Debug for Subscriptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Subscriptions").field(&self.0.len()).finish()
    }
}

struct Subscription<E, K> {
    key: Box<dyn Fn(&E) -> K + Send>,
    sender: Sender<Notice<E>>,
    /// By tick, and then by key.
    told: BTreeMap<u64, BTreeMap<K, Group<E>>>,
}

/// The events of one tick that have one key.
struct Group<E> {
    told: Vec<E>,
    /// How many the last run of the tick sent.
    in_last_run: usize,
    /// How many have been found so far in the run that is being compared.
    in_this_run: usize,
}

impl<E: Event + Clone, K: Ord> Subscription<E, K> {
    fn handle(&mut self, message: Message<'_>) -> Result<(), SendError<Notice<E>>> {
        let Message::TickEnded { world, tick, oldest } = message else {
            self.told.clear();
            return Ok(());
        };
        // A restore removes the queue if the snapshot has none.
        let queue = world.has_resource::<Events<E>>().then(|| world.resource::<Events<E>>());
        let events = queue.as_ref().map_or(&[][..], |queue| queue.read());
        let news = if tick < oldest && !self.told.contains_key(&tick) {
            events.iter().map(|event| (EventStatus::New, event.clone())).collect()
        } else {
            self.compare(tick, events)
        };
        while let Some(first) = self.told.first_entry().filter(|it| *it.key() < oldest) {
            first.remove();
        }
        news.into_iter()
            .try_for_each(|(status, event)| self.sender.send(Notice { tick, status, event }))
    }

    /// The differences between this run of a tick and the last.
    fn compare(&mut self, tick: u64, events: &[E]) -> Vec<(EventStatus, E)> {
        let groups = self.told.entry(tick).or_default();
        let mut added = Vec::new();
        for event in events {
            let empty = Group { told: Vec::new(), in_last_run: 0, in_this_run: 0 };
            let group = groups.entry((self.key)(event)).or_insert(empty);
            if group.in_this_run == group.told.len() {
                group.told.push(event.clone());
                added.push((EventStatus::New, event.clone()));
            } else if group.in_this_run >= group.in_last_run {
                added.push((EventStatus::Restored, group.told[group.in_this_run].clone()));
            }
            group.in_this_run += 1;
        }
        let mut news = Vec::new();
        for group in groups.values_mut() {
            let cancelled = group.told[..group.in_last_run].iter().skip(group.in_this_run);
            news.extend(cancelled.map(|event| (EventStatus::Cancelled, event.clone())));
            group.in_last_run = std::mem::take(&mut group.in_this_run);
        }
        news.append(&mut added);
        news
    }
}
