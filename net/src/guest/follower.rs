//! Keeps a guest's game in step with the host's turns, and resyncs it after a mismatch.
//!
//! After a mismatch the game plays on until the host's snapshot arrives, so its player sees no halt. The turns since
//! that snapshot are then run again.

use std::time::Duration;

use throng_state::Digest;

use super::transfer::{self, Transfer, Unpacked};
use super::turn_buffer::TurnBuffer;
use crate::keep_alive::Peer;
use crate::session::Shared;
use crate::wire::{Malformed, Offer, ToHost, Welcome};
use crate::{Ending, Event, Fixture, Game, State};

/// A guest gives up at the mismatch after this many resyncs, each within `RESYNC_WINDOW` ticks of the last.
const MAX_RESYNCS: u32 = 3;
const RESYNC_WINDOW: u64 = 900;

pub struct Follower<S> {
    pub turns: TurnBuffer,
    /// The game's tick, while it has a state that the buffered turns continue from.
    pub tick: Option<u64>,
    /// The first bad tick, and this machine's digest of it.
    mismatch: Option<(u64, Digest)>,
    pub transfer: Option<Transfer<S>>,
    has_requested: bool,
    /// Whether the game has run no tick since a restore. The first may rebuild what no state holds.
    is_just_restored: bool,
    resyncs_in_a_row: u32,
    last_resync_tick: u64,
    pub due: Duration,
    /// Messages to send to the host.
    pub outbox: Vec<ToHost>,
}

impl<S: State> Follower<S> {
    pub fn new() -> Self {
        Self {
            turns: TurnBuffer::default(),
            tick: None,
            mismatch: None,
            transfer: None,
            has_requested: false,
            is_just_restored: false,
            resyncs_in_a_row: 0,
            last_resync_tick: 0,
            due: Duration::ZERO,
            outbox: Vec::new(),
        }
    }

    /// Whether every turn that has arrived has been run, and its hash confirmed.
    pub fn is_caught_up(&self) -> bool {
        self.tick.is_some() && self.turns.is_confirmed() && self.transfer.is_none()
    }

    /// How many turns it could run now.
    pub fn backlog(&self) -> u64 {
        self.tick.map_or(0, |tick| self.turns.end() - tick)
    }

    /// Starts again on a new link: asks for the turns or the snapshot that this guest needs.
    pub fn resume(&mut self) {
        (self.transfer, self.has_requested, self.outbox) = (None, false, Vec::new());
        if self.tick.is_some() {
            self.outbox.push(ToHost::Follow { tick: self.turns.first_incomplete() });
        }
        if self.tick.is_none() || self.mismatch.is_some() {
            self.request_state();
        }
    }

    pub fn accept(&mut self, offer: Offer) -> Result<(), Malformed> {
        if offer.tick > Fixture::LAST_TICK {
            return Err(Malformed);
        }
        // The game plays up to the snapshot's tick only if it must report a mismatch.
        if self.mismatch.is_none() || self.tick.is_none() || self.turns.end() != offer.tick {
            self.tick = None;
            self.turns.restart(offer.tick);
        }
        self.transfer = Some(Transfer::new(offer, self.mismatch.as_ref()));
        Ok(())
    }

    /// Compares hashes. At a mismatch it first raises the event, and then asks for a snapshot.
    pub fn check<G>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        if self.mismatch.is_some() {
            return Ok(());
        }
        self.mismatch = self.turns.confirm();
        let Some((tick, _)) = self.mismatch else { return Ok(()) };
        shared.events.push(Event::Mismatch { name: shared.settings.name.clone(), tick });
        if tick > self.last_resync_tick + RESYNC_WINDOW {
            self.resyncs_in_a_row = 0;
        } else if self.resyncs_in_a_row == MAX_RESYNCS {
            return Err(Ending::Desynced(tick));
        }
        self.request_state();
        Ok(())
    }

    /// Runs the next turn.
    pub fn step<G: Game<State = S>>(
        &mut self,
        host: &Welcome,
        peers: &mut [Peer<'_>],
        shared: &mut Shared<G>,
    ) -> Result<(), Ending> {
        let Some((tick, input)) = self.tick.and_then(|it| Some((it, self.turns.input(it)?))) else {
            return Ok(());
        };
        let step = |game: &mut G| game.step(&input.orders);
        let digest = if std::mem::take(&mut self.is_just_restored) {
            shared.keep_alive_while(peers, step)
        } else {
            step(&mut shared.game)
        };
        let digest = digest.map_err(|cause| Ending::failed("the game failed", cause))?;
        self.outbox.push(ToHost::Ran { tick: tick + 1, hash: digest.hash().to_bits() });
        if self.mismatch.is_none() {
            self.turns.add_own(tick, digest);
        }
        self.tick = Some(tick + 1);
        if self.backlog() > u64::from(host.history)
            && !self.has_requested
            && self.transfer.is_none()
        {
            self.request_state();
        }
        Ok(())
    }

    /// Advances the transfer, and restores its state once that is ready. Returns whether it did.
    pub fn try_restore<G: Game<State = S>>(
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
        let Transfer { snapshot, tick, hash, .. } = *transfer;
        let restored_hash = shared.keep_alive_while(peers, |game| {
            game.restore(state).map_err(transfer::failed)?;
            host.fingerprint.check_guest(&game.fingerprint().0).map_err(Ending::Refused)?;
            game.hash().map_err(transfer::failed)
        })?;
        if restored_hash != hash {
            return Err(transfer::failed("restored, it does not have the host's hash".into()));
        }
        self.turns.rewind(tick);
        self.is_just_restored = true;
        (self.tick, self.mismatch, self.transfer, self.has_requested) =
            (Some(tick), None, None, false);
        self.outbox
            .extend([ToHost::Restored { snapshot }, ToHost::Ran { tick, hash: hash.to_bits() }]);
        shared.events.push(Event::Restored { tick, hash, bytes, was_fetched });
        if let Some(report) = report {
            self.resyncs_in_a_row += 1;
            self.last_resync_tick = tick;
            shared.resyncs += 1;
            shared.events.push(Event::Healed(report));
        }
        Ok(true)
    }

    fn request_state(&mut self) {
        self.has_requested = true;
        self.outbox.push(ToHost::NeedState { mismatch: self.mismatch.as_ref().map(|it| it.0) });
    }
}
