//! What a link carries, once and in order.
//!
//! A tick in a message is a count of complete ticks: turn `t` leads from state `t` to state `t + 1`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Secret;
use crate::fingerprint::Prints;
use crate::orders::Waiting;
use crate::turn::Input;
use crate::{Lobby, Wish};

#[derive(Debug, Serialize, Deserialize)]
pub enum ToHost {
    /// The first message, and only the first.
    Hello(Hello),
    /// The guest has a state, and wants the turns from this one on.
    Follow {
        tick: u64,
    },
    /// The guest wants a snapshot: to begin, to catch up, or after a mismatch in this state.
    NeedState {
        mismatch: Option<u64>,
    },
    Restored {
        parcel: u32,
    },
    Ran {
        tick: u64,
        hash: u64,
    },
    Order(Waiting),
    Choose(Wish),
    Ready(bool),
    Pause(bool),
    Leave,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub prints: Prints,
    pub name: String,
    /// It stays the same when the guest reconnects, and wins its slot back.
    pub pass: Secret,
    pub wish: Wish,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToGuest {
    Welcome(Welcome),
    /// The last message.
    Refused(String),
    Lobby(Lobby),
    Seat(Option<Tenure>),
    /// All the guest's orders with a lower number are in turns.
    Placed(u64),
    Turn {
        tick: u64,
        input: Input,
    },
    /// The hash after the turn of this tick. It comes before the next turn.
    Hash {
        tick: u64,
        hash: u64,
    },
    /// It comes just before the turn of its tick, so a guest can keep its own state of that tick.
    Offer(Offer),
    Packed {
        parcel: u32,
        length: u32,
        directions: Option<Vec<u8>>,
    },
    /// It follows the last hash.
    End {
        is_abandoned: bool,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Welcome {
    /// It tells this match from a later one at the same address.
    pub id: Secret,
    pub period: Duration,
    pub history: u32,
    pub prints: Prints,
}

/// One player's unbroken claim to a slot. Orders are numbered within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tenure {
    pub slot: u8,
    pub serial: u32,
}

/// A snapshot that the host has taken, and is packing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Offer {
    pub parcel: u32,
    pub tick: u64,
    pub hash: u64,
    /// The host's hash of each fragment in the state where the guest found a mismatch.
    pub parts: Option<Vec<(String, u64)>>,
}
