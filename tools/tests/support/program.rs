//! Runs the `throng` program in a scratch folder.

use std::path::PathBuf;
use std::process::Command;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Checks the exit status, and returns standard output and standard error.
    pub fn run(&self, status: i32, arguments: &str) -> (String, String) {
        self.run_with(&[], status, arguments)
    }

    /// As `run`, with these environment variables set.
    pub fn run_with(&self, set: &[(&str, &str)], status: i32, arguments: &str) -> (String, String) {
        let output = self.command(arguments).envs(set.iter().copied()).output().unwrap();
        let [text, errors] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{arguments}: {errors}");
        (text, errors)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
        // With a display, the default battle would wait in a window.
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(0, arguments).0).unwrap()
    }
}
