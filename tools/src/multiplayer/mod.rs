//! A battle over the network, for the command line and the viewer alike.

mod address;
mod arguments;
mod conclusion;
mod game;
mod keepsakes;
mod meeting;
mod narration;
mod open;
mod pseudonym;

pub use arguments::{HostArguments, JoinArguments, SeatArguments};
pub use meeting::Meeting;
