//! The packets that come before netcode's own handshake. They travel in clear.
//!
//! 1. The guest sends a *query* with a random nonce.
//! 2. The host answers with the nonce and an [`Invitation`]. It keeps nothing of the guest.
//! 3. The guest derives the key from the invitation's salt. It sends netcode's connection *request*,
//!    whose token expires with the invitation, and appends the invitation's cookie.
//! 4. Netcode goes on from there. It would ignore a wrong key, so the host sends a *refusal*.
//!
//! An answer repeats the nonce of what it answers, which only someone who saw that can know. No
//! answer is longer than its question, so a forged source address amplifies nothing.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::key::Salt;

/// The layout of netcode's connection request.
pub const REQUEST_LENGTH: usize = 1078;
const REQUEST_EXPIRY: Range<usize> = 22..30;
const REQUEST_NONCE: Range<usize> = 30..54;

/// A query has the layout of a request, so a host that takes no queries sends it a refusal.
const QUERY: &[u8] = b"\0salt query";
const INVITATION: &[u8] = b"\0invitation";
const REFUSAL: &[u8] = b"\0wrong key";

pub type Nonce = [u8; 24];
/// It proves that a guest receives packets at the address that it sends from.
pub type Cookie = [u8; 16];

/// What a guest needs to make a request.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Invitation {
    pub salt: Salt,
    /// In seconds on the host's clock.
    pub expires_at: u64,
    pub cookie: Cookie,
}

/// A packet from a guest that is not yet connected.
pub enum Opening {
    /// The guest asks for an invitation.
    Query(Nonce),
    /// Netcode's request, with the cookie of an invitation.
    Request { nonce: Nonce, expires_at: u64, cookie: Cookie },
    /// A request from a guest that has sent no query.
    UninvitedRequest(Nonce),
}

/// Whether netcode would take this packet for a connection request, and try the key on it.
pub fn is_opening(packet: &[u8]) -> bool {
    packet.first().is_some_and(|prefix| prefix & 0xF == 0)
}

impl Opening {
    pub fn read(packet: &[u8]) -> Option<Self> {
        let (request, cookie) = packet.split_at_checked(REQUEST_LENGTH)?;
        let nonce = request[REQUEST_NONCE].try_into().ok()?;
        let expires_at = u64::from_le_bytes(request[REQUEST_EXPIRY].try_into().ok()?);
        Some(match cookie {
            [] if request.starts_with(QUERY) => Self::Query(nonce),
            [] => Self::UninvitedRequest(nonce),
            _ => Self::Request { nonce, expires_at, cookie: cookie.try_into().ok()? },
        })
    }
}

impl Invitation {
    pub fn write(&self, nonce: &Nonce) -> Vec<u8> {
        postcard::to_extend(self, [INVITATION, nonce].concat()).expect("a vector has room")
    }

    /// The invitation in a packet, if it answers the query with this nonce.
    pub fn read(packet: &[u8], nonce: &Nonce) -> Option<Self> {
        postcard::from_bytes(packet.strip_prefix(INVITATION)?.strip_prefix(nonce)?).ok()
    }
}

pub fn query(nonce: &Nonce) -> [u8; REQUEST_LENGTH] {
    let mut packet = [0; REQUEST_LENGTH];
    packet[..QUERY.len()].copy_from_slice(QUERY);
    packet[REQUEST_NONCE].copy_from_slice(nonce);
    packet
}

pub fn refusal(nonce: &Nonce) -> Vec<u8> {
    [REFUSAL, nonce].concat()
}

pub fn is_refusal(packet: &[u8], nonce: &Nonce) -> bool {
    packet.strip_prefix(REFUSAL) == Some(nonce)
}
