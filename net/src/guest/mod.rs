//! A machine that calls the host, and calls again if its link is lost.

mod download;
mod follower;
mod listen;
mod track;
mod transfer;

use std::time::Duration;

use follower::Follower;

use crate::allowance::Allowance;
use crate::host::LINGER;
use crate::keep_alive::Peer;
use crate::orders::{Queue, Waiting};
use crate::session::Shared;
use crate::wire::{Datagram, Link, Secret, Tenure, ToHost, Welcome, secret};
use crate::{Address, Ending, Game, OrderError, State, Wish};

const REDIAL: Duration = Duration::from_millis(100);

pub struct Guest<S> {
    pass: Secret,
    attempt: Secret,
    dial_at: Duration,
    connection: Option<Connection>,
    heard_at: Duration,
    host: Option<Welcome>,
    tenure: Option<Tenure>,
    pub is_ready: bool,
    /// They are kept until the host has put them in turns, so that a lost link loses none.
    orders: Queue,
    follower: Follower<S>,
    /// Each may take a thread. Past this, a snapshot comes in datagrams.
    fetches: Allowance,
    /// Once the host has sent its last turn: why.
    end: Option<Ending>,
    /// Once it is taking its leave: why, and until when it waits for an answer.
    parting: Option<(Ending, Duration)>,
}

/// One link, and what the host has been told over it.
struct Connection {
    id: u32,
    link: Link,
    is_welcome: bool,
    /// Unknown after news of a seat, which may be ready from an earlier link or an earlier word.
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
            pass: secret(),
            attempt: secret(),
            dial_at: Duration::ZERO,
            connection: None,
            heard_at: Duration::ZERO,
            host: None,
            tenure: None,
            is_ready: false,
            orders: Queue::default(),
            follower: Follower::new(),
            fetches: Allowance::new(Duration::from_secs(1), 4),
            end: None,
            parting: None,
        }
    }

    pub fn update<G: Game<State = S>>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        if let Err(ending) = self.listen(shared).and_then(|()| self.play(shared)) {
            self.parting.get_or_insert((ending, shared.now + LINGER));
        }
        self.send(shared);
        match &self.parting {
            Some((ending, until)) if self.connection.is_none() || shared.now > *until => {
                Err(ending.clone())
            }
            _ => Ok(()),
        }
    }

    fn play<G: Game<State = S>>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        if self.parting.is_some() {
            return Ok(());
        }
        let (now, due) = (shared.now, self.next_tick_at());
        let follower = &mut self.follower;
        if let Some(host) = &self.host {
            follower.check(shared)?;
            let mut peer = self.connection.as_mut().map(Connection::peer);
            let is_restored = follower.mend(host, peer.as_mut_slice(), shared)?;
            // After a restore, its owner is first shown the game as the event describes it.
            if due.is_some_and(|due| due <= now) && !is_restored {
                follower.step(host, peer.as_mut_slice(), shared)?;
                // A little faster than the host, so that it holds only the turns that jitter needs.
                let last = follower.due.clamp(now.saturating_sub(host.period / 2), now);
                follower.due = last + host.period * 15 / 16;
            }
        }
        let silence = now - self.heard_at;
        // The time that the game was busy is not held against the host.
        self.heard_at += shared.now - now;
        let is_alone = silence > 2 * shared.settings.timeout && follower.backlog() == 0;
        match &self.end {
            Some(ending) if follower.is_level() => Err(ending.clone()),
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
            if now >= self.dial_at && self.parting.is_none() {
                port.send(Address::HOST, &Datagram::Dial { attempt: self.attempt });
                self.dial_at = now + REDIAL;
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
                && let pieces = download.advance(now, link.round_trip().bound() + REDIAL)
                && !pieces.is_empty()
            {
                port.send(
                    Address::HOST,
                    &Datagram::Want { link: id, parcel: transfer.parcel, pieces },
                );
            }
        }
        if self.parting.is_some() && !std::mem::replace(&mut connection.has_left, true) {
            link.send(&ToHost::Leave);
        }
        link.flush(now, |segment| {
            port.send(Address::HOST, &Datagram::Stream { link: id, segment })
        });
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
        let period = self.host.as_ref().filter(|_| self.parting.is_none())?.period;
        let jitter = self.connection.as_ref().map(|it| it.link.round_trip().jitter());
        let cushion = 1 + jitter.unwrap_or_default().as_nanos() / (2 * period.as_nanos());
        match self.follower.backlog() {
            0 => None,
            backlog if u128::from(backlog) > cushion => Some(Duration::ZERO),
            _ => Some(self.follower.due),
        }
    }

    pub fn give(&mut self, bytes: Vec<u8>, delay: u32) -> Result<(), OrderError> {
        if self.tenure.is_none() || self.end.is_some() || self.parting.is_some() {
            return Err(OrderError::NotPlaying);
        }
        let tick = self.follower.tick.unwrap_or(self.follower.track.end()) + u64::from(delay);
        self.orders.push(Waiting { number: self.orders.next_number(), tick, bytes })
    }

    pub fn orders_waiting(&self) -> usize {
        self.orders.len()
    }

    pub fn choose(&mut self, wish: Wish) {
        self.tell(&ToHost::Choose(wish));
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.tell(&ToHost::Pause(is_paused));
    }

    pub fn leave(&mut self, now: Duration) {
        self.parting.get_or_insert((Ending::Left, now + LINGER));
    }

    pub fn slot(&self) -> Option<u8> {
        Some(self.tenure?.slot)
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

    fn tell(&mut self, message: &ToHost) {
        self.connection.iter_mut().filter(|it| !it.has_left).for_each(|it| it.link.send(message));
    }
}
