//! Keeps a guest's game in step with the host's turns, and mends it when it is not.
//!
//! A game that has gone astray plays on, so that its player sees no halt, until the host's snapshot
//! is here. The turns since that snapshot are then run again.

use std::time::Duration;

use throng_state::Digest;

use super::track::Track;
use super::transfer::{self, Transfer, Unpacked};
use crate::keep_alive::Peer;
use crate::session::Shared;
use crate::wire::{Malformed, Offer, ToHost, Welcome};
use crate::{Ending, Event, Fixture, Game, State};

/// A guest gives up at a mismatch that follows so many resyncs, each within so many ticks of the last.
const MAX_RESYNCS: u32 = 3;
const PROBATION: u64 = 900;

pub struct Follower<S> {
    pub track: Track,
    /// That of the game, while it has a state that the track leads on from.
    pub tick: Option<u64>,
    /// The first bad tick, and this machine's digest of it.
    mismatch: Option<(u64, Digest)>,
    pub transfer: Option<Transfer<S>>,
    has_asked: bool,
    /// Whether the game has run no tick since a restore. The first may rebuild what no state holds.
    is_cold: bool,
    /// The resyncs in a row, and the tick of the last.
    streak: (u32, u64),
    pub due: Duration,
    /// For the host.
    pub outbox: Vec<ToHost>,
}

impl<S: State> Follower<S> {
    pub fn new() -> Self {
        let (track, streak, due, outbox) = Default::default();
        let (tick, mismatch, transfer) = (None, None, None);
        Self {
            track,
            tick,
            mismatch,
            transfer,
            has_asked: false,
            is_cold: false,
            streak,
            due,
            outbox,
        }
    }

    /// Whether it has run and confirmed all that it has been sent.
    pub fn is_level(&self) -> bool {
        self.tick.is_some() && self.track.is_confirmed() && self.transfer.is_none()
    }

    /// How many turns it could run now.
    pub fn backlog(&self) -> u64 {
        self.tick.map_or(0, |tick| self.track.end() - tick)
    }

    /// Tells a host that knows nothing of this guest what it needs.
    pub fn resume(&mut self) {
        (self.transfer, self.has_asked, self.outbox) = (None, false, Vec::new());
        if self.tick.is_some() {
            self.outbox.push(ToHost::Follow { tick: self.track.first_incomplete() });
        }
        if self.tick.is_none() || self.mismatch.is_some() {
            self.ask();
        }
    }

    pub fn accept(&mut self, offer: Offer) -> Result<(), Malformed> {
        if offer.tick > Fixture::LAST_TICK {
            return Err(Malformed);
        }
        // Only for a report is it worth playing up to the snapshot.
        if self.mismatch.is_none() || self.tick.is_none() || self.track.end() != offer.tick {
            self.tick = None;
            self.track.restart(offer.tick);
        }
        self.transfer = Some(Transfer::new(offer, self.mismatch.as_ref()));
        Ok(())
    }

    /// Compares hashes. A mismatch is told before anything else is done about it.
    pub fn check<G>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        if self.mismatch.is_some() {
            return Ok(());
        }
        self.mismatch = self.track.confirm();
        let Some((tick, _)) = self.mismatch else { return Ok(()) };
        shared.events.push(Event::Mismatch { name: shared.settings.name.clone(), tick });
        if tick > self.streak.1 + PROBATION {
            self.streak.0 = 0;
        } else if self.streak.0 == MAX_RESYNCS {
            return Err(Ending::Desynced(tick));
        }
        self.ask();
        Ok(())
    }

    /// Runs the next turn.
    pub fn step<G: Game<State = S>>(
        &mut self,
        host: &Welcome,
        peers: &mut [Peer<'_>],
        shared: &mut Shared<G>,
    ) -> Result<(), Ending> {
        let Some((tick, input)) = self.tick.and_then(|it| Some((it, self.track.input(it)?))) else {
            return Ok(());
        };
        let step = |game: &mut G| game.step(&input.orders());
        let digest = if std::mem::take(&mut self.is_cold) {
            shared.keep_alive_while(peers, step)
        } else {
            step(&mut shared.game)
        };
        let digest = digest.map_err(|cause| Ending::failed("the game failed", cause))?;
        self.outbox.push(ToHost::Ran { tick: tick + 1, hash: digest.hash().to_bits() });
        if self.mismatch.is_none() {
            self.track.add_own(tick, digest);
        }
        self.tick = Some(tick + 1);
        if self.backlog() > u64::from(host.history) && !self.has_asked && self.transfer.is_none() {
            self.ask();
        }
        Ok(())
    }

    /// Moves a transfer on, and restores its state once that is ready. Says whether it has.
    pub fn mend<G: Game<State = S>>(
        &mut self,
        host: &Welcome,
        peers: &mut [Peer<'_>],
        shared: &mut Shared<G>,
    ) -> Result<bool, Ending> {
        let Some(transfer) = &mut self.transfer else { return Ok(false) };
        match self.tick {
            Some(tick) if tick < transfer.tick => return Ok(false),
            Some(tick) if tick == transfer.tick && transfer.wants_own() => {
                let own = shared.keep_alive_while(peers, G::capture);
                transfer.own = Some(own.map_err(|cause| Ending::failed("the game failed", cause))?);
            }
            _ => {}
        }
        let Some(Unpacked { state, report, bytes, was_fetched }) =
            transfer.unpack(&shared.settings)?
        else {
            return Ok(false);
        };
        let Transfer { parcel, tick, hash, .. } = *transfer;
        let restored_hash = shared.keep_alive_while(peers, |game| {
            game.restore(state).map_err(transfer::failed)?;
            host.prints.admit(&game.fingerprint().0).map_err(Ending::Refused)?;
            game.hash().map_err(transfer::failed)
        })?;
        if restored_hash != hash {
            return Err(transfer::failed("restored, it does not have the host's hash".into()));
        }
        self.track.rewind(tick);
        self.is_cold = true;
        (self.tick, self.mismatch, self.transfer, self.has_asked) = (Some(tick), None, None, false);
        self.outbox
            .extend([ToHost::Restored { parcel }, ToHost::Ran { tick, hash: hash.to_bits() }]);
        shared.events.push(Event::Restored { tick, hash, bytes, was_fetched });
        if let Some(report) = report {
            (self.streak, shared.resyncs) = ((self.streak.0 + 1, tick), shared.resyncs + 1);
            shared.events.push(Event::Healed(report));
        }
        Ok(true)
    }

    fn ask(&mut self) {
        self.has_asked = true;
        self.outbox.push(ToHost::NeedState { mismatch: self.mismatch.as_ref().map(|it| it.0) });
    }
}
