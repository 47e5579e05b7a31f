//! Scripts that change a hit before it lands.

use throng_battle::Outcome;

use crate::arena::{Arena, Role};
use crate::scripts::{PAIR, arena, assert_saves_change_nothing, failure_of, state};

/// A blow takes (40 - 8) x (1 - 0.25) = 24 health, once a second.
const DUELLISTS: &str = "
    [units.sword]
    attack = { range = 2, damage = 40, cooldown = 1 }
    [units.post]
    health = 1000
    speed = 0
    armour = 8
    resist.normal = 0.25
    flags = ['Wet']
    [flags.Wet]
    [effects.soaked]
    changes = [{ key = 'armour', add = 1 }]";
const DUEL: &[Role] = &[("sword", 0, 10.0, 10.0), ("post", 1, 12.0, 10.0)];

fn damages(arena: &Arena, role: usize) -> Vec<f32> {
    arena.hits(role).into_iter().map(|(_, damage)| damage).collect()
}

#[test]
fn the_handler_sees_the_damage_after_armour_and_sets_what_is_lost() {
    let script = r#"
        fn on_hitting(hit) {
            state.first = state.first ?? [hit, hit.unit.get("battle::Health")];
            set_damage(hit.damage / 2 + 1);
        }
        fn on_hit(hit) { state.landed = hit.damage; }"#;
    let mut arena = arena(script, DUELLISTS, DUEL);
    arena.until(|it| it.hits(1).len() == 3);
    assert_eq!((damages(&arena, 1), arena.unit(1).health), (vec![13.0; 3], 961.0));
    assert_eq!(
        state(&arena.battle, "first"),
        "[#{at: [12, 10], by: #{kind: \"sword\", team: 0, unit: 0v1}, critical: false, damage: 24, \
         kind: \"post\", team: 1, unit: 1v1, weapon: 0}, 1000]"
    );
    assert_eq!(state(&arena.battle, "landed"), "13");
    assert_eq!(arena.battle.tallies().iter().map(|it| it.damage_dealt).sum::<f64>(), 39.0);
}

#[test]
fn each_script_sees_the_damage_that_the_one_before_it_left() {
    let first = "[[scripts]]\ntext = 'fn on_hitting(hit) { set_damage(hit.damage + 6); }'";
    let second = "fn on_hitting(hit) { set_damage(hit.damage * 3); }";
    let mut arena = arena(second, &format!("{DUELLISTS}\n{first}"), DUEL);
    arena.until(|it| !it.hits(1).is_empty());
    assert_eq!(damages(&arena, 1), [90.0]);
}

#[test]
fn a_hit_can_be_made_harmless_or_deadly_but_cannot_heal() {
    for (amount, health) in [("0", Some(1000.0)), ("-50.5", Some(1000.0)), ("1e300", None)] {
        let script = format!("fn on_hitting(hit) {{ state.seen = true; set_damage({amount}); }}");
        let mut arena = arena(&script, DUELLISTS, DUEL);
        arena.run(30);
        assert_eq!(state(&arena.battle, "seen"), "true");
        assert_eq!(arena.find(arena.ids[1]).map(|unit| unit.health), health, "{amount}");
        let dealt: f64 = arena.battle.tallies().iter().map(|it| it.damage_dealt).sum();
        assert_eq!(dealt, if health.is_some() { 0.0 } else { 1000.0 });
    }
}

#[test]
fn a_handler_that_changes_nothing_leaves_a_melee_as_it_was() {
    let armies = "
        [units.grenadier]
        attack = { range = 4, cooldown = 0.7, damage = { normal = 9, radius = 2, knockback = 0.2, critical = {} } }
        [[armies]]
        unit = 'grenadier'
        team = 0
        count = 40
        area = [100, 100, 106, 112]
        goal = 'enemy'
        [[armies]]
        unit = 'spearman'
        team = 1
        count = 90
        area = [108, 100, 120, 112]
        goal = 'enemy'";
    let [plain, reviewed] = ["", "fn on_hitting(hit) { set_damage(hit.damage); }"].map(|script| {
        let (mut arena, mut units) = (arena(script, armies, &[]), Vec::new());
        arena
            .run(80)
            .battle
            .for_each_unit(|unit| units.push((unit.id, unit.position, unit.health)));
        assert!(arena.battle.deaths() > 10 && arena.battle.script_failure().is_none());
        (units, arena.events)
    });
    assert!(plain == reviewed);
}

#[test]
fn each_victim_of_a_blast_is_reviewed_on_its_own() {
    let script = "
        fn on_start() { blast([30, 10], #{ fire: 50, radius: 25 }); }
        fn on_hitting(hit) {
            state.source = [hit.by, hit.weapon];
            if hit.team == 1 { set_damage(7); }
        }";
    let mut arena = arena(script, "", PAIR);
    arena.run(2);
    assert_eq!([0, 1].map(|role| arena.hits(role)), [[(0, 50.0)], [(0, 7.0)]]);
    assert_eq!(state(&arena.battle, "source"), "[(), ()]");
}

#[test]
fn damage_that_the_handler_deals_lands_in_the_next_tick() {
    let script = "fn on_hitting(hit) { if hit.by != () { hit.by.unit.hurt(hit.damage / 4); } }";
    let mut arena = arena(script, DUELLISTS, DUEL);
    let tick = arena.until(|it| !it.hits(1).is_empty());
    assert_eq!(arena.run(3).hits(0), [(tick + 1, 6.0)]);
}

#[test]
fn the_handler_can_call_every_function_and_its_battle_can_be_saved_at_any_tick() {
    let script = r#"fn on_hitting(hit) {
        if hit.by == () { return; }
        let unit = hit.unit;
        unit.set("battle::Health", 500);
        unit.set_flag("Wet", false);
        state.read = [find(#{}), count(#{}), query("Wet"), unit.position(), unit.kind(), unit.team(),
                      unit.is_a("post"), unit.is_unit(), is_solid([1, 1]), unit.effect_stacks("soaked")];
        say("ouch");
        caption("hit");
        unit.apply_effect("soaked");
        hit.by.unit.remove_effect("soaked");
        hit.by.unit.change_type("spearman");
        hit.by.unit.hurt(1);
        blast([150, 150], #{ normal: 1, radius: 1 });
        upgrade(0, "soaked");
        deploy(#{ unit: "porter", team: 0, count: 1, area: [90, 90, 95, 95] });
        order(#{ team: 0, action: "attack", to: [12, 10] });
        remove_obstacle(state.wall);
        state.wall = add_obstacle(#{ area: [50, 50, 52, 52] });
        set_damage(30);
    }"#;
    let mut arena = arena(script, DUELLISTS, DUEL);
    assert_saves_change_nothing(&mut arena.battle, 20);
    assert_eq!(arena.unit(1).health, 470.0);
}

#[test]
fn a_bad_amount_or_a_call_at_another_time_is_an_error_and_hits_still_land() {
    assert_eq!(
        failure_of("set_damage(1)", ""),
        "`set_damage` can be used only within `on_hitting`"
    );
    for (script, cause) in [
        ("fn on_hitting(hit) {} fn on_hit(hit) { set_damage(1); }", "only within `on_hitting`"),
        ("fn on_hitting(hit) { set_damage(0.0 / 0.0); }", "NaN is not a finite number"),
        ("fn on_hitting(hit) { set_damage(\"all\"); }", "must be a number"),
        ("fn on_hitting(hit) { loop {} }", "steps in a turn"),
    ] {
        let mut arena = arena(script, &format!("script_steps = 1000\n{DUELLISTS}"), DUEL);
        arena.until(|it| it.battle.outcome() == Some(Outcome::ScriptFailed));
        let error = arena.battle.script_failure().unwrap();
        assert!(error.cause().contains(cause), "{error}");
        assert_eq!(damages(&arena, 1), [24.0]);
    }
}
