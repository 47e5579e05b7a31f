//! One machine's part in a match.

use std::fmt;
use std::time::Duration;

use crate::guest::Guest;
use crate::host::Host;
use crate::transport::Port;
use crate::wire::ToHost;
use crate::{
    Ending, Event, Fixture, Game, GameError, Lobby, OrderError, Settings, Traffic, Transport, Wish,
};

/// An update counts at most this much time, so a machine that was itself stalled does not time the others out.
const MAX_ELAPSED: Duration = Duration::from_secs(2);
/// The transport cannot wake the session, so it is polled this often.
const POLL: Duration = Duration::from_millis(2);

/// A game, kept in step with the same game on other machines.
///
/// Call [`update`](Self::update) in a loop until there is an [`ending`](Self::ending), and sleep for
/// [`idle`](Self::idle) in between.
pub struct Session<G: Game> {
    role: Role<G>,
    shared: Shared<G>,
    /// The caller's time up to which `shared.now` has counted.
    updated_at: Option<Duration>,
    ending: Option<Ending>,
}

enum Role<G: Game> {
    Host(Box<Host>),
    Guest(Box<Guest<G::State>>),
}

/// What a host and a guest both work with.
pub struct Shared<G> {
    pub game: G,
    pub port: Port,
    pub settings: Settings,
    /// The time that updates have counted.
    pub now: Duration,
    pub lobby: Lobby,
    pub events: Vec<Event>,
    pub resyncs: u32,
}

/// Calls the method that both roles have.
macro_rules! either {
    ($role:expr, $it:ident => $call:expr) => {
        match $role {
            Role::Host($it) => $call,
            Role::Guest($it) => $call,
        }
    };
}

impl<G: Game> Session<G> {
    /// Opens a lobby. The match starts when every slot has a player who is ready.
    pub fn host(
        game: G,
        transport: impl Transport + 'static,
        settings: Settings,
        fixture: Fixture,
    ) -> Result<Self, GameError> {
        let mut shared = Shared::new(game, Box::new(transport), settings);
        let role = Role::Host(Box::new(Host::new(fixture, &mut shared)?));
        Ok(Self { role, shared, updated_at: None, ending: None })
    }

    /// Connects to a host, whether or not its match has begun.
    pub fn join(game: G, transport: impl Transport + 'static, settings: Settings) -> Self {
        let role = Role::Guest(Box::new(Guest::new()));
        let shared = Shared::new(game, Box::new(transport), settings);
        Self { role, shared, updated_at: None, ending: None }
    }

    /// Receives datagrams, runs at most one tick, and sends what is due. `now` is the time since any fixed moment.
    pub fn update(&mut self, now: Duration) -> Vec<Event> {
        let then = self.updated_at.replace(now).unwrap_or(now);
        self.shared.now += now.saturating_sub(then).min(MAX_ELAPSED);
        if self.ending.is_none() {
            self.ending =
                self.counting_time(|role, shared| either!(role, it => it.update(shared))).err();
        }
        std::mem::take(&mut self.shared.events)
    }

    /// Does slow work between two updates, such as building the scenery of a large map. Meanwhile
    /// another thread tells the other machines that this one is alive, for up to five minutes.
    ///
    /// A guest does this itself while its game restores a state, and for the first tick after that.
    pub fn keep_alive_while<R>(&mut self, work: impl FnOnce(&mut G) -> R) -> R {
        if self.ending.is_some() {
            return work(&mut self.shared.game);
        }
        self.counting_time(|role, shared| either!(role, it => it.keep_alive_while(shared, work)))
    }

    /// Runs a role's method. The time that it counts itself is not counted again at the next update.
    fn counting_time<R>(&mut self, run: impl FnOnce(&mut Role<G>, &mut Shared<G>) -> R) -> R {
        let before = self.shared.now;
        let result = run(&mut self.role, &mut self.shared);
        self.updated_at = self.updated_at.map(|then| then + (self.shared.now - before));
        result
    }

    /// How long after `now` the next update is worth making. It is zero while ticks are due.
    pub fn idle(&self, now: Duration) -> Duration {
        let spent = self.updated_at.map_or(Duration::MAX, |then| now.saturating_sub(then));
        let due = either!(&self.role, it => it.next_tick_at());
        let due = due.filter(|_| self.ending.is_none());
        due.map_or(POLL, |due| due.saturating_sub(self.shared.now).min(POLL)).saturating_sub(spent)
    }

    /// Gives an order of up to 32 KiB. Every machine carries it out exactly once, in the same tick,
    /// and after those given before it, unless the match ends first or the slot is lost.
    pub fn give(&mut self, order: Vec<u8>) -> Result<(), OrderError> {
        if self.ending.is_some() || !self.shared.lobby.has_started {
            return Err(OrderError::NotPlaying);
        }
        either!(&mut self.role, it => it.give(order, self.shared.lobby.input_delay))
    }

    /// How many of this machine's orders are not yet known to be in a turn.
    pub fn orders_waiting(&self) -> usize {
        either!(&self.role, it => it.orders_waiting())
    }

    /// Asks for another slot. A player cannot move once the match has begun.
    pub fn choose(&mut self, wish: Wish) {
        self.shared.settings.wish = wish;
        if let Role::Guest(guest) = &mut self.role {
            guest.send_message(&ToHost::Choose(wish));
        }
    }

    /// Says whether this player wants to start. For a guest, this counts once it has the host's state.
    pub fn set_ready(&mut self, is_ready: bool) {
        either!(&mut self.role, it => it.is_ready = is_ready);
    }

    /// Starts the match without waiting for anyone, who may still join late. Only a host can.
    pub fn start(&mut self) {
        if let Role::Host(host) = &mut self.role {
            host.start();
        }
    }

    /// Pauses or resumes the match for all. The host and any player can do so, but a guest for only two minutes in all.
    pub fn set_paused(&mut self, is_paused: bool) {
        match &mut self.role {
            Role::Host(host) => host.set_paused(is_paused),
            Role::Guest(guest) => guest.send_message(&ToHost::Pause(is_paused)),
        }
    }

    /// Leaves the match and tells the others, which needs up to two seconds of updates.
    pub fn leave(&mut self) {
        either!(&mut self.role, it => it.leave(self.shared.now));
    }

    /// Why the session is over, once it is. The game stays as it was then.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// The players, the spectators and the status of the match.
    pub fn lobby(&self) -> &Lobby {
        &self.shared.lobby
    }

    /// This machine's slot, if it has one. It is always an index into [`Lobby::slots`].
    pub fn slot(&self) -> Option<u8> {
        let slot = either!(&self.role, it => it.slot());
        slot.filter(|&slot| usize::from(slot) < self.shared.lobby.slots.len())
    }

    /// How many ticks are complete in this machine's game; `None` while a guest has no state.
    pub fn tick(&self) -> Option<u64> {
        either!(&self.role, it => it.tick())
    }

    /// The time from one tick to the next; `None` until the host has answered.
    pub fn period(&self) -> Option<Duration> {
        either!(&self.role, it => it.period())
    }

    /// The mean round trip to the host; on the host, to the furthest guest.
    pub fn round_trip(&self) -> Option<Duration> {
        either!(&self.role, it => it.round_trip())
    }

    /// How many mismatches this guest has healed, or this host has been told of.
    pub fn resyncs(&self) -> u32 {
        self.shared.resyncs
    }

    /// What has passed through the transport.
    pub fn traffic(&self) -> Traffic {
        self.shared.port.traffic
    }

    /// The game.
    pub fn game(&self) -> &G {
        &self.shared.game
    }

    /// The game, for its local data. A change to what is hashed causes a mismatch.
    pub fn game_mut(&mut self) -> &mut G {
        &mut self.shared.game
    }

    /// Closes the transport without telling the others, and returns the game.
    pub fn into_game(self) -> G {
        self.shared.game
    }
}

impl<G> Shared<G> {
    fn new(game: G, transport: Box<dyn Transport>, settings: Settings) -> Self {
        let (port, lobby) = (Port::new(transport), Lobby::default());
        Self { game, port, settings, now: Duration::ZERO, lobby, events: Vec::new(), resyncs: 0 }
    }
}

impl<G: Game> fmt::Debug for Session<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("Session").field("tick", &self.tick()).field("lobby", self.lobby()))
            .field("ending", &self.ending)
            .finish_non_exhaustive()
    }
}
