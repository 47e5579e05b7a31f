//! The host's links, from a guest's first call to its last datagram.

use std::collections::BTreeMap;
use std::time::Duration;

use super::member::Member;
use crate::Address;
use crate::allowance::Allowance;
use crate::transport::Port;
use crate::wire::{Datagram, Link, Secret, ToGuest};

const MAX_LINES: usize = 64;
/// How long a last message is given to arrive.
pub const LINGER: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct Line {
    pub address: Address,
    attempt: Secret,
    pub link: Link,
    pub caller: Caller,
    /// A guest that keeps the rules sends under half as many.
    pub datagrams: Allowance,
    pub pieces: Allowance,
}

#[derive(Debug)]
pub enum Caller {
    /// It has yet to say who it is, and called at this time.
    Stranger(Duration),
    Member(Box<Member>),
    /// It was refused at this time, and is being told why.
    Refused(Duration),
}

#[derive(Debug, Default)]
pub struct Lines {
    pub all: BTreeMap<u32, Line>,
    last: u32,
    /// A new link has new allowances and may bring a large hello, so an address gets only so many.
    dials: BTreeMap<Address, Allowance>,
}

impl Line {
    pub fn member(&self) -> Option<&Member> {
        if let Caller::Member(member) = &self.caller { Some(member) } else { None }
    }

    /// Sends the reason, and gives the member that it was.
    pub fn refuse(&mut self, now: Duration, reason: &str) -> Option<Box<Member>> {
        match std::mem::replace(&mut self.caller, Caller::Refused(now)) {
            earlier @ Caller::Refused(_) => self.caller = earlier,
            Caller::Stranger(_) => self.link.send(&ToGuest::Refused(reason.to_owned())),
            Caller::Member(member) => {
                self.link.send(&ToGuest::Refused(reason.to_owned()));
                return Some(member);
            }
        }
        None
    }

    pub fn has_expired(&self, now: Duration, timeout: Duration) -> bool {
        match self.caller {
            Caller::Stranger(since) => now - since > timeout,
            Caller::Member(_) => self.link.silence(now) > timeout,
            Caller::Refused(since) => self.link.is_delivered() || now - since > LINGER,
        }
    }
}

impl Lines {
    pub fn members(&self) -> impl Iterator<Item = (&Member, &Link)> {
        self.all.values().filter_map(|line| Some((line.member()?, &line.link)))
    }

    pub fn members_mut(&mut self) -> impl Iterator<Item = (&mut Member, &mut Link)> {
        self.all.values_mut().filter_map(|line| match &mut line.caller {
            Caller::Member(member) => Some((&mut **member, &mut line.link)),
            _ => None,
        })
    }

    /// The link for a call. An address has at most one besides its member's, so it cannot take them all.
    pub fn answer(&mut self, now: Duration, address: Address, attempt: Secret) -> Option<u32> {
        let known = self.all.iter().find(|(_, it)| (it.address, it.attempt) == (address, attempt));
        if let Some((&link, _)) = known {
            return Some(link);
        }
        self.dials.retain(|_, dials| !dials.is_full(now));
        let dials = self.dials.entry(address).or_insert(Allowance::new(Duration::from_secs(1), 4));
        if !dials.take(now) {
            return None;
        }
        self.all.retain(|_, line| line.address != address || line.member().is_some());
        if self.all.len() == MAX_LINES {
            return None;
        }
        self.last = self.last.checked_add(1)?;
        let line = Line {
            address,
            attempt,
            link: Link::new(now),
            caller: Caller::Stranger(now),
            datagrams: Allowance::new(Duration::from_micros(500), 4000),
            pieces: Allowance::new(Duration::from_micros(250), 256),
        };
        self.all.insert(self.last, line);
        Some(self.last)
    }

    /// Closes a link, and gives its member.
    pub fn close(&mut self, link: u32, port: &mut Port) -> Option<Box<Member>> {
        let line = self.all.remove(&link)?;
        port.send(line.address, &Datagram::Close { link });
        if let Caller::Member(member) = line.caller { Some(member) } else { None }
    }

    pub fn flush(&mut self, now: Duration, port: &mut Port) {
        for (&link, Line { address, link: stream, .. }) in &mut self.all {
            stream.flush(now, |segment| port.send(*address, &Datagram::Stream { link, segment }));
        }
    }
}
