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

#![cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "a browser has only the viewer"))]
#![cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only windows use some parts"))]

#[cfg(all(target_arch = "wasm32", not(feature = "viewer")))]
compile_error!("a browser has only the viewer, so `throng` needs its feature `viewer` there");

mod arguments;
#[cfg(not(target_arch = "wasm32"))]
mod balls;
mod clock;
#[cfg(not(target_arch = "wasm32"))]
mod commands;
mod contacts;
mod dump;
#[cfg(all(feature = "viewer", not(target_arch = "wasm32")))]
mod editor;
mod failure;
#[cfg(not(target_arch = "wasm32"))]
mod headless;
#[cfg(feature = "viewer")]
mod inspector;
mod launch;
#[cfg(not(target_arch = "wasm32"))]
mod multiplayer;
mod origin;
mod outputs;
mod overrides;
mod pieces;
mod playback;
mod recording;
mod seating;
#[cfg(not(target_arch = "wasm32"))]
mod signals;
mod statistics;
mod stopwatch;
mod summary;
mod swap;
#[cfg(not(target_arch = "wasm32"))]
mod sweep;
mod table;
mod terminal;
mod toml_items;
#[cfg(not(target_arch = "wasm32"))]
mod trace;
#[cfg(feature = "viewer")]
mod viewer;

use std::process::ExitCode;
use std::sync::Arc;

use throng_battle::Battle;

/// The scenario that is shown if none is named.
const DEFAULT: &str = "valley";

/// A game's changes to each new battle.
type SetUp<'a> = &'a (dyn Fn(&mut Battle) + Sync);
/// The same, for what makes battles later: a quick load, a replay or a match.
type SharedSetUp = Arc<dyn Fn(&mut Battle) + Send + Sync>;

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
    run(scenario, Arc::new(set_up))
}

#[cfg(target_arch = "wasm32")]
fn run(_: &str, shared: SharedSetUp) -> ExitCode {
    viewer::browser::run(shared)
}

#[cfg(not(target_arch = "wasm32"))]
fn run(default: &str, shared: SharedSetUp) -> ExitCode {
    use std::io::Write;

    use arguments::{Arguments, Command};
    use throng_battle::Scenario;

    let set_up = &*shared;
    let result = match Arguments::read(default).command {
        None => commands::view::run_default(default, &shared),
        Some(Command::Run(arguments)) => commands::run::run(&arguments, set_up),
        Some(Command::Replay(arguments)) => commands::replay::run(&arguments, &shared),
        Some(Command::View(arguments)) => commands::view::run(&arguments, &shared),
        #[cfg(feature = "viewer")]
        Some(Command::Edit(arguments)) => editor::run(&arguments, &shared),
        #[cfg(not(feature = "viewer"))]
        Some(Command::Edit(_)) => Err(failure::Failure::NoViewer),
        Some(Command::Host(arguments)) => commands::play::host(&arguments, &shared),
        Some(Command::Join(arguments)) => commands::play::join(&arguments, &shared),
        Some(Command::Verify(arguments)) => commands::verify::run(&arguments, set_up),
        Some(Command::Sweep(arguments)) => sweep::run(&arguments, set_up),
        Some(Command::Check(arguments)) => commands::check::run(&arguments, &shared),
        Some(Command::Diff(arguments)) => commands::diff::run(&arguments),
        Some(Command::Balls(arguments)) => balls::run(&arguments),
        Some(Command::Keys) => terminal::report(&Scenario::reference(), None),
        Some(Command::Path(arguments)) => commands::path::run(&arguments),
        Some(Command::New(arguments)) => commands::new::run(&arguments),
        Some(Command::Completions { shell }) => commands::completions::run(shell),
    };
    result.map_or_else(
        |failure| {
            // If this cannot be written either, the status is all that is left.
            let _ = writeln!(std::io::stderr(), "error: {failure}");
            failure.status()
        },
        |()| ExitCode::SUCCESS,
    )
}
