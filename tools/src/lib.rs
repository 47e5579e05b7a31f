//! The `throng` command line, as a library that a game can call with its own set-up.
//!
//! ```no_run
//! use throng_ecs::Processor;
//! use throng_sim::Stage;
//!
//! fn main() -> std::process::ExitCode {
//!     throng::main(|battle| {
//!         let weather = Processor::new("weather", |_world, _commands| {});
//!         battle.runner_mut().schedule_mut().push(Stage::Damage, weather).unwrap();
//!     })
//! }
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `viewer` (default) | Windows, screenshots and the editor. Without it nothing needs OpenGL, miniquad or egui |
//! | `gpu` (default) | Contacts on a graphics card, through wgpu |

#[cfg(all(target_arch = "wasm32", not(feature = "viewer")))]
compile_error!("a browser has only the viewer, so `throng` needs its feature `viewer` there");

#[cfg(not(target_arch = "wasm32"))]
mod arguments;
#[cfg(not(target_arch = "wasm32"))]
mod commands;
#[cfg(not(target_arch = "wasm32"))]
mod multiplayer;
#[cfg(not(target_arch = "wasm32"))]
mod reports;

use std::process::ExitCode;

#[cfg(not(target_arch = "wasm32"))]
use commands::run;
use throng_battle::Battle;
use throng_frontend::SetUp;

/// The scenario that is shown if none is named.
const DEFAULT: &str = "valley";

/// Runs the command in the program's arguments. `set_up` is called on every battle before its
/// first tick. In a browser it opens the viewer, which goes on after this returns.
///
/// The status is 0 for success, 1 if a check found a difference, and 2 for bad input.
pub fn main(set_up: impl Fn(&mut Battle) + Send + Sync + 'static) -> ExitCode {
    main_with_default(DEFAULT, set_up)
}

/// As [`main`], but with no command it opens `scenario`: a file or a built-in name. A browser has
/// no files, and takes its scenario from the page's address.
pub fn main_with_default(
    scenario: &str,
    set_up: impl Fn(&mut Battle) + Send + Sync + 'static,
) -> ExitCode {
    run(scenario, &SetUp::new(set_up))
}

#[cfg(target_arch = "wasm32")]
fn run(_: &str, set_up: &SetUp) -> ExitCode {
    throng_viewer::run_in_browser(DEFAULT, set_up.clone());
    ExitCode::SUCCESS
}
