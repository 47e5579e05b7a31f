//! Whole matches on a network in memory or on loopback, with a clock that the tests turn.

mod bad_guest;
mod bad_host;
mod ledger;
mod loading;
mod lobby;
mod mock;
mod network;
mod play;
mod protocol;
mod resync;
mod siege;
#[cfg(feature = "sockets")]
mod sockets;
mod storm;
mod table;
