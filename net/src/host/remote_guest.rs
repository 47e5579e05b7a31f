//! A guest that the host has admitted, and what it has yet to be sent.

use std::time::Duration;

use super::slots::SlotTable;
use super::snapshots::Snapshots;
use super::turn_log::TurnLog;
use crate::rate_limit::RateLimit;
use crate::wire::{Link, Offer, Secret, SlotClaim, ToGuest};
use crate::{Lobby, Wish};

#[derive(Debug)]
pub struct RemoteGuest {
    pub token: Secret,
    pub name: String,
    pub wish: Wish,
    pub admitted_at: Duration,
    /// The tick that its game has reached, once it has a state.
    pub ran: Option<u64>,
    /// Whether its hash there was the host's.
    pub agrees: bool,
    pub delivery: Option<Delivery>,
    pub requests: RateLimit,
    /// The next entry of the turn log to send.
    cursor: Option<Cursor>,
    sent: LastSent,
}

/// The progress of a snapshot for this guest.
#[derive(Debug)]
pub enum Delivery {
    Wanted { mismatch: Option<u64> },
    Taken(Offer),
    Offered(u32),
    Announced(u32),
}

#[derive(Clone, Copy, Debug)]
enum Cursor {
    Turn(u64),
    Hash(u64),
}

/// The values last sent. Only the current value goes out, when the link has room, so changes never pile up.
#[derive(Debug, Default)]
struct LastSent {
    lobby: Option<Lobby>,
    claim: Option<Option<SlotClaim>>,
    placed: u64,
    end: bool,
}

/// The part of the host's state that guests are sent.
#[derive(Clone, Copy, Debug)]
pub struct HostView<'a> {
    pub lobby: &'a Lobby,
    pub slots: &'a SlotTable,
    pub log: &'a TurnLog,
    pub snapshots: &'a Snapshots,
    /// Once there will be no more turns: whether the host has abandoned the match.
    pub end: Option<bool>,
}

impl RemoteGuest {
    pub fn new(token: Secret, name: String, wish: Wish, admitted_at: Duration) -> Self {
        Self {
            token,
            name,
            wish,
            admitted_at,
            ran: None,
            agrees: false,
            delivery: None,
            requests: RateLimit::new(Duration::from_secs(1), 16),
            cursor: None,
            sent: LastSent::default(),
        }
    }

    pub fn follow(&mut self, tick: u64) {
        self.cursor.get_or_insert(Cursor::Turn(tick));
    }

    pub fn wants_snapshot(&self) -> bool {
        matches!(self.delivery, Some(Delivery::Wanted { .. }))
    }

    pub fn snapshot(&self) -> Option<u32> {
        match self.delivery.as_ref()? {
            Delivery::Wanted { .. } => None,
            Delivery::Taken(Offer { snapshot, .. })
            | Delivery::Offered(snapshot)
            | Delivery::Announced(snapshot) => Some(*snapshot),
        }
    }

    /// If the turns that the guest needs have left the log, it starts again from a snapshot.
    pub fn restart_if_lost(&mut self, log: &TurnLog) {
        let Some(Cursor::Turn(tick) | Cursor::Hash(tick)) = self.cursor else { return };
        if !log.reaches(tick) {
            (self.cursor, self.ran) = (None, None);
            if !self.wants_snapshot() {
                self.delivery = Some(Delivery::Wanted { mismatch: None });
            }
        }
    }

    /// Assigns a snapshot of the newest state, if the guest wants one.
    pub fn assign(&mut self, snapshot: u32, log: &TurnLog) {
        let (Some(Delivery::Wanted { mismatch }), tick) = (&self.delivery, log.end()) else {
            return;
        };
        let hash = log.hash(tick).expect("no turn is being run").to_bits();
        let parts = (mismatch.and_then(|tick| log.digest(tick)))
            .map(|digest| digest.parts().map(|(name, hash)| (name.to_owned(), hash)).collect());
        self.delivery = Some(Delivery::Taken(Offer { snapshot, tick, hash, parts }));
        self.follow(tick);
    }

    pub fn send_updates(&mut self, link: &mut Link, view: HostView<'_>) {
        if link.has_room() {
            self.send_status(link, view);
        }
        while link.has_room() && self.send_next(link, view).is_some() {}
    }

    fn send_status(&mut self, link: &mut Link, view: HostView<'_>) {
        let HostView { lobby, slots, snapshots, .. } = view;
        let sent = &mut self.sent;
        let claim = slots.claim(self.token);
        if sent.claim.replace(claim) != Some(claim) {
            link.send(&ToGuest::Claim(claim));
            sent.placed = 0;
        }
        if sent.lobby.as_ref() != Some(lobby) {
            link.send(&ToGuest::Lobby(sent.lobby.insert(lobby.clone()).clone()));
        }
        let placed = slots.of(self.token).map_or(0, |slot| slot.orders.first_number());
        if std::mem::replace(&mut sent.placed, placed) != placed {
            link.send_lazily(&ToGuest::Placed(placed));
        }
        if let Some(Delivery::Offered(snapshot)) = self.delivery
            && let Some(announcement) = snapshots.announcement(snapshot)
        {
            link.send(&announcement);
            self.delivery = Some(Delivery::Announced(snapshot));
        }
    }

    /// Sends the next turn, hash, offer or end mark. Returns `None` if there is none yet.
    fn send_next(&mut self, link: &mut Link, view: HostView<'_>) -> Option<()> {
        let HostView { log, end, .. } = view;
        match self.cursor? {
            Cursor::Hash(tick) => {
                link.send_lazily(&ToGuest::Hash { tick, hash: log.hash(tick + 1)?.to_bits() });
                self.cursor = Some(Cursor::Turn(tick + 1));
            }
            Cursor::Turn(tick) => {
                let is_due =
                    |it: &mut Delivery| matches!(it, Delivery::Taken(it) if it.tick == tick);
                if let Some(Delivery::Taken(offer)) = self.delivery.take_if(is_due) {
                    self.delivery = Some(Delivery::Offered(offer.snapshot));
                    link.send(&ToGuest::Offer(offer));
                } else if let Some(input) = log.input(tick) {
                    link.send(&ToGuest::Turn { tick, input: input.clone() });
                    self.cursor = Some(Cursor::Hash(tick));
                } else {
                    let is_abandoned = end.filter(|_| tick == log.end() && !self.sent.end)?;
                    link.send(&ToGuest::End { is_abandoned });
                    self.sent.end = true;
                }
            }
        }
        Some(())
    }
}
