//! Whole matches on a network in memory or on loopback, with a clock that the tests turn.

mod bad_guest;
mod bad_host;
mod chaos;
mod harness;
mod loading;
mod lobby;
mod log_game;
mod mock;
mod mock_match;
mod network;
mod play;
mod protocol;
mod resync;
#[cfg(feature = "sockets")]
mod sockets;
