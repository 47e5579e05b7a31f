//! A game on an X server of its own, with a mouse, a keyboard and a screen that can be read.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

/// The name of the scenario file in the session's folder.
pub const SCENARIO: &str = "field.toml";

pub struct XSession {
    game: Option<Process>,
    /// The X server, and any other. They end after the game.
    pub servers: Vec<Process>,
    display: String,
    folder: TempDir,
}

/// A child process that is ended when this is dropped, as when a test fails.
pub struct Process(Child);

/// Tries for a minute or more, as a busy machine may be very slow.
pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let pause = || std::thread::sleep(Duration::from_millis(20));
    let found = (0..3000).find_map(|_| attempt().ok_or_else(pause).ok());
    found.unwrap_or_else(|| panic!("gave up waiting for {what}"))
}

impl XSession {
    /// Starts the game, and waits for its first frame.
    pub fn open(game: Command, scenario: &str, size: [u32; 2]) -> Self {
        Self::open_after(game, scenario, size, |_, _| {})
    }

    /// As `open`, but calls `prepare` once the X server runs.
    pub fn open_after(
        mut game: Command,
        scenario: &str,
        [width, height]: [u32; 2],
        prepare: impl FnOnce(&mut Self, &mut Command),
    ) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(SCENARIO), scenario).unwrap();
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor"]);
        server.args(["-screen", "0", &format!("{width}x{height}x24"), "-fbdir"]).arg(folder.path());
        let mut server = Process::start(server.stderr(Stdio::null()));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");

        let display = format!(":{}", number.trim());
        game.current_dir(&folder).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
        let mut session = Self { game: None, servers: Vec::new(), display, folder };
        session.servers.push(server);
        prepare(&mut session, &mut game);
        session.game = Some(Process::start(&mut game));
        wait_for("a picture", || {
            assert_eq!(session.game().try_wait().unwrap(), None, "the game has ended");
            let pixels = session.pixels();
            pixels.iter().any(|&pixel| pixel != pixels[0]).then_some(())
        });
        // With no window manager, keys go to the window under the pointer.
        session.input(&format!("mousemove {} {}", width / 2, height / 2));
        session
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A program that is to run in the session's folder and on its X server.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs commands of xdotool.
    pub fn input(&self, commands: &str) {
        let mut xdotool = self.command("xdotool");
        xdotool.args(commands.split_whitespace());
        assert!(xdotool.status().expect("xdotool is installed").success(), "{commands}");
    }

    /// The red, green and blue of each pixel of the screen.
    pub fn pixels(&self) -> Vec<[u8; 3]> {
        // An XWD file: a header of big-endian words, a table of colours, and the pixels.
        let file = fs::read(self.path("Xvfb_screen0")).unwrap();
        let word = |at: usize| u32::from_be_bytes(file.as_chunks().0[at]) as usize;
        let pixels = file[word(0) + 12 * word(19)..].as_chunks().0;
        pixels.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect()
    }

    /// Waits for the game to exit with status 0, and returns its standard output.
    pub fn output(&mut self) -> String {
        self.output_with(0)
    }

    /// As `output`, for any exit status.
    pub fn output_with(&mut self, status: i32) -> String {
        let ended = wait_for("the game to end", || self.game().try_wait().unwrap());
        assert_eq!(ended.code(), Some(status));
        let mut text = String::new();
        self.game().stdout.take().unwrap().read_to_string(&mut text).unwrap();
        text
    }

    fn game(&mut self) -> &mut Child {
        &mut self.game.as_mut().expect("the game has started").0
    }
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let child = command.stdout(Stdio::piped()).spawn();
        Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // Unlike `Child::kill`, this lets Xvfb remove its socket.
            let asked = Command::new("sh").arg("-c").arg(format!("kill {}", self.0.id())).status();
            let _ = asked.map(drop).or_else(|_| self.0.kill()).and_then(|()| self.0.wait());
        }
    }
}
