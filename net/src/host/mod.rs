//! The machine that everyone calls. It alone decides which orders are in which tick, so guests never
//! have to agree among themselves, and an order that comes late slips and holds nobody up.

mod lines;
mod listen;
mod log;
mod member;
mod pace;
mod parcels;
mod seats;

use std::time::Duration;

pub use lines::LINGER;
use lines::Lines;
use log::Log;
use member::{Delivery, News};
use pace::Pace;
pub use parcels::MAX_BYTES as MAX_SNAPSHOT;
use parcels::Parcels;
use seats::Seats;

use crate::allowance::Allowance;
use crate::fingerprint::Prints;
use crate::keep_alive::Peer;
use crate::orders::Waiting;
use crate::session::Shared;
use crate::turn::Herald;
use crate::wire::{Secret, secret};
use crate::{Ending, Event, Fixture, Game, GameError, Lobby, OrderError, Slot, Wish};

/// After the last tick, guests have so many timeouts to reach it.
const TIMEOUTS_TO_FINISH: u32 = 6;

pub struct Host {
    id: Secret,
    prints: Prints,
    title: String,
    history: usize,
    /// Its own player is seated as any other is.
    pass: Secret,
    wish: Wish,
    pub is_ready: bool,
    seats: Seats,
    lines: Lines,
    log: Log,
    parcels: Parcels,
    pace: Pace,
    pause: Option<Pause>,
    herald: Herald,
    /// A guest that keeps coming back cannot fill the host's screen.
    reports: Allowance,
    /// Nor can one that keeps changing its mind have the lobby sent to all in every update.
    lobbies: Allowance,
    /// Once there will be no more ticks: why, and until when it waits for its guests.
    end: Option<(Ending, Duration)>,
}

#[derive(Clone, Copy)]
struct Pause {
    by: Secret,
    counted_at: Duration,
}

impl Host {
    pub fn new<G: Game>(fixture: Fixture, shared: &mut Shared<G>) -> Result<Self, GameError> {
        let Fixture { teams, period, title, first_tick, history } = fixture;
        let mut host = Self {
            id: secret(),
            prints: shared.game.fingerprint().0,
            title,
            history,
            pass: secret(),
            wish: shared.settings.wish,
            is_ready: false,
            seats: Seats::new(&teams),
            lines: Lines::default(),
            log: Log::new(first_tick, shared.game.hash()?, history),
            parcels: Parcels::new(),
            pace: Pace::new(period, shared.settings.timeout),
            pause: None,
            herald: Herald::default(),
            reports: Allowance::new(Duration::from_millis(500), 32),
            lobbies: Allowance::new(Duration::from_millis(100), 32),
            end: None,
        };
        host.arrange(shared);
        Ok(host)
    }

    pub fn update<G: Game>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        self.listen(shared)?;
        let (now, timeout) = (shared.now, shared.settings.timeout);
        let expired = self.lines.all.iter().filter(|(_, line)| line.has_expired(now, timeout));
        for link in expired.map(|(&link, _)| link).collect::<Vec<u32>>() {
            self.part(link, "it fell silent", shared);
        }
        self.arrange(shared);
        if let Err(failure) = self.deliver(shared).and_then(|()| self.play(shared)) {
            for link in self.lines.all.keys().copied().collect::<Vec<u32>>() {
                self.refuse(link, &failure.to_string(), shared);
            }
            self.end = Some((failure, now + LINGER));
        }
        self.send(shared);
        match &self.end {
            Some((ending, until)) if self.lines.all.is_empty() || now > *until => {
                Err(ending.clone())
            }
            _ => Ok(()),
        }
    }

    /// Seats those who wait, starts the match if all are ready, and brings the lobby up to date.
    fn arrange<G>(&mut self, shared: &mut Shared<G>) {
        self.seats.seat(self.pass, &shared.settings.name, self.wish, Duration::ZERO);
        self.seats.of_mut(self.pass).into_iter().for_each(|it| it.slot.is_ready = self.is_ready);
        for (member, link) in self.lines.members() {
            self.seats.seat(member.pass, &member.name, member.wish, member.admitted_at);
            if let Some(seat) = self.seats.of_mut(member.pass) {
                seat.heard_at = shared.now - link.silence(shared.now);
            }
        }
        self.seats.has_started |= self.seats.all.iter().all(|seat| seat.slot.is_ready);
        self.count_pause(shared.now, false);
        let players = self.lines.members().filter(|(it, _)| self.seats.of(it.pass).is_some());
        let trips = players.map(|(_, link)| link.round_trip()).filter(|it| it.mean().is_some());
        self.pace.adapt(shared.now, trips.map(|it| it.bound()).max().unwrap_or_default());

        let lobby = self.lobby(shared);
        if lobby != shared.lobby && self.lobbies.take(shared.now) {
            shared.lobby = lobby;
            shared.events.push(Event::Lobby);
        }
    }

    fn lobby<G>(&self, shared: &Shared<G>) -> Lobby {
        let mut slots: Vec<Slot> = self.seats.all.iter().map(|seat| seat.slot.clone()).collect();
        if self.pace.is_stalled(shared.now) {
            self.laggards().for_each(|slot| slots[usize::from(slot)].is_awaited = true);
        }
        let watchers = self.lines.members().filter(|(it, _)| self.seats.of(it.pass).is_none());
        let name_of =
            |pause: Pause| self.seats.of(pause.by).and_then(|seat| seat.slot.name.clone());
        Lobby {
            title: self.title.clone(),
            slots,
            spectators: watchers.map(|(member, _)| member.name.clone()).collect(),
            has_started: self.seats.has_started,
            paused_by: self.pause.map(|it| name_of(it).unwrap_or(shared.settings.name.clone())),
            input_delay: self.pace.delay,
        }
    }

    /// The slots of the players whose games are too far behind.
    fn laggards(&self) -> impl Iterator<Item = u8> {
        let is_behind = |ran: u64| self.pace.is_behind(ran, self.log.end());
        let behind = self.lines.members().filter(move |(it, _)| it.ran.is_some_and(is_behind));
        behind.filter_map(|(member, _)| Some(self.seats.tenure(member.pass)?.slot))
    }

    /// Charges a pause to the guest that asked for it, and ends it if that has no more time.
    fn count_pause(&mut self, now: Duration, ends: bool) {
        let Some(Pause { by, counted_at }) = self.pause else { return };
        let mut has_time = by == self.pass;
        if let Some(seat) = self.seats.of_mut(by).filter(|_| !has_time) {
            seat.pause_left = seat.pause_left.saturating_sub(now.saturating_sub(counted_at));
            has_time = !seat.pause_left.is_zero();
        }
        self.pause = (has_time && !ends).then_some(Pause { by, counted_at: now });
    }

    /// Takes a snapshot for those who need one.
    fn deliver<G: Game>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        if let Some((Ending::Failed(_), _)) = self.end {
            return Ok(());
        }
        self.lines.members_mut().for_each(|(member, _)| member.restart_if_lost(&self.log));
        let is_wanted = self
            .lines
            .members()
            .any(|(it, _)| matches!(it.delivery, Some(Delivery::Wanted { .. })));
        if is_wanted && let Some(parcel) = self.parcels.current(self.log.end(), shared)? {
            self.lines.members_mut().for_each(|(member, _)| member.assign(parcel, &self.log));
        }
        let is_held = |parcel| self.lines.members().any(|(it, _)| it.parcel() == Some(parcel));
        self.parcels.tend(self.log.end(), &mut *shared.port.transport, is_held)
    }

    fn play<G: Game>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        if self.seats.has_started && self.end.is_none() && shared.game.is_over() {
            let until = shared.now + shared.settings.timeout * TIMEOUTS_TO_FINISH;
            self.end = Some((Ending::Finished, until));
        }
        if !self.is_running() {
            self.pace.rest(shared.now);
            return Ok(());
        }
        let is_anyone_behind = self.laggards().next().is_some();
        if !self.pace.advance(shared.now, is_anyone_behind) {
            return Ok(());
        }
        let tick = self.log.end();
        let input = self.seats.collect(tick);
        self.log.open(input.clone());
        // The guests run the turn while the host does.
        self.send(shared);
        let digest = shared.game.step(&input.orders());
        let digest = digest.map_err(|cause| Ending::failed("the host's game failed", cause))?;
        self.herald.announce(tick, &input, digest.hash(), &mut shared.events);
        self.log.close(digest);
        Ok(())
    }

    fn send<G>(&mut self, shared: &mut Shared<G>) {
        let (seats, log, parcels) = (&self.seats, &self.log, &self.parcels);
        let end = self.end.as_ref().map(|(ending, _)| *ending != Ending::Finished);
        let news = News { lobby: &shared.lobby, seats, log, parcels, end };
        self.lines.members_mut().for_each(|(member, link)| member.feed(link, news));
        self.lines.flush(shared.now, &mut shared.port);
    }

    fn is_running(&self) -> bool {
        self.seats.has_started && self.pause.is_none() && self.end.is_none()
    }

    pub fn keep_alive_while<G, R>(
        &mut self,
        shared: &mut Shared<G>,
        work: impl FnOnce(&mut G) -> R,
    ) -> R {
        let lines = self.lines.all.iter_mut();
        let peers =
            lines.map(|(&id, line)| Peer { address: line.address, id, link: &mut line.link });
        shared.keep_alive_while(&mut Vec::from_iter(peers), work)
    }

    pub fn next_tick_at(&self) -> Option<Duration> {
        self.pace.next_tick_at().filter(|_| self.is_running())
    }

    pub fn give(&mut self, bytes: Vec<u8>, delay: u32) -> Result<(), OrderError> {
        let seat = self.seats.of_mut(self.pass).filter(|_| self.end.is_none());
        let orders = &mut seat.ok_or(OrderError::NotPlaying)?.orders;
        let (number, tick) = (orders.next_number(), self.log.end() + u64::from(delay));
        orders.push(Waiting { number, tick, bytes })
    }

    pub fn orders_waiting(&self) -> usize {
        self.seats.of(self.pass).map_or(0, |seat| seat.orders.len())
    }

    pub fn choose(&mut self, wish: Wish) {
        self.wish = wish;
    }

    pub fn start(&mut self) {
        self.seats.has_started = true;
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.pause = is_paused.then_some(Pause { by: self.pass, counted_at: Duration::ZERO });
    }

    pub fn leave(&mut self, now: Duration) {
        let (_, until) = self.end.get_or_insert((Ending::Left, Duration::MAX));
        *until = (*until).min(now + LINGER);
    }

    pub fn slot(&self) -> Option<u8> {
        Some(self.seats.tenure(self.pass)?.slot)
    }

    pub fn tick(&self) -> Option<u64> {
        Some(self.log.end())
    }

    pub fn period(&self) -> Option<Duration> {
        Some(self.pace.period)
    }

    pub fn round_trip(&self) -> Option<Duration> {
        self.lines.members().filter_map(|(_, link)| link.round_trip().mean()).max()
    }
}
