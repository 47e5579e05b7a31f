//! The scenario reader.

use throng_battle::rules::Rules;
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
fn bad_rules_of_combat_and_command_are_refused_with_file_line_and_cause() {
    let order = "[[orders]]\ntick = 0\nteam = 0\naction =";
    for (more, line, cause) in [
        ("[units.a]\nextends = 'spearmen'", 2, "unknown unit `spearmen`; did you mean `spearman`?"),
        ("[units.a]\nextends = 'b'\n[units.b]\nextends = 'a'", 2, "leads in a circle"),
        ("[units.a]\nextend = 'spearman'", 2, "did you mean `extends`?"),
        (
            "[units.a]\nattack = { range = 1, cooldown = 1 }",
            2,
            "`units.a.attack.damage` is missing",
        ),
        (
            "[units.a.attack]\nrange = 1\ncooldown = 1\nprojectile = 'x'",
            4,
            "unknown projectile `x`",
        ),
        ("[units.a]\ntargeting.only = ['speerman']", 2, "unknown unit or tag `speerman`; did you"),
        ("[units.a]\ntags = 'big'", 2, "must be a list in square brackets, not 'big'"),
        ("[units.a]\navoids = 1", 2, "must be true or false, not 1"),
        ("[units.a]\nloot = [{ count = 2 }]", 2, "needs exactly one of"),
        ("[units.a]\nresist.fire = 1.5", 2, "from -10 to 1"),
        ("[units.'é']\n[units.'e\u{301}']", 2, "is there twice"),
        ("[projectiles.a]\nflight = 'warp'", 2, "must be \"static\" or \"curved\""),
        (
            "[projectiles.a]\ndamage.slow.factor = 0.5",
            2,
            "`projectiles.a.damage.slow.seconds` is missing",
        ),
        (&format!("{order} 'move'"), 1, "`orders.to` is missing"),
        (&format!("{order} 'hold'\nto = [1, 1]"), 5, "has no meaning for this action"),
        (&format!("{order} 'stop'\ngroup = 1\nregion = [0, 0, 1, 1]"), 6, "cannot go with `group`"),
        ("[[teams]]\nteam = 1\n[[teams]]\nteam = 1", 1, "has team 1 twice"),
        (&format!("{order} 'spawn'\nunit = 'spearman'\nto = [1, 1]"), 3, "has no `may_spawn`"),
        (&format!("{order} 'hold'\nformation = 'line'"), 5, "has no meaning for this action"),
        ("[[victories]]\nteam = 9\nkills = 1", 2, "`victories.team` has no army"),
        ("[[obstacles]]\narea = [0, 0, 1, 1]\nfrom = 5\nuntil = 5", 4, "must be after `from`"),
        ("[[victories]]\nteam = 0", 1, "needs `survive`"),
        ("[[victories]]\nteam = 0\ncollect.gold = 1", 3, "unknown item `gold`"),
        ("[map.heights]\nhigh = 9\nfile = 'none.png'", 3, "none.png: there is no such file"),
        ("[map.heights]\nhigh = 9\nfile = 'Cargo.toml'", 3, "this is not a readable PNG"),
    ] {
        let error = start(&format!("{GOOD}{more}")).unwrap_err();
        let is_placed =
            error.line() == Some(GOOD.lines().count() + line) || cause == "is there twice";
        assert!(is_placed && error.cause().contains(cause), "{more}: {error}");
    }
}

#[test]
fn a_type_inherits_key_by_key_and_can_give_one_up() {
    let more =
        "[units.a]\nextends = 'b'\nattack.damage = 5\n[units.b]\nextends = 'spearman'\nspeed = 9
        attack.damage.fire = 2\n[units.c]\nextends = 'a'\nattack = false";
    let scenario = Scenario::parse(&format!("{GOOD}{more}"), "test").unwrap();
    let [a, c] = ["a", "c"].map(|name| &scenario.rules().units[name]);
    let (attack, damage) = (a.attack.as_ref().unwrap(), a.attack.as_ref().unwrap().damage.unwrap());
    assert_eq!([a.speed, attack.cooldown, damage.normal, damage.fire], [9.0, 1.2, 5.0, 2.0]);
    assert_eq!((c.speed, &c.attack), (9.0, &None));
}

#[test]
fn every_built_in_scenario_reads_alike_however_it_is_saved_or_written_out() {
    for name in Scenario::built_in() {
        let clean = std::fs::read_to_string(format!("scenarios/{name}.toml")).unwrap();
        let rules = |text: &str| Scenario::parse(text, name).unwrap().rules().clone();
        // Within a script, a blank line or a number's spelling is part of the text.
        let (keys, script) = clean.split_at(clean.find("'''").unwrap_or(clean.len()));
        let keys = keys.replace(".0\n", "\n").replace("0\n", "0.0\n").replace('\n', "\n\n");
        let untidy = format!("\u{feff}{keys}{script}").replace('\n', "\r\n");
        assert!(
            rules(&untidy) == rules(&clean) && rules(&rules(&clean).to_toml()) == rules(&clean),
            "{name}"
        );
    }
    let odd = GOOD
        .replace("units.spearman", r#"units."槍\"\\\n.兵""#)
        .replace("spearman", r#"槍\"\\\n.兵"#);
    let rules = Scenario::parse(&odd, "test").unwrap().rules().clone();
    assert_eq!(rules.armies[0].unit, "槍\"\\\n.兵");
    assert_eq!(*Scenario::new(rules.clone()).unwrap().rules(), rules);
}

#[test]
fn rules_made_in_rust_meet_the_limits_of_a_file() {
    let refusal = |change: fn(&mut Rules)| {
        let mut rules = Scenario::parse(GOOD, "test").unwrap().rules().clone();
        change(&mut rules);
        Scenario::new(rules).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(|it| it.gravity = f32::NAN),
        "the rules: `gravity` must be a number from 0.1 to 1000, not nan"
    );
    assert!(refusal(|it| it.armies[0].unit = "x".into()).contains("unknown unit `x`"));
    assert!(refusal(|it| it.map.size = None).contains("needs a `file` or a `size`"));
}

#[test]
fn the_manual_has_every_key() {
    let page = std::fs::read_to_string("../../docs/scenario-keys.md").unwrap();
    assert!(page == Scenario::reference(), "run `cargo run -- keys > docs/scenario-keys.md`");
}

#[test]
fn a_thousand_goals_on_a_large_map_are_all_served() {
    let army = |x| {
        format!("[[armies]]\nunit='spearman'\nteam=0\ncount=1\narea=[{x},9,{x},9]\ngoal=[{x},40]\n")
    };
    let text = GOOD.replace("[40, 40]", "[1024, 1024]")
        + &(40..2040).step_by(2).map(army).collect::<String>();
    let (mut battle, mut arrived) = (start(&text).unwrap(), 0);
    (0..240).for_each(|_| _ = battle.step(&mut ()));
    battle.for_each_unit(|unit| {
        arrived += u32::from(unit.position.x > 39.0 && (unit.position.y - 40.0).abs() < 1.0)
    });
    assert!(arrived >= 1000, "{arrived}");
}

#[test]
fn every_built_in_scenario_scales_to_the_count_asked_for() {
    for (name, units) in
        Scenario::built_in().flat_map(|name| [1, 2, 7, 101, 4999].map(|units| (name, units)))
    {
        let mut scenario = Scenario::load(name).unwrap();
        scenario.scale_to(units).unwrap();
        assert_eq!(scenario.rules().armies.iter().map(|army| army.count).sum::<u32>(), units);
        Battle::new(&scenario, Simd::OFF).unwrap().step(&mut ());
    }
}

#[test]
fn scaling_gives_exactly_the_count_asked_for_in_equal_shares() {
    for name in ["skirmish", "clash"] {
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

#[cfg(feature = "physics")]
#[test]
fn bad_bodies_are_refused_with_file_line_and_cause() {
    let solid = |keys: &str| format!("[structures.a]\nsolids = [{{ {keys} }}]");
    let cuts = |cuts: &str| solid(&format!("size = [9, 9, 9], cuts = [{cuts}]"));
    let placement = "[[placements]]\nstructure = 'a'\nat = [50, 50]\n";
    let placed = format!("{}\n{placement}", solid("size = [1, 1, 1]"));
    let field = |keys: &str| format!("{placed}[[fields]]\n{keys}");
    let kill = |graph: &str| field(&format!("target = 'kill'\n{graph}"));
    let deep = "{ node = 'length', input = ".repeat(33) + "1" + &" }".repeat(33);
    for (more, line, cause) in [
        ("[structures.a]\nsolids = []".to_owned(), 2, "must have at least one solid"),
        (solid("centre = [0, 0, 0]"), 2, "needs either a `size` or `points`"),
        (solid("size = [1, 0, 1]"), 2, "must be a number from 0.01 to 1000, not 0"),
        (solid("points = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]"), 1, "solids[0]: it is flat"),
        (solid("size = [2, 2, 2] }, { size = [1, 1, 1]"), 1, "solids[1]: it overlaps solids[0]"),
        (solid("size = [1, 1, 1]") + "\nthresholds = []", 3, "at least one number"),
        (cuts("{ jitter = 1 }"), 2, "needs either `voronoi` or `slices`"),
        (cuts("{ slices = [20, 20, 20] }"), 2, "make 8000 cells; the limit is 1024"),
        (cuts("{ voronoi = 200 }, { voronoi = 100 }"), 1, "20200 pieces; the limit is 16384"),
        (cuts(&"{ voronoi = 1024 },".repeat(8)), 1, "the limit is 16384"),
        (cuts("{ voronoi = 1000 }") + "\n" + &placement.repeat(101), 1, "the limit is 100000"),
        (placed.replace("= 'a'", "= 'b'"), 4, "unknown structure `b`; did you mean `a`?"),
        (placed.replace("[50, 50]", "[50, 81]"), 3, "off the 80 x 80 m map"),
        (format!("{placed}fields = [{{ target = 'force', field = 1 }}]"), 6, "a vector is needed"),
        ("[[bodies]]\nat = [1, 1]".to_owned(), 1, "needs just one of"),
        ("[[bodies]]\nat = [1, 1]\npoints = []".to_owned(), 1, "`bodies`: "),
        ("[[fields]]\ntarget = 'kill'\nfield = 1".to_owned(), 1, "there are no [[placements]]"),
        (field("target = 'kil'\nfield = 1"), 7, "`fields.target` is refused: \"kil\" is no target"),
        (kill("field = [0, 0, 1]"), 8, "gives a vector, but a scalar is needed"),
        (kill("field = nan"), 8, "not nan"),
        (kill("field.radius = 1"), 8, "`fields.field.node` is missing"),
        (kill("field.node = 'wave'"), 8, "is refused: it is missing"),
        (kill("[fields.field]\nnode = 'noise'\n\ncel = 1"), 11, "`noise` has no such key"),
        (kill(&format!("field = {deep}")), 8, "more than 32 nodes deep"),
        (kill("field = 1\nuntil = 3"), 9, "needs `persistent = true`"),
        (
            "[projectiles.a]\nimpact.wear = 1".to_owned(),
            2,
            "`projectiles.a.impact.impulse` is missing",
        ),
        ("[physics]\nsubsteps = 0".to_owned(), 2, "from 1 to 64"),
    ] {
        let error = start(&format!("{GOOD}{more}")).unwrap_err().to_string();
        let place = format!("test.toml:{}: ", GOOD.lines().count() + line);
        assert!(error.starts_with(&place) && error.contains(cause), "{more}: {error}");
    }
}

#[cfg(feature = "physics")]
#[test]
fn a_graph_reads_alike_however_its_numbers_are_typed_and_once_written_out() {
    let text = format!(
        "{GOOD}[structures.a]\nsolids = [{{ size = [1, 1, 1] }}]\n\
         [[placements]]\nstructure = 'a'\nat = [50, 50]\n[[fields]]\ntarget = 'force'\n\
         [fields.field]\nnode = 'multiply'\nleft = [0, 0, 0.1]\n\
         right = {{ node = 'wave', centre = [1, 2, 3], form = 'decay', wavelength = 4, period = 0.3 }}"
    );
    let rules = Scenario::parse(&text, "test").unwrap().rules().clone();
    assert_eq!(*Scenario::new(rules.clone()).unwrap().rules(), rules);
    assert_eq!(hash(&text), hash(&text.replace("wavelength = 4", "wavelength = 4.0")));
    assert_ne!(hash(&text), hash(&text.replace("wavelength = 4", "wavelength = 5")));
}

#[cfg(not(feature = "physics"))]
#[test]
fn without_the_feature_bodies_are_refused() {
    let error = start(&format!("{GOOD}[[bodies]]\nat = [1, 1]\nradius = 1")).unwrap_err();
    assert_eq!(error.line(), Some(GOOD.lines().count() + 1));
    assert!(error.cause().contains("built without its `physics` feature"), "{error}");
}
