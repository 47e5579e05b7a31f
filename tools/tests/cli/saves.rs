//! Saving, loading, comparing and replaying, each step in a process of its own.

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use throng_battle::RULES_VERSION;
use throng_sim::replay::{Recorder, Replay};
use throng_sim::{Snapshot, StateHash};

use crate::TINY;
use crate::program::Folder;

const SMALL: &str = "clash --units 3000";

#[test]
fn a_run_that_is_saved_and_loaded_ends_on_the_hash_of_one_that_is_not() {
    let folder = Folder::new();
    let whole = folder.json(&format!("run {SMALL} --ticks 400 --json"));
    assert!(whole["deaths"].as_u64() > Some(100));
    for first in [0, 47, 333] {
        folder.run(0, &format!("run {SMALL} --ticks {first} --save a.save"));
        let rest = 400 - first;
        for start in [
            &format!("{SMALL} --load a.save"),
            "clash --load a.save --simd off",
            "a.save --threads 3",
        ] {
            let resumed = folder.json(&format!("run {start} --ticks {rest} --json"));
            assert!(
                ["hash", "tick", "spawned", "deaths"].iter().all(|key| resumed[key] == whole[key]),
                "{start}"
            );
        }
    }
    assert_eq!(folder.json("check a.save --json")["tick"], 333);
}

#[test]
fn a_load_refuses_a_controller_that_is_set_and_names_every_other_difference() {
    const LED: &str = "teams = [{ team = 1, controller = 'commander' }]";
    const FIELD: &str = "map.size = [40, 20]\nunits.ox.health = 50
        armies = [
            { unit = 'ox', team = 0, count = 2, area = [1, 1, 5, 5] },
            { unit = 'ox', team = 1, count = 2, area = [30, 1, 35, 5] },
        ]\n";
    let folder = Folder::new();
    folder.write("idle.toml", FIELD);
    folder.write("led.toml", format!("{FIELD}{LED}"));
    folder.write("edited.toml", FIELD.replace("50", "60").replace("[30, 1", "[31, 1"));
    folder.write("rocky.toml", format!("map.boulders.cover = 0.2\n{FIELD}"));
    folder.run(0, "run idle.toml --ticks 1 --save idle");
    folder.run(0, "run led.toml --ticks 1 --save led");
    let lead = "--set teams=[{team=1,controller='commander'}]";
    for (start, status, stderr) in [
        (&*format!("idle.toml {lead} --load idle"), 2, "--set gives it the controller `commander`"),
        ("led.toml --set teams.0.controller=false --load led", 2, "--set gives it no controller"),
        ("led.toml --set teams.0.controller=other --load led", 2, "it the controller `other`"),
        ("idle.toml --seed 9 --load idle", 2, "it differs in `seed`, so"),
        // The saves of a window are like these two: a player took a team over, or the computer did.
        ("led.toml --set gravity=9.81 --load idle", 0, "team 1 has no controller in the save"),
        ("idle.toml --seed 0 --load led", 0, "team 1 has the controller `commander` in the save"),
        ("edited.toml --load idle", 0, "keeps its own: `armies.1.area`, `units.ox.health`\n"),
        ("rocky.toml --load idle", 0, "keeps its own: the map's cells\n"),
    ] {
        let errors = folder.run(status, &format!("run {start} --ticks 1")).1;
        assert!(errors.contains(stderr), "{start}: {errors}");
    }
    for same in ["led.toml", &format!("idle.toml {lead}")] {
        assert_eq!(folder.run(0, &format!("run {same} --load led --ticks 1")).1, "");
    }
}

#[test]
fn diff_names_what_differs_and_sets_the_status() {
    let folder = Folder::new();
    for (name, ticks) in [("a", 5), ("b", 5), ("c", 6)] {
        folder.run(0, &format!("run skirmish --units 50 --ticks {ticks} --save {name}"));
    }
    assert_eq!(folder.json("diff a b --json")["same"], true);
    let (text, _) = folder.run(1, "diff a c");
    assert!(
        text.contains("entity 0v1: battle::Position.x: ")
            && text.contains("sim::Time.tick: 5 != 6"),
        "{text}"
    );
    assert_eq!(folder.run(1, "diff a c --limit 1").0.lines().count(), 1);
}

#[test]
fn a_bad_or_foreign_snapshot_gets_status_2() {
    let folder = Folder::new();
    folder.run(0, "run skirmish --units 50 --ticks 5 --save good");
    let good = std::fs::read(folder.path("good")).unwrap();
    folder.write("short", &good[..good.len() / 2]);
    folder.write("flipped", [&good[..99], &[good[99] ^ 4], &good[100..]].concat());
    folder.write("text", "seed = 1");
    folder.write("other", include_bytes!("../../../tests/formats/snapshot-1.world"));
    for (command, message) in [
        ("run skirmish --load short", "short: the snapshot is damaged: it is cut short"),
        ("check flipped", "flipped: the snapshot is damaged: its checksum is wrong"),
        ("diff good text", "text: this is not a Throng snapshot"),
        ("run skirmish --load none", "none: "),
        ("run other", "other: the snapshot does not fit"),
        ("run clash --load good", "a save of another scenario"),
        ("run skirmish --units 51 --load good", "--units"),
        ("run skirmish --save no/folder", "cannot be written"),
        ("run good --dump good", "other files"),
    ] {
        let (output, errors) = folder.run(2, command);
        assert!(output.is_empty() && errors.contains(message), "{command}: {errors}");
    }
}

/// A limit on file size kills the program in mid-write or, if it ignores that signal, fails the
/// write as a full disk does.
#[test]
#[cfg(unix)]
fn a_kill_or_a_full_disk_leaves_the_old_save_whole() {
    let folder = Folder::new();
    folder.run(0, "run skirmish --ticks 1 --save game");
    let old = std::fs::read(folder.path("game")).unwrap();
    for (trap, status) in [("", None), ("trap '' XFSZ;", Some(2))] {
        let script =
            format!("{trap} ulimit -c 0; ulimit -f 8; exec \"$0\" run game --ticks 1 --save game");
        let mut shell = Command::new("sh");
        let output = shell
            .current_dir(folder.path(""))
            .args(["-c", &script, env!("CARGO_BIN_EXE_throng")])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), status);
        assert!(std::fs::read(folder.path("game")).unwrap() == old);
    }
}

fn assert_same_state(a: &Value, b: &Value) {
    for key in ["tick", "hash", "spawned", "alive", "deaths", "statistics"] {
        assert_eq!(a[key], b[key], "{key}");
    }
}

#[test]
fn a_replay_gives_the_states_and_the_files_of_a_plain_run() {
    let folder = Folder::new();
    let run = |flags: &str| folder.json(&format!("run {TINY} --json {flags}"));
    let whole = run("--ticks 1000 --dump a.csv --stats a.stats --save a.save");
    assert_same_state(&run("--ticks 1000 --record game"), &whole);
    let flags = "--threads 3 --simd off --dump b.csv --stats b.stats --save b.save";
    let played = folder.json(&format!("replay game --json {flags}"));
    assert_same_state(&played, &whole);
    assert!(whole.as_object().unwrap().keys().all(|key| played.get(key).is_some()));
    assert!(played["hashes_checked"] == true && played["cut_short"] == false);
    let read = |name: &str| std::fs::read(folder.path(name)).unwrap();
    assert!(read("a.csv") == read("b.csv") && read("a.stats") == read("b.stats"));
    folder.run(0, "diff a.save b.save");

    for (flags, tick) in
        [("--ticks 7", 7), ("--from 200 --ticks 0", 200), ("--from 910 --ticks 5", 915)]
    {
        let part = folder.json(&format!("replay game --json {flags}"));
        assert_same_state(&part, &run(&format!("--ticks {tick}")));
    }
    let checked = folder.json("check game --json");
    assert!(checked["kind"] == "replay" && checked["snapshots"] == json!([0, 900]));

    folder.run(0, "run a.save --ticks 0 --record still");
    assert_same_state(&folder.json("replay still --json"), &whole);
}

#[test]
fn the_replay_of_a_killed_run_plays_up_to_its_last_whole_tick() {
    let folder = Folder::new();
    let mut run = folder.command(&format!("run {TINY} --ticks 10000000 --record game"));
    let mut run = run.stdout(Stdio::null()).spawn().unwrap();
    let recorded = || Some(Replay::open(File::open(folder.path("game")).ok()?).ok()?.last_tick());
    while recorded() < Some(100) && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    run.kill().unwrap();
    run.wait().unwrap();

    let (text, notes) = folder.run(0, "replay game --json");
    let played: Value = serde_json::from_str(&text).unwrap();
    assert!(played["cut_short"] == true && notes.contains("game: it is cut short"), "{notes}");
    assert!(played["tick"].as_u64() >= Some(100));
    let plain = folder.json(&format!("run {TINY} --ticks {} --json", played["tick"]));
    assert_same_state(&played, &plain);
}

#[test]
fn a_replay_from_older_rules_plays_and_says_so() {
    let folder = Folder::new();
    let old = include_bytes!("../../../tests/formats/rules-6/skirmish.battle");
    let mut recorder = Recorder::new(File::create(folder.path("game")).unwrap(), 6).unwrap();
    recorder.snapshot(250, StateHash::from_bits(0), Snapshot::from_bytes(old).unwrap()).unwrap();
    (250..280).for_each(|tick| recorder.tick(tick, [], StateHash::from_bits(tick)).unwrap());
    recorder.finish().unwrap();

    let (text, notes) = folder.run(0, "replay game --json");
    let played: Value = serde_json::from_str(&text).unwrap();
    assert!(notes.contains("older rules (version 6;"), "{notes}");
    assert!(played["hashes_checked"] == false && played["recorded_rules_version"] == 6);
    folder.write("old", old);
    assert_same_state(&played, &folder.json("run old --ticks 30 --json"));
}

#[test]
fn a_differing_hash_gets_status_1_and_names_its_tick() {
    let folder = Folder::new();
    folder.run(0, &format!("run {TINY} --ticks 20 --record good"));
    let mut good = Replay::open(File::open(folder.path("good")).unwrap()).unwrap();
    let mut recorder =
        Recorder::new(File::create(folder.path("bad")).unwrap(), RULES_VERSION).unwrap();
    let start = good.snapshot(0).unwrap();
    recorder.snapshot(0, start.hash, start.snapshot).unwrap();
    for tick in 0..20 {
        let bits = good.tick(tick).unwrap().hash().to_bits() ^ u64::from(tick == 11);
        recorder.tick(tick, [], StateHash::from_bits(bits)).unwrap();
    }
    recorder.finish().unwrap();

    let (text, errors) = folder.run(1, "replay bad --json");
    assert!(errors.contains("error: bad: the hash at tick 12 is "), "{errors}");
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["first_difference"], 12);
}

#[test]
fn a_damaged_replay_or_a_file_of_the_wrong_kind_gets_status_2() {
    let folder = Folder::new();
    folder.run(0, &format!("run {TINY} --ticks 20 --record good --save save"));
    let good = std::fs::read(folder.path("good")).unwrap();
    let flipped = |at: usize| [&good[..at], &[good[at] ^ 2], &good[at + 1..]].concat();
    folder.write("damaged", flipped(good.len() - 1));
    folder.write("newer", flipped(8));
    folder.write("stub", &good[..30]);
    folder.write("text", "words");
    for (command, message) in [
        ("check damaged", "damaged: the replay is damaged at byte "),
        ("replay newer", "newer: the replay has format version 3"),
        ("replay stub", "stub: the replay ends before its first whole snapshot"),
        ("replay text", "text: this is not a Throng replay"),
        ("replay none", "none: "),
        ("replay save", "save: this is a snapshot, not a replay"),
        ("replay clash", "clash: this is a scenario, not a replay"),
        ("replay good --from 21", "ticks, 0 to 20"),
        ("replay good --save good", "other files"),
        ("run good", "good: this is a replay"),
        ("run skirmish --load good", "good: this is a replay"),
        ("diff save good", "good: this is a replay"),
        ("run save --record save", "other files"),
        ("run skirmish --record twice --dump twice", "other files"),
        ("run skirmish --record no/folder", "cannot be written"),
    ] {
        let (output, errors) = folder.run(2, command);
        assert!(output.is_empty() && errors.contains(message), "{command}: {errors}");
    }

    // What comes before the damage is played all the same.
    let (text, errors) = folder.run(2, "replay damaged --json");
    let played: Value = serde_json::from_str(&text).unwrap();
    assert!(
        played["damaged_at"] == good.len() - 10 && errors.contains("up to tick 20"),
        "{errors}"
    );
    assert_same_state(&played, &folder.json("replay good --json"));
}
