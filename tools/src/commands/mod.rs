//! One module for each command, and the dispatch to them.

mod check;
mod completions;
mod default;
pub mod diff;
pub mod new;
mod path;
mod play;
mod replay;
mod run;
pub mod sweep;
mod verify;
mod windows;

use std::io::Write;
use std::process::ExitCode;

use throng_battle::Scenario;
use throng_frontend::{SetUp, report};

use crate::arguments::{Arguments, Command};

/// Runs the command in the program's arguments, or with no command the scenario `default`.
pub fn run(default: &str, set_up: &SetUp) -> ExitCode {
    let result = match Arguments::read(default).command {
        None => default::run(default, set_up),
        Some(Command::Run(arguments)) => run::run(&arguments, set_up),
        Some(Command::Replay(arguments)) => replay::run(&arguments, set_up),
        Some(Command::View(arguments)) => windows::view(&arguments, set_up),
        Some(Command::Edit(arguments)) => {
            windows::edit(&arguments.scenario, arguments.size, set_up)
        }
        Some(Command::Host(arguments)) => play::host(&arguments, set_up),
        Some(Command::Join(arguments)) => play::join(&arguments, set_up),
        Some(Command::Verify(arguments)) => verify::run(&arguments, set_up),
        Some(Command::Sweep(arguments)) => sweep::run(&arguments, set_up),
        Some(Command::Check(arguments)) => check::run(&arguments, set_up),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Balls(arguments)) => windows::balls(&arguments),
        Some(Command::Keys) => report(&Scenario::reference(), None),
        Some(Command::Path(arguments)) => path::run(&arguments),
        Some(Command::New(arguments)) => new::run(&arguments),
        Some(Command::Completions { shell }) => completions::run(shell),
    };
    let Err(failure) = result else { return ExitCode::SUCCESS };
    // If the message cannot be written, the exit status still reports the failure.
    let _ = writeln!(std::io::stderr(), "error: {failure}");
    failure.status()
}
