//! Writes a page of diagrams into the API reference, and prints its path.

mod crates;
mod diagram;
mod flows;
mod page;
mod reference;
mod tick;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::reference::Reference;
use crate::workspace::Workspace;

type Error = Box<dyn std::error::Error>;

/// Builds the API reference of Throng, and a page of diagrams that lead into it.
#[derive(Debug, Parser)]
struct Arguments {
    /// Use the reference that `cargo doc --workspace --no-deps` has already built
    #[arg(long)]
    no_doc: bool,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(path) => {
            println!("{}", path.display());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &Arguments) -> Result<PathBuf, Error> {
    if !arguments.no_doc {
        workspace::cargo(&["doc", "--workspace", "--no-deps"])?;
    }
    let workspace = Workspace::read()?;
    let reference = Reference::of(&workspace)?;
    let diagrams = [
        tick::diagram(&reference)?,
        flows::render(&reference)?,
        flows::lockstep(&reference)?,
        crates::diagram(&workspace, &reference)?,
    ];
    let path = workspace.docs.join("diagrams.html");
    std::fs::write(&path, page::html(&diagrams))
        .map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(path)
}
