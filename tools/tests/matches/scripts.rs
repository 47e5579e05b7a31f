//! Scenarios with scripts, in the program and in a match.

use super::*;

const GAME: &str = "script_steps = 5000\n[map]\nsize = [9, 9]\n[units.a]\n[[scripts]]\nfile = 'rules.rhai'\n\
    [[armies]]\nunit = 'a'\nteam = 0\ncount = 1\narea = [1, 1, 2, 2]\n";

#[test]
fn the_tower_defence_verifies_and_plays_in_lockstep() {
    let (here, there, game) = (Folder::new(), Folder::new(), "tower-defence --ticks 330");
    let verified = here.json(&format!("verify {game} --json"));
    let (mut host, address) = Process::host(&here, &format!("{game} --speed 16"));
    let mut guest = Process::start(&there, &format!("join {address} --corrupt-at 40"));
    for json in [guest.finish(0), host.finish(0)] {
        assert_eq!([&json["hash"], &json["resyncs"]], [&verified["hash"], &json!(1)]);
        // Only the script sends the king and the second wave.
        assert_eq!(json["spawned"], 17 + 1 + 16);
    }
}

#[test]
fn a_script_s_failure_ends_each_command_with_its_file_and_line() {
    let (here, there) = (Folder::new(), Folder::new());
    here.write("game.toml", GAME);
    here.write("rules.rhai", "fn on_tick() {\n  say(tick()\n}");
    let (_, errors) = here.run(2, "check game.toml");
    assert!(
        errors.starts_with("error: rules.rhai:") && errors.contains("not valid Rhai"),
        "{errors}"
    );

    here.write("rules.rhai", "fn on_tick() {\n  say(tick());\n  while tick() == 5 {}\n}");
    here.run(0, "check game.toml");
    let message = "error: rules.rhai:3: it ran past the limit of 5000 steps in a turn\n";
    let (_, errors) = here.run(2, "run game.toml --ticks 99999999 --record r.replay --save s.save");
    assert!(errors.ends_with(&format!("note: tick 5: 5\n{message}")), "{errors}");
    for command in ["verify game.toml --json", "replay r.replay", "run s.save"] {
        let (json, errors) = here.run(2, command);
        assert!(json.is_empty() && errors.ends_with(message), "{command}: {errors}");
    }
    let (host, address) = Process::host(&here, "game.toml --ticks 99999999 --speed 16");
    for mut process in [Process::start(&there, &format!("join {address}")), host] {
        process.finish(2);
        assert!(process.stderr.ends_with(message), "{}", process.stderr);
    }
}
