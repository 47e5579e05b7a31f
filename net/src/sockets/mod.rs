//! The transport that comes with the crate: netcode over UDP, and Noise over TCP for snapshots.
//!
//! All the cryptography is that of `renetcode`, `snow` and `argon2`.

mod admission;
mod guest;
mod handshake;
mod host;
mod key;
mod noise;
mod nonce_filter;
mod snapshot_server;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, UdpSocket};
use std::time::Duration;

pub use guest::GuestSocket;
pub use host::HostSocket;
pub use key::Key;
use renetcode::NETCODE_MAX_PACKET_BYTES;

/// It never changes, so that a host can tell a guest of another version what differs.
const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"THRONG\0\0");
/// Netcode wants a host's public address in each token. Behind a router a host does not know its
/// own, and the key is proof enough, so both sides name this one.
const ANY_HOST: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0));
/// IPv4, UDP, and netcode's prefix, sequence number and tag.
const OVERHEAD: usize = 20 + 8 + 1 + 2 + 16;
/// Netcode's timers are updated this often.
const UPDATE_PERIOD: Duration = Duration::from_millis(10);
/// At most this many packets that hold no datagram are read in one `receive`.
const MAX_IDLE_PACKETS: usize = 256;

type Packet = [u8; NETCODE_MAX_PACKET_BYTES];

/// The next packet, if one is waiting. It is empty if it was no good: an error on a UDP socket is
/// about one packet, such as one that was too long or found nobody listening.
fn read<'a>(socket: &UdpSocket, packet: &'a mut Packet) -> Option<(SocketAddr, &'a mut [u8])> {
    match socket.recv_from(packet) {
        Ok((length, from)) if is_whole(&packet[..length]) => Some((from, &mut packet[..length])),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => None,
        _ => Some((ANY_HOST, &mut [])),
    }
}

/// `renetcode` trusts the length of the sequence number in a packet's first byte before it has
/// checked the packet's tag, and panics if that length is wrong.
fn is_whole(packet: &[u8]) -> bool {
    let sequence = packet.first().map(|prefix| usize::from(prefix >> 4));
    sequence.is_some_and(|length| length < 8 && packet.len() > length + 16)
}

fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}
