//! Scripts that apply effects and upgrades, change a unit's type, and order stances and abilities.

use throng_battle::orders::{Action, Refusal};
use throng_battle::rules::Stance;
use throng_battle::{Kind, UnitReport};
use throng_math::vec2;

use crate::arena::{Arena, Role, assert_near};
use crate::scripts::{PAIR, arena, assert_saves_change_nothing, failure_of, state};

const EFFECTS: &str = "
    [effects.plated]
    changes = [{ key = 'armour', add = 10 }]
    stacks = 2
    [effects.warded]
    seconds = 0.5
    changes = [{ key = 'resist.fire', add = 0.75 }]
    [effects.mended]
    heal = 30
    [units.ogre]
    health = 4000
    tags = ['big']
    attack = { range = 2, damage = 70, cooldown = 9 }";

const MAGES: &str = "
    [units.mage.abilities]
    bolt = { range = 30, damage = 25, cooldown = 0.1 }
    quake = { target = 'point', range = 30, damage = { normal = 4, radius = 2 }, cooldown = 0.1 }
    rest = { target = 'self', effects = ['mended'], cooldown = 0.1 }
    [effects.mended]
    heal = 30";
const MAGE_AND_TWO: &[Role] =
    &[("mage", 0, 10.0, 10.0), ("dummy", 1, 20.0, 10.0), ("dummy", 1, 30.0, 10.0)];

fn report<T>(arena: &Arena, role: usize, read: impl Fn(UnitReport<'_>) -> T) -> T {
    let mut found = None;
    arena.battle.for_each_unit(|unit| {
        if unit.id == arena.ids[role] {
            found = Some(read(unit));
        }
    });
    found.expect("it is dead")
}

#[test]
fn an_effect_stacks_to_its_limit_and_is_removed_whole() {
    let script = r#"fn on_tick() {
        let unit = find(#{ team: 0 })[0];
        state.stacks = (state.stacks ?? []) + [unit.effect_stacks("plated")];
        if tick() in [1, 2, 3] { unit.apply_effect("plated"); }
        if tick() == 4 { unit.remove_effect("plated"); }
        unit.hurt(50);
    }"#;
    let mut arena = arena(script, EFFECTS, PAIR);
    let expected = [(0, 50.0), (1, 40.0), (2, 30.0), (3, 30.0), (4, 50.0), (5, 50.0)];
    assert_eq!(arena.run(6).hits(0), expected);
    assert_eq!(state(&arena.battle, "stacks"), "[0, 0, 1, 2, 2, 0]");
}

#[test]
fn an_effect_from_an_event_starts_in_the_next_tick_and_lasts_its_seconds() {
    let script = r#"
        fn on_tick() { find(#{ team: 0 })[0].hurt(#{ fire: 40 }); }
        fn on_hit(hit) { if tick() == 0 { hit.unit.apply_effect("warded"); } }"#;
    let mut arena = arena(script, EFFECTS, PAIR);
    let damages = Vec::from_iter(arena.run(8).hits(0).into_iter().map(|hit| hit.1));
    assert_eq!(damages, [40.0, 10.0, 10.0, 10.0, 10.0, 10.0, 40.0, 40.0]);
}

#[test]
fn an_effect_heals_up_to_full_health() {
    let script = r#"fn on_tick() {
        let unit = find(#{ team: 0 })[0];
        if tick() == 0 { unit.hurt(50); } else { unit.apply_effect("mended"); }
    }"#;
    let mut arena = arena(script, EFFECTS, PAIR);
    assert_eq!([(); 3].map(|()| arena.run(1).unit(0).health), [950.0, 980.0, 1000.0]);
}

#[test]
fn an_upgrade_is_for_one_team_and_may_be_for_one_tag() {
    let script = r#"fn on_start() {
        upgrade(0, "plated");
        upgrade(1, #{ effect: "plated", only: "big" });
        upgrade(1, #{ effect: "plated", only: "big" });
        upgrade(1, #{ effect: "plated", only: "big" });
        blast([50, 50], #{ normal: 50, radius: 200 });
    }"#;
    let roles = [PAIR, &[("ogre", 1, 90.0, 10.0), ("ogre", 2, 90.0, 90.0)]].concat();
    let mut arena = arena(script, EFFECTS, &roles);
    arena.run(1);
    assert_eq!([0, 1, 2, 3].map(|role| arena.hits(role)[0].1), [40.0, 50.0, 30.0, 50.0]);
}

#[test]
fn a_unit_of_a_new_type_keeps_its_id_place_effects_and_share_of_health() {
    let script = r#"fn on_tick() {
        let unit = find(#{ team: 0 })[0];
        if tick() == 0 { unit.hurt(#{ fire: 250 }); unit.apply_effect("plated"); }
        if tick() == 2 { unit.change_type("ogre"); }
        if tick() in [2, 3] { state[`at ${tick()}`] = [unit.kind(), unit.has("big"), unit.effect_stacks("plated")]; }
    }"#;
    let mut arena = arena(script, EFFECTS, &[("dummy", 0, 10.0, 10.0), ("dummy", 1, 12.0, 10.0)]);
    arena.run(4);
    assert_eq!(state(&arena.battle, "at 2"), "[\"dummy\", false, 1]");
    assert_eq!(state(&arena.battle, "at 3"), "[\"ogre\", true, 1]");
    assert_eq!((arena.unit(0).health, arena.at(0)), (3000.0, vec2(10.0, 10.0)));
    assert_eq!(arena.run(20).unit(1).health, 930.0);
    assert_eq!((arena.battle.alive(), arena.battle.deaths()), (2, 0));
}

#[test]
fn a_new_type_brings_its_sim_data_and_leaves_net_and_local_data_alone() {
    let types = "
        fragments.Purse.fields = { coins = 'u32' }
        fragments.Note = { channel = 'net', fields = { page = 'u8' } }
        flags = { Rich = {}, Poor = {}, Lit.channel = 'local' }
        tags.Shown.channel = 'local'
        [units.beggar]
        flags = ['Poor', 'Lit']
        tags = ['Shown']
        [units.lord]
        flags = ['Rich']
        fragments = { Purse = { coins = 9 }, Note = { page = 2 } }";
    let script = "fn on_tick() {
        let unit = find(#{ team: 0 })[0];
        unit.change_type(`lord`);
        if tick() == 1 { state.seen = [unit.get(`Purse.coins`), unit.has(`Rich`), unit.has(`Poor`)]; }
    }";
    let mut arena = arena(script, types, &[("beggar", 0, 10.0, 10.0), PAIR[1]]);
    assert_eq!(state(&arena.run(2).battle, "seen"), "[9, true, false]");
    let (world, unit) = (arena.battle.runner().world(), arena.ids[0]);
    let names = world.fragment_names(unit).unwrap();
    assert!(names.contains(&"Shown") && !names.contains(&"Note"));
    assert_eq!(world.flag_named(unit, "Lit"), Ok(true));
}

#[test]
fn nothing_happens_to_a_unit_that_is_dying_or_gone() {
    let script = r#"
        fn touch(unit) {
            apply_effect(unit, "mended");
            apply_effect(unit, "plated");
            remove_effect(unit, "warded");
            change_type(unit, "ogre");
            state.seen = (state.seen ?? []) + [[is_unit(unit), effect_stacks(unit, "plated")]];
        }
        fn on_start() { state.unit = find(#{ team: 1 })[0]; state.unit.hurt(5000); }
        fn on_died(death) { touch(death.unit); }
        fn on_tick() { if tick() == 2 { touch(state.unit); } }"#;
    let mut arena = arena(script, EFFECTS, &[PAIR, &[("dummy", 2, 90.0, 90.0)]].concat());
    arena.run(5);
    assert_eq!(state(&arena.battle, "seen"), "[[true, 0], [false, 0]]");
    assert!(arena.is_dead(1));
    let ogres =
        arena.battle.tallies().into_iter().filter(|it| Some(it.kind) == arena.battle.kind("ogre"));
    assert_eq!(ogres.map(|it| it.spawned).sum::<u64>(), 0);
    assert_eq!(
        (arena.battle.alive(), arena.battle.runner().world().query::<&Kind>().count()),
        (2, 2)
    );
}

#[test]
fn a_script_orders_abilities_and_hears_of_each_use() {
    let script = r#"
        fn on_tick() {
            let far = find(#{ near: [30, 10], radius: 1 })[0];
            switch tick() {
                1 => order(#{ team: 0, action: "use", ability: "bolt", target: far }),
                4 => order(#{ team: 0, action: "use", ability: "bolt", to: [19, 11] }),
                7 => order(#{ team: 0, action: "use", ability: "quake", to: [21, 10] }),
                10 => order(#{ team: 0, action: "use", ability: "rest" }),
            }
        }
        fn on_used(used) {
            state.used = (state.used ?? []) + [[used.unit, used.ability, used.target, used.at]];
        }"#;
    let mut arena = arena(script, MAGES, MAGE_AND_TWO);
    arena.run(13);
    assert_eq!(
        state(&arena.battle, "used"),
        "[[0v1, \"bolt\", 2v1, [30, 10]], [0v1, \"bolt\", 1v1, [20, 10]], \
         [0v1, \"quake\", (), [21, 10]], [0v1, \"rest\", 0v1, [10, 10]]]"
    );
    assert_eq!([1, 2].map(|role| arena.unit(role).health), [971.0, 975.0]);
}

#[test]
fn a_script_orders_a_stance_and_an_attack_on_one_unit() {
    let script = r#"fn on_start() {
        order(#{ team: 0, action: "stance", stance: "hold-fire" });
        order(#{ team: 0, action: "attack", target: find(#{ near: [20, 10], radius: 1 })[0] });
    }"#;
    let roles = [("ogre", 0, 10.0, 10.0), ("dummy", 1, 10.0, 12.0), ("dummy", 1, 20.0, 10.0)];
    let mut arena = arena(script, EFFECTS, &roles);
    arena.run(60);
    assert_eq!(report(&arena, 0, |unit| unit.stance), Stance::HoldFire);
    assert_eq!([1, 2].map(|role| arena.unit(role).health), [1000.0, 930.0]);
    assert_near(arena.at(0).x, 17.5, 1.0);
}

#[test]
fn a_script_hears_and_may_refuse_a_stance_or_the_use_of_an_ability() {
    let script = r#"fn on_order(given) {
        let about = [given.action, given.stance, given.ability, given.target, given.to];
        state.heard = (state.heard ?? []) + [about];
        if given.ability == "bolt" { "no bolts" }
    }"#;
    let mut arena = arena(script, MAGES, MAGE_AND_TWO);
    let [bolt, quake, rest] = ["bolt", "quake", "rest"].map(|it| arena.battle.ability(it).unwrap());
    for action in [
        Action::Stance(Stance::Defensive),
        Action::UseOn(bolt, arena.ids[1]),
        Action::UseAt(quake, vec2(25.0, 10.0)),
        Action::Use(rest),
        Action::UseAt(quake, vec2(f32::NAN, 0.0)),
    ] {
        arena.tell(0, action).run(2);
    }
    assert_eq!(
        state(&arena.battle, "heard"),
        "[[\"stance\", \"defensive\", (), (), ()], [\"use\", (), \"bolt\", 1v1, ()], \
         [\"use\", (), \"quake\", (), [25, 10]], [\"use\", (), \"rest\", (), ()]]"
    );
    assert_eq!(arena.refusals(), [Refusal::Game("no bolts".into()), Refusal::Malformed]);
    assert_eq!(arena.unit(1).health, 1000.0);
}

#[test]
fn queued_effects_upgrades_and_changes_of_type_are_saved() {
    let script = r#"
        fn on_tick() { find(#{ team: tick() % 2 })[0].hurt(#{ normal: 30, fire: 10 }); }
        fn on_hit(hit) {
            switch tick() % 5 {
                0 => hit.unit.apply_effect("plated"),
                1 => hit.unit.apply_effect("warded"),
                2 => hit.unit.change_type(if hit.kind == "ogre" { "dummy" } else { "ogre" }),
                3 => upgrade(hit.team, "plated"),
                _ => hit.unit.remove_effect("plated"),
            }
        }"#;
    let mut arena = arena(script, EFFECTS, PAIR);
    assert_saves_change_nothing(&mut arena.battle, 14);
    assert_eq!([0, 1].map(|role| report(&arena, role, |it| it.kind.to_owned())), ["dummy", "ogre"]);
}

#[test]
fn a_wrong_name_or_argument_is_an_error_that_says_what_is_wrong() {
    let types = format!("{EFFECTS}\n[units.ogre.abilities]\nroar = {{ damage = 1, cooldown = 1 }}");
    for (code, cause) in [
        ("unit.apply_effect(`plate`)", "unknown effect `plate`; did you mean `plated`?"),
        ("unit.remove_effect(`ward`)", "unknown effect `ward`; did you mean `warded`?"),
        ("unit.effect_stacks(3)", "argument 2 of `effect_stacks` must be text, not 3"),
        ("apply_effect((), `plated`)", "argument 1 of `apply_effect` must be an entity, not ()"),
        ("unit.change_type(`orge`)", "unknown unit `orge`; did you mean `ogre`?"),
        ("is_a(`orge`, `big`)", "unknown unit `orge`"),
        ("upgrade(300, `plated`)", "argument 1 of `upgrade` must be within its limits"),
        ("upgrade(0, 1)", "must be the name of an effect, or a map"),
        ("upgrade(0, `plate`)", "unknown effect `plate`"),
        ("upgrade(0, #{ effect: `plated`, only: `bug` })", "unknown unit or tag `bug`"),
        ("order(#{ team: 0, action: `use`, ability: `rear` })", "did you mean `roar`?"),
        ("order(#{ team: 0, action: `use`, only: `big`, ability: `x` })", "unknown ability `x`"),
        ("order(#{ team: 0, action: `stance` })", "`order.stance` is missing"),
        ("order(#{ team: 0, action: `hold`, target: unit })", "no meaning for this action"),
        ("order(#{ team: 0, action: `attack`, target: unit, to: [1, 1] })", "cannot go with `to`"),
        ("order(#{ team: 0, action: `attack`, target: 4 })", "must be a unit, not 4"),
    ] {
        let failure = failure_of(code, &types);
        assert!(failure.contains(cause), "{code}: {failure}");
    }
}

#[test]
fn a_script_may_use_the_names_of_built_in_functions_for_its_own() {
    let script = "
        const set_damage = 4;
        fn upgrade(tower, level) { tower + level }
        fn add_obstacle(size) { size * 2 }
        fn change_type(a, b, c) { a + b + c }
        fn on_start() {
            let apply_effect = 5;
            state.found = [upgrade(apply_effect, 1), add_obstacle(set_damage), change_type(1, 2, 3)];
        }";
    assert_eq!(state(&arena(script, "", PAIR).run(1).battle, "found"), "[6, 8, 6]");
}
