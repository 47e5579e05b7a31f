//! Sends the host's packets, but never two with one nonce.
//!
//! `renetcode` 2.0 counts its handshake packets and each connection's packets from 0, and a packet's
//! number is its nonce. So a guest's challenge and one later packet would be sealed alike. That later
//! one is not sent, and is made up for as any lost packet is.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};

use renetcode::ServerResult;

const MAX_REMEMBERED: usize = 1 << 16;
/// The types of packet that are numbered with the handshakes: a denial and a challenge.
const HANDSHAKE: [u8; 2] = [1, 2];

#[derive(Debug, Default)]
pub struct NonceFilter {
    /// Where the handshake packet of each number went.
    handshakes: BTreeMap<u64, SocketAddr>,
}

impl NonceFilter {
    pub fn send(&mut self, socket: &UdpSocket, packet: &[u8], to: SocketAddr) {
        let (kind, length) = (packet[0] & 0xF, usize::from(packet[0] >> 4));
        let number = packet[1..][..length].iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte));
        if HANDSHAKE.contains(&kind) {
            self.handshakes.insert(number, to);
            if self.handshakes.len() > MAX_REMEMBERED {
                self.handshakes.pop_first();
            }
        } else if self.handshakes.get(&number) == Some(&to) {
            return;
        }
        _ = socket.send_to(packet, to);
    }

    /// Sends the packet that netcode has made, if it has made one.
    pub fn reply(&mut self, socket: &UdpSocket, result: &ServerResult<'_, '_>) {
        if let ServerResult::PacketToSend { addr, payload }
        | ServerResult::ClientConnected { addr, payload, .. }
        | ServerResult::ClientDisconnected { addr, payload: Some(payload), .. } = result
        {
            self.send(socket, payload, *addr);
        }
    }
}
