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

mod arguments;
mod commands;
mod dump;
mod failure;
mod launch;
mod outputs;
mod statistics;
mod stopwatch;
mod summary;
mod table;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;
use throng_battle::{Battle, Scenario};

/// A game's changes to each new battle.
type SetUp<'a> = &'a (dyn Fn(&mut Battle) + Sync);

/// Runs the command in the program's arguments. `set_up` is called on every battle before its
/// first tick.
///
/// The status is 0 for success, 1 if a check found a difference, and 2 for bad input.
pub fn main(set_up: impl Fn(&mut Battle) + Sync) -> ExitCode {
    let result = match Arguments::parse().command.unwrap_or_default() {
        Command::Run(arguments) => commands::run::run(&arguments, &set_up),
        Command::Verify(arguments) => commands::verify::run(&arguments, &set_up),
        Command::Check(arguments) => commands::check::run(&arguments, &set_up),
        Command::Diff(arguments) => commands::diff::run(&arguments),
        Command::Keys => terminal::report(&Scenario::reference(), None),
        Command::Path(arguments) => commands::path::run(&arguments),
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
