//! The tests of outputs that need a shell, links or signals.

use std::fs;
use std::io::Read;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::Value;
use throng_battle::Scenario;

use super::{FOR_EVER, Running, files};
use crate::program::Folder;
use crate::{TINY, read};

/// With this, a write past a few hundred bytes fails as on a full disk.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 1;";

/// Runs a shell script in which `throng` is the program. Returns the status and both streams.
fn shell(folder: &Folder, script: &str) -> (i32, String, String) {
    let script = format!("throng() {{ \"$0\" \"$@\"; }}; {script}");
    let mut shell = Command::new("sh");
    shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_throng")]);
    let output = shell.output().unwrap();
    let [text, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), text, errors)
}

impl Running {
    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

#[test]
fn a_full_disk_leaves_every_old_output_whole_and_each_failure_is_reported() {
    let folder = Folder::new();
    let names = ["dump", "pieces", "record", "save", "trace"];
    names.iter().for_each(|name| folder.write(name, "old"));
    let flags = names.map(|name| format!("--{name} {name}")).join(" ");
    let run = format!("throng run siege --units 100 --ticks 3 --json --stats stats {flags}");
    let (status, text, errors) = shell(&folder, &format!("{FULL_DISK} {run}"));
    for name in names {
        assert_eq!(read(&folder, name), "old", "{name}");
        assert!(errors.contains(&format!("error: {name}: cannot be written")), "{errors}");
    }
    // The statistics are small enough.
    assert!(status == 2 && read(&folder, "stats").starts_with("team,kind,"), "{errors}");
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["tick"], 3);
    assert_eq!(files(&folder), ["dump", "pieces", "record", "save", "stats", "trace"]);
}

#[test]
fn a_save_that_fails_stops_no_other_output_of_a_replay_or_a_match() {
    let folder = Folder::new();
    folder.run(0, &format!("run {TINY} --ticks 3 --record game --stats expected"));
    let host = format!("host {TINY} --ticks 3 --players 1 --port 0 --key k --headless");
    for command in ["replay game", &host] {
        folder.write("stats", "old");
        let script = format!("{FULL_DISK} throng {command} --save save --stats stats --json");
        let (status, text, errors) = shell(&folder, &script);
        assert!(status == 2 && errors.contains("error: save: cannot be written"), "{errors}");
        assert_eq!(read(&folder, "stats"), read(&folder, "expected"));
        let json: Value = serde_json::from_str(&text).unwrap();
        assert!(json["tick"] == 3 && json["save"].is_null(), "{json}");
        assert!(!folder.path("save").exists());
    }
}

#[test]
fn links_pipes_and_descriptors_are_written_through() {
    let (folder, run) = (Folder::new(), format!("throng run {TINY} --ticks 2"));
    folder.write("deep/old", "old");
    symlink("deep/old", folder.path("to-old")).unwrap();
    symlink("new", folder.path("deep/to-new")).unwrap();
    let script = format!(
        "set -e; {run} --dump dump --stats stats
        {run} --dump to-old --record deep/to-new
        {run} --dump /dev/stdout --stats /dev/stdout | cat > piped
        echo first > appended; {run} --dump /dev/stdout >> appended
        {run} --dump /dev/stdout > redirected
        {run} --save /dev/fd/3 --trace /dev/null 3> save; throng check save
        mkfifo fifo; cat fifo > read & {run} --dump fifo; wait"
    );
    let (status, _, errors) = shell(&folder, &script);
    assert_eq!(status, 0, "{errors}");
    let (dump, stats) = (read(&folder, "dump"), read(&folder, "stats"));
    assert!(folder.path("to-old").is_symlink() && folder.path("deep/to-new").is_symlink());
    assert_eq!(folder.json("check deep/new --json")["last_tick"], 2);
    assert!(read(&folder, "deep/old") == dump && read(&folder, "read") == dump);
    assert!(read(&folder, "piped").starts_with(&format!("{dump}{stats}The battle")));
    assert!(read(&folder, "appended").starts_with(&format!("first\n{dump}The battle")));
    assert!(read(&folder, "redirected").starts_with(&format!("{dump}The battle")));
}

#[test]
fn an_output_harms_no_other_file_of_its_run_under_any_name() {
    let (folder, scenario) = (Folder::new(), Scenario::built_in_text("skirmish").unwrap());
    folder.write("deep/field.toml", scenario);
    symlink("deep", folder.path("alias")).unwrap();
    symlink("new", folder.path("to-new")).unwrap();
    for flags in [
        "--dump alias/field.toml",
        "--dump deep/new --stats alias/new",
        "--dump new --stats to-new",
        "--save to-new --record deep/../new",
    ] {
        let errors = folder.run(2, &format!("run deep/field.toml --ticks 1 {flags}")).1;
        assert!(errors.contains("one of this run's other files"), "{flags}: {errors}");
    }
    assert_eq!(files(&folder), ["alias", "deep", "to-new"]);
    fs::hard_link(folder.path("deep/field.toml"), folder.path("twin")).unwrap();
    folder.run(0, "run deep/field.toml --ticks 1 --record twin");
    assert_eq!(read(&folder, "deep/field.toml"), scenario);
}

#[test]
fn an_interrupted_run_ends_at_a_tick_and_writes_every_output() {
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let folder = Folder::new();
        let flags = "--record game --save save --dump dump --trace trace --json";
        let mut run = Running::start(folder.command(&format!("run {TINY} {FOR_EVER} {flags}")));
        run.until_recorded(&folder, "game", 20);
        run.signal(signal);
        let mut text = String::new();
        run.0.stdout.take().unwrap().read_to_string(&mut text).unwrap();
        assert_eq!(run.0.wait().unwrap().code(), Some(status));

        let json: Value = serde_json::from_str(&text).unwrap();
        let plain =
            folder.json(&format!("run {TINY} --ticks {} --dump plain --json", json["tick"]));
        let played = folder.json("replay game --json");
        let saved = folder.json("run save --ticks 0 --json");
        assert_eq!([&json["hash"], &played["hash"], &saved["hash"]], [&plain["hash"]; 3]);
        assert!(played["cut_short"] == false && read(&folder, "dump") == read(&folder, "plain"));
        assert!(serde_json::from_str::<Value>(&read(&folder, "trace")).is_ok());
    }
}

#[test]
fn an_interrupted_replay_saves_the_tick_that_it_has_reached() {
    let (folder, skirmish) = (Folder::new(), Scenario::built_in_text("skirmish").unwrap());
    // The replay blocks on these messages until the test reads them, so it cannot end early.
    let script = format!("fn on_tick() {{ say(\"{}\"); }}", "a".repeat(100));
    folder.write("chatty.toml", format!("{skirmish}\n[[scripts]]\ntext = '{script}'"));
    folder.run(0, "run chatty.toml --units 2 --ticks 2000 --record game");
    let mut replay = Running::start(folder.command("replay game --save save --json"));
    let (mut notes, mut errors) = (replay.0.stderr.take().unwrap(), String::new());
    notes.read_exact(&mut [0; 500]).unwrap();
    replay.signal("INT");
    notes.read_to_string(&mut errors).unwrap();
    assert_eq!(replay.0.wait().unwrap().code(), Some(130));
    let tick = folder.json("check save --json")["tick"].as_u64().unwrap();
    assert!(tick < 2000 && errors.ends_with(&format!("error: interrupted at tick {tick}\n")));
}
