//! Lockstep multiplayer for any [`Game`] that can step, hash and snapshot.
//!
//! A [`Session`] is a state machine: it is given the time and a [`Transport`], and reads no clock.
//!
//! # Turns
//!
//! State `t` is the game after `t` ticks. *Turn* `t` is the list of orders that leads from state `t` to `t + 1`.
//!
//! ```text
//! guest                                            host
//!   |--- Order, for tick now + input delay -------->|  waits in the queue of the guest's slot
//!   |<-- Turn t ------------------------------------|  closes turn t by its own clock
//!   |  runs turn t                                  |  runs turn t, and logs it with its hash
//!   |--- Ran t + 1, with the guest's hash --------->|  waits for a player who lags
//!   |<-- Hash t, with the next turn ----------------|
//!   |--- NeedState, if the hashes differ ---------->|  captures its state s
//!   |<-- Offer of s, before turn s; then Packed ----|  serves the bytes by TCP or in datagrams
//!   |  restores s, and runs the turns since again   |
//! ```
//!
//! The host holds each slot's queued orders (`host/slots.rs`), the recent turns (`host/turn_log.rs`), and each
//! guest's position in them (`host/remote_guest.rs`). A guest holds its own orders until they are in a turn, and
//! each turn until both hashes agree (`guest/turn_buffer.rs`). `wire` makes reliable links of datagrams.
//!
//! # Invariants
//!
//! - Only the host decides what is in a turn, and a turn never changes. A late order goes into a later turn.
//! - A guest gets turns in order, each followed by its hash. There is a gap only before a restore.
//! - Orders are numbered within a claim to a slot. So an order that is sent again on a new link is carried out once.
//! - The host's state is always right. A guest never sends state, and never talks to another guest.
//! - Neither side trusts the other: every queue has a limit, and a malformed message ends the link.
//!
//! `examples/tag.rs` is a whole game, and `docs/networking.md` explains a match.

mod event;
mod fingerprint;
mod game;
mod guest;
mod host;
mod keep_alive;
mod lobby;
mod orders;
mod rate_limit;
mod session;
mod settings;
#[cfg(feature = "sockets")]
mod sockets;
mod transport;
mod turn;
mod wire;

pub use event::{Ending, Event, Report};
pub use fingerprint::Fingerprint;
pub use game::{Game, GameError, State};
pub use lobby::{Lobby, Slot, Wish};
pub use orders::OrderError;
pub use session::Session;
pub use settings::{Fixture, FixtureError, Settings};
#[cfg(feature = "sockets")]
pub use sockets::{GuestSocket, HostSocket, Key};
pub use throng_state::{Difference, Digest, StateHash};
pub use transport::{Address, Traffic, Transport};
pub use turn::{Order, Turn};
