//! Prints results, notes and progress.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Failure;

/// Prints `text` on standard output. With `json`, prints that instead, and sends `text` to standard error.
pub fn report(text: &str, json: Option<serde_json::Value>) -> Result<(), Failure> {
    let written = match json {
        Some(json) => {
            // The JSON must be printed even if standard error is closed.
            let _ = io::stderr().write_all(text.as_bytes());
            writeln!(io::stdout(), "{json}")
        }
        None => io::stdout().write_all(text.as_bytes()),
    };
    match written {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(|error| Failure::Write("standard output".into(), error)),
    }
}

/// Prints a note on standard error. Write errors are ignored.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "note: {text}");
}

/// The name that this program was started by. For a game, that is the game's name.
pub fn program() -> String {
    let path = PathBuf::from(env::args_os().next().unwrap_or_default());
    let name = path.file_name().map_or("throng".into(), |name| name.to_string_lossy());
    name.strip_suffix(env::consts::EXE_SUFFIX).unwrap_or(&name).to_owned()
}

/// A bar on standard error, drawn only if that is a terminal and cleared when it is dropped.
pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:32} {percent:>3}%  {elapsed}  {wide_msg}");
    ProgressBar::new(length)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}

/// The game time of a tick, in minutes and seconds.
pub fn game_time(tick: u64, rate: u32) -> String {
    let seconds = tick / u64::from(rate);
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// A number with commas between its thousands.
pub fn count(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}
