//! A guest that the host has admitted, and what it has yet to be sent.

use std::time::Duration;

use super::log::Log;
use super::parcels::Parcels;
use super::seats::Seats;
use crate::allowance::Allowance;
use crate::wire::{Link, Offer, Secret, Tenure, ToGuest};
use crate::{Lobby, Wish};

#[derive(Debug)]
pub struct Member {
    pub pass: Secret,
    pub name: String,
    pub wish: Wish,
    pub admitted_at: Duration,
    /// The tick that its game is at, once it has one.
    pub ran: Option<u64>,
    /// Whether its hash there was the host's.
    pub agrees: bool,
    pub delivery: Option<Delivery>,
    pub requests: Allowance,
    /// What it is to be sent next of the log.
    place: Option<Place>,
    told: Told,
}

/// How far a snapshot has got.
#[derive(Debug)]
pub enum Delivery {
    Wanted { mismatch: Option<u64> },
    Taken(Offer),
    Offered(u32),
    Announced(u32),
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Turn(u64),
    Hash(u64),
}

/// These are sent as they stand when there is room, so changes to them never pile up.
#[derive(Debug, Default)]
struct Told {
    lobby: Option<Lobby>,
    seat: Option<Option<Tenure>>,
    placed: u64,
    end: bool,
}

/// What the host has for its guests.
#[derive(Clone, Copy, Debug)]
pub struct News<'a> {
    pub lobby: &'a Lobby,
    pub seats: &'a Seats,
    pub log: &'a Log,
    pub parcels: &'a Parcels,
    /// Once there will be no more turns: whether the host has abandoned the match.
    pub end: Option<bool>,
}

impl Member {
    pub fn new(pass: Secret, name: String, wish: Wish, admitted_at: Duration) -> Self {
        let (requests, told) = (Allowance::new(Duration::from_secs(1), 16), Told::default());
        let (ran, delivery, place) = (None, None, None);
        Self { pass, name, wish, admitted_at, ran, agrees: false, delivery, requests, place, told }
    }

    pub fn follow(&mut self, tick: u64) {
        self.place.get_or_insert(Place::Turn(tick));
    }

    pub fn parcel(&self) -> Option<u32> {
        match self.delivery.as_ref()? {
            Delivery::Wanted { .. } => None,
            Delivery::Taken(Offer { parcel, .. })
            | Delivery::Offered(parcel)
            | Delivery::Announced(parcel) => Some(*parcel),
        }
    }

    /// If the turns that it needs have left the log, it starts again from a snapshot.
    pub fn restart_if_lost(&mut self, log: &Log) {
        let Some(Place::Turn(tick) | Place::Hash(tick)) = self.place else { return };
        if !log.reaches(tick) {
            (self.place, self.ran) = (None, None);
            if !matches!(self.delivery, Some(Delivery::Wanted { .. })) {
                self.delivery = Some(Delivery::Wanted { mismatch: None });
            }
        }
    }

    /// Gives it a parcel of the newest state, if it wants one.
    pub fn assign(&mut self, parcel: u32, log: &Log) {
        let (Some(Delivery::Wanted { mismatch }), tick) = (&self.delivery, log.end()) else {
            return;
        };
        let hash = log.hash(tick).expect("no turn is being run").to_bits();
        let parts = (mismatch.and_then(|tick| log.digest(tick)))
            .map(|digest| digest.parts().map(|(name, hash)| (name.to_owned(), hash)).collect());
        self.delivery = Some(Delivery::Taken(Offer { parcel, tick, hash, parts }));
        self.follow(tick);
    }

    pub fn feed(&mut self, link: &mut Link, news: News<'_>) {
        if link.has_room() {
            self.tell(link, news);
        }
        while link.has_room() && self.read_on(link, news).is_some() {}
    }

    fn tell(&mut self, link: &mut Link, News { lobby, seats, parcels, .. }: News<'_>) {
        let (told, seat) = (&mut self.told, seats.tenure(self.pass));
        if told.seat.replace(seat) != Some(seat) {
            link.send(&ToGuest::Seat(seat));
            told.placed = 0;
        }
        if told.lobby.as_ref() != Some(lobby) {
            link.send(&ToGuest::Lobby(told.lobby.insert(lobby.clone()).clone()));
        }
        let placed = seats.of(self.pass).map_or(0, |seat| seat.orders.first_number());
        if std::mem::replace(&mut told.placed, placed) != placed {
            link.send_lazily(&ToGuest::Placed(placed));
        }
        if let Some(Delivery::Offered(parcel)) = self.delivery
            && let Some(announcement) = parcels.announcement(parcel)
        {
            link.send(&announcement);
            self.delivery = Some(Delivery::Announced(parcel));
        }
    }

    /// Sends the next thing that has a place among the turns, if there is one yet.
    fn read_on(&mut self, link: &mut Link, News { log, end, .. }: News<'_>) -> Option<()> {
        match self.place? {
            Place::Hash(tick) => {
                link.send_lazily(&ToGuest::Hash { tick, hash: log.hash(tick + 1)?.to_bits() });
                self.place = Some(Place::Turn(tick + 1));
            }
            Place::Turn(tick) => {
                let is_due =
                    |it: &mut Delivery| matches!(it, Delivery::Taken(it) if it.tick == tick);
                if let Some(Delivery::Taken(offer)) = self.delivery.take_if(is_due) {
                    self.delivery = Some(Delivery::Offered(offer.parcel));
                    link.send(&ToGuest::Offer(offer));
                } else if let Some(input) = log.input(tick) {
                    link.send(&ToGuest::Turn { tick, input: input.clone() });
                    self.place = Some(Place::Hash(tick));
                } else {
                    let is_abandoned = end.filter(|_| tick == log.end() && !self.told.end)?;
                    link.send(&ToGuest::End { is_abandoned });
                    self.told.end = true;
                }
            }
        }
        Some(())
    }
}
