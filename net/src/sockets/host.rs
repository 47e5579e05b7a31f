//! The socket that guests connect to.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::admission::Admission;
use super::handshake::{self, Opening, REQUEST_LENGTH};
use super::nonce_filter::NonceFilter;
use super::snapshot_server::SnapshotServer;
use super::{ANY_HOST, Key, MAX_IDLE_PACKETS, OVERHEAD, PROTOCOL_ID, Packet, UPDATE_PERIOD};
use crate::rate_limit::RateLimit;
use crate::{Address, Transport};

const MAX_CLIENTS: usize = 64;
/// A client that sends no datagram for this long loses its place, whatever its token says.
const MAX_SILENCE: Duration = Duration::from_secs(15);

/// A host's [`Transport`]: UDP for the match, and TCP for snapshots.
pub struct HostSocket {
    socket: UdpSocket,
    sender: NonceFilter,
    address: SocketAddr,
    server: Box<NetcodeServer>,
    admission: Admission,
    /// Refusals of requests that had no invitation. They say nothing of the key, so all share this.
    uninvited: RateLimit,
    /// When each client last sent a datagram.
    clients: BTreeMap<u64, Duration>,
    snapshots: Option<SnapshotServer>,
}

impl HostSocket {
    /// Listens on a UDP port, where 0 means any. Snapshots use the TCP port of the same number, or another if that is
    /// taken, or the UDP port if no TCP port can be opened.
    ///
    /// It draws a salt and stretches the key with it, which takes some hundredths of a second. No guest can make it do
    /// that again.
    pub fn bind(address: SocketAddr, key: &Key) -> io::Result<Self> {
        let socket = super::bind(address)?;
        let admission = Admission::new();
        let private_key = key.derive(&admission.salt)?;
        let server = Box::new(NetcodeServer::new(ServerConfig {
            current_time: Duration::ZERO,
            max_clients: MAX_CLIENTS,
            protocol_id: PROTOCOL_ID,
            public_addresses: vec![ANY_HOST],
            authentication: ServerAuthentication::Secure { private_key },
        }));
        let address = socket.local_addr()?;
        let snapshots = SnapshotServer::listen(address).ok();
        Ok(Self {
            socket,
            sender: NonceFilter::default(),
            address,
            server,
            admission,
            uninvited: RateLimit::new(Duration::from_secs(1), 4),
            clients: BTreeMap::new(),
            snapshots,
        })
    }

    /// Where it listens for guests.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The TCP port for snapshots. Guests are told of it.
    pub fn snapshot_port(&self) -> Option<u16> {
        Some(self.snapshots.as_ref()?.port)
    }

    fn update(&mut self, now: Duration) {
        self.server.update(now - self.server.current_time());
        self.clients.retain(|&client, heard_at| {
            let is_silent = now - *heard_at > MAX_SILENCE;
            let server = &mut self.server;
            let result =
                if is_silent { server.disconnect(client) } else { server.update_client(client) };
            self.sender.reply(&self.socket, &result);
            server.is_client_connected(client)
        });
        self.snapshots.iter_mut().for_each(|snapshots| snapshots.update(now));
        self.admission.forget_old_guesses(now);
    }

    /// Answers a packet from a guest that is not yet connected.
    fn answer_opening(&mut self, from: SocketAddr, packet: &mut [u8]) {
        // Netcode judges a token's expiry by this clock.
        let now = self.server.current_time();
        let answer = match Opening::read(packet).filter(|_| !self.is_client(from)) {
            Some(Opening::Query(nonce)) => self.admission.invite(from, now).write(&nonce),
            Some(Opening::Request { nonce, expires_at, cookie })
                if self.admission.allows(from, expires_at, cookie, now) =>
            {
                let result = self.server.process_packet(from, &mut packet[..REQUEST_LENGTH]);
                if result != ServerResult::None {
                    return self.sender.reply(&self.socket, &result);
                }
                self.admission.count_wrong_key(from, now);
                handshake::refusal(&nonce)
            }
            Some(Opening::UninvitedRequest(nonce)) if self.uninvited.take(now) => {
                handshake::refusal(&nonce)
            }
            _ => return,
        };
        _ = self.socket.send_to(&answer, from);
    }

    fn is_client(&self, address: SocketAddr) -> bool {
        self.clients.keys().any(|&client| self.server.client_addr(client) == Some(address))
    }
}

impl Transport for HostSocket {
    fn send(&mut self, to: Address, datagram: &[u8]) {
        if let Ok((address, packet)) = self.server.generate_payload_packet(to.0, datagram) {
            self.sender.send(&self.socket, packet, address);
        }
    }

    fn receive(&mut self, now: Duration) -> io::Result<Option<(Address, Vec<u8>)>> {
        if now >= self.server.current_time() + UPDATE_PERIOD {
            self.update(now);
        }
        let mut buffer: Packet = [0; _];
        for _ in 0..MAX_IDLE_PACKETS {
            let Some((from, packet)) = super::read(&self.socket, &mut buffer) else { break };
            if handshake::is_opening(packet) {
                self.answer_opening(from, packet);
                continue;
            }
            let result = self.server.process_packet(from, packet);
            self.sender.reply(&self.socket, &result);
            match result {
                ServerResult::Payload { client_id, payload } => {
                    self.clients.insert(client_id, now);
                    return Ok(Some((Address(client_id), payload.to_vec())));
                }
                ServerResult::ClientConnected { client_id, .. } => {
                    self.clients.insert(client_id, now);
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn overhead(&self) -> usize {
        OVERHEAD
    }

    fn publish(&mut self, snapshot: &Arc<Vec<u8>>) -> Option<Vec<u8>> {
        self.snapshots.as_mut()?.publish(snapshot)
    }
}

impl fmt::Debug for HostSocket {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("HostSocket").field("address", &self.address).finish_non_exhaustive()
    }
}
