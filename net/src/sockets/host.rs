//! The socket that guests call.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::admission::Admission;
use super::courier::Courier;
use super::handshake::{self, Opening, REQUEST_LENGTH};
use super::outlet::Outlet;
use super::{ANY_HOST, Key, MAX_IDLE_PACKETS, OVERHEAD, PROTOCOL_ID, Packet, UPKEEP};
use crate::allowance::Allowance;
use crate::{Address, Transport};

const MAX_CLIENTS: usize = 64;
/// A client that sends no datagram for this long loses its place, whatever its token says.
const MAX_SILENCE: Duration = Duration::from_secs(15);

/// A host's [`Transport`]: UDP for the match, and TCP for snapshots.
pub struct HostSocket {
    socket: UdpSocket,
    outlet: Outlet,
    address: SocketAddr,
    server: Box<NetcodeServer>,
    admission: Admission,
    /// Refusals of requests that had no invitation. They say nothing of the key, so all share this.
    uninvited: Allowance,
    /// When each client last sent a datagram.
    clients: BTreeMap<u64, Duration>,
    courier: Option<Courier>,
}

impl HostSocket {
    /// Listens on a UDP port, where 0 means any. Snapshots use the TCP port of the same number, or
    /// another if that is taken, or the UDP port if there is none to be had.
    ///
    /// It draws a salt and stretches the key with it, which takes some hundredths of a second. No
    /// caller can make it do that again.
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
        let courier = Courier::listen(address).ok();
        Ok(Self {
            socket,
            outlet: Outlet::default(),
            address,
            server,
            admission,
            uninvited: Allowance::new(Duration::from_secs(1), 4),
            clients: BTreeMap::new(),
            courier,
        })
    }

    /// Where it listens for guests.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The TCP port for snapshots. Guests are told of it.
    pub fn snapshot_port(&self) -> Option<u16> {
        Some(self.courier.as_ref()?.port)
    }

    fn keep_up(&mut self, now: Duration) {
        self.server.update(now - self.server.current_time());
        self.clients.retain(|&client, heard_at| {
            let is_silent = now - *heard_at > MAX_SILENCE;
            let server = &mut self.server;
            let result =
                if is_silent { server.disconnect(client) } else { server.update_client(client) };
            self.outlet.reply(&self.socket, &result);
            server.is_client_connected(client)
        });
        self.courier.iter_mut().for_each(|courier| courier.tend(now));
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
                    return self.outlet.reply(&self.socket, &result);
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
            self.outlet.send(&self.socket, packet, address);
        }
    }

    fn receive(&mut self, now: Duration) -> io::Result<Option<(Address, Vec<u8>)>> {
        if now >= self.server.current_time() + UPKEEP {
            self.keep_up(now);
        }
        let mut buffer: Packet = [0; _];
        for _ in 0..MAX_IDLE_PACKETS {
            let Some((from, packet)) = super::read(&self.socket, &mut buffer) else { break };
            if handshake::is_opening(packet) {
                self.answer_opening(from, packet);
                continue;
            }
            let result = self.server.process_packet(from, packet);
            self.outlet.reply(&self.socket, &result);
            match result {
                ServerResult::Payload { client_id, payload } => {
                    self.clients.insert(client_id, now);
                    return Ok(Some((Address(client_id), payload.to_vec())));
                }
                ServerResult::ClientConnected { client_id, .. } => {
                    _ = self.clients.insert(client_id, now)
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
        self.courier.as_mut()?.publish(snapshot)
    }
}

impl fmt::Debug for HostSocket {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("HostSocket").field("address", &self.address).finish_non_exhaustive()
    }
}
