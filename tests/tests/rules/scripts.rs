//! What scripts hear of a battle and do to it, and how they travel with it.

use std::fs;

use throng_battle::orders::{Action, Refusal, Selection, UnitOrder};
use throng_battle::rules::Formation;
use throng_battle::{Battle, InputError, Outcome, Scenario, Simd, Team};
use throng_math::{Vec2, vec2};
use throng_physics::destruction::read_leaves;
use throng_script::Memory;
use throng_sim::{Snapshot, Stage};

use crate::arena::{Arena, Role, assert_near};

pub const PAIR: &[Role] = &[("dummy", 0, 10.0, 10.0), ("dummy", 1, 50.0, 10.0)];
const BARE: &str = "[map]\nsize = [9, 9]\n[units.a]\n[[armies]]\nunit = 'a'\nteam = 0\ncount = 1\narea = [1, 1, 2, 2]\n";

pub fn arena(script: &str, more: &str, roles: &[Role]) -> Arena {
    Arena::new(&format!("{more}\n[[scripts]]\ntext = '''{script}'''"), roles)
}

pub fn state(battle: &Battle, name: &str) -> String {
    assert_eq!(battle.script_failure(), None);
    battle
        .runner()
        .world()
        .resource::<Memory>()
        .get(name)
        .map(ToString::to_string)
        .unwrap_or_default()
}

fn start(text: &str) -> Result<Battle, InputError> {
    Battle::new(&Scenario::parse(text, "test.toml")?, Simd::OFF)
}

pub fn saved_and_loaded(battle: &Battle) -> Battle {
    let bytes = Snapshot::of(battle.runner().world()).unwrap().to_bytes().unwrap();
    Battle::resume(Snapshot::from_bytes(&bytes).unwrap(), Simd::OFF, |_| {}).unwrap().0
}

/// Plays on, and checks that a save from before each tick leads to the same hashes as the battle that was saved.
pub fn assert_saves_change_nothing(battle: &mut Battle, ticks: u32) {
    let mut copies = Vec::new();
    for _ in 0..ticks {
        copies.push(saved_and_loaded(battle));
        let hash = battle.step(&mut ());
        for (saved, copy) in copies.iter_mut().enumerate() {
            assert_eq!(copy.step(&mut ()), hash, "save {saved}, tick {}", battle.runner().tick());
        }
    }
    assert_eq!(battle.script_failure(), None);
}

/// Why some statements fail in tick 0. In them, `unit` is a dummy.
pub fn failure_of(code: &str, more: &str) -> String {
    let script = format!("fn on_start() {{ let unit = find(#{{ team: 0 }})[0]; {code} }}");
    arena(&script, more, PAIR).run(1).battle.script_failure().expect(code).cause().to_owned()
}

#[test]
fn each_event_reaches_its_handler() {
    let names =
        ["spawned", "attacked", "hit", "died", "impact", "collected", "wave", "arrived", "refused"];
    let script =
        names.map(|it| format!("fn on_{it}(e) {{ state.{it} = state.{it} ?? e; }}")).concat();
    let more = "
        [units.bow]
        attack = { range = 9, projectile = 'dart', damage = 500, cooldown = 9 }
        [projectiles.dart]
        [units.hare]
        loot = [{ item = 'fur', count = 2 }]
        [items.fur]
        reach = 9
        [[armies]]
        unit = 'dummy'
        team = 0
        count = 1
        area = [90, 90, 90, 90]
        goal = [93, 90]
        waves = { start = 0.5 }";
    let mut arena = arena(&script, more, &[("bow", 0, 10.0, 10.0), ("hare", 1, 15.0, 10.0)]);
    arena.give(1, UnitOrder::new(Selection::all().of(Team(0)), Action::Hold)).run(80);
    let (bow, hare) = ("kind: \"bow\", team: 0, unit: 0v1", "kind: \"hare\", team: 1, unit: 1v1");
    for (name, heard) in [
        (
            "attacked",
            "#{at: [10, 10], kind: \"bow\", target: 1v1, team: 0, unit: 0v1, weapon: 0}".to_owned(),
        ),
        ("died", format!("#{{at: [15, 10], by: #{{{bow}}}, cause: \"damage\", {hare}}}")),
        ("collected", format!("#{{at: [15, 10], count: 2, item: \"fur\", {bow}}}")),
        ("wave", "#{army: 0, number: 0}".to_owned()),
        ("arrived", "#{kind: \"dummy\", team: 0, to: [93, 90]}".to_owned()),
        ("refused", "#{player: 1, reason: \"those are another player's units\"}".to_owned()),
    ] {
        assert_eq!(state(&arena.battle, name), heard);
    }
    // The dart hits the near side of the hare.
    let (hit, rest) = (state(&arena.battle, "hit"), "critical: false, damage: 100");
    assert!(hit.starts_with("#{at: [14.5"), "{hit}");
    assert!(hit.ends_with(&format!("10], by: #{{{bow}}}, {rest}, {hare}, weapon: 0}}")), "{hit}");
    assert!(state(&arena.battle, "spawned").contains("], kind: \"dummy\", team: 0"));
    assert!(state(&arena.battle, "impact").ends_with(&format!("by: #{{{bow}}}, kind: \"dart\"}}")));
}

#[test]
fn a_script_hears_sound_orders_and_may_refuse_them() {
    let script = r#"fn on_order(given) {
        state.heard = (state.heard ?? []) + [given];
        if given.player == 1 { "not today" }
    }"#;
    let mut arena = arena(script, "", PAIR);
    let go = |place| Action::Move(place, Formation::Loose);
    arena.tell(0, go(Vec2::NAN)).tell(0, go(vec2(10.0, 20.0))).tell(1, go(vec2(50.0, 20.0)));
    arena.tell(0, Action::Attack(throng_ecs::Entity::from_bits(77 << 32 | 5))).run(60);
    assert_eq!(
        state(&arena.battle, "heard"),
        "[#{action: \"move\", player: 0, queued: false, to: [10, 20], units: [0v1]}, \
         #{action: \"move\", player: 1, queued: false, to: [50, 20], units: [1v1]}]"
    );
    assert_eq!(
        arena.refusals(),
        [Refusal::Game("not today".into()), Refusal::Malformed, Refusal::NoTarget]
    );
    assert_near(arena.at(0).y, 20.0, 0.5);
    assert_eq!(arena.at(1), vec2(50.0, 10.0));
}

#[test]
fn a_script_finds_deploys_orders_and_hurts() {
    let script = r#"
        fn on_start() {
            deploy(#{ unit: "porter", team: 2, count: 7, area: [100, 100, 110, 110], group: 4 });
            find(#{ team: 1 })[0].hurt(30);
            blast([11, 10], #{ fire: 50, radius: 2 });
        }
        fn on_hit(hit) {
            if hit.team == 1 { order(#{ team: 1, units: [hit.unit], action: "move", to: [50, 15] }); }
        }
        fn on_tick() {
            state.counts = [];
            for filter in [#{}, #{ group: 4 }, #{ only: "dummy" }, #{ region: [0, 0, 20, 20] },
                           #{ near: [13, 14], radius: 5 }, #{ near: [13, 14], radius: 4.9 }] {
                state.counts.push(find(filter).len());
            }
            let unit = find(#{ team: 0 })[0];
            state.about = [unit.kind(), unit.team(), unit.position(), unit.get("battle::Health")];
            state.solid = [is_solid([5, 5]), is_solid([-5, 5])];
        }"#;
    let mut arena = arena(script, "", PAIR);
    // The order is still waiting in the state.
    arena.battle = saved_and_loaded(&arena.run(1).battle);
    arena.run(40);
    assert_eq!([0, 1].map(|role| arena.hits(role)), [[(0, 50.0)], [(0, 30.0)]]);
    assert_eq!(state(&arena.battle, "counts"), "[9, 7, 2, 1, 1, 0]");
    assert_eq!(state(&arena.battle, "about"), "[\"dummy\", 0, [10, 10], 950]");
    assert_eq!(state(&arena.battle, "solid"), "[false, true]");
    assert_near(arena.at(1).y, 15.0, 0.5);
}

#[test]
fn flags_change_at_once_and_tags_as_the_tick_ends() {
    let script = r#"fn on_tick() {
        let unit = find(#{ team: 0 })[0];
        if tick() == 0 { unit.insert("Old"); unit.set_flag("Wet", true); }
        if tick() == 1 { unit.remove("Old"); unit.set_flag("Wet", false); }
        state.seen = `${state.seen ?? ""}${[unit.has("Old"), unit.has("Wet")]}${query("Old") + query("Wet")} `;
    }"#;
    let mut arena = arena(script, "[tags.Old]\n[flags.Wet]", PAIR);
    assert_eq!(
        state(&arena.run(3).battle, "seen"),
        "[false, true][0v1] [true, false][0v1] [false, false][] "
    );
}

#[test]
fn a_script_fires_a_field_as_the_scenario_would() {
    let wall = "
        [structures.wall]
        solids = [{ size = [2, 20, 3], centre = [0, 0, 1.5], cuts = [{ slices = [1, 10, 1] }] }]
        anchors = [{ size = [9, 99, 0.1] }]
        thresholds = [1000]
        [[placements]]
        structure = 'wall'
        at = [50, 50]";
    let strains = |mut arena: Arena| {
        let mut all = Vec::new();
        read_leaves(arena.run(3).battle.runner().world(), |it| all.push(it.internal_strain()));
        all
    };
    let script = r#"fn on_start() {
        let field = #{ node: "radial_falloff", centre: [0, 0, 1], radius: 5, magnitude: 400 };
        fire(#{ target: "internal_strain", at: [50, 45], field: field });
    }"#;
    let field = "[[fields]]\ntarget = 'internal_strain'\nat = [50, 45]\n\
        field = { node = 'radial_falloff', centre = [0, 0, 1], radius = 5, magnitude = 400 }";
    let fired = strains(arena(script, wall, PAIR));
    assert_eq!(fired, strains(Arena::new(&format!("{wall}\n{field}"), PAIR)));
    assert_ne!(fired, strains(Arena::new(wall, PAIR)));
}

#[test]
fn the_first_ending_stands() {
    for (code, outcome) in
        [("win(1); win(0); draw();", Outcome::Victory(Team(1))), ("draw(); win(0);", Outcome::Draw)]
    {
        let mut arena = arena(&format!("fn on_tick() {{ if tick() == 3 {{ {code} }} }}"), "", PAIR);
        assert_eq!(arena.until(|it| it.battle.outcome().is_some()), 3);
        assert_eq!(arena.run(2).battle.outcome(), Some(outcome));
    }
}

#[test]
fn a_failure_names_the_line_in_the_scenario_and_is_saved() {
    for (code, cause) in [
        (
            "deploy(#{ unit: \"b\", team: 0, count: 1, area: [0, 0, 1, 1] })",
            "unknown unit `b`; did you mean `a`?",
        ),
        ("order(#{ team: 0, action: \"move\" })", "`order.to` is missing"),
        ("order(#{ team: 0, action: \"hold\", tick: 3 })", "`tick` has no meaning in a script"),
        ("order(#{ team: 0, action: \"hold\", units: [1] })", "`order.units` must be a list"),
        ("find(#{ teem: 0 })", "unknown key `find.teem`; did you mean `team`?"),
        ("blast([1, 1], -4)", "`damage.normal` must be a number from 0"),
        ("fire(#{ target: \"kill\", field: 1 })", "there are no [[placements]]"),
        ("find(#{})[0].set(\"battle::Kind\", 99)", "a script cannot change `battle::Kind`"),
        ("find(#{})[0].remove(\"battle::Health\")", "a script cannot"),
        ("win(256)", "argument 1 of `win` must be within its limits"),
    ] {
        let text = format!(
            "{BARE}[[scripts]]\ntext = ''\n[[scripts]]\ntext = '''\nfn on_tick() {{\n{code}\n}}'''"
        );
        let mut battle = start(&text.replace('\n', "\r\n")).unwrap();
        battle.step(&mut ());
        for battle in [saved_and_loaded(&battle), battle] {
            let error = battle.script_failure().expect(code).to_string();
            assert!(error.starts_with("test.toml:14: ") && error.contains(cause), "{error}");
            assert_eq!(battle.outcome(), Some(Outcome::ScriptFailed));
        }
    }
    for (script, start_of_error) in [
        ("text = \"\\n\\n\\nfn\"", "test.toml:10: this is not valid Rhai"),
        ("file = 'none.rhai'", "test.toml:9: `scripts.file`: none.rhai: there is no such file"),
        ("", "test.toml:9: `scripts` needs either"),
    ] {
        let error = start(&format!("{BARE}[[scripts]]\n{script}")).unwrap_err().to_string();
        assert!(error.starts_with(start_of_error), "{error}");
    }
}

#[test]
fn a_script_has_one_hash_wherever_and_however_it_is_saved_and_travels_with_a_save() {
    let script = "fn on_tick() {\n    state.n = (state.n ?? 0) + 1;\n    if state.n == 4 { throw \"é\" }\n}\n";
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("rules.rhai"), format!("\u{feff}{}\r\n", script.replace('\n', "\r\n"))).unwrap();
    fs::write(path("game.toml"), format!("{BARE}[[scripts]]\nfile = 'rules.rhai'")).unwrap();
    let scenario = Scenario::load(path("game.toml")).unwrap();
    assert!(scenario.files().eq([&*path("rules.rhai")]));
    let mut filed = Battle::new(&scenario, Simd::OFF).unwrap();
    let mut inline = start(&format!("{BARE}\n\n[[scripts]]\ntext = '''\n{script}'''")).unwrap();
    (0..2).for_each(|_| assert_eq!(filed.step(&mut ()), inline.step(&mut ())));
    assert!(inline.began_from(&scenario));

    fs::remove_file(path("rules.rhai")).unwrap();
    let mut loaded = saved_and_loaded(&filed);
    assert_eq!(state(&loaded, "n"), "2");
    (0..3).for_each(|_| assert_eq!(loaded.step(&mut ()), inline.step(&mut ())));
    (0..3).for_each(|_| _ = filed.step(&mut ()));
    let failure = format!("{}:3: é", path("rules.rhai").display());
    assert_eq!(filed.script_failure().unwrap().to_string(), failure);
    // A save goes to other players, and a folder may be named for its user.
    assert_eq!(loaded.script_failure().unwrap().to_string(), "rules.rhai:3: é");
}

#[test]
fn the_text_in_a_trigger_has_one_hash_however_it_is_saved() {
    let text = format!(
        "{BARE}[[triggers]]\nevent.node = 'start'\n\
         [[triggers.actions]]\nnode = 'script'\ntext = '''\nlet n = 2;\nstate[\"\u{e9}\"] = n;\n'''\n\
         [[triggers.actions]]\nnode = 'caption'\ntext = '''\n{{\u{e9}}}\nleft'''\n"
    );
    let [mut clean, mut other] =
        [text.clone(), text.replace('\n', "\r\n").replace('\u{e9}', "e\u{301}")]
            .map(|text| start(&text).unwrap());
    assert_eq!(clean.step(&mut ()), other.step(&mut ()));
    assert_eq!(other.caption(), "2 left");
}

#[test]
fn state_is_in_the_hash_and_a_battle_with_no_script_has_none() {
    let hash = |value: i64| {
        let script = "[[scripts]]\ntext = 'fn on_start() { state.n = find(#{})[0].get(\"battle::Health\"); find(#{})[0].set(\"battle::Health\", 1) }'";
        let mut battle = start(&format!("{BARE}{script}")).unwrap();
        battle
            .runner()
            .world()
            .query::<&mut throng_battle::Health>()
            .iter()
            .for_each(|it| it.0 = value as f32);
        battle.step(&mut ())
    };
    assert!(hash(5) == hash(5) && hash(5) != hash(6));

    let battle = start(BARE).unwrap();
    let mut names = Stage::ALL.iter().flat_map(|&it| battle.runner().schedule().names(it));
    assert!(!names.any(|name| name.starts_with("script_")));
    assert!(!battle.runner().world().has_resource::<Memory>());
}
