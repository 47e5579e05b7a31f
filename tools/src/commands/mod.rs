//! One file for each command.

pub mod check;
pub mod completions;
pub mod diff;
pub mod new;
pub mod path;
pub mod play;
pub mod replay;
pub mod run;
pub mod verify;
pub mod view;
