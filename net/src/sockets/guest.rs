//! The socket that calls a host.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::mpsc::Receiver;
use std::time::Duration;
use std::{fmt, io};

use renetcode::{ClientAuthentication, ConnectToken, NetcodeClient, generate_random_bytes};

use super::{
    ANY_HOST, Key, MAX_IDLE_PACKETS, OVERHEAD, PROTOCOL_ID, Packet, REFUSAL, UPKEEP, courier,
};
use crate::{Address, Transport};

/// After so many seconds of silence it calls again from a new port, in case its address has changed.
const SILENCE: i32 = 5;
/// Tokens do not expire, as the two machines have no clock in common.
const LIFETIME: u64 = 1 << 40;

/// A guest's [`Transport`]. It only ever calls out, so it needs no open port.
pub struct GuestSocket {
    host: SocketAddr,
    key: Key,
    call: Call,
    /// Once it has been let in, a refusal cannot be about the key.
    has_connected: bool,
}

struct Call {
    socket: UdpSocket,
    client: Box<NetcodeClient>,
    /// What the host would answer to a wrong key.
    refusal: Vec<u8>,
}

impl GuestSocket {
    /// Starts to call a host.
    pub fn connect(host: SocketAddr, key: &Key) -> io::Result<Self> {
        let call = Call::new(host, key, Duration::ZERO)?;
        Ok(Self { host, key: key.clone(), call, has_connected: false })
    }
}

impl Call {
    fn new(host: SocketAddr, key: &Key, now: Duration) -> io::Result<Self> {
        let own = match host.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let (id, hosts) = (u64::from_le_bytes(generate_random_bytes()), vec![ANY_HOST]);
        let connect_token = ConnectToken::generate(
            now,
            PROTOCOL_ID,
            LIFETIME,
            id,
            SILENCE,
            hosts,
            None,
            &key.netcode,
        )
        .map_err(io::Error::other)?;
        let refusal = [REFUSAL, &connect_token.xnonce].concat();
        let client = NetcodeClient::new(now, ClientAuthentication::Secure { connect_token });
        let client = Box::new(client.map_err(io::Error::other)?);
        Ok(Self { socket: super::bind((own, 0).into())?, client, refusal })
    }
}

impl Transport for GuestSocket {
    fn send(&mut self, _: Address, datagram: &[u8]) {
        if let Ok((_, packet)) = self.call.client.generate_payload_packet(datagram) {
            _ = self.call.socket.send_to(packet, self.host);
        }
    }

    fn receive(&mut self, now: Duration) -> io::Result<Option<(Address, Vec<u8>)>> {
        let elapsed = now.saturating_sub(self.call.client.current_time());
        if elapsed >= UPKEEP {
            if self.call.client.is_disconnected() {
                self.call = Call::new(self.host, &self.key, now)?;
            } else if let Some((packet, _)) = self.call.client.update(elapsed) {
                _ = self.call.socket.send_to(packet, self.host);
            }
        }
        let (Call { socket, client, refusal }, mut buffer): (_, Packet) = (&mut self.call, [0; _]);
        for _ in 0..MAX_IDLE_PACKETS {
            let Some((_, packet)) = super::read(socket, &mut buffer) else { break };
            if packet == &refusal[..] && !self.has_connected {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the key is wrong"));
            }
            let datagram = client.process_packet(packet).map(<[u8]>::to_vec);
            self.has_connected |= client.is_connected();
            if let Some(datagram) = datagram {
                return Ok(Some((Address::HOST, datagram)));
            }
        }
        Ok(None)
    }

    fn overhead(&self) -> usize {
        OVERHEAD
    }

    fn fetch(&mut self, directions: &[u8], length: usize) -> Option<Receiver<Vec<u8>>> {
        courier::fetch(self.host.ip(), &self.key, directions, length)
    }
}

impl fmt::Debug for GuestSocket {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("GuestSocket").field("host", &self.host).finish_non_exhaustive()
    }
}
