//! Compiles the viewer to WebAssembly, and puts the site together.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;

use crate::File;

const TARGET: &str = "wasm32-unknown-unknown";
const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

/// Writes the site into the target folder, and returns the site's folder and its files.
pub fn site() -> Result<(PathBuf, Vec<File>), String> {
    check_target()?;
    output(cargo("build --release --package throng --bin throng --target").arg(TARGET))?;
    let metadata = output(cargo("metadata --format-version 1 --filter-platform").arg(TARGET))?;
    let metadata: Value = serde_json::from_str(&metadata).map_err(|error| error.to_string())?;
    let (target, miniquad) = folders(&metadata).ok_or("`cargo metadata` lists no miniquad")?;

    let (folder, own) = (target.join("web"), Path::new(PACKAGE).join("site"));
    let sources = [
        ("index.html", "text/html; charset=utf-8", own.clone()),
        ("throng.js", "text/javascript; charset=utf-8", own),
        // The script must be of the same version as the miniquad crate.
        ("gl.js", "text/javascript; charset=utf-8", miniquad.join("js")),
        ("throng.wasm", "application/wasm", target.join(TARGET).join("release")),
    ];
    let fault = |path: &Path, error| format!("{}: {error}", path.display());
    fs::create_dir_all(&folder).map_err(|error| fault(&folder, error))?;
    let mut files = Vec::new();
    for (name, media_type, source) in sources {
        let (from, to) = (source.join(name), folder.join(name));
        let bytes = fs::read(&from).map_err(|error| fault(&from, error))?;
        fs::write(&to, &bytes).map_err(|error| fault(&to, error))?;
        files.push(File { name, media_type, bytes });
    }
    Ok((folder, files))
}

fn check_target() -> Result<(), String> {
    let mut rustc = Command::new(tool("RUSTC", "rustc"));
    let library = output(rustc.args(["--print", "target-libdir", "--target", TARGET]))?;
    Path::new(library.trim()).is_dir().then_some(()).ok_or_else(|| {
        format!("this Rust cannot build for a browser. Add that with `rustup target add {TARGET}`")
    })
}

/// The target folder, and that of miniquad's source.
fn folders(metadata: &Value) -> Option<(&Path, &Path)> {
    let miniquad = metadata["packages"].as_array()?.iter().find(|it| it["name"] == "miniquad")?;
    let manifest = Path::new(miniquad["manifest_path"].as_str()?);
    Some((Path::new(metadata["target_directory"].as_str()?), manifest.parent()?))
}

fn cargo(words: &str) -> Command {
    let (mut command, mut words) = (Command::new(tool("CARGO", "cargo")), words.split(' '));
    command.args(words.next()).arg("--manifest-path").arg(Path::new(PACKAGE).join("Cargo.toml"));
    command.args(words);
    command
}

fn tool(variable: &str, usual: &str) -> OsString {
    env::var_os(variable).unwrap_or_else(|| usual.into())
}

/// Runs a command, and returns its output. Progress and errors go to the terminal.
fn output(command: &mut Command) -> Result<String, String> {
    match command.stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => {
            Err(format!("{} ended with {}", command.get_program().display(), output.status))
        }
        Err(error) => Err(format!("cannot run {}: {error}", command.get_program().display())),
    }
}
