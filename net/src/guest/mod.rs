//! A guest: it connects to the host, and connects again if its link is lost.

mod download;
mod follower;
mod receive;
mod transfer;
mod turn_buffer;

use std::time::Duration;

use follower::Follower;

use crate::host::LINGER;
use crate::keep_alive::Peer;
use crate::orders::{OrderQueue, QueuedOrder};
use crate::rate_limit::RateLimit;
use crate::session::Shared;
use crate::wire::{Datagram, Link, Secret, SlotClaim, ToHost, Welcome, secret};
use crate::{Address, Ending, Game, OrderError, State};

const RETRY_PERIOD: Duration = Duration::from_millis(100);

pub struct Guest<S> {
    token: Secret,
    attempt: Secret,
    connect_at: Duration,
    connection: Option<Connection>,
    heard_at: Duration,
    host: Option<Welcome>,
    claim: Option<SlotClaim>,
    pub is_ready: bool,
    /// Orders are kept until the host has put them in turns, so that a lost link loses none.
    orders: OrderQueue,
    follower: Follower<S>,
    /// Each fetch may take a thread. Past this limit, a snapshot comes in datagrams.
    fetches: RateLimit,
    /// Why the match ends, once the host has sent its last turn.
    end: Option<Ending>,
    /// Once this guest is leaving: why, and until when it waits for the host's answer.
    leaving: Option<(Ending, Duration)>,
}

/// One link, and what the host has been told over it.
struct Connection {
    id: u32,
    link: Link,
    is_welcome: bool,
    /// What the host thinks. It is unknown after a new claim, as the slot may be ready from an earlier message.
    is_ready: Option<bool>,
    /// The number of the next order to send, once the guest knows that it still has its slot.
    next_order: Option<u64>,
    has_left: bool,
}

impl Connection {
    fn new(id: u32, link: Link) -> Self {
        let is_ready = Some(false);
        Self { id, link, is_welcome: false, is_ready, next_order: None, has_left: false }
    }

    fn peer(&mut self) -> Peer<'_> {
        Peer { address: Address::HOST, id: self.id, link: &mut self.link }
    }
}

impl<S: State> Guest<S> {
    pub fn new() -> Self {
        Self {
            token: secret(),
            attempt: secret(),
            connect_at: Duration::ZERO,
            connection: None,
            heard_at: Duration::ZERO,
            host: None,
            claim: None,
            is_ready: false,
            orders: OrderQueue::default(),
            follower: Follower::new(),
            fetches: RateLimit::new(Duration::from_secs(1), 4),
            end: None,
            leaving: None,
        }
    }

    pub fn update<G: Game<State = S>>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        if let Err(ending) = self.receive(shared).and_then(|()| self.play(shared)) {
            self.leaving.get_or_insert((ending, shared.now + LINGER));
        }
        self.send(shared);
        match &self.leaving {
            Some((ending, until)) if self.connection.is_none() || shared.now > *until => {
                Err(ending.clone())
            }
            _ => Ok(()),
        }
    }

    fn play<G: Game<State = S>>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        if self.leaving.is_some() {
            return Ok(());
        }
        let (now, due) = (shared.now, self.next_tick_at());
        let follower = &mut self.follower;
        if let Some(host) = &self.host {
            follower.check(shared)?;
            let mut peer = self.connection.as_mut().map(Connection::peer);
            let is_restored = follower.try_restore(host, peer.as_mut_slice(), shared)?;
            // No tick runs in the update of a restore, so the caller sees the state that the event describes.
            if due.is_some_and(|due| due <= now) && !is_restored {
                follower.step(host, peer.as_mut_slice(), shared)?;
                // Run a little faster than the host, to buffer only as many turns as jitter needs.
                let last = follower.due.clamp(now.saturating_sub(host.period / 2), now);
                follower.due = last + host.period * 15 / 16;
            }
        }
        let silence = now - self.heard_at;
        // Time in which our own game was busy does not count as the host's silence.
        self.heard_at += shared.now - now;
        let is_alone = silence > 2 * shared.settings.timeout && follower.backlog() == 0;
        match &self.end {
            Some(ending) if follower.is_caught_up() => Err(ending.clone()),
            Some(Ending::HostLeft) if silence > LINGER && follower.backlog() == 0 => {
                Err(Ending::HostLeft)
            }
            _ if is_alone => {
                self.connection = None;
                Err(if self.host.is_some() { Ending::HostLost } else { Ending::Unreachable })
            }
            _ => Ok(()),
        }
    }

    fn send<G>(&mut self, shared: &mut Shared<G>) {
        let (now, port) = (shared.now, &mut shared.port);
        let messages = std::mem::take(&mut self.follower.outbox);
        let Some(connection) = &mut self.connection else {
            if now >= self.connect_at && self.leaving.is_none() {
                port.send(Address::HOST, &Datagram::Connect { attempt: self.attempt });
                self.connect_at = now + RETRY_PERIOD;
            }
            return;
        };
        let (id, link) = (connection.id, &mut connection.link);
        if connection.is_welcome && !connection.has_left {
            messages.iter().for_each(|message| link.send(message));
            if let Some(next) = &mut connection.next_order {
                let unsent = self.orders.iter().filter(|order| order.number >= *next);
                unsent.for_each(|order| link.send(&ToHost::Order(order.clone())));
                *next = self.orders.next_number();
            }
            let is_ready = self.is_ready && self.follower.tick.is_some();
            if connection.is_ready.replace(is_ready) != Some(is_ready) {
                link.send(&ToHost::Ready(is_ready));
            }
            if let Some(transfer) = &mut self.follower.transfer
                && let Some(download) = &mut transfer.download
                && let pieces = download.advance(now, link.round_trip().bound() + RETRY_PERIOD)
                && !pieces.is_empty()
            {
                let request = Datagram::Want { link: id, snapshot: transfer.snapshot, pieces };
                port.send(Address::HOST, &request);
            }
        }
        if self.leaving.is_some() && !std::mem::replace(&mut connection.has_left, true) {
            link.send(&ToHost::Leave);
        }
        connection.peer().flush(now, port);
    }

    pub fn keep_alive_while<G, R>(
        &mut self,
        shared: &mut Shared<G>,
        work: impl FnOnce(&mut G) -> R,
    ) -> R {
        let (before, mut peer) = (shared.now, self.connection.as_mut().map(Connection::peer));
        let result = shared.keep_alive_while(peer.as_mut_slice(), work);
        self.heard_at += shared.now - before;
        result
    }

    pub fn next_tick_at(&self) -> Option<Duration> {
        let period = self.host.as_ref().filter(|_| self.leaving.is_none())?.period;
        let jitter = self.connection.as_ref().map(|it| it.link.round_trip().jitter());
        let jitter_turns = 1 + jitter.unwrap_or_default().as_nanos() / (2 * period.as_nanos());
        match self.follower.backlog() {
            0 => None,
            backlog if u128::from(backlog) > jitter_turns => Some(Duration::ZERO),
            _ => Some(self.follower.due),
        }
    }

    pub fn give(&mut self, bytes: Vec<u8>, delay: u32) -> Result<(), OrderError> {
        if self.claim.is_none() || self.end.is_some() || self.leaving.is_some() {
            return Err(OrderError::NotPlaying);
        }
        let tick = self.follower.tick.unwrap_or(self.follower.turns.end()) + u64::from(delay);
        self.orders.push(QueuedOrder { number: self.orders.next_number(), tick, bytes })
    }

    pub fn orders_waiting(&self) -> usize {
        self.orders.len()
    }

    pub fn leave(&mut self, now: Duration) {
        self.leaving.get_or_insert((Ending::Left, now + LINGER));
    }

    pub fn slot(&self) -> Option<u8> {
        Some(self.claim?.slot)
    }

    pub fn tick(&self) -> Option<u64> {
        self.follower.tick
    }

    pub fn period(&self) -> Option<Duration> {
        Some(self.host.as_ref()?.period)
    }

    pub fn round_trip(&self) -> Option<Duration> {
        self.connection.as_ref()?.link.round_trip().mean()
    }

    pub fn send_message(&mut self, message: &ToHost) {
        self.connection.iter_mut().filter(|it| !it.has_left).for_each(|it| it.link.send(message));
    }
}
