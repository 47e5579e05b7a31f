//! `throng completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use throng_frontend::{Failure, program, report};

use crate::arguments::Arguments;

pub fn run(shell: Shell) -> Result<(), Failure> {
    // Generate into memory, as the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), program(), &mut script);
    report(&String::from_utf8_lossy(&script), None)
}
