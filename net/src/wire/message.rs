//! What a link carries, once and in order.
//!
//! A tick in a message is a count of complete ticks: turn `t` leads from state `t` to state `t + 1`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Secret;
use crate::fingerprint::FingerprintData;
use crate::orders::QueuedOrder;
use crate::turn::TurnInput;
use crate::{Lobby, Wish};

#[derive(Debug, Serialize, Deserialize)]
pub enum ToHost {
    /// The first message, and only the first.
    Hello(Hello),
    /// The guest has a state, and wants the turns from this one on.
    Follow { tick: u64 },
    /// The guest wants a snapshot: to begin, to catch up, or after a mismatch in this state.
    NeedState { mismatch: Option<u64> },
    /// The guest no longer needs this snapshot.
    Restored { snapshot: u32 },
    /// The guest's game has reached this state.
    Ran { tick: u64, hash: u64 },
    /// An order for the queue of the guest's slot.
    Order(QueuedOrder),
    /// The guest asks for another slot.
    Choose(Wish),
    /// Whether the guest wants to start.
    Ready(bool),
    /// The guest pauses or resumes the match.
    Pause(bool),
    /// The last message.
    Leave,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub fingerprint: FingerprintData,
    pub name: String,
    /// The token stays the same when the guest reconnects, and gets it its slot back.
    pub token: Secret,
    pub wish: Wish,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToGuest {
    /// The first message to a guest that is admitted.
    Welcome(Welcome),
    /// The last message.
    Refused(String),
    /// The lobby has changed.
    Lobby(Lobby),
    /// The guest's slot has changed.
    Claim(Option<SlotClaim>),
    /// All the guest's orders with a lower number are in turns.
    Placed(u64),
    /// The turn that leads on from the state of this tick.
    Turn { tick: u64, input: TurnInput },
    /// The hash after the turn of this tick. It comes before the next turn.
    Hash { tick: u64, hash: u64 },
    /// An offer comes just before the turn of its tick, so a guest can capture its own state of that tick.
    Offer(Offer),
    /// The offered snapshot can now be downloaded.
    Packed { snapshot: u32, length: u32, directions: Option<Vec<u8>> },
    /// The end follows the last hash.
    End { is_abandoned: bool },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Welcome {
    /// The id tells this match from a later one at the same address.
    pub id: Secret,
    pub period: Duration,
    pub history: u32,
    pub fingerprint: FingerprintData,
}

/// One player's unbroken claim to a slot. Orders are numbered within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlotClaim {
    pub slot: u8,
    pub serial: u32,
}

/// A snapshot that the host has taken, and is packing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Offer {
    pub snapshot: u32,
    pub tick: u64,
    pub hash: u64,
    /// The host's hash of each fragment in the state where the guest found a mismatch.
    pub parts: Option<Vec<(String, u64)>>,
}
