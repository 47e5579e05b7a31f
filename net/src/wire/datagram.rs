//! What the transport carries.

use serde::{Deserialize, Serialize};

use super::Secret;

/// The first byte of every datagram, in every version. A datagram of another version is answered with it alone.
pub const PROTOCOL: u8 = 1;
/// The most bytes of a stream or a snapshot in one datagram.
pub const PAYLOAD: usize = 1100;
const MAX_BYTES: usize = 1200;

#[derive(Debug, Serialize, Deserialize)]
pub enum Datagram<'a> {
    /// A guest asks for a link. The host numbers links, so a late datagram of an old one is not taken for a new one's.
    Connect { attempt: Secret },
    /// The host gives that attempt a link.
    Accept { attempt: Secret, link: u32 },
    /// The host has no such link.
    Close { link: u32 },
    /// Either end sends a segment of its messages.
    Stream { link: u32, segment: Segment<'a> },
    /// A guest asks for pieces of a snapshot. Pieces bypass the stream, so they never delay a turn.
    Want { link: u32, snapshot: u32, pieces: Vec<u32> },
    /// The host sends one of those pieces.
    Piece { link: u32, snapshot: u32, index: u32, bytes: &'a [u8] },
}

/// Part of a link's stream.
#[derive(Debug, Serialize, Deserialize)]
pub struct Segment<'a> {
    /// The sender's clock, in milliseconds that wrap.
    pub stamp: u16,
    /// The last stamp that the sender received, plus the time since.
    pub echo: Option<u16>,
    /// How many bytes the sender has received of the other stream.
    pub ack: u64,
    pub offset: u64,
    pub bytes: &'a [u8],
}

impl Segment<'_> {
    /// Only its acknowledgement and its times.
    pub fn without_bytes(&self) -> Self {
        Self { bytes: &[], offset: 0, ..*self }
    }
}

#[derive(Debug)]
pub enum Unreadable {
    OtherProtocol(u8),
    Malformed,
}

impl<'a> Datagram<'a> {
    pub fn write(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![PROTOCOL]).expect("a vector has room")
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        match bytes {
            [PROTOCOL, body @ ..] if bytes.len() <= MAX_BYTES => {
                postcard::from_bytes(body).map_err(|_| Unreadable::Malformed)
            }
            [] | [PROTOCOL, ..] => Err(Unreadable::Malformed),
            [other, ..] => Err(Unreadable::OtherProtocol(*other)),
        }
    }
}
