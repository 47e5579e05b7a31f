//! The viewer.
//!
//! A [`Simulation`](simulation::Simulation) is a [`Driver`](drivers::Driver), which makes a battle go
//! on, and a [`Presenter`](presenter::Presenter), which reads it. It takes requests and gives reports, and
//! nothing else passes between it and the [`App`](app::App) that draws and takes input. On a desktop it
//! has a thread of its own; in a browser it runs a few stages between frames.

mod app;
#[cfg(target_arch = "wasm32")]
pub mod browser;
mod controls;
#[cfg(not(target_arch = "wasm32"))]
pub mod desktop;
mod display;
mod drivers;
#[cfg(not(target_arch = "wasm32"))]
pub mod embedded;
pub mod hud;
mod messages;
#[cfg(not(target_arch = "wasm32"))]
pub mod online;
pub mod platform;
mod player;
mod playhead;
mod presenter;
mod quick_save;
mod rig;
mod roll_call;
#[cfg(not(target_arch = "wasm32"))]
pub mod screenshot;
mod selection;
mod set_up;
mod simulation;
mod survey;

#[cfg(not(target_arch = "wasm32"))]
pub use {drivers::Solo, rig::Rig, roll_call::colour_of, simulation::Simulation};

use crate::SharedSetUp;
