//! The published Moving AI benchmarks. Their files are not in this repository, so these tests run
//! only on request; `docs/testing.md` says how.

#[path = "support/program.rs"]
mod program;

use program::Folder;

fn with_map(name: &str) -> Folder {
    let maps = std::env::var("MOVING_AI_MAPS").expect("MOVING_AI_MAPS names the folder of maps");
    let folder = Folder::new();
    for extension in ["map", "map.scen"] {
        let file = std::fs::read(format!("{maps}/{name}.{extension}")).unwrap();
        folder.write(&format!("the.{extension}"), file);
    }
    folder
}

#[test]
#[ignore = "needs MOVING_AI_MAPS"]
fn path_gives_every_published_length() {
    for name in ["64room_000", "maze512-32-0", "random512-10-0"] {
        let folder = with_map(name);
        let report = folder.json("path the.map the.map.scen --json");
        let (lengths, rows) = (
            report["lengths"].as_array().unwrap(),
            std::fs::read_to_string(folder.path("the.map.scen")).unwrap(),
        );
        assert_eq!(lengths.len(), rows.lines().count() - 1);
        for (length, row) in lengths.iter().zip(rows.lines().skip(1)) {
            let published: f64 = row.split_whitespace().last().unwrap().parse().unwrap();
            assert!(
                (length.as_f64().unwrap() - published).abs() <= 1e-5 * published,
                "{row}: {length}"
            );
        }
    }
}

#[test]
#[ignore = "needs MOVING_AI_MAPS"]
fn armies_from_opposite_corners_find_each_other_and_one_wins() {
    let folder = with_map("64room_000");
    let army = |team, from, goal: &str| {
        let area = [from, from, from + 100, from + 100];
        format!(
            "[[armies]]\nunit = 'spearman'\nteam = {team}\ncount = 5000\narea = {area:?}\ngoal = {goal}\n"
        )
    };
    let head = "[map]\nfile = 'the.map'\ncell = 2\n[units.spearman]\nattack = { range = 1, damage = 12, cooldown = 1.2 }\n";
    let play = |goals: [&str; 2]| {
        folder.write(
            "corners.toml",
            [head, &army(0, 10, goals[0]), &army(1, 910, goals[1])].concat(),
        );
        let report = folder.json("run corners.toml --json");
        println!("{goals:?}: {} after {} ticks", report["outcome"], report["tick"]);
        // A fight in one door takes four times as long.
        assert!(
            report["tick"].as_u64().unwrap() <= 30_600 && report["deaths"].as_u64() >= Some(5000),
            "{report}"
        );
        report
    };
    assert_eq!(play(["'enemy'"; 2])["outcome"], "victory");
    // With points for goals, those who pass each other by different doors go on to them.
    play(["[960, 960]", "[60, 60]"]);
}

#[test]
#[ignore = "needs MOVING_AI_MAPS"]
fn clash_among_the_rooms_ends_in_victory_on_threads_and_simd() {
    let report = with_map("64room_000").json("run clash --map the.map --threads 2 --json");
    assert!(report["outcome"] == "victory" && report["spawned"] == 100_000, "{report}");
    assert!(report["threads"] == 2 && report["simd"] != "off");
}
