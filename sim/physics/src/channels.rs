//! Collision channels, and the responses of objects to each other.

use throng_ecs::Plain;

use crate::error::{Result, require};

/// One of 32 sorts of object or of trace. A game gives them its own meanings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Plain)]
pub struct CollisionChannel(u32);

impl CollisionChannel {
    /// The channel of this number; `None` from 32 on.
    pub const fn new(number: u32) -> Option<Self> {
        if number < u32::BITS { Some(Self(number)) } else { None }
    }

    /// Its number.
    pub const fn number(self) -> u32 {
        self.0
    }

    pub(crate) const fn bit(self) -> u32 {
        1_u32.wrapping_shl(self.0)
    }
}

/// What one thing does on meeting another, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Response {
    /// They pass through each other, and nothing is reported.
    Ignore,
    /// They pass through each other, and queries and triggers report it.
    Overlap,
    /// They collide.
    Block,
}

/// A [`Response`] to each channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Plain)]
#[repr(C)]
pub struct Responses {
    blocked: u32,
    overlapped: u32,
}

impl Responses {
    /// The same response to every channel.
    pub const fn all(response: Response) -> Self {
        Self { blocked: 0, overlapped: 0 }.with_bits(u32::MAX, response)
    }

    /// These, with another response to one channel.
    #[must_use]
    pub const fn with(self, channel: CollisionChannel, response: Response) -> Self {
        self.with_bits(channel.bit(), response)
    }

    /// The response to a channel.
    pub const fn to(self, channel: CollisionChannel) -> Response {
        if self.blocked & channel.bit() != 0 {
            Response::Block
        } else if self.overlapped & channel.bit() != 0 {
            Response::Overlap
        } else {
            Response::Ignore
        }
    }

    pub(crate) fn blocked(self) -> u32 {
        self.blocked
    }

    const fn with_bits(self, bits: u32, response: Response) -> Self {
        let (blocked, overlapped) = (self.blocked & !bits, self.overlapped & !bits);
        match response {
            Response::Ignore => Self { blocked, overlapped },
            Response::Overlap => Self { blocked, overlapped: overlapped | bits },
            Response::Block => Self { blocked: blocked | bits, overlapped },
        }
    }
}

/// What a thing is, and how it responds to others. The default is in channel 0 and blocks all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Plain)]
#[repr(C)]
#[non_exhaustive]
pub struct Collision {
    /// Its object type.
    pub channel: CollisionChannel,
    /// Its response to each object type and each sort of trace.
    pub responses: Responses,
    /// A query skips it if the query's ignore mask has any of these bits.
    pub mask: u32,
}

impl Default for Collision {
    fn default() -> Self {
        Self::new(CollisionChannel::default(), Responses::all(Response::Block))
    }
}

impl Collision {
    /// A channel and its responses, with no mask.
    pub const fn new(channel: CollisionChannel, responses: Responses) -> Self {
        Self { channel, responses, mask: 0 }
    }

    /// The weaker of the responses that the two have to each other.
    pub fn response(self, other: Self) -> Response {
        self.responses.to(other.channel).min(other.responses.to(self.channel))
    }

    pub(crate) fn check(self) -> Result<()> {
        require!(self.channel.0 < u32::BITS, "its channel is {}, not under 32", self.channel.0);
        Ok(())
    }
}
