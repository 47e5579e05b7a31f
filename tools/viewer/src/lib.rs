//! Throng's viewer: a battle in a window, in a browser or in a screenshot. A game needs only the crate `throng`.
//!
//! A `Simulation` is a `Driver`, which runs a battle's ticks, and a `Presenter`, which reads the battle. The `App`
//! draws and takes input. Only two things pass between them: requests from the app, and reports from the simulation.
//! On a desktop the simulation has its own thread. In a browser it runs a few stages between frames.

mod app;
#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
mod balls;
#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;
mod hud;
pub mod inspector;
mod messages;
mod platform;
mod simulation;

#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
pub use balls::balls;
#[cfg(target_arch = "wasm32")]
pub use browser::run_in_browser;
#[cfg(not(target_arch = "wasm32"))]
pub use desktop::{Embedded, has_display, open_window, show_match, view};
pub use hud::{ALARM, GOLD, Input, Painter, colour_of};
pub use platform::{Key, WindowHandler};
