//! Effects: changes to numbers, stacks, healing and stuns.

use throng_battle::orders::Action;
use throng_battle::{ActiveEffects, Activity, Effects};
use throng_math::{Vec2, vec2};

use crate::arena::{Arena, CENTRE, assert_near, role};
use crate::movement::go;

/// A soldier that deals 10 in each tick, and a post in its range.
fn drill(effects: &str) -> Arena {
    let text = format!(
        "{effects}\n[units.post]\nhealth = 1e5\n[units.soldier]\nacceleration = 1e6\nbraking = 1e6
        attack = {{ range = 10, damage = 10, cooldown = 0.1 }}"
    );
    Arena::new(&text, &[role("soldier", 0, CENTRE), ("post", 1, 108.0, 100.0)])
}

fn effect(name: &str, keys: &str, changes: &str) -> String {
    format!("[effects.{name}]\n{keys}\nchanges = [{changes}]\n")
}

impl Arena {
    pub fn stacks(&self, role: usize, effect: &str) -> u16 {
        let active = self.battle.runner().world().get::<ActiveEffects>(self.ids[role]).unwrap();
        active.stacks(self.battle.effect(effect).unwrap())
    }

    /// The damage to role 1 in each of the next ticks.
    fn damage_by_tick(&mut self, ticks: usize) -> Vec<f32> {
        (0..ticks).map(|_| -self.lost(1) + self.run(1).lost(1)).collect()
    }
}

#[test]
fn a_timed_effect_counts_for_its_seconds_and_a_lasting_one_until_it_is_removed() {
    let double = "{ key = 'attack.damage', factor = 2 }";
    let mut arena = drill(&(effect("fury", "seconds = 0.3", double) + &effect("oath", "", double)));
    assert_eq!(arena.run(3).affect(0, "fury").damage_by_tick(5), [20.0, 20.0, 20.0, 10.0, 10.0]);
    assert_eq!(arena.affect(0, "oath").damage_by_tick(600), [20.0; 600]);
    let oath = arena.battle.effect("oath").unwrap();
    arena.battle.runner().world().resource_mut::<Effects>().remove(arena.ids[0], oath);
    assert_eq!(arena.damage_by_tick(2), [10.0; 2]);
}

#[test]
fn all_that_is_added_comes_before_all_the_factors_in_any_order() {
    let text = effect("a", "", "{ key = 'attack.damage', factor = 3 }")
        + &effect("b", "", "{ key = 'attack.damage', add = 4, factor = 0.5 }")
        + &effect("c", "", "{ key = 'attack.damage', add = -2 }");
    for order in [["a", "b", "c"], ["c", "a", "b"]] {
        let mut arena = drill(&text);
        order.into_iter().for_each(|name| _ = arena.affect(0, name).run(1));
        assert_eq!(arena.damage_by_tick(1), [(10.0 + 4.0 - 2.0) * 3.0 * 0.5]);
    }
}

#[test]
fn an_effect_stacks_to_its_limit_and_each_new_time_starts_its_seconds_again() {
    let change = "{ key = 'attack.damage', add = 2, factor = 2 }";
    let mut arena = drill(&effect("rage", "seconds = 0.4\nstacks = 3", change));
    for expected in [12.0 * 2.0, 14.0 * 4.0, 16.0 * 8.0, 16.0 * 8.0] {
        assert_eq!(arena.affect(0, "rage").damage_by_tick(3), [expected; 3]);
    }
    assert_eq!(arena.damage_by_tick(2), [128.0, 10.0]);
}

#[test]
fn an_effect_can_change_any_number_of_the_attacker_or_the_victim() {
    for (role, change, in_a_second) in [
        (0, "key = 'attack.cooldown', factor = 2.5", 40.0),
        (0, "key = 'attack.damage.fire', add = 3", 130.0),
        (0, "key = 'attack.wind_up', add = 0.1", 50.0),
        (1, "key = 'armour', add = 4", 60.0),
        (1, "key = 'resist.normal', add = 0.25", 75.0),
        // A resistance goes no lower than -10.
        (1, "key = 'resist.normal', add = -50", 1100.0),
    ] {
        let mut arena = drill(&effect("charm", "", &format!("{{ {change} }}")));
        assert_eq!(arena.affect(role, "charm").run(10).lost(1), in_a_second, "{change}");
    }
}

#[test]
fn a_change_of_speed_counts_at_once_and_stays_within_its_limits() {
    for (change, speed) in
        [("add = 1, factor = 1.5", 6.0), ("add = -9", 0.0), ("factor = 1000", 100.0)]
    {
        let mut arena =
            drill(&effect("pace", "seconds = 0.3", &format!("{{ key = 'speed', {change} }}")));
        arena.tell(0, go(vec2(100.0, 199.0))).run(10).affect(0, "pace");
        for expected in [speed, speed, speed, 3.0] {
            assert_near(arena.run(1).unit(0).velocity.length(), expected, 1e-3);
        }
    }
}

#[test]
fn a_unit_shoots_farther_only_while_its_range_is_longer() {
    let mut arena = drill(&effect("scope", "seconds = 3", "{ key = 'attack.range', add = 20 }"));
    assert_eq!(arena.put(1, vec2(125.0, 100.0)).run(20).hits(1), []);
    let hits = arena.affect(0, "scope").run(80).hits(1);
    assert!((20..28).contains(&hits[0].0));
    assert_eq!(hits.last().unwrap().0, 49);
}

#[test]
fn a_unit_keeps_its_share_of_health_when_its_full_health_changes() {
    let mut arena = drill(&effect("growth", "seconds = 1", "{ key = 'health', factor = 3 }"));
    let healths = |arena: &Arena| [arena.unit(0).health, arena.unit(0).full_health];
    arena.strike(0, Vec2::X, "normal = 50").run(1).affect(0, "growth").run(1);
    assert_eq!(healths(&arena), [150.0, 300.0]);
    assert_eq!(healths(arena.strike(0, Vec2::X, "percent = 25").run(9)), [75.0, 300.0]);
    assert_eq!(healths(arena.run(1)), [25.0, 100.0]);
}

#[test]
fn healing_and_regeneration_stop_at_full_health() {
    let text = "effects.cure.heal = 30\n".to_owned()
        + &effect("mend", "seconds = 2", "{ key = 'regeneration', add = 5 }");
    let mut arena = drill(&text);
    assert_near(
        arena.strike(0, Vec2::X, "normal = 80").run(1).affect(0, "mend").run(40).lost(0),
        70.0,
        1e-3,
    );
    assert_near(arena.affect(0, "cure").affect(0, "cure").run(5).lost(0), 10.0, 1e-3);
    assert_eq!(arena.affect(0, "cure").affect(0, "mend").run(5).lost(0), 0.0);
}

#[test]
fn a_stunned_unit_neither_fights_nor_moves_and_then_goes_on() {
    let daze = "effects.daze = { stun = true, seconds = 2 }";
    let mut fighter = drill(daze);
    assert_eq!(fighter.run(5).affect(0, "daze").damage_by_tick(20), [0.0; 20]);
    assert_eq!(fighter.unit(0).activity, Activity::STUNNED);
    assert_eq!(fighter.damage_by_tick(3), [10.0; 3]);

    let mut walker = drill(daze);
    let before = walker.tell(0, go(vec2(100.0, 190.0))).run(10).affect(0, "daze").at(0);
    assert_eq!(walker.run(20).at(0), before);
    assert_near(walker.run(10).at(0).distance(before), 3.0, 0.01);
}

#[test]
fn a_ninth_effect_replaces_the_one_that_would_end_first() {
    let seconds = [9, 8, 7, 3, 6, 5, 10, 11, 4];
    let text = (0..9).map(|at| {
        let change = format!("{{ key = 'attack.damage', add = {} }}", 1 << at);
        effect(&format!("e{at}"), &format!("seconds = {}", seconds[at]), &change)
    });
    let mut arena = drill(&String::from_iter(text));
    (0..8).for_each(|at| _ = arena.affect(0, &format!("e{at}")));
    assert_eq!(arena.damage_by_tick(1), [10.0 + 255.0]);
    assert_eq!(arena.affect(0, "e8").damage_by_tick(1), [10.0 + 511.0 - 8.0]);
    assert_eq!([arena.stacks(0, "e3"), arena.stacks(0, "e8")], [0, 1]);
}

#[test]
fn the_effects_of_a_weapon_count_from_the_tick_after_its_hit() {
    for delivery in ["", ", projectile = 'dart'"] {
        let text = format!(
            "projectiles.dart = {{ flight = 'curved', speed = 500 }}
            effects.acid = {{ stacks = 2, seconds = 5, changes = [{{ key = 'armour', add = -3 }}] }}
            [units.knight]\narmour = 8
            [units.spitter]\nattack = {{ range = 9, damage = 10, cooldown = 0.1, effects = ['acid']{delivery} }}"
        );
        let mut arena =
            Arena::new(&text, &[role("spitter", 0, CENTRE), ("knight", 1, 95.0, 100.0)]);
        assert_eq!(arena.damage_by_tick(4), [2.0, 5.0, 8.0, 8.0]);
    }
}

#[test]
fn a_shot_in_the_air_keeps_the_damage_that_its_shooter_had() {
    let text = "projectiles.dart = { flight = 'curved', speed = 10, damage = 7 }
        effects.fury = { seconds = 0.2, changes = [{ key = 'attack.damage', factor = 3 }] }
        [units.archer]\nattack = { range = 30, cooldown = 1, projectile = 'dart' }";
    let mut arena = Arena::new(text, &[role("archer", 0, CENTRE), ("dummy", 1, 120.0, 100.0)]);
    assert_eq!(arena.affect(0, "fury").run(35).hits(1), [(19, 21.0), (29, 7.0)]);
}

#[test]
fn a_unit_stops_attacking_an_enemy_that_becomes_immune() {
    let mut arena = drill(&effect("ward", "seconds = 3", "{ key = 'resist.normal', add = 1 }"));
    arena.tell(0, Action::Stop).run(5).affect(1, "ward").run(30);
    assert_eq!((arena.attacks(0).len(), arena.target(0)), (5, None));
    assert!(arena.run(8).attacks(0).len() > 5);
}
