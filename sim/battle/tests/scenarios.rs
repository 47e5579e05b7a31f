//! The scenario reader.

use throng_battle::{Battle, InputError, Scenario, Simd};

const GOOD: &str = r#"seed = 7
[map]
size = [40, 40]
cell = 2.0
[units.spearman]
radius = 0.4
speed = 3.0
health = 100
attack = { range = 1.0, damage = 12, cooldown = 1.2 }
[[armies]]
unit = "spearman"
team = 0
count = 50
area = [10, 10, 30, 30]
goal = [70, 70]
"#;

fn start(text: &str) -> Result<Battle, InputError> {
    Battle::new(&Scenario::parse(text, "test.toml")?, Simd::OFF)
}

fn hash(text: &str) -> String {
    start(text).unwrap().step(&mut ()).to_string()
}

#[test]
fn files_as_people_save_them_read_as_clean_ones() {
    for text in [
        format!("\u{feff}{GOOD}"),
        GOOD.replace('\n', "\r\n"),
        GOOD.replace('\n', " \t# né\n\n"),
        GOOD.replace("3.0", "3").replace("2.0", "+2"),
        GOOD.replace("= 50", "= 50.0").replace("= 100", "= 1e2").replace("= 7", "= 0x7"),
        GOOD.replace("= 50", "= 5_0").replace("= 100", "= 1_00.0"),
        GOOD.replace("radius = 0.4\nspeed = 3.0\nhealth = 100\n", ""),
    ] {
        assert_eq!(hash(&text), hash(GOOD), "{text}");
    }
    let accented = |typed| GOOD.replace("units.spearman", "units.'é'").replace("spearman", typed);
    assert_eq!(hash(&accented("e\u{301}")), hash(&accented("é")));
    assert_ne!(hash(&GOOD.replace("= 7", "= 8")), hash(GOOD));
}

#[test]
fn bad_scenarios_are_refused_with_file_line_and_cause() {
    for (from, to, line, cause) in [
        ("0.4", "nan", 6, "`units.spearman.radius` must be a number from 0.05 to 16, not nan"),
        ("0.4", "-0.4", 6, "not -0.4"),
        ("0.4", "\"big\"", 6, "not \"big\""),
        ("3.0", "inf", 7, "`units.spearman.speed`"),
        ("= 100", "= 0", 8, "`units.spearman.health`"),
        ("= 100", "= 1e300", 8, "`units.spearman.health`"),
        ("radius", "raduis", 6, "unknown key `units.spearman.raduis`; did you mean `radius`?"),
        ("damage", "dmg", 9, "did you mean `damage`?"),
        ("[[armies]]", "[[army]]", 10, "did you mean `armies`?"),
        ("[[armies]]", "[armies]", 10, "[[armies]]"),
        (", cooldown = 1.2", "", 9, "`units.spearman.attack.cooldown` is missing"),
        ("\"spearman\"", "\"spearmen\"", 11, "unknown unit `spearmen`; did you mean `spearman`?"),
        ("team = 0", "team = 256", 12, "from 0 to 255"),
        ("team = 0", "team = 0\nteam = 1", 13, "duplicate key"),
        ("= 50", "= -5", 13, "`armies.count`"),
        ("= 50", "= 2.5", 13, "whole number"),
        ("= 50", "= 4000001", 13, "to 4000000"),
        ("= 50", "= 0", 10, "at least one unit"),
        ("= 50", "= 4000000", 10, "no room"),
        ("= 50", "= 9900", 10, "no room"),
        ("count = 50\n", "", 10, "`armies.count` is missing"),
        ("[10, 10, 30, 30]", "[10, 10, 30]", 14, "a list of 4 numbers"),
        ("[10, 10, 30, 30]", "[30, 10, 10, 30]", 14, "x0 <= x1"),
        ("[70, 70]", "[70, nan]", 15, "`armies.goal`"),
        ("[70, 70]", "\"home\"", 15, "must be \"enemy\""),
        ("[70, 70]\n", "[70, ", 15, "not valid TOML"),
        ("[40, 40]", "[40, 4097]", 3, "from 1 to 4096"),
        ("[40, 40]\ncell = 2.0", "[400, 40]\ncell = 64", 2, "the limit is 16384 m"),
        ("cell = 2.0", "cell = 0", 4, "`map.cell`"),
        ("size = [40, 40]", "", 2, "needs a `file` or a `size`"),
        ("cell = 2.0", "file = \"a.map\"", 3, "this one has a `file`"),
        ("size = [40, 40]", "file = \"none.map\"", 3, "none.map: there is no such file"),
        (GOOD, "", 1, "`map` is missing"),
    ] {
        let error = start(&GOOD.replace(from, to)).unwrap_err().to_string();
        let place = format!("test.toml:{line}: ");
        assert!(error.starts_with(&place) && error.contains(cause), "{to}: {error}");
    }
}

#[test]
fn a_file_cut_short_anywhere_is_refused_unless_it_only_lacks_the_goal() {
    let whole_without_goal = GOOD.find("\ngoal").unwrap();
    for end in 0..GOOD.trim_end().len() {
        match start(&GOOD[..end]) {
            Ok(_) => assert!(end - whole_without_goal <= 1),
            Err(error) => {
                assert!(error.line() <= Some(GOOD[..end].lines().count().max(1)), "{error}")
            }
        }
    }
}

#[test]
fn too_many_goals_for_the_map_are_refused_before_any_field_is_made() {
    let army =
        |x| format!("[[armies]]\nunit='spearman'\nteam=0\ncount=1\narea=[0,0,9,9]\ngoal=[{x},0]\n");
    let text = GOOD.replace("[40, 40]", "[1024, 1024]") + &(0..256).map(army).collect::<String>();
    assert_eq!(
        start(&text).unwrap_err().cause(),
        "the armies have 257 goals; a map this large allows 256"
    );
}

#[test]
fn scaling_gives_exactly_the_count_asked_for_in_equal_shares() {
    for name in Scenario::built_in() {
        for units in [1, 2, 7, 101, 4999] {
            let mut scenario = Scenario::load(name).unwrap();
            scenario.scale_to(units).unwrap();
            let mut teams = [0_u32; 2];
            Battle::new(&scenario, Simd::OFF)
                .unwrap()
                .for_each_unit(|unit| teams[unit.team.0 as usize] += 1);
            assert!(
                teams[0] + teams[1] == units && teams[0].abs_diff(teams[1]) <= 1,
                "{name} {teams:?}"
            );
        }
        assert!(Scenario::load(name).unwrap().scale_to(0).is_err());
    }
}
