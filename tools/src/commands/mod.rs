//! One file for each command.

pub mod check;
pub mod diff;
pub mod path;
pub mod play;
pub mod replay;
pub mod run;
pub mod verify;
pub mod view;
