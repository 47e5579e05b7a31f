//! A battle in a network match, with or without a window.

mod game;
mod messages;
mod peer;
mod recorder;

pub use game::{EndCondition, NetworkBattle};
pub use peer::{Conclude, MAX_REPORTED, Peer, PeerUpdate};
pub use recorder::save_beside_replay;
