//! `--set`, `--swap` and `throng sweep`.

mod swaps;

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::program::Folder;
use crate::read;

/// One blow kills a guard, so the raider wins if it has a goal and strikes first.
const RAID: &str = "stalemate = 2
map.size = [20, 10]
units.guard = { health = 10, attack = { range = 1, damage = 10, wind_up = 1, cooldown = 1 } }
units.raider = { extends = 'guard', attack.wind_up = 0.1, fragments.Luck.dice = 1 }

[[armies]]
unit = 'raider'
team = 2
count = 1
area = [1, 1, 3, 3]
goal = 'enemy'

[[armies]]
unit = 'guard'
team = 5
count = 1
area = [15, 4, 19, 8]
";
const SWEEP: &str = "sweep raid.toml --vary units.raider.attack.wind_up=0.1,3 --seeds 5 --json";

type Row = BTreeMap<String, String>;

fn with_raid() -> Folder {
    let folder = Folder::new();
    folder.write("raid.toml", RAID);
    folder
}

fn rows(folder: &Folder, name: &str) -> Vec<Row> {
    let csv = csv::Reader::from_path(folder.path(name)).unwrap();
    csv.into_deserialize().map(Result::unwrap).collect()
}

fn sorted_lines(folder: &Folder, name: &str) -> Vec<String> {
    let mut lines = Vec::from_iter(read(folder, name).lines().map(str::to_owned));
    lines.sort();
    lines
}

fn assert_near(interval: &Value, expected: [f64; 2]) {
    let is_near = |end: usize| (interval[end].as_f64().unwrap() - expected[end]).abs() < 1e-4;
    assert!(is_near(0) && is_near(1), "{interval} is not {expected:?}");
}

#[test]
fn a_key_that_is_set_gives_the_battle_of_an_edited_file() {
    let folder = with_raid();
    let hash =
        |arguments: &str| folder.json(&format!("run {arguments} --ticks 9 --json"))["hash"].take();
    for (set, from, to) in [
        // The raider inherits this.
        ("units.guard.health=25", "health = 10", "health = 25"),
        ("units.raider.attack.range=2", "attack.wind_up", "attack.range = 2, attack.wind_up"),
        ("units.raider.fragments.Luck.dice=3", "dice = 1", "dice = 3"),
        ("armies.1.goal=enemy", "team = 5", "team = 5\ngoal = 'enemy'"),
        ("armies.0.area.2=4", "[1, 1, 3, 3]", "[1, 1, 4, 3]"),
        ("armies.1={unit='guard',team=6,count=1,area=[15,4,19,8]}", "team = 5", "team = 6"),
        (
            "fragments.Purse={fields={coins='u32'}} --set units.raider.fragments.Purse.coins=3",
            "dice = 1 }",
            "dice = 1, fragments.Purse.coins = 3 }\nfragments.Purse.fields.coins = 'u32'",
        ),
        ("fog.cell=8", "stalemate = 2", "stalemate = 2\nfog = { cell = 8 }"),
    ] {
        folder.write("edited.toml", RAID.replace(from, to));
        let expected = hash("edited.toml");
        assert_eq!(hash(&format!("raid.toml --set {set}")), expected, "{set}");
        assert_ne!(hash("raid.toml"), expected, "{set}");
    }
    folder.write("saved.toml", format!("\u{feff}{}", RAID.replace('\n', "\r\n")));
    assert_eq!(hash("saved.toml --set gravity=5"), hash("raid.toml --set gravity=5.0"));
    let built_in = "run skirmish --set armies.0.count=1 --ticks 0 --json";
    assert_eq!(folder.json(built_in)["spawned"], 1101);
}

#[test]
fn a_key_or_value_that_cannot_be_is_refused_before_any_match() {
    let folder = with_raid();
    for (flags, cause) in [
        ("--set units.guard.helth=1", "did you mean `health`?"),
        ("--set units.gaurd.health=1", r#"`gaurd` is not among the units: {"guard", "raider"}"#),
        ("--set units.guard.fragments.Lick.dice=1", "`Lick` is not among the fragments"),
        ("--set flags.Bsy.channel=net", "`Bsy` is not among the flags"),
        ("--set armies.2.count=1", "`armies` is a list of 2, counted from 0, and has no item `2`"),
        ("--set stalemate.x=1", "`stalemate` is not a table"),
        ("--set armies[0].count=1", "write it like"),
        ("--set map.size=[1,", "is not valid TOML"),
        ("--vary gravity=5,-1", "raid.toml: with `gravity=-1`: `gravity` must be a number from"),
        ("--vary gravity=5,5.0", "`gravity=5` and `gravity=5.0` give the same battle"),
        ("--vary gravity=", "a value is missing"),
        ("--vary seed=1,2", "from --seeds and --first-seed"),
        ("--seeds 500001", "the limit of 1,000,000 matches"),
        ("--first-seed 18446744073709551615", "the last seed"),
    ] {
        let errors = folder.run(2, &format!("sweep raid.toml {flags}")).1;
        assert!(errors.contains(cause), "{flags}: {errors}");
    }
    assert!(!folder.path("sweep.csv").exists());
}

#[test]
fn a_swap_is_half_a_turn_of_all_that_belongs_to_a_team() {
    let folder = Folder::new();
    let scenario = |[a, b, goal, region, to, held]: [&str; 6], facing: i32, offset: i32| {
        format!(
            "map.size = [40, 30]
            units.ox = {{}}
            obstacles = [{{ area = [0, 0, 2, 2] }}]
            orders = [{{ tick = 1, team = 0, action = 'move', region = {region}, to = {to} }}]
            victories = [{{ team = 1, occupy.area = {held} }}]
            armies = [
                {{ unit = 'ox', team = 0, count = 9, area = {a}, goal = {goal}, facing = {facing} }},
                {{ unit = 'ox', team = 1, count = 9, area = {b}, stripes = {{ width = 2, period = 5, offset = {offset} }} }},
            ]"
        )
    };
    // The armies are within (10, 10) and (60, 50), so (x, y) goes to (70 - x, 60 - y).
    let written =
        ["[10,10,20,20]", "[50,30,60,50]", "[55,40]", "[0,0,15,30]", "[30,5]", "[5,5,9,9]"];
    let turned =
        ["[50,40,60,50]", "[10,10,20,30]", "[15,20]", "[55,30,70,60]", "[40,55]", "[61,51,65,55]"];
    folder.write("written.toml", scenario(written, 30, 1));
    folder.write("turned.toml", scenario(turned, -150, 2));
    let hash =
        |arguments: &str| folder.json(&format!("run {arguments} --ticks 3 --json"))["hash"].take();
    assert_eq!(hash("written.toml --swap"), hash("turned.toml"));
    assert_eq!(hash("turned.toml --swap"), hash("written.toml"));
    assert_ne!(hash("written.toml"), hash("turned.toml"));
}

#[test]
fn a_sweep_counts_each_seed_as_one_trial_and_each_row_can_be_fought_again() {
    let folder = with_raid();
    let report = folder.json(&format!("{SWEEP} --threads 3"));
    assert_eq!([&report["seeds"], &report["matches"], &report["fought"]], [5, 20, 20]);
    for (setting, value, wins) in [(0, "0.1", [10, 0]), (1, "3", [0, 10])] {
        let setting = &report["settings"][setting];
        assert_eq!(setting["values"], json!({ "units.raider.attack.wind_up": value }));
        for (side, (team, wins)) in [2, 5].into_iter().zip(wins).enumerate() {
            let side = &setting["sides"][side];
            assert_eq!([&side["team"], &side["wins"], &side["losses"]], [team, wins, 10 - wins]);
            // Wilson's, for 5 of 5 and 0 of 5. For 10 of 10 it would start at 0.7225.
            let expected = if wins == 10 { [0.5655, 1.0] } else { [0.0, 0.4345] };
            assert_near(&side["win_rate_interval"], expected);
        }
    }

    let rows = rows(&folder, "sweep.csv");
    assert_eq!(rows.iter().filter(|row| row["swapped"] == "true").count(), 10);
    for row in &rows {
        let words = shlex::split(&row["command"]).unwrap();
        let output = folder.command("").args(&words[1..]).arg("--json").output().unwrap();
        let run: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(words[0] == "throng" && run["hash"] == *row["hash"], "{row:?}");
        let expected = [&run["winner"], &run["tick"], &run["alive"]].map(Value::to_string);
        assert_eq!([&row["winner"], &row["ticks"], &row["alive"]], expected.each_ref());
    }
    assert_eq!(folder.json(&format!("{SWEEP} --threads 1 --out alone.csv")), report);
    assert_eq!(sorted_lines(&folder, "alone.csv"), sorted_lines(&folder, "sweep.csv"));
}

#[test]
fn a_match_that_nobody_wins_is_half_a_win_for_each_side() {
    for (flags, outcome) in [
        ("--set armies.0.goal=false", "stalemate"),
        ("--set time_limit=1", "time_up"),
        ("--max-ticks 3", "undecided"),
        ("--set triggers=[{event={node='start'},actions=[{node='draw'}]}]", "draw"),
    ] {
        let folder = with_raid();
        let report = folder.json(&format!("sweep raid.toml --seeds 4 --no-swap --json {flags}"));
        let (setting, rows) = (&report["settings"][0], rows(&folder, "sweep.csv"));
        assert!(rows.len() == 4 && rows.iter().all(|row| row["outcome"] == outcome), "{rows:?}");
        let side = &setting["sides"][1];
        assert!(setting["draws"] == 4 && side["win_rate"] == 0.0 && side["score"] == 0.5);
        assert_near(&side["score_interval"], [0.15, 0.85]);
    }
}

#[test]
fn a_script_that_fails_ends_the_sweep_and_is_no_draw() {
    let folder = with_raid();
    folder.write("rules.rhai", "fn on_tick() {\n  while tick() == 2 {}\n}");
    let flags = "--set scripts=[{file='rules.rhai'}] --set script_steps=5000 --threads 1";
    let errors = folder.run(2, &format!("sweep raid.toml {flags}")).1;
    for part in ["are not swapped", "rules.rhai:2: it ran past the limit", "in the match `throng"] {
        assert!(errors.contains(part), "{errors}");
    }
    assert!(rows(&folder, "sweep.csv").is_empty());
}

#[test]
fn a_script_that_is_edited_ends_the_sweep() {
    let folder = with_raid();
    folder.write("rules.rhai", "fn on_tick() {}");
    folder.write("new.rhai", "fn on_start() {}");
    let mut sweep = folder
        .command("sweep raid.toml --set scripts=[{file='rules.rhai'}] --seeds 5000 --threads 1");
    let mut sweep = sweep.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while fs::metadata(folder.path("sweep.csv")).map_or(0, |it| it.len()) == 0 {
        assert!(sweep.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    fs::rename(folder.path("new.rhai"), folder.path("rules.rhai")).unwrap();
    let errors = String::from_utf8(sweep.wait_with_output().unwrap().stderr).unwrap();
    assert!(errors.contains("a script has changed during the sweep"), "{errors}");
}

#[test]
fn a_value_with_a_line_break_stays_on_its_row() {
    let folder = with_raid();
    let flags = r#"--set scripts=[{text='x'}] --vary scripts.0.text="fn\non_tick(){}""#;
    for fought in [2, 0] {
        let report = folder.json(&format!("sweep raid.toml {flags} --seeds 1 --swap --json"));
        assert_eq!(report["fought"], fought);
    }
}

#[test]
fn allies_are_one_side_and_a_name_stays_text() {
    let folder = with_raid();
    let flags =
        "--set alliances=[[2,1]] --set units.\"=1+1\"={extends='raider'} --set kill_height=-9";
    let varied = "--vary armies.0.unit=raider,=1+1 --vary armies.0.facing=-90";
    let report = folder.json(&format!("sweep raid.toml {flags} {varied} --seeds 1 --json"));
    let side = &report["settings"][1]["sides"][0];
    assert_eq!([&side["team"], &side["wins"]], [1, 2]);
    assert!(read(&folder, "sweep.csv").contains("\n'=1+1,-90,1,true,victory,"));
}

#[test]
fn it_carries_on_from_a_file_that_is_cut_anywhere_or_saved_again() {
    let folder = with_raid();
    let (mut whole, text) = (folder.json(SWEEP), read(&folder, "sweep.csv"));
    let ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    // In the header, and before, in and after the hash of the nineteenth row.
    for (cut, left) in [
        (7, 20),
        (ends[0], 20),
        (ends[18] + 30, 2),
        (ends[19] - 1, 2),
        (ends[19], 1),
        (text.len(), 0),
    ] {
        folder.write("cut.csv", &text[..cut]);
        whole["fought"] = json!(left);
        assert_eq!(folder.json(&format!("{SWEEP} --out cut.csv")), whole, "cut at {cut}");
        assert_eq!(sorted_lines(&folder, "cut.csv"), sorted_lines(&folder, "sweep.csv"));
    }
    let saved = text.replace('\n', "\r\n\r\n").replace("true", "TRUE").replace(",5,", ",5.0,");
    folder.write("saved.csv", format!("\u{feff}{saved}"));
    assert_eq!(folder.json(&format!("{SWEEP} --out saved.csv")), whole);

    let more = folder.json(&SWEEP.replace("0.1,3 --seeds 5", "3,0.2,0.1 --seeds 6"));
    assert_eq!([&more["matches"], &more["fought"]], [36, 16]);
}

#[test]
fn a_file_is_one_sweeps_alone_until_that_is_killed() {
    let folder = with_raid();
    let mut first = folder.command("sweep raid.toml --seeds 400000 --threads 1");
    let mut first = first.stdout(Stdio::null()).spawn().unwrap();
    while fs::metadata(folder.path("sweep.csv")).map_or(0, |it| it.len()) < 1000 {
        assert!(first.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let second = folder.command("sweep raid.toml --seeds 2").output().unwrap();
    first.kill().and_then(|()| first.wait()).unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another sweep is writing it"));
    let report = folder.json("sweep raid.toml --seeds 2 --json");
    assert_eq!([&report["fought"], &report["settings"][0]["sides"][0]["wins"]], [0, 4]);
}

#[test]
fn a_file_of_anything_else_is_refused_and_left_as_it_is() {
    let folder = with_raid();
    folder.run(0, &format!("{SWEEP} --threads 1"));
    let (text, first) = (read(&folder, "sweep.csv"), &rows(&folder, "sweep.csv")[0]);
    for (text, flags, cause) in [
        (text.clone(), "--set gravity=5", "line 2: it is from other settings"),
        (text.lines().take(2).collect::<Vec<_>>().join("\n"), "--units 4", "other settings"),
        (text.clone(), "--max-ticks 999", "other settings"),
        (text.clone(), "--vary gravity=5", "its first line is not this sweep's"),
        ("a shopping list".to_owned(), "", "its first line is not this sweep's"),
        (text.replacen("victory", "rout", 1), "", "line 2: `outcome` cannot be `rout`"),
        (text.replace(&first["hash"], "0123456789abcdef"), "", "so the game has changed"),
    ] {
        folder.write("other.csv", &text);
        let errors = folder.run(2, &format!("{SWEEP} --out other.csv {flags}")).1;
        assert!(errors.contains(cause) && read(&folder, "other.csv") == text, "{errors}");
    }
}

#[test]
fn the_first_format_is_still_read() {
    let folder = Folder::new();
    folder.write("sweep.csv", include_bytes!("../../../../tests/formats/sweep-1.csv"));
    let sweep = "sweep skirmish --units 20 --vary units.knight.health=200,300 --seeds 1 --json";
    if throng_battle::RULES_VERSION == 6 {
        assert_eq!(folder.json(sweep)["fought"], 0);
    } else {
        assert!(folder.run(2, sweep).1.contains("line 2: it is from rules version 6"));
    }
}
