//! What Throng's command line, viewer and editor share. A game needs only the crate `throng`.
//!
//! [`launch`] turns flags into a battle, [`Recording`] and [`BattlePlayback`] write and play its replay, and
//! `network` keeps it in lockstep. Every error is a [`Failure`]. Nothing here draws.

mod arguments;
pub mod clock;
mod contacts;
mod failure;
pub mod launch;
#[cfg(not(target_arch = "wasm32"))]
pub mod network;
pub mod outputs;
mod replay;
#[cfg(not(target_arch = "wasm32"))]
mod signals;
mod stopwatch;
pub mod teams;
mod terminal;
pub mod toml_items;

pub use arguments::{
    BallsArguments, BattleArguments, GroupMethod, MAX_THREADS, Overlay, PictureArguments,
    ViewArguments, parse_size,
};
pub use contacts::{ContactChoice, contacts_json};
pub use failure::Failure;
pub use launch::overrides::Override;
pub use launch::set_up::SetUp;
pub use replay::{BattlePlayback, Recording};
#[cfg(not(target_arch = "wasm32"))]
pub use signals::Interrupt;
pub use stopwatch::Stopwatch;
pub use terminal::{count, game_time, note, program, progress_bar, report};
use throng_physics::destruction::PieceState;

/// The states of a structure's piece, in the order in which reports list them.
pub const PIECE_STATES: [PieceState; 5] = {
    use PieceState::{Disabled, Dynamic, Kinematic, Sleeping, Static};
    [Static, Kinematic, Dynamic, Sleeping, Disabled]
};
