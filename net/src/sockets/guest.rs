//! The socket that connects to a host.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;
use std::{fmt, io, thread};

use renetcode::{ClientAuthentication, ConnectToken, NetcodeClient, generate_random_bytes};

use super::handshake::{self, Cookie, Invitation, Nonce};
use super::key::{Salt, TokenKey};
use super::{
    ANY_HOST, Key, MAX_IDLE_PACKETS, OVERHEAD, PROTOCOL_ID, Packet, UPDATE_PERIOD, snapshot_server,
};
use crate::{Address, Transport};

/// After this many seconds of silence the guest reconnects from a new port, in case its address has changed.
const SILENCE: i32 = 5;
/// A query is repeated this often, as netcode repeats its own packets.
const QUERY_PERIOD: Duration = Duration::from_millis(250);

const WRONG_KEY: &str = "the key is wrong";
const OLDER_HOST: &str = "it runs an older release, with another handshake";

/// A guest's [`Transport`]. It only makes outgoing connections, so it needs no open port.
pub struct GuestSocket {
    host: SocketAddr,
    key: Key,
    /// The host's last salt and the key for it, so that a reconnection need not derive the key again.
    derived: Option<(Salt, TokenKey)>,
    socket: UdpSocket,
    stage: Stage,
    /// Once the guest has connected, a refusal cannot be about the key.
    has_connected: bool,
}

/// The progress of the [`handshake`].
enum Stage {
    /// The guest is asking for an invitation.
    Querying { nonce: Nonce, send_at: Duration },
    /// Another thread stretches the pass phrase, as a transport must not block.
    Deriving { invitation: Invitation, key: Receiver<io::Result<TokenKey>> },
    /// Netcode is connecting, or has connected.
    Netcode { client: Box<NetcodeClient>, nonce: Nonce, cookie: Cookie },
}

impl Stage {
    fn first() -> Self {
        Self::Querying { nonce: generate_random_bytes(), send_at: Duration::ZERO }
    }

    fn deriving(invitation: Invitation, key: &Key) -> io::Result<Self> {
        let (key, (sender, receiver)) = (key.clone(), mpsc::channel());
        let derive = move || _ = sender.send(key.derive(&invitation.salt));
        thread::Builder::new().name("throng-key".to_owned()).spawn(derive)?;
        Ok(Self::Deriving { invitation, key: receiver })
    }

    fn netcode(invitation: Invitation, key: &TokenKey, now: Duration) -> io::Result<Self> {
        let id = u64::from_le_bytes(generate_random_bytes());
        // The token is dated from 0, so that it expires at the invitation's time on the host's clock.
        let connect_token = ConnectToken::generate(
            Duration::ZERO,
            PROTOCOL_ID,
            invitation.expires_at,
            id,
            SILENCE,
            vec![ANY_HOST],
            None,
            key,
        )
        .map_err(io::Error::other)?;
        let nonce = connect_token.xnonce;
        let client = NetcodeClient::new(now, ClientAuthentication::Secure { connect_token });
        let client = Box::new(client.map_err(io::Error::other)?);
        Ok(Self::Netcode { client, nonce, cookie: invitation.cookie })
    }
}

impl GuestSocket {
    /// Starts to connect to a host.
    pub fn connect(host: SocketAddr, key: &Key) -> io::Result<Self> {
        let socket = bind_for(host)?;
        let stage = Stage::first();
        Ok(Self { host, key: key.clone(), derived: None, socket, stage, has_connected: false })
    }

    /// Advances the handshake, and sends what is due.
    fn update(&mut self, now: Duration) -> io::Result<()> {
        match &mut self.stage {
            Stage::Querying { nonce, send_at } if now >= *send_at => {
                _ = self.socket.send_to(&handshake::query(nonce), self.host);
                *send_at = now + QUERY_PERIOD;
            }
            Stage::Querying { .. } => {}
            Stage::Deriving { invitation, key } => match key.try_recv() {
                Ok(key) => {
                    let (_, key) = self.derived.insert((invitation.salt, key?));
                    self.stage = Stage::netcode(*invitation, key, now)?;
                }
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => {
                    return Err(io::Error::other("the thread that derives the key failed"));
                }
            },
            Stage::Netcode { client, .. } if client.is_disconnected() => {
                (self.socket, self.stage) = (bind_for(self.host)?, Stage::first());
            }
            Stage::Netcode { client, cookie, .. } => {
                let elapsed = now.saturating_sub(client.current_time());
                if elapsed >= UPDATE_PERIOD
                    && let Some((packet, _)) = client.update(elapsed)
                {
                    let cookie = if handshake::is_opening(packet) { &cookie[..] } else { &[] };
                    _ = self.socket.send_to(&[packet, cookie].concat(), self.host);
                }
            }
        }
        Ok(())
    }

    /// Handles a packet, and returns the datagram in it, if it has one.
    fn handle_packet(&mut self, packet: &mut [u8], now: Duration) -> io::Result<Option<Vec<u8>>> {
        let is_refusal =
            |nonce: &Nonce| !self.has_connected && handshake::is_refusal(packet, nonce);
        let refused = |reason| Err(io::Error::new(io::ErrorKind::PermissionDenied, reason));
        match &mut self.stage {
            Stage::Querying { nonce, .. } if is_refusal(nonce) => refused(OLDER_HOST),
            Stage::Querying { nonce, .. } => {
                let Some(invitation) = Invitation::read(packet, nonce) else { return Ok(None) };
                self.stage = match self.derived.filter(|(salt, _)| *salt == invitation.salt) {
                    Some((_, key)) => Stage::netcode(invitation, &key, now)?,
                    None => Stage::deriving(invitation, &self.key)?,
                };
                Ok(None)
            }
            Stage::Deriving { .. } => Ok(None),
            Stage::Netcode { nonce, .. } if is_refusal(nonce) => refused(WRONG_KEY),
            Stage::Netcode { client, .. } => {
                let datagram = client.process_packet(packet).map(<[u8]>::to_vec);
                self.has_connected |= client.is_connected();
                Ok(datagram)
            }
        }
    }
}

/// A socket on any free port, from which the host can be reached.
fn bind_for(host: SocketAddr) -> io::Result<UdpSocket> {
    let own = match host.ip() {
        ip if ip.is_loopback() => ip,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    super::bind((own, 0).into())
}

impl Transport for GuestSocket {
    fn send(&mut self, _: Address, datagram: &[u8]) {
        if let Stage::Netcode { client, .. } = &mut self.stage
            && let Ok((_, packet)) = client.generate_payload_packet(datagram)
        {
            _ = self.socket.send_to(packet, self.host);
        }
    }

    fn receive(&mut self, now: Duration) -> io::Result<Option<(Address, Vec<u8>)>> {
        self.update(now)?;
        let mut buffer: Packet = [0; _];
        for _ in 0..MAX_IDLE_PACKETS {
            let Some((_, packet)) = super::read(&self.socket, &mut buffer) else { break };
            if let Some(datagram) = self.handle_packet(packet, now)? {
                return Ok(Some((Address::HOST, datagram)));
            }
        }
        Ok(None)
    }

    fn overhead(&self) -> usize {
        OVERHEAD
    }

    fn fetch(&mut self, directions: &[u8], length: usize) -> Option<Receiver<Vec<u8>>> {
        snapshot_server::fetch(self.host.ip(), directions, length)
    }
}

impl fmt::Debug for GuestSocket {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("GuestSocket").field("host", &self.host).finish_non_exhaustive()
    }
}
