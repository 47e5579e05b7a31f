//! The protocol: datagrams, the reliable link that is built on them, and its messages.
//!
//! Everything is in postcard's encoding, in which a variant is known by its position. A change to
//! any type that travels needs a new [`PROTOCOL`].

mod datagram;
mod link;
mod message;
mod round_trip;

pub use datagram::{Datagram, PAYLOAD, PROTOCOL, Segment, Unreadable};
pub use link::{Link, Malformed};
pub use message::{Hello, Offer, SlotClaim, ToGuest, ToHost, Welcome};

/// A number that nobody else can guess.
pub type Secret = [u8; 16];

pub fn secret() -> Secret {
    let mut bytes = Secret::default();
    getrandom::fill(&mut bytes).expect("the operating system has random numbers");
    bytes
}

/// Another machine's text, cut to length, with nothing in it that a terminal would act on.
pub fn printable(text: &str, characters: usize) -> String {
    let is_layout = |it: char| matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |it: char| if it.is_control() || is_layout(it) { ' ' } else { it };
    text.chars().take(characters).map(shown).collect()
}
