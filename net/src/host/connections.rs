//! The host's connections, from a guest's first request to its last datagram.

use std::collections::BTreeMap;
use std::time::Duration;

use super::remote_guest::RemoteGuest;
use crate::Address;
use crate::keep_alive::Peer;
use crate::rate_limit::RateLimit;
use crate::transport::Port;
use crate::wire::{Datagram, Link, Secret, ToGuest};

const MAX_CONNECTIONS: usize = 64;
/// How long a last message is given to arrive.
pub const LINGER: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct Connection {
    pub address: Address,
    attempt: Secret,
    pub link: Link,
    pub phase: Phase,
    /// A correct guest sends less than half of this limit.
    pub datagrams: RateLimit,
    pub pieces: RateLimit,
}

#[derive(Debug)]
pub enum Phase {
    /// It connected at this time, and has not sent its hello.
    Anonymous(Duration),
    Admitted(Box<RemoteGuest>),
    /// It was refused at this time, and is being told why.
    Refused(Duration),
}

#[derive(Debug, Default)]
pub struct Connections {
    pub all: BTreeMap<u32, Connection>,
    last: u32,
    /// A new link has fresh rate limits and may bring a large hello, so each address may open only a few.
    connects: BTreeMap<Address, RateLimit>,
}

impl Phase {
    fn into_guest(self) -> Option<Box<RemoteGuest>> {
        if let Self::Admitted(guest) = self { Some(guest) } else { None }
    }
}

impl Connection {
    pub fn guest(&self) -> Option<&RemoteGuest> {
        if let Phase::Admitted(guest) = &self.phase { Some(guest) } else { None }
    }

    /// Sends the reason for a refusal. Returns the guest, if it had been admitted.
    pub fn refuse(&mut self, now: Duration, reason: &str) -> Option<Box<RemoteGuest>> {
        if let Phase::Refused(_) = self.phase {
            return None;
        }
        self.link.send(&ToGuest::Refused(reason.to_owned()));
        std::mem::replace(&mut self.phase, Phase::Refused(now)).into_guest()
    }

    pub fn has_expired(&self, now: Duration, timeout: Duration) -> bool {
        match self.phase {
            Phase::Anonymous(since) => now - since > timeout,
            Phase::Admitted(_) => self.link.silence(now) > timeout,
            Phase::Refused(since) => self.link.is_delivered() || now - since > LINGER,
        }
    }
}

impl Connections {
    pub fn guests(&self) -> impl Iterator<Item = (&RemoteGuest, &Link)> {
        self.all.values().filter_map(|conn| Some((conn.guest()?, &conn.link)))
    }

    pub fn guests_mut(&mut self) -> impl Iterator<Item = (&mut RemoteGuest, &mut Link)> {
        self.all.values_mut().filter_map(|conn| match &mut conn.phase {
            Phase::Admitted(guest) => Some((&mut **guest, &mut conn.link)),
            _ => None,
        })
    }

    /// The link for a connection request. An address has at most one besides that of its admitted guest, so it cannot
    /// take them all.
    pub fn accept(&mut self, now: Duration, address: Address, attempt: Secret) -> Option<u32> {
        let known = self.all.iter().find(|(_, it)| (it.address, it.attempt) == (address, attempt));
        if let Some((&link, _)) = known {
            return Some(link);
        }
        self.connects.retain(|_, connects| !connects.is_full(now));
        let connects =
            self.connects.entry(address).or_insert(RateLimit::new(Duration::from_secs(1), 4));
        if !connects.take(now) {
            return None;
        }
        self.all.retain(|_, conn| conn.address != address || conn.guest().is_some());
        if self.all.len() == MAX_CONNECTIONS {
            return None;
        }
        self.last = self.last.checked_add(1)?;
        let conn = Connection {
            address,
            attempt,
            link: Link::new(now),
            phase: Phase::Anonymous(now),
            datagrams: RateLimit::new(Duration::from_micros(500), 4000),
            pieces: RateLimit::new(Duration::from_micros(250), 256),
        };
        self.all.insert(self.last, conn);
        Some(self.last)
    }

    /// Closes a link, and returns its guest.
    pub fn close(&mut self, link: u32, port: &mut Port) -> Option<Box<RemoteGuest>> {
        let conn = self.all.remove(&link)?;
        port.send(conn.address, &Datagram::Close { link });
        conn.phase.into_guest()
    }

    pub fn peers(&mut self) -> impl Iterator<Item = Peer<'_>> {
        self.all.iter_mut().map(|(&id, it)| Peer { address: it.address, id, link: &mut it.link })
    }
}
