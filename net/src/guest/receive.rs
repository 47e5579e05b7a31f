//! What a guest does with each datagram and message.

use std::io;

use super::download::Download;
use super::{Connection, Guest};
use crate::host::MAX_SNAPSHOT;
use crate::session::Shared;
use crate::transport::Port;
use crate::wire::{
    Datagram, Hello, Link, Malformed, PROTOCOL, SlotClaim, ToGuest, ToHost, Unreadable, Welcome,
    printable, secret,
};
use crate::{Ending, Event, Fixture, Game, State};

impl From<Malformed> for Ending {
    fn from(_: Malformed) -> Self {
        Self::Failed("the host sent a malformed message".to_owned())
    }
}

impl<S: State> Guest<S> {
    pub(super) fn receive<G: Game>(&mut self, shared: &mut Shared<G>) -> Result<(), Ending> {
        for _ in 0..Port::BATCH {
            let received = shared.port.receive(shared.now).map_err(|cause| match cause.kind() {
                io::ErrorKind::PermissionDenied => Ending::Refused(cause.to_string()),
                _ => Ending::failed("the network failed", cause),
            })?;
            let Some((_, bytes)) = received else { break };
            match Datagram::read(&bytes) {
                Ok(datagram) => self.on_datagram(datagram, shared)?,
                Err(Unreadable::OtherProtocol(other)) => {
                    return Err(Ending::Refused(format!(
                        "the protocol is {other} on the host and {PROTOCOL} on the guest"
                    )));
                }
                Err(Unreadable::Malformed) => {}
            }
        }
        Ok(())
    }

    fn on_datagram<G: Game>(
        &mut self,
        datagram: Datagram<'_>,
        shared: &mut Shared<G>,
    ) -> Result<(), Ending> {
        let own = self.connection.as_ref().map(|it| it.id);
        match datagram {
            Datagram::Accept { attempt, link: id } if own.is_none() && attempt == self.attempt => {
                let (name, wish) = (shared.settings.name.clone(), shared.settings.wish);
                let (fingerprint, mut link) = (shared.game.fingerprint().0, Link::new(shared.now));
                link.send(&ToHost::Hello(Hello { fingerprint, name, token: self.token, wish }));
                self.connection = Some(Connection::new(id, link));
            }
            Datagram::Close { link } if own == Some(link) => {
                (self.connection, self.attempt) = (None, secret());
                if self.leaving.is_none() && self.host.is_some() {
                    shared.events.push(Event::Reconnecting);
                }
            }
            Datagram::Stream { link, segment } if own == Some(link) => {
                self.heard_at = shared.now;
                if let Some(connection) = &mut self.connection {
                    connection.link.receive(shared.now, &segment)?;
                }
                while let Some(connection) = &mut self.connection
                    && let Some(message) = connection.link.next()?
                {
                    self.on_message(message, shared)?;
                }
            }
            Datagram::Piece { link, snapshot, index, bytes } if own == Some(link) => {
                let transfer = self.follower.transfer.as_mut().filter(|it| it.snapshot == snapshot);
                if let Some(download) = transfer.and_then(|it| it.download.as_mut()) {
                    download.take(index, bytes);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn on_message<G>(&mut self, message: ToGuest, shared: &mut Shared<G>) -> Result<(), Ending> {
        let is_welcome = self.connection.as_ref().is_some_and(|it| it.is_welcome);
        let follower = &mut self.follower;
        match message {
            ToGuest::Refused(reason) => return Err(Ending::Refused(printable(&reason, 4000))),
            ToGuest::Welcome(welcome) if !is_welcome => self.on_welcome(welcome)?,
            ToGuest::Welcome(_) => return Err(Malformed.into()),
            _ if !is_welcome => return Err(Malformed.into()),
            ToGuest::Lobby(lobby) if !Fixture::SLOTS.contains(&lobby.slots.len()) => {
                return Err(Malformed.into());
            }
            ToGuest::Lobby(mut lobby) => {
                lobby.clean();
                shared.lobby = lobby;
                shared.events.push(Event::Lobby);
            }
            ToGuest::Claim(claim) => self.set_claim(claim, shared),
            ToGuest::Placed(next) => while self.orders.pop_if(|it| it.number < next).is_some() {},
            ToGuest::Turn { input, .. } if !input.fits(&shared.lobby) => {
                return Err(Malformed.into());
            }
            ToGuest::Turn { tick, input } => follower.turns.add_turn(tick, input)?,
            ToGuest::Hash { tick, hash } => {
                follower.turns.add_hash(tick, hash, &mut shared.events)?
            }
            ToGuest::Offer(offer) => follower.accept(offer)?,
            ToGuest::Packed { snapshot, length, directions } => {
                let length =
                    Some(length as usize).filter(|&it| it <= MAX_SNAPSHOT).ok_or(Malformed)?;
                let transfer = follower.transfer.as_mut();
                let transfer =
                    transfer.filter(|it| it.snapshot == snapshot && it.download.is_none());
                let transfer = transfer.ok_or(Malformed)?;
                let directions = directions.filter(|_| self.fetches.take(shared.now));
                let fetch = directions.and_then(|it| shared.port.transport.fetch(&it, length));
                transfer.download = Some(Download::new(fetch, length));
            }
            ToGuest::End { is_abandoned } => {
                self.end = Some(if is_abandoned { Ending::HostLeft } else { Ending::Finished });
            }
        }
        Ok(())
    }

    fn on_welcome(&mut self, welcome: Welcome) -> Result<(), Ending> {
        if self.host.as_ref().is_some_and(|earlier| earlier.id != welcome.id) {
            return Err(Ending::HostLost);
        } else if !Fixture::PERIODS.contains(&welcome.period) {
            return Err(Malformed.into());
        }
        self.host = Some(welcome);
        self.connection.iter_mut().for_each(|it| it.is_welcome = true);
        self.follower.resume();
        Ok(())
    }

    fn set_claim<G>(&mut self, claim: Option<SlotClaim>, shared: &mut Shared<G>) {
        let former = std::mem::replace(&mut self.claim, claim);
        if former != claim {
            // The host no longer knows which orders it has received, and none may be carried out twice.
            let orders = std::mem::take(&mut self.orders).len();
            if former.is_some() && shared.lobby.has_started {
                shared.events.push(Event::Unseated { orders });
            }
            shared.events.push(Event::Lobby);
        }
        if let Some(connection) = &mut self.connection {
            (connection.next_order, connection.is_ready) = (Some(0), None);
        }
    }
}
