//! The game of `throng new` and of the tutorial, played by the tutorial's own commands.

#[path = "../../template/src/main.rs"]
mod game;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

pub use game::main;
use serde_json::Value;

/// With this in its environment, the test's program is that game.
pub const IS_GAME: &str = "TUTORIAL_GAME";

pub fn check() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = include_str!("../../template/battle.toml");
    std::fs::write(folder.path().join("battle.toml"), scenario).unwrap();
    its_commands_run_its_own_rules(folder.path());
    a_match_ends_as_a_run_does(folder.path());
    its_program_has_its_own_name_and_scenario(folder.path());
}

fn its_commands_run_its_own_rules(folder: &Path) {
    let lines = include_str!("../../../docs/tutorial.md").lines();
    let lines = Vec::from_iter(lines.filter_map(|line| line.strip_prefix("cargo run -- ")));
    let [run, verify, replay, sweep] = ["run", "verify", "replay", "sweep"].map(|word| {
        let line = lines.iter().find(|line| line.starts_with(word)).unwrap();
        (line, json(game(folder, line)))
    });
    let hash = &run.1["hash"];
    assert!(verify.1["hash"] == *hash && replay.1["hash"] == *hash);
    assert_eq!(run.1["winner"], 1, "the trolls win");
    assert_eq!(json(engine(folder, "run battle.toml"))["winner"], 0, "unless they do not heal");
    let rates =
        sweep.1["settings"].as_array().unwrap().iter().map(|it| &it["sides"][1]["win_rate"]);
    let rates = Vec::from_iter(rates.map(|rate| rate.as_f64().unwrap()));
    assert!(rates[0] < 0.2 && rates[rates.len() - 1] > 0.8, "{rates:?}");

    // The engine alone has other rules, and must not carry on from this game's files.
    assert_eq!(engine(folder, replay.0).output().unwrap().status.code(), Some(1));
    let errors = engine(folder, sweep.0).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&errors).contains("so the game has changed"));
}

fn a_match_ends_as_a_run_does(folder: &Path) {
    let flags = "--key k --headless --json";
    let mut host =
        game(folder, &format!("host battle.toml --port 0 --speed 64 --ticks 200 {flags}"));
    let mut host = host.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(host.stderr.take().unwrap()).lines();
    let first = notes.next().unwrap().unwrap();
    let address = first.split(' ').find(|word| word.starts_with("127.0.0.1:")).expect(&first);
    let guest = game(folder, &format!("join {address} {flags}")).output().unwrap();
    host.kill().and_then(|()| host.wait()).unwrap();
    let guest: Value = serde_json::from_slice(&guest.stdout).unwrap();
    let alone = json(game(folder, "run battle.toml --ticks 200"));
    assert!(guest["hash"] == alone["hash"] && guest["resyncs"] == 0, "{guest}");
}

fn its_program_has_its_own_name_and_scenario(folder: &Path) {
    let text = |line| String::from_utf8(game(folder, line).output().unwrap().stdout).unwrap();
    let (program, script) = (std::env::current_exe().unwrap(), text("completions fish"));
    let start = format!("complete -c {} ", program.file_stem().unwrap().display());
    assert!(script.lines().any(|it| it.starts_with(&start) && it.contains("-l vary")), "{script}");
    assert!(text("").contains("64 spawned") && text("help").contains("`battle.toml`"));
}

fn game(folder: &Path, line: &str) -> Command {
    let mut game = command(&std::env::current_exe().unwrap(), folder, line);
    game.env(IS_GAME, "1");
    game
}

fn engine(folder: &Path, line: &str) -> Command {
    command(Path::new(env!("CARGO_BIN_EXE_throng")), folder, line)
}

fn command(program: &Path, folder: &Path, line: &str) -> Command {
    let mut command = Command::new(program);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command.current_dir(folder).args(shlex::split(line).unwrap());
    command
}

fn json(mut command: Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
