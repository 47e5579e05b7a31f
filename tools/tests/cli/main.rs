//! The `throng` program, run as a user runs it.

mod new;
mod outputs;
#[path = "../support/program.rs"]
mod program;
mod saves;
mod sweeps;

use program::Folder;
use serde_json::{Value, json};

const TINY: &str = "skirmish --units 50";
const DUEL: &str = r#"[map]
file = "maps/yard.map"
[units."=1+1, \"the bold\""]
attack = { range = 1, damage = 30, cooldown = 1 }
[units.ox]
radius = 0.5
[[armies]]
unit = "=1+1, \"the bold\""
team = 4
count = 1
area = [0, 0, 1, 1]
goal = "enemy"
[[armies]]
unit = "ox"
team = 9
count = 1
area = [3, 0, 5, 2]
"#;
const YARD: &str = "type octile\nheight 3\nwidth 7\nmap\n..@..@.\n..@..@.\n.....@.\n";

fn read(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.path(name)).unwrap()
}

fn with_duel() -> Folder {
    let folder = Folder::new();
    folder.write("game/duel.toml", DUEL);
    folder.write("game/maps/yard.map", YARD);
    folder
}

#[test]
fn with_no_arguments_it_fights_a_battle_and_says_who_won() {
    let (text, errors) = Folder::new().run(0, "");
    assert!(text.starts_with("Team ") && text.contains(" won.\n"), "{text}");
    assert!(
        ["move_units", "find_targets", "hash", "targeting 8"]
            .iter()
            .all(|part| text.contains(part))
    );
    assert_eq!(errors, "", "no progress bar off a terminal");
}

#[test]
fn json_has_the_promised_keys_and_flags_take_effect() {
    let folder = Folder::new();
    let run =
        |flags: &str| folder.json(&format!("run clash --units 600 --ticks 300 --json {flags}"));
    let report = run("--threads 3 --simd off");
    assert_eq!([&report["tick"], &report["spawned"], &report["threads"]], [300, 600, 3]);
    assert_eq!([&report["simd"], &report["outcome"]], ["off", "undecided"]);
    assert_eq!(report["alive"].as_u64().unwrap() + report["deaths"].as_u64().unwrap(), 600);
    let times = ["p50", "p99", "max"].map(|key| report["tick_ms"][key].as_f64().unwrap());
    assert!(
        times[0] > 0.0 && times.is_sorted() && report["ns_per_unit_tick"].as_f64().unwrap() > 0.0
    );
    assert!(u64::from_str_radix(report["hash"].as_str().unwrap(), 16).is_ok());
    assert_eq!(run("--threads 1 --simd auto")["hash"], report["hash"]);
    assert_ne!(run("--seed 8")["hash"], report["hash"]);
}

#[test]
fn ticks_runs_exactly_that_many_even_past_the_end() {
    let folder = with_duel();
    let end = folder.json("run game/duel.toml --json");
    assert_eq!([&end["outcome"], &end["winner"]], [&json!("victory"), &json!(4)]);
    for ticks in [0, end["tick"].as_u64().unwrap() + 50] {
        let report = folder.json(&format!("run game/duel.toml --json --ticks {ticks}"));
        assert!(report["tick"] == ticks && report["ns_per_unit_tick"].is_f64());
    }
}

#[test]
fn a_dump_lists_the_living_and_keeps_names_as_text() {
    let folder = with_duel();
    folder.run(0, "run game/duel.toml --dump units.csv");
    let mut reader = csv::Reader::from_path(folder.path("units.csv")).unwrap();
    assert_eq!(
        *reader.headers().unwrap(),
        vec!["id", "team", "kind", "x", "y", "z", "radius", "health"]
    );
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 1);
    assert_eq!(
        [1, 2, 5, 6, 7].map(|at| &rows[0][at]),
        ["4", "'=1+1, \"the bold\"", "0", "0.4", "100"]
    );
}

#[test]
fn a_trace_nests_processors_in_stages_in_ticks_and_changes_no_hash() {
    let folder = Folder::new();
    let run = |flags| folder.json(&format!("run clash --units 3000 --ticks 4 --json {flags}"));
    let report = run("--threads 3 --trace trace.json");
    assert_eq!(report["hash"], run("--threads 1")["hash"]);

    let trace: Value =
        serde_json::from_slice(&std::fs::read(folder.path("trace.json")).unwrap()).unwrap();
    let all = |key: &str, value: &str| -> Vec<&Value> {
        trace["traceEvents"].as_array().unwrap().iter().filter(|it| it[key] == value).collect()
    };
    let is_within = |inner: &Value, outer: &Value| {
        let nanoseconds = |it: &Value| (it.as_f64().unwrap() * 1e3).round() as u64;
        let end = |it: &Value| nanoseconds(&it["ts"]) + nanoseconds(&it["dur"]);
        nanoseconds(&outer["ts"]) <= nanoseconds(&inner["ts"]) && end(inner) <= end(outer)
    };
    let names_within = |outer: &Value, slices: &[&Value]| -> Vec<String> {
        let inner = slices.iter().filter(|slice| is_within(slice, outer));
        inner.map(|slice| slice["name"].as_str().unwrap().to_owned()).collect()
    };
    let (ticks, stages) = (all("cat", "tick"), all("cat", "stage"));
    let (own, help): (Vec<&Value>, Vec<&Value>) =
        all("cat", "processor").into_iter().partition(|slice| slice["tid"] == ticks[0]["tid"]);
    let timed = report["ns_per_unit_tick_by_processor"].as_object().unwrap();
    assert_eq!((ticks.len(), all("name", "thread_name").len()), (4, 3));
    for (number, tick) in ticks.iter().enumerate() {
        assert_eq!(tick["args"]["tick"], number);
        let stages = names_within(tick, &stages).join(" ");
        assert_eq!(stages, "Orders Grid Sense Behaviour Projectile Damage Move PostSim Network");
        assert!(names_within(tick, &own).iter().eq(timed.keys()));
    }
    for (stage, processor) in [("Move", "move_units"), ("PostSim", "flush"), ("Network", "hash")] {
        let holds = |slice: &&Value| names_within(slice, &own).iter().any(|it| it == processor);
        assert!(all("name", stage).iter().all(holds), "{stage}");
    }
    for job in help {
        assert!(own.iter().any(|it| it["name"] == job["name"] && is_within(job, it)), "{job}");
    }
}

#[test]
fn the_map_flag_replaces_the_map() {
    let folder = with_duel();
    folder.write("sealed.map", YARD.replace(".....@.", "..@..@."));
    assert_eq!(folder.json("run game/duel.toml --map sealed.map --json")["outcome"], "draw");
}

#[test]
fn path_gives_lengths_and_null_where_there_is_no_route() {
    let folder = with_duel();
    let row = |from: &str, to: &str| format!("0 yard.map 7 3 {from} {to} 0\n");
    let rows = [row("1 0", "3 0"), row("0 0", "6 0"), row("2 0", "0 0"), row("4 1", "4 1")];
    folder.write("yard.scen", format!("version 1\n{}", rows.concat()));
    assert_eq!(
        folder.json("path game/maps/yard.map yard.scen --json"),
        json!({ "lengths": [6.0, null, null, 0.0] })
    );
    assert!(
        folder
            .run(0, "path game/maps/yard.map yard.scen")
            .0
            .starts_with("(1, 0) to (3, 0): 6.00000")
    );
    assert_eq!(folder.json("check yard.scen --json")["routes"], 4);
}

#[test]
fn path_scales_the_map_to_each_row_and_routes_on_water_too() {
    let folder = Folder::new();
    folder.write("lake.map", "type octile\nheight 3\nwidth 4\nmap\n.WWW\n.W.W\n....\n");
    let rows = [
        // Round the headland's corners; onto land; from land; round the lake.
        ("4 3 1 1 3 1", json!(4.0)),
        ("4 3 1 1 2 1", json!(null)),
        ("4 3 0 0 1 0", json!(null)),
        ("4 3 0 0 2 1", json!(5.0)),
        // At twice the size the lake is 2 to 7 across, and the bottom rows are 4 and 5.
        ("8 6 0 5 7 5", json!(7.0)),
        ("8 6 1 0 1 5", json!(5.0)),
        ("8 6 2 0 7 0", json!(5.0)),
        ("8 6 1 0 2 0", json!(null)),
        ("4 3 0 2 3 2", json!(3.0)),
    ];
    let lines = String::from_iter(rows.iter().map(|(row, _)| format!("0 lake.map {row} 0\n")));
    folder.write("lake.scen", format!("version 1\n{lines}"));
    assert_eq!(
        folder.json("path lake.map lake.scen --json")["lengths"],
        json!(rows.map(|it| it.1))
    );

    folder.write("off.scen", "version 1\n0 lake.map 2 2 0 0 3 0 3");
    folder.write("short.map", "type octile\nheight 3\nwidth 4\nmap\n.WW");
    for (command, message) in [
        ("path lake.map off.scen", "off.scen:2: the goal's x"),
        ("check off.scen", "off.scen:2: the goal's x"),
        ("path short.map lake.scen", "short.map:5: this row has 3 cells"),
        ("path none.map lake.scen", "none.map: there is no such file"),
    ] {
        let errors = folder.run(2, command).1;
        assert!(errors.contains(message), "{command}: {errors}");
    }
}

#[test]
fn verify_agrees_with_run() {
    let folder = Folder::new();
    let verdict = folder.json("verify clash --units 3000 --ticks 40 --json");
    assert_eq!(verdict["ok"], true);
    assert_eq!(verdict["hash"], folder.json("run clash --units 3000 --ticks 40 --json")["hash"]);
}

#[test]
fn check_accepts_good_files_in_any_unicode_encoding() {
    let folder = with_duel();
    let utf16 = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    folder.write("game/wide.toml", utf16(&DUEL.replace("maps/", "maps\\\\")));
    assert_eq!(folder.json("check game/wide.toml --json")["units"], 2);
    assert_eq!(folder.json("check game/maps/yard.map --json")["free"], 16);
    assert_eq!(folder.json("check skirmish --json")["units"], 2000);
}

#[test]
fn bad_input_gets_status_2_and_a_message() {
    let folder = with_duel();
    folder.write("game/nan.toml", DUEL.replace("0.5", "nan"));
    folder.write("game/short.toml", DUEL.replace("yard", "short"));
    folder.write("game/maps/short.map", &YARD[..YARD.len() - 4]);
    folder.write("latin.toml", b"seed = 1\n# caf\xe9\n");
    folder.write("huge.toml", " ".repeat(2 << 20));
    for (command, message) in [
        ("run nothing.toml", "nothing.toml: there is no such file"),
        ("run game", "game: cannot be read"),
        ("run game/nan.toml --json", "game/nan.toml:6: `units.ox.radius`"),
        ("verify game/nan.toml", "game/nan.toml:6: "),
        ("check game/short.toml", "short.map:7: this row has 4 cells"),
        ("check game/maps/short.map", "short.map:7: "),
        ("run clash --map game/maps/yard.map", "no room"),
        ("run clash --map none.map", "none.map: there is no such file"),
        ("path game/maps/yard.map game/duel.toml", "duel.toml:1: expected `version 1`"),
        ("check latin.toml", "latin.toml:2: this is not UTF-8"),
        ("check huge.toml", "limit of 1 MiB"),
        ("run skirmish --dump no/such/folder.csv", "folder.csv: cannot be written"),
        ("run game/duel.toml --dump game/duel.toml", "other files"),
        ("run skirmish --ticks 999999999 --trace no/such.json", "such.json: cannot be written"),
        ("run game/duel.toml --trace game/duel.toml", "other files"),
        ("run skirmish --units 0", "--units"),
        ("run skirmish --units 4000001", "--units"),
        ("run skirmish --threads 0", "--threads"),
        ("run skirmish --ticks -1", "--ticks"),
    ] {
        let (output, errors) = folder.run(2, command);
        assert!(output.is_empty() && errors.contains(message), "{command}: {errors}");
    }
    assert_eq!(std::fs::read_to_string(folder.path("game/duel.toml")).unwrap(), DUEL);
}

#[test]
fn every_built_in_scenario_passes_verify() {
    let folder = Folder::new();
    let verify = |name| {
        let verdict = folder.json(&format!("verify {name} --units 500 --ticks 1400 --json"));
        assert_eq!(verdict["ok"], true, "{name}");
    };
    std::thread::scope(|scope| {
        for name in ["combined-arms", "horde", "choke-point", "crossing", "valley"] {
            scope.spawn(move || verify(name));
        }
    });
}

#[test]
fn siege_passes_verify_through_the_collapse() {
    let (folder, siege) = (Folder::new(), "siege --units 1000 --ticks 450 --json");
    // Nobody can reach an enemy until the wall is down.
    assert!(folder.json(&format!("run {siege}"))["deaths"].as_u64() > Some(30));
    assert_eq!(folder.json(&format!("verify {siege}"))["ok"], true);
}

#[test]
fn statistics_are_the_same_in_json_and_csv_and_names_stay_text() {
    let folder = Folder::new();
    let army = |team, x| {
        format!(
            "[[armies]]\nunit = '=é,1'\nteam = {team}\ncount = {}\narea = [{x}, 5, {x}, 5]\n",
            2 - team
        )
    };
    let unit =
        "map.size = [9, 9]\nunits.'=é,1'.attack = { range = 5, damage = 25, cooldown = 1 }\n";
    folder.write("odd.toml", [unit, &army(0, 3), &army(1, 6)].concat());
    let report = folder.json("run odd.toml --stats stats.csv --json");
    let loser = json!({
        "team": 1, "kind": "=é,1", "spawned": 1, "alive": 0, "deaths": 1, "kills": 0, "attacks": 2,
        "damage_dealt": 50.0, "damage_taken": 100.0,
    });
    assert_eq!(report["statistics"][1], loser);
    assert_eq!(
        std::fs::read_to_string(folder.path("stats.csv")).unwrap(),
        "team,kind,spawned,alive,deaths,kills,attacks,damage_dealt,damage_taken\n\
         0,\"'=é,1\",2,2,0,1,4,100.0,50.0\n1,\"'=é,1\",1,0,1,0,2,50.0,100.0\n"
    );
    assert!(folder.run(2, "run odd.toml --stats a.csv --dump a.csv").1.contains("other files"));
}

#[test]
fn the_readout_of_a_falling_block_follows_from_its_size_and_from_gravity() {
    let (folder, more) = (with_duel(), "--ticks 6 --json --pieces");
    let block = "[structures.block]
        solids = [{ size = [2, 1, 1], cuts = [{ slices = [2, 1, 1] }, { slices = [1, 2, 1] }] }]
        [[placements]]\nstructure = 'block'\nat = [4, 1]\nlift = 30
        [[placements]]\nstructure = 'block'\nat = [4, 1]\nlift = 50\nstate = 'static'";
    folder.write("game/block.toml", format!("gravity = 10\n{DUEL}{block}"));
    let report = folder.json(&format!("run game/block.toml --record a.replay {more} a.json"));
    assert_eq!(report["pieces"], json!({ "static": 4, "dynamic": 4 }));
    let text = |name: &str| read(&folder, name);
    let readout: serde_json::Value = serde_json::from_str(&text("a.json")).unwrap();
    let pieces = readout["pieces"].as_array().unwrap();
    assert_eq!((&readout["tick"], pieces.len()), (&json!(6), 12));
    for (at, piece) in pieces.iter().enumerate() {
        let (is_leaf, falls) = (at % 3 > 0, piece["state"] == "dynamic");
        assert_eq!([&piece["number"], &piece["level"]], [at % 6, is_leaf.into()]);
        assert!(piece["leaf"] == is_leaf && piece["instance"] == pieces[at / 6 * 6]["instance"]);
        for (value, expected) in [
            (&piece["mass"], if is_leaf { 1200.0 } else { 2400.0 }),
            (&piece["position"][2], if falls { 30.0 - 5.0 * 0.4 * 0.4 } else { 50.0 }),
            (&piece["linear_velocity"][2], if falls { -10.0 * 0.4 } else { 0.0 }),
            (&piece["angular_velocity"][0], 0.0),
            (&piece["collision_impulse"], 0.0),
            (&piece["strain"], 0.0),
            (&piece["threshold"], 5000.0),
        ] {
            assert!((value.as_f64().unwrap() - expected).abs() < 0.1, "{expected} in {piece}");
        }
    }
    assert_eq!(folder.json(&format!("replay a.replay {more} b.json"))["pieces"], report["pieces"]);
    assert_eq!(text("a.json"), text("b.json"));

    assert_eq!(folder.json(&format!("run game/duel.toml {more} c.json"))["pieces"], json!({}));
    for taken in ["game/duel.toml", "d.csv --dump d.csv", "missing/d.json"] {
        let (_, errors) = folder.run(2, &format!("run game/duel.toml {more} {taken}"));
        assert!(errors.contains("cannot be written"), "{errors}");
    }
}
