//! Where results and progress go.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Failure;

/// Prints `text`; or, if there is `json`, prints that and sends `text` to standard error.
pub fn report(text: &str, json: Option<serde_json::Value>) -> Result<(), Failure> {
    let written = match json {
        Some(json) => {
            // The JSON must get out even if standard error is closed.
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

/// Says something on standard error, if that can be written.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "note: {text}");
}

/// The name that this program was started by, which is a game's own if it has called the library.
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

/// A count with its thousands marked.
pub fn count(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}
