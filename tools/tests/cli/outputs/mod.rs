//! No output is lost to a full disk, another output, another run or Ctrl-C.

#[cfg(unix)]
mod unix;

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use throng_sim::replay::Replay;

use crate::TINY;
use crate::program::Folder;

const FOR_EVER: &str = "--ticks 1000000000 --threads 1";

/// A program that is killed if its test ends first.
struct Running(Child);

impl Running {
    fn start(mut command: Command) -> Self {
        Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Waits until a replay that it writes has this tick.
    fn until_recorded(&mut self, folder: &Folder, name: &str, tick: u64) {
        let last = || Some(Replay::open(File::open(folder.path(name)).ok()?).ok()?.last_tick());
        while last() < Some(tick) {
            assert!(self.0.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

fn files(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_replay_that_is_being_recorded_is_refused_to_every_other_run() {
    for has_old_file in [false, true] {
        let folder = Folder::new();
        if has_old_file {
            folder.write("game", "an old file");
        }
        let mut first =
            Running::start(folder.command(&format!("run {TINY} {FOR_EVER} --record game")));
        first.until_recorded(&folder, "game", 20);
        for second in ["run --ticks 5 --record", "run --ticks 5 --save", "sweep --out"] {
            let errors = folder.run(2, &format!("{second} ./game {TINY}")).1;
            assert!(errors.contains("game: ") && errors.contains("is writing it"), "{errors}");
        }
        drop(first);
        let played = folder.json("replay game --ticks 20 --json");
        assert!(played["tick"] == 20 && played["damaged_at"].is_null(), "{played}");
        assert_eq!(files(&folder), ["game"]);
        folder.run(0, &format!("run {TINY} --ticks 5 --record game"));
        assert_eq!(folder.json("check game --json")["last_tick"], 5);
    }
}

#[test]
fn a_host_holds_its_replay_from_the_lobby_on() {
    let folder = Folder::new();
    let host = format!("host {TINY} --port 0 --key k --headless --record game");
    let mut first = Running::start(folder.command(&host));
    let mut notes = BufReader::new(first.0.stderr.take().unwrap()).lines();
    assert!(notes.any(|line| line.unwrap().contains("slot 0")));
    let errors = folder.run(2, &format!("run {TINY} --ticks 1 --record game")).1;
    assert!(errors.contains("game: cannot be written: another program is writing it"), "{errors}");
}
