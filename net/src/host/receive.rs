//! What the host does with each datagram and message. None of it trusts the sender.

use super::connections::{Connection, Phase};
use super::remote_guest::{Delivery, RemoteGuest};
use super::{Host, Pause};
use crate::lobby::MAX_NAME;
use crate::orders::QueuedOrder;
use crate::session::Shared;
use crate::transport::Port;
use crate::wire::{
    Datagram, Hello, Malformed, PROTOCOL, Segment, ToGuest, ToHost, Unreadable, Welcome, printable,
};
use crate::{Address, Ending, Event, Game};

const MAX_SPECTATORS: usize = 16;
const FLOOD: &str = "it sent too much";

/// Why a guest is refused.
struct Violation(String);

impl From<Malformed> for Violation {
    fn from(_: Malformed) -> Self {
        Self("it sent a malformed message".to_owned())
    }
}

impl Host {
    pub(super) fn receive<G: Game>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        for _ in 0..Port::BATCH {
            let received = shared.port.receive(shared.now);
            let received = received.map_err(|cause| Ending::failed("the network failed", cause))?;
            let Some((from, bytes)) = received else { break };
            match Datagram::read(&bytes) {
                Ok(datagram) => self.on_datagram(from, datagram, shared),
                Err(Unreadable::OtherProtocol(other)) => {
                    self.on_other_protocol(from, other, shared)
                }
                Err(Unreadable::Malformed) => {}
            }
        }
        Ok(())
    }

    fn on_other_protocol<G>(&mut self, from: Address, protocol: u8, shared: &mut Shared<G>) {
        shared.port.send_bytes(from, &[PROTOCOL]);
        let cause = format!("the protocol is {PROTOCOL} on the host and {protocol} on the guest");
        self.report_disconnect(String::new(), cause, shared);
    }

    fn on_datagram<G: Game>(
        &mut self,
        from: Address,
        datagram: Datagram<'_>,
        shared: &mut Shared<G>,
    ) {
        let link = match datagram {
            Datagram::Connect { attempt } => {
                if let Some(link) = self.connections.accept(shared.now, from, attempt) {
                    shared.port.send(from, &Datagram::Accept { attempt, link });
                }
                return;
            }
            Datagram::Stream { link, .. } | Datagram::Want { link, .. } => link,
            _ => return,
        };
        let Some(conn) = self.connections.all.get_mut(&link).filter(|conn| conn.address == from)
        else {
            return shared.port.send(from, &Datagram::Close { link });
        };
        let outcome = match datagram {
            _ if !conn.datagrams.take(shared.now) => Err(Violation(FLOOD.to_owned())),
            Datagram::Stream { segment, .. } => self.on_segment(link, &segment, shared),
            Datagram::Want { snapshot, pieces, .. } => {
                let is_own = conn.guest().is_some_and(|it| it.snapshot() == Some(snapshot));
                let is_allowed = |_: &u32| is_own && conn.pieces.take(shared.now);
                for index in pieces.into_iter().take_while(is_allowed) {
                    if let Some(bytes) = self.snapshots.piece(snapshot, index) {
                        shared.port.send(from, &Datagram::Piece { link, snapshot, index, bytes });
                    }
                }
                Ok(())
            }
            _ => Ok(()),
        };
        if let Err(Violation(cause)) = outcome {
            self.refuse(link, &cause, shared);
        }
    }

    fn on_segment<G: Game>(
        &mut self,
        link: u32,
        segment: &Segment<'_>,
        shared: &mut Shared<G>,
    ) -> Result<(), Violation> {
        let Some(conn) = self.connections.all.get_mut(&link) else { return Ok(()) };
        if let Phase::Refused(_) = conn.phase {
            // Only its acknowledgements still matter.
            return Ok(conn.link.receive(shared.now, &segment.without_bytes())?);
        }
        conn.link.receive(shared.now, segment)?;
        while let Some(conn) = self.connections.all.get_mut(&link)
            && let Some(message) = conn.link.next()?
        {
            match (&conn.phase, message) {
                (Phase::Anonymous(_), ToHost::Hello(hello)) => self.admit(link, hello, shared),
                (Phase::Admitted(_), ToHost::Leave) => self.disconnect(link, "it left", shared),
                (Phase::Admitted(_), message) => self.on_message(link, message, shared)?,
                _ => return Err(Malformed.into()),
            }
        }
        Ok(())
    }

    fn admit<G: Game>(&mut self, link: u32, hello: Hello, shared: &mut Shared<G>) {
        let Hello { fingerprint, token, wish, .. } = hello;
        let (name, address) =
            (printable(&hello.name, MAX_NAME), self.connections.all[&link].address);
        let is_former = |conn: &Connection| {
            conn.guest().is_some_and(|it| it.token == token || conn.address == address)
        };
        let spectators = (self.connections.all.values().filter(|conn| !is_former(conn)))
            .filter(|conn| conn.guest().is_some_and(|it| self.slots.of(it.token).is_none()));
        let is_crowded = spectators.count() >= MAX_SPECTATORS;
        let verdict = self.fingerprint.check_guest(&fingerprint).and_then(|()| {
            self.slots.assign(token, &name, wish, shared.now);
            let has_no_room = is_crowded && self.slots.of(token).is_none();
            if has_no_room { Err("the match is full".to_owned()) } else { Ok(()) }
        });
        if let Err(cause) = verdict.map_err(|cause| printable(&cause, 4000)) {
            self.connections.all.entry(link).and_modify(|conn| _ = conn.refuse(shared.now, &cause));
            return self.report_disconnect(name, cause, shared);
        }

        let former =
            self.connections.all.iter().filter(|(_, conn)| is_former(conn)).map(|it| *it.0);
        for former in former.collect::<Vec<u32>>() {
            if let Some(guest) = self.connections.close(former, &mut shared.port)
                && guest.token != token
            {
                self.slots.vacate(guest.token);
            }
        }
        let (id, period, fingerprint) = (self.id, self.pace.period, self.fingerprint.clone());
        let history = u32::try_from(self.log.capacity).unwrap_or(u32::MAX);
        self.connections.all.entry(link).and_modify(|conn| {
            conn.link.send(&ToGuest::Welcome(Welcome { id, period, history, fingerprint }));
            conn.phase = Phase::Admitted(Box::new(RemoteGuest::new(token, name, wish, shared.now)));
        });
    }

    fn on_message<G>(
        &mut self,
        link: u32,
        message: ToHost,
        shared: &mut Shared<G>,
    ) -> Result<(), Violation> {
        let conn = self.connections.all.get_mut(&link).map(|conn| &mut conn.phase);
        let Some(Phase::Admitted(guest)) = conn else { return Ok(()) };
        let has_started = self.slots.has_started;
        match (message, self.slots.of_mut(guest.token)) {
            (ToHost::Follow { tick }, _) => guest.follow(tick),
            (ToHost::NeedState { mismatch }, _) => {
                if !guest.requests.take(shared.now) {
                    return Err(Violation(FLOOD.to_owned()));
                }
                // A snapshot that is already on its way serves this request too.
                if let None | Some(Delivery::Wanted { .. }) = guest.delivery {
                    guest.delivery = Some(Delivery::Wanted { mismatch });
                }
                if let Some(tick) = mismatch {
                    shared.resyncs = shared.resyncs.saturating_add(1);
                    if self.reports.take(shared.now) {
                        shared.events.push(Event::Mismatch { name: guest.name.clone(), tick });
                    }
                }
            }
            (ToHost::Restored { snapshot }, _) if guest.snapshot() == Some(snapshot) => {
                guest.delivery = None;
            }
            (ToHost::Ran { tick, hash }, _) => {
                guest.ran = Some(tick);
                guest.agrees = self.log.hash(tick).is_some_and(|it| it.to_bits() == hash);
            }
            (ToHost::Order(order), Some(slot)) if has_started => {
                let tick = order.tick.min(self.log.end() + u64::from(self.pace.max_delay()));
                let queued = slot.orders.push(QueuedOrder { tick, ..order });
                queued.map_err(|error| Violation(error.to_string()))?;
            }
            (ToHost::Choose(wish), _) => guest.wish = wish,
            (ToHost::Ready(is_ready), Some(slot)) => slot.info.is_ready = is_ready,
            (ToHost::Pause(true), Some(slot)) if !slot.pause_left.is_zero() => {
                self.pause.get_or_insert(Pause { by: guest.token, counted_at: shared.now });
            }
            (ToHost::Pause(false), Some(_)) => self.count_pause(shared.now, true),
            (ToHost::Hello(_), _) => return Err(Malformed.into()),
            _ => {}
        }
        Ok(())
    }

    /// Refuses a guest and tells it why, so that it does not connect again.
    pub(super) fn refuse<G>(&mut self, link: u32, cause: &str, shared: &mut Shared<G>) {
        let conn = self.connections.all.get_mut(&link);
        if let Some(guest) = conn.and_then(|conn| conn.refuse(shared.now, cause)) {
            self.slots.vacate(guest.token);
            self.report_disconnect(guest.name, cause.to_owned(), shared);
        }
    }

    /// Closes a guest's link. The guest may connect again.
    pub(super) fn disconnect<G>(&mut self, link: u32, cause: &str, shared: &mut Shared<G>) {
        let Some(guest) = self.connections.close(link, &mut shared.port) else { return };
        self.slots.vacate(guest.token);
        let has_finished = self.end.is_some() && guest.ran == Some(self.log.end()) && guest.agrees;
        if !has_finished {
            self.report_disconnect(guest.name, cause.to_owned(), shared);
        }
    }

    fn report_disconnect<G>(&mut self, name: String, cause: String, shared: &mut Shared<G>) {
        if self.reports.take(shared.now) {
            shared.events.push(Event::Parted { name, cause });
        }
    }
}
