//! Lockstep multiplayer for any [`Game`] that can step, hash and snapshot.
//!
//! A [`Session`] is a state machine: it is given the time and a [`Transport`], and reads no clock.
//! The host puts everyone's orders into turns, and sends each turn out with the hash that it led to.
//! A guest that gets another hash restores the host's snapshot, and plays on.
//!
//! `examples/tag.rs` is a whole game, and `docs/networking.md` explains a match.

mod allowance;
mod event;
mod fingerprint;
mod game;
mod guest;
mod host;
mod keep_alive;
mod lobby;
mod orders;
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
