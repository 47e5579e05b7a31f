//! The Windows program under Wine, beside the Linux one: saves, matches and the window.
//!
//! `WINDOWS_THRONG` names the Windows program. `.ci/with-wine` sets up Wine for these tests.

#[path = "support/program.rs"]
mod program;
#[path = "support/x_session.rs"]
mod x_session;

use std::process::{Child, Command};
use std::{env, fs};

use program::Folder;
use serde_json::Value;
use tempfile::NamedTempFile;
use throng_battle::{Battle, Simd, Team};
use throng_state::Snapshot;
use x_session::{SCENARIO, XSession, wait_for};

/// The wall of this siege falls before `LAST_TICK`, so rigid bodies are in play beside the crowd.
const BATTLE: &str = "siege --units 500";
const LAST_TICK: u64 = 400;

#[derive(Clone, Copy, Debug)]
enum System {
    Linux,
    Windows,
}

impl System {
    fn command(self, folder: &Folder, arguments: &str) -> Command {
        let mut command = match self {
            Self::Linux => folder.command(arguments),
            Self::Windows => windows_program(arguments),
        };
        command.current_dir(folder.path("")).arg("--json");
        command
    }

    /// The whole path of a file, as a user of this system writes it. Wine's drive Z is the root.
    fn path(self, folder: &Folder, name: &str) -> String {
        let path = folder.path(name).display().to_string();
        match self {
            Self::Linux => path,
            Self::Windows => format!("Z:{}", path.replace('/', "\\")),
        }
    }
}

fn windows_program(arguments: &str) -> Command {
    assert!(env::var_os("WINEPREFIX").is_some(), "run these tests through .ci/with-wine");
    let mut wine = Command::new("wine");
    wine.arg(env::var_os("WINDOWS_THRONG").expect("WINDOWS_THRONG names the Windows program"));
    wine.args(arguments.split_whitespace());
    wine
}

/// A program with no window. It prints to files, as Wine's services would hold a pipe open.
struct Process {
    child: Child,
    output: NamedTempFile,
    errors: NamedTempFile,
}

impl Process {
    fn start(command: &mut Command) -> Self {
        let [output, errors] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command.stdout(output.reopen().unwrap()).stderr(errors.reopen().unwrap());
        let child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Self { child, output, errors }
    }

    fn errors(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.errors).unwrap()).into_owned()
    }

    /// Waits for a host to say where it listens.
    fn address(&mut self) -> String {
        wait_for("the host's address", || {
            assert_eq!(self.child.try_wait().unwrap(), None, "the host has ended");
            let errors = self.errors();
            let (_, rest) = errors.split_once("listening on ")?;
            Some(rest.split_once(char::is_whitespace)?.0.to_owned())
        })
    }

    /// Waits for the program to end well, and gives its JSON.
    fn finish(mut self) -> Value {
        let status = wait_for("the program to end", || self.child.try_wait().unwrap());
        assert!(status.success(), "{status}");
        serde_json::from_slice(&fs::read(&self.output).unwrap()).unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
        // The harness shows this only if the test fails.
        eprint!("{}", self.errors());
    }
}

/// Fails unless each report ends as a run of `BATTLE` does on Linux, with no save and no peer.
fn assert_end_as_an_unbroken_run(folder: &Folder, reports: &[Value]) {
    let unbroken = folder.json(&format!("run {BATTLE} --ticks {LAST_TICK} --json"));
    assert!(unbroken["hash"].is_string() && unbroken["deaths"].as_u64() > Some(0), "{unbroken}");
    for report in reports {
        assert_eq!((&report["tick"], &report["hash"]), (&LAST_TICK.into(), &unbroken["hash"]));
    }
}

fn assert_a_save_plays_on(writer: System, reader: System) {
    // The name mixes letters of two Windows code pages, so only Unicode can spell it.
    const SAVE: &str = "saved games/siège of Łódź.save";
    const SAVED_TICK: u64 = LAST_TICK - 100;
    let folder = Folder::new();
    // The old file is the longer, so a write that left its tail would show.
    folder.write(SAVE, vec![b'x'; 8 << 20]);
    let mut save = writer.command(&folder, &format!("run {BATTLE} --ticks {SAVED_TICK}"));
    Process::start(save.arg("--save").arg(writer.path(&folder, SAVE))).finish();
    let files = fs::read_dir(folder.path(SAVE).parent().unwrap()).unwrap();
    assert_eq!(Vec::from_iter(files.map(|file| file.unwrap().path())), [folder.path(SAVE)]);

    let mut play_on = reader.command(&folder, &format!("run --ticks {}", LAST_TICK - SAVED_TICK));
    let report = Process::start(play_on.arg(reader.path(&folder, SAVE))).finish();
    assert_end_as_an_unbroken_run(&folder, &[report]);
}

#[test]
#[ignore = "needs Wine and the Windows program"]
fn a_save_from_windows_plays_on_in_linux() {
    assert_a_save_plays_on(System::Windows, System::Linux);
}

#[test]
#[ignore = "needs Wine and the Windows program"]
fn a_save_from_linux_plays_on_in_windows() {
    assert_a_save_plays_on(System::Linux, System::Windows);
}

fn assert_a_match_stays_in_step(host: System, guest: System) {
    let folder = Folder::new();
    let start = |system: System, arguments: String| {
        let seat = format!("--name {system:?} --key sesame --headless --timeout 60");
        Process::start(&mut system.command(&folder, &format!("{arguments} {seat}")))
    };
    let mut host = start(host, format!("host {BATTLE} --ticks {LAST_TICK} --speed 16 --port 0"));
    let guest = start(guest, format!("join {}", host.address()));
    let reports = [guest.finish(), host.finish()];
    for report in &reports {
        assert_eq!((&report["resyncs"], &report["ending"]), (&0.into(), &"finished".into()));
    }
    assert_end_as_an_unbroken_run(&folder, &reports);
}

#[test]
#[ignore = "needs Wine and the Windows program"]
fn a_linux_guest_stays_in_step_with_a_windows_host() {
    assert_a_match_stays_in_step(System::Windows, System::Linux);
}

#[test]
#[ignore = "needs Wine and the Windows program"]
fn a_windows_guest_stays_in_step_with_a_linux_host() {
    assert_a_match_stays_in_step(System::Linux, System::Windows);
}

const WINDOW_SIZE: [u32; 2] = [640, 400];

/// Two unarmed armies on the line that the camera looks across: blue on the left, red on the right.
const FIELD: &str = r#"
stalemate = 0
map = { size = [60, 40], cell = 2 }
units.walker = { speed = 12 }
units.post = { speed = 0 }
armies = [
    { unit = "walker", team = 0, count = 40, area = [35, 35, 43, 45] },
    { unit = "post", team = 1, count = 40, area = [77, 35, 85, 45] },
]
"#;

/// Waits until the left, middle and right thirds of the picture show just these teams. It reads only
/// the rows round the middle, which no panel covers.
fn wait_for_teams(session: &XSession, wanted: [&[Team]; 3]) {
    let [width, height] = WINDOW_SIZE.map(|side| side as usize);
    let team_of = |[red, green, blue]: [u8; 3]| {
        let is_blue = blue / 2 > red && blue > green;
        let is_red = red / 2 > green.max(blue);
        is_blue.then_some(Team(0)).or(is_red.then_some(Team(1)))
    };
    wait_for(&format!("a picture of {wanted:?}"), || {
        let pixels = session.pixels();
        let rows = pixels.chunks(width).skip(height / 2 - 50).take(100);
        let is_shown = |team, third: usize| {
            let part = rows.clone().flat_map(|row| &row[third * width / 3..][..width / 3]);
            part.filter(|&&pixel| team_of(pixel) == Some(team)).count() > 50
        };
        let is_right = |third: usize| {
            [Team(0), Team(1)].iter().all(|&it| is_shown(it, third) == wanted[third].contains(&it))
        };
        (0..3).all(is_right).then_some(())
    });
}

#[test]
#[ignore = "needs Wine, the Windows program, Xvfb, xdotool and Mesa"]
fn a_window_draws_the_battle_takes_an_order_and_closes_with_its_save_written() {
    let [width, height] = WINDOW_SIZE;
    let picture = format!("--size {width}x{height} --camera 60,40,65,0,60 --triangles 5000");
    let game = windows_program(&format!("view {SCENARIO} {picture} --save last.save --json"));
    let mut session = XSession::open(game, FIELD, WINDOW_SIZE);
    wait_for_teams(&session, [&[Team(0)], &[], &[Team(1)]]);

    // Selects the whole army, and sends it to about the middle.
    session.input(&format!("key Tab mousemove {} {} click 3", width / 2, height / 2 + 10));
    wait_for_teams(&session, [&[], &[Team(0)], &[Team(1)]]);

    session.input("key space F5 ctrl+q");
    let closed: Value = serde_json::from_str(&session.output()).unwrap();
    let snapshot = Snapshot::load(session.path("last.save")).unwrap();
    let (mut saved, _) = Battle::resume(snapshot, Simd::detect(), |_| {}).unwrap();
    assert_eq!(closed["paused"], true);
    assert_eq!(closed["hash"], saved.runner_mut().hash().unwrap().to_string());
}
