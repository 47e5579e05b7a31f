//! Saving, loading and comparing, each step in a process of its own.

mod program;

use program::Folder;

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
    folder.write("other", include_bytes!("../../tests/formats/snapshot-1.world"));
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
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .current_dir(folder.path(""))
            .args(["-c", &script, env!("CARGO_BIN_EXE_throng")])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), status);
        assert!(std::fs::read(folder.path("game")).unwrap() == old);
    }
}
