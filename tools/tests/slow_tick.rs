//! A tick that does not end stalls no picture, and loses no request.
//!
//! This test has no harness: given `STALLS` it is the game, and otherwise it runs itself so. It needs
//! Xvfb, xdotool and Mesa, so it runs only with `--ignored`.

#[path = "support/x_session.rs"]
mod x_session;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use throng_battle::Battle;
use throng_ecs::Processor;
use throng_sim::Stage;
use throng_state::Snapshot;
use x_session::{SCENARIO, XSession, wait_for};

const FIELD: &str = r#"
map = { size = [60, 40], cell = 2, boulders = { cover = 0.2 } }
units.walker = {}
armies = [{ unit = "walker", team = 0, count = 50, area = [50, 30, 70, 50] }]
"#;

fn stall(battle: &mut Battle) {
    let stall = Processor::new("stall", |_, _| {
        fs::write("stalled", "").unwrap();
        wait_for("leave to go on", || Path::new("go").exists().then_some(()));
    });
    battle.runner_mut().schedule_mut().push(Stage::Damage, stall).unwrap();
}

fn main() -> ExitCode {
    if env::var_os("STALLS").is_some() {
        return throng::main(stall);
    }
    let has = |flag: &str| env::args().any(|word| word == flag);
    if has("--list") || !(has("--ignored") || has("--include-ignored")) {
        return ExitCode::SUCCESS;
    }
    let mut game = Command::new(env::current_exe().unwrap());
    game.env("STALLS", "1").args(["view", SCENARIO]);
    game.args("--size 320x240 --camera 60,40,40 --paused --save a.save --json".split(' '));
    let mut session = XSession::open(game, FIELD, [320, 240]);
    session.input("key period");
    wait_for("the tick to begin", || session.path("stalled").exists().then_some(()));

    session.input("keydown e");
    for _ in 0..5 {
        let before = session.pixels();
        wait_for("the camera to turn", || {
            let changed =
                session.pixels().iter().zip(&before).filter(|(new, old)| new != old).count();
            (changed > before.len() / 10).then_some(())
        });
    }
    session.input("keyup e key F5 ctrl+q");
    wait_for("the window to go", || session.pixels().iter().all(|&it| it == [0; 3]).then_some(()));
    assert!(!session.path("a.save").exists());

    fs::write(session.path("go"), "").unwrap();
    let closed: serde_json::Value = serde_json::from_str(&session.output()).unwrap();
    assert_eq!(closed["tick"], 1);
    Snapshot::load(session.path("a.save")).unwrap();
    println!("a slow tick stalls no picture: ok");
    ExitCode::SUCCESS
}
