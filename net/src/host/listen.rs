//! What the host does with each datagram and message. None of it trusts the sender.

use super::lines::{Caller, Line};
use super::member::{Delivery, Member};
use super::{Host, Pause};
use crate::lobby::MAX_NAME;
use crate::orders::Waiting;
use crate::session::Shared;
use crate::transport::Port;
use crate::wire::{
    Datagram, Hello, Malformed, PROTOCOL, Segment, ToGuest, ToHost, Unreadable, Welcome, printable,
};
use crate::{Address, Ending, Event, Game};

const MAX_SPECTATORS: usize = 16;
const FLOOD: &str = "it sent too much";

/// Why a guest is turned away.
struct Offence(String);

impl From<Malformed> for Offence {
    fn from(_: Malformed) -> Self {
        Self("it sent a malformed message".to_owned())
    }
}

impl Host {
    pub(super) fn listen<G: Game>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        for _ in 0..Port::BATCH {
            let received = shared.port.receive(shared.now);
            let received = received.map_err(|cause| Ending::failed("the network failed", cause))?;
            let Some((from, bytes)) = received else { break };
            match Datagram::read(&bytes) {
                Ok(datagram) => self.route(from, datagram, shared),
                Err(Unreadable::OtherProtocol(other)) => self.answer_foreigner(from, other, shared),
                Err(Unreadable::Malformed) => {}
            }
        }
        Ok(())
    }

    fn answer_foreigner<G>(&mut self, from: Address, protocol: u8, shared: &mut Shared<G>) {
        shared.port.send_bytes(from, &[PROTOCOL]);
        let cause = format!("the protocol is {PROTOCOL} on the host and {protocol} on the guest");
        self.report_parting(String::new(), cause, shared);
    }

    fn route<G: Game>(&mut self, from: Address, datagram: Datagram<'_>, shared: &mut Shared<G>) {
        let link = match datagram {
            Datagram::Dial { attempt } => {
                if let Some(link) = self.lines.answer(shared.now, from, attempt) {
                    shared.port.send(from, &Datagram::Accept { attempt, link });
                }
                return;
            }
            Datagram::Stream { link, .. } | Datagram::Want { link, .. } => link,
            _ => return,
        };
        let Some(line) = self.lines.all.get_mut(&link).filter(|line| line.address == from) else {
            return shared.port.send(from, &Datagram::Close { link });
        };
        let outcome = match datagram {
            _ if !line.datagrams.take(shared.now) => Err(Offence(FLOOD.to_owned())),
            Datagram::Stream { segment, .. } => self.hear(link, &segment, shared),
            Datagram::Want { parcel, pieces, .. } => {
                let is_own = line.member().is_some_and(|it| it.parcel() == Some(parcel));
                for index in
                    pieces.into_iter().take_while(|_| is_own && line.pieces.take(shared.now))
                {
                    if let Some(bytes) = self.parcels.piece(parcel, index) {
                        shared.port.send(from, &Datagram::Piece { link, parcel, index, bytes });
                    }
                }
                Ok(())
            }
            _ => Ok(()),
        };
        if let Err(Offence(cause)) = outcome {
            self.refuse(link, &cause, shared);
        }
    }

    fn hear<G: Game>(
        &mut self,
        link: u32,
        segment: &Segment<'_>,
        shared: &mut Shared<G>,
    ) -> Result<(), Offence> {
        let Some(line) = self.lines.all.get_mut(&link) else { return Ok(()) };
        if let Caller::Refused(_) = line.caller {
            // Only its acknowledgements still matter.
            return Ok(line.link.hear(shared.now, &segment.without_bytes())?);
        }
        line.link.hear(shared.now, segment)?;
        while let Some(line) = self.lines.all.get_mut(&link)
            && let Some(message) = line.link.next()?
        {
            match (&line.caller, message) {
                (Caller::Stranger(_), ToHost::Hello(hello)) => self.admit(link, hello, shared),
                (Caller::Member(_), ToHost::Leave) => self.part(link, "it left", shared),
                (Caller::Member(_), message) => self.obey(link, message, shared)?,
                _ => return Err(Malformed.into()),
            }
        }
        Ok(())
    }

    fn admit<G: Game>(&mut self, link: u32, hello: Hello, shared: &mut Shared<G>) {
        let Hello { prints, pass, wish, .. } = hello;
        let (name, address) = (printable(&hello.name, MAX_NAME), self.lines.all[&link].address);
        let is_former = |line: &Line| {
            line.member().is_some_and(|it| it.pass == pass || line.address == address)
        };
        let watchers = (self.lines.all.values().filter(|line| !is_former(line)))
            .filter(|line| line.member().is_some_and(|it| self.seats.of(it.pass).is_none()));
        let is_crowded = watchers.count() >= MAX_SPECTATORS;
        let verdict = self.prints.admit(&prints).and_then(|()| {
            self.seats.seat(pass, &name, wish, shared.now);
            let has_no_room = is_crowded && self.seats.of(pass).is_none();
            if has_no_room { Err("the match is full".to_owned()) } else { Ok(()) }
        });
        if let Err(cause) = verdict.map_err(|cause| printable(&cause, 4000)) {
            self.lines.all.entry(link).and_modify(|line| _ = line.refuse(shared.now, &cause));
            return self.report_parting(name, cause, shared);
        }

        let former = self.lines.all.iter().filter(|(_, line)| is_former(line)).map(|it| *it.0);
        for former in former.collect::<Vec<u32>>() {
            if let Some(member) = self.lines.close(former, &mut shared.port)
                && member.pass != pass
            {
                self.seats.vacate(member.pass);
            }
        }
        let (id, period, prints) = (self.id, self.pace.period, self.prints.clone());
        let history = u32::try_from(self.history).unwrap_or(u32::MAX);
        self.lines.all.entry(link).and_modify(|line| {
            line.link.send(&ToGuest::Welcome(Welcome { id, period, history, prints }));
            line.caller = Caller::Member(Box::new(Member::new(pass, name, wish, shared.now)));
        });
    }

    fn obey<G>(
        &mut self,
        link: u32,
        message: ToHost,
        shared: &mut Shared<G>,
    ) -> Result<(), Offence> {
        let line = self.lines.all.get_mut(&link).map(|line| &mut line.caller);
        let Some(Caller::Member(member)) = line else { return Ok(()) };
        let (has_started, seat) = (self.seats.has_started, self.seats.of_mut(member.pass));
        match (message, seat) {
            (ToHost::Follow { tick }, _) => member.follow(tick),
            (ToHost::NeedState { mismatch }, _) => {
                if !member.requests.take(shared.now) {
                    return Err(Offence(FLOOD.to_owned()));
                }
                // One that is already on its way will do.
                if let None | Some(Delivery::Wanted { .. }) = member.delivery {
                    member.delivery = Some(Delivery::Wanted { mismatch });
                }
                if let Some(tick) = mismatch {
                    shared.resyncs = shared.resyncs.saturating_add(1);
                    if self.reports.take(shared.now) {
                        shared.events.push(Event::Mismatch { name: member.name.clone(), tick });
                    }
                }
            }
            (ToHost::Restored { parcel }, _) if member.parcel() == Some(parcel) => {
                member.delivery = None;
            }
            (ToHost::Ran { tick, hash }, _) => {
                member.ran = Some(tick);
                member.agrees = self.log.hash(tick).is_some_and(|it| it.to_bits() == hash);
            }
            (ToHost::Order(order), Some(seat)) if has_started => {
                let tick = order.tick.min(self.log.end() + u64::from(self.pace.max_delay()));
                seat.orders
                    .push(Waiting { tick, ..order })
                    .map_err(|it| Offence(it.to_string()))?;
            }
            (ToHost::Choose(wish), _) => member.wish = wish,
            (ToHost::Ready(is_ready), Some(seat)) => seat.slot.is_ready = is_ready,
            (ToHost::Pause(true), Some(seat)) if !seat.pause_left.is_zero() => {
                self.pause.get_or_insert(Pause { by: member.pass, counted_at: shared.now });
            }
            (ToHost::Pause(false), Some(_)) => self.count_pause(shared.now, true),
            (ToHost::Hello(_), _) => return Err(Malformed.into()),
            _ => {}
        }
        Ok(())
    }

    /// Turns a guest away, and tells it why, so that it does not call again.
    pub(super) fn refuse<G>(&mut self, link: u32, cause: &str, shared: &mut Shared<G>) {
        let line = self.lines.all.get_mut(&link);
        if let Some(member) = line.and_then(|line| line.refuse(shared.now, cause)) {
            self.seats.vacate(member.pass);
            self.report_parting(member.name, cause.to_owned(), shared);
        }
    }

    /// Closes a guest's link. It may call again.
    pub(super) fn part<G>(&mut self, link: u32, cause: &str, shared: &mut Shared<G>) {
        let Some(member) = self.lines.close(link, &mut shared.port) else { return };
        self.seats.vacate(member.pass);
        let has_finished =
            self.end.is_some() && member.ran == Some(self.log.end()) && member.agrees;
        if !has_finished {
            self.report_parting(member.name, cause.to_owned(), shared);
        }
    }

    fn report_parting<G>(&mut self, name: String, cause: String, shared: &mut Shared<G>) {
        if self.reports.take(shared.now) {
            shared.events.push(Event::Parted { name, cause });
        }
    }
}
