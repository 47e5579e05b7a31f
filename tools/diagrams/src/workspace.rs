//! What Cargo knows of the published crates.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::Error;

pub struct Workspace {
    /// The folder of the API reference.
    pub docs: PathBuf,
    pub crates: Vec<Crate>,
}

pub struct Crate {
    pub name: String,
    /// The folder of the crate's `lib.rs`.
    pub source: PathBuf,
    /// The crate's normal dependencies, with any feature and for any platform.
    pub dependencies: Vec<String>,
}

impl Workspace {
    pub fn read() -> Result<Self, Error> {
        let json = cargo(&["metadata", "--no-deps", "--format-version", "1"])?;
        Self::of(&serde_json::from_slice(&json)?)
            .ok_or_else(|| "`cargo metadata` gave JSON of another form".into())
    }

    fn of(metadata: &Value) -> Option<Self> {
        let published =
            metadata["packages"].as_array()?.iter().filter(|it| it["publish"].is_null());
        Some(Self {
            docs: PathBuf::from(metadata["target_directory"].as_str()?).join("doc"),
            crates: published.map(Crate::of).collect::<Option<_>>()?,
        })
    }
}

impl Crate {
    /// The crate's folder in the API reference.
    pub fn folder(&self) -> String {
        self.name.replace('-', "_")
    }

    fn of(package: &Value) -> Option<Self> {
        let mut roots =
            package["targets"].as_array()?.iter().filter_map(|it| it["src_path"].as_str());
        let library = PathBuf::from(roots.find(|path| path.ends_with("lib.rs"))?);
        let needed = package["dependencies"].as_array()?.iter().filter(|it| it["kind"].is_null());
        Some(Self {
            name: package["name"].as_str()?.to_owned(),
            source: library.parent()?.to_owned(),
            dependencies: needed.filter_map(|it| it["name"].as_str()).map(str::to_owned).collect(),
        })
    }
}

/// Runs Cargo on this workspace, and returns its output. Progress and errors go to the terminal.
pub fn cargo(arguments: &[&str]) -> Result<Vec<u8>, Error> {
    let output = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(arguments)
        .args(["--manifest-path", concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")])
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot run cargo: {error}"))?;
    if !output.status.success() {
        return Err(format!("`cargo {}` ended with {}", arguments[0], output.status).into());
    }
    Ok(output.stdout)
}
