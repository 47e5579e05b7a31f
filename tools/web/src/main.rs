//! Builds the viewer for a browser, and serves it to this computer.

mod build;
mod serve;

use std::process::ExitCode;

use clap::Parser;

/// Builds the Throng viewer for a browser, and serves it on 127.0.0.1.
#[derive(Debug, Parser)]
struct Arguments {
    /// The port to serve on; 0 is any that is free
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// Print the folder of the site, which any web server can serve, and stop
    #[arg(long, conflicts_with = "port")]
    build_only: bool,
}

/// A file of the site.
struct File {
    name: &'static str,
    media_type: &'static str,
    bytes: Vec<u8>,
}

fn main() -> ExitCode {
    let Err(message) = run(&Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {message}");
    ExitCode::from(2)
}

fn run(arguments: &Arguments) -> Result<(), String> {
    // Listen first, so that a port in use is reported before the long build.
    let server = (!arguments.build_only).then(|| serve::listen(arguments.port)).transpose()?;
    let (folder, files) = build::site()?;
    match server {
        Some(server) => serve::run(&server, &files),
        None => println!("{}", folder.display()),
    }
    Ok(())
}
