//! The host. It alone decides which orders are in which tick, so guests never have to agree among themselves, and a
//! late order delays nobody.

mod connections;
mod pace;
mod receive;
mod remote_guest;
mod slots;
mod snapshots;
mod turn_log;

use std::time::Duration;

use connections::Connections;
pub use connections::LINGER;
use pace::Pace;
use remote_guest::HostView;
use slots::SlotTable;
pub use snapshots::MAX_BYTES as MAX_SNAPSHOT;
use snapshots::Snapshots;
use turn_log::TurnLog;

use crate::fingerprint::FingerprintData;
use crate::orders::QueuedOrder;
use crate::rate_limit::RateLimit;
use crate::session::Shared;
use crate::turn::TurnReporter;
use crate::wire::{Secret, secret};
use crate::{Ending, Event, Fixture, Game, GameError, Lobby, OrderError, Slot};

/// After the last tick, guests have this many timeouts to reach it.
const TIMEOUTS_TO_FINISH: u32 = 6;

pub struct Host {
    id: Secret,
    fingerprint: FingerprintData,
    title: String,
    /// The token of the host's own player, who gets a slot as a guest does.
    token: Secret,
    pub is_ready: bool,
    slots: SlotTable,
    connections: Connections,
    log: TurnLog,
    snapshots: Snapshots,
    pace: Pace,
    pause: Option<Pause>,
    reporter: TurnReporter,
    /// Limits events about guests, so that a guest that keeps reconnecting cannot fill the host's screen.
    reports: RateLimit,
    /// Limits changes to the lobby, as each is sent to every guest.
    lobby_changes: RateLimit,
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
            fingerprint: shared.game.fingerprint().0,
            title,
            token: secret(),
            is_ready: false,
            slots: SlotTable::new(&teams),
            connections: Connections::default(),
            log: TurnLog::new(first_tick, shared.game.hash()?, history),
            snapshots: Snapshots::new(),
            pace: Pace::new(period, shared.settings.timeout),
            pause: None,
            reporter: TurnReporter::default(),
            reports: RateLimit::new(Duration::from_millis(500), 32),
            lobby_changes: RateLimit::new(Duration::from_millis(100), 32),
            end: None,
        };
        host.update_lobby(shared);
        Ok(host)
    }

    pub fn update<G: Game>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        self.receive(shared)?;
        let (now, timeout) = (shared.now, shared.settings.timeout);
        let expired =
            self.connections.all.iter().filter(|(_, conn)| conn.has_expired(now, timeout));
        for link in expired.map(|(&link, _)| link).collect::<Vec<u32>>() {
            self.disconnect(link, "it fell silent", shared);
        }
        self.update_lobby(shared);
        if let Err(failure) = self.update_snapshots(shared).and_then(|()| self.play(shared)) {
            for link in self.connections.all.keys().copied().collect::<Vec<u32>>() {
                self.refuse(link, &failure.to_string(), shared);
            }
            self.end = Some((failure, now + LINGER));
        }
        self.send(shared);
        match &self.end {
            Some((ending, until)) if self.connections.all.is_empty() || now > *until => {
                Err(ending.clone())
            }
            _ => Ok(()),
        }
    }

    /// Gives out free slots, starts the match if all players are ready, and updates the lobby.
    fn update_lobby<G>(&mut self, shared: &mut Shared<G>) {
        self.slots.assign(self.token, &shared.settings.name, shared.settings.wish, Duration::ZERO);
        self.slots.of_mut(self.token).into_iter().for_each(|it| it.info.is_ready = self.is_ready);
        for (guest, link) in self.connections.guests() {
            self.slots.assign(guest.token, &guest.name, guest.wish, guest.admitted_at);
            if let Some(slot) = self.slots.of_mut(guest.token) {
                slot.heard_at = shared.now - link.silence(shared.now);
            }
        }
        self.slots.has_started |= self.slots.all.iter().all(|slot| slot.info.is_ready);
        self.count_pause(shared.now, false);
        let players = self.connections.guests().filter(|(it, _)| self.slots.of(it.token).is_some());
        let trips = players.map(|(_, link)| link.round_trip()).filter(|it| it.mean().is_some());
        self.pace.adapt(shared.now, trips.map(|it| it.bound()).max().unwrap_or_default());

        let lobby = self.lobby(shared);
        if lobby != shared.lobby && self.lobby_changes.take(shared.now) {
            shared.lobby = lobby;
            shared.events.push(Event::Lobby);
        }
    }

    fn lobby<G>(&self, shared: &Shared<G>) -> Lobby {
        let mut slots: Vec<Slot> = self.slots.all.iter().map(|slot| slot.info.clone()).collect();
        if self.pace.is_stalled(shared.now) {
            self.lagging_slots().for_each(|slot| slots[usize::from(slot)].is_awaited = true);
        }
        let spectators =
            self.connections.guests().filter(|(it, _)| self.slots.of(it.token).is_none());
        let name_of =
            |pause: Pause| self.slots.of(pause.by).and_then(|slot| slot.info.name.clone());
        Lobby {
            title: self.title.clone(),
            slots,
            spectators: spectators.map(|(guest, _)| guest.name.clone()).collect(),
            has_started: self.slots.has_started,
            paused_by: self.pause.map(|it| name_of(it).unwrap_or(shared.settings.name.clone())),
            input_delay: self.pace.delay,
        }
    }

    /// The slots of the players whose games are too far behind.
    fn lagging_slots(&self) -> impl Iterator<Item = u8> {
        let is_behind = |ran: u64| self.pace.is_behind(ran, self.log.end());
        let behind = self.connections.guests().filter(move |(it, _)| it.ran.is_some_and(is_behind));
        behind.filter_map(|(guest, _)| Some(self.slots.claim(guest.token)?.slot))
    }

    /// Charges a pause to the guest that asked for it, and ends the pause if that guest has no time left.
    fn count_pause(&mut self, now: Duration, ends: bool) {
        let Some(Pause { by, counted_at }) = self.pause else { return };
        let mut has_time = by == self.token;
        if let Some(slot) = self.slots.of_mut(by).filter(|_| !has_time) {
            slot.pause_left = slot.pause_left.saturating_sub(now.saturating_sub(counted_at));
            has_time = !slot.pause_left.is_zero();
        }
        self.pause = (has_time && !ends).then_some(Pause { by, counted_at: now });
    }

    /// Takes a snapshot for the guests that need one.
    fn update_snapshots<G: Game>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        if let Some((Ending::Failed(_), _)) = self.end {
            return Ok(());
        }
        self.connections.guests_mut().for_each(|(guest, _)| guest.restart_if_lost(&self.log));
        let is_wanted = self.connections.guests().any(|(it, _)| it.wants_snapshot());
        if is_wanted && let Some(snapshot) = self.snapshots.current(self.log.end(), shared)? {
            self.connections.guests_mut().for_each(|(guest, _)| guest.assign(snapshot, &self.log));
        }
        let is_held =
            |snapshot| self.connections.guests().any(|(it, _)| it.snapshot() == Some(snapshot));
        self.snapshots.update(self.log.end(), &mut *shared.port.transport, is_held)
    }

    fn play<G: Game>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        if self.slots.has_started && self.end.is_none() && shared.game.is_over() {
            let until = shared.now + shared.settings.timeout * TIMEOUTS_TO_FINISH;
            self.end = Some((Ending::Finished, until));
        }
        if !self.is_running() {
            self.pace.idle(shared.now);
            return Ok(());
        }
        let is_anyone_behind = self.lagging_slots().next().is_some();
        if !self.pace.advance(shared.now, is_anyone_behind) {
            return Ok(());
        }
        let tick = self.log.end();
        let input = self.slots.collect(tick);
        self.log.open(input.clone());
        // The guests run the turn while the host does.
        self.send(shared);
        let digest = shared.game.step(&input.orders);
        let digest = digest.map_err(|cause| Ending::failed("the host's game failed", cause))?;
        self.reporter.report(tick, &input, digest.hash(), &mut shared.events);
        self.log.close(digest);
        Ok(())
    }

    fn send<G>(&mut self, shared: &mut Shared<G>) {
        let (slots, log, snapshots) = (&self.slots, &self.log, &self.snapshots);
        let end = self.end.as_ref().map(|(ending, _)| *ending != Ending::Finished);
        let view = HostView { lobby: &shared.lobby, slots, log, snapshots, end };
        self.connections.guests_mut().for_each(|(guest, link)| guest.send_updates(link, view));
        self.connections.peers().for_each(|mut peer| peer.flush(shared.now, &mut shared.port));
    }

    fn is_running(&self) -> bool {
        self.slots.has_started && self.pause.is_none() && self.end.is_none()
    }

    pub fn keep_alive_while<G, R>(
        &mut self,
        shared: &mut Shared<G>,
        work: impl FnOnce(&mut G) -> R,
    ) -> R {
        shared.keep_alive_while(&mut Vec::from_iter(self.connections.peers()), work)
    }

    pub fn next_tick_at(&self) -> Option<Duration> {
        self.pace.next_tick_at().filter(|_| self.is_running())
    }

    pub fn give(&mut self, bytes: Vec<u8>, delay: u32) -> Result<(), OrderError> {
        let slot = self.slots.of_mut(self.token).filter(|_| self.end.is_none());
        let orders = &mut slot.ok_or(OrderError::NotPlaying)?.orders;
        let (number, tick) = (orders.next_number(), self.log.end() + u64::from(delay));
        orders.push(QueuedOrder { number, tick, bytes })
    }

    pub fn orders_waiting(&self) -> usize {
        self.slots.of(self.token).map_or(0, |slot| slot.orders.len())
    }

    pub fn start(&mut self) {
        self.slots.has_started = true;
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.pause = is_paused.then_some(Pause { by: self.token, counted_at: Duration::ZERO });
    }

    pub fn leave(&mut self, now: Duration) {
        let (_, until) = self.end.get_or_insert((Ending::Left, Duration::MAX));
        *until = (*until).min(now + LINGER);
    }

    pub fn slot(&self) -> Option<u8> {
        Some(self.slots.claim(self.token)?.slot)
    }

    pub fn tick(&self) -> Option<u64> {
        Some(self.log.end())
    }

    pub fn period(&self) -> Option<Duration> {
        Some(self.pace.period)
    }

    pub fn round_trip(&self) -> Option<Duration> {
        self.connections.guests().filter_map(|(_, link)| link.round_trip().mean()).max()
    }
}
