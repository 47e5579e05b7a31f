//! The command line's side of a network match: its flags, opening it, and reporting on it.

mod address;
mod arguments;
mod conclusion;
mod guest_name;
mod open;

pub use arguments::{HostArguments, JoinArguments, PeerArguments};
pub use conclusion::conclude;
