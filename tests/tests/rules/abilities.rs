//! Abilities: their cost and cooldown, their targets, and their use by order and on their own.

use throng_battle::orders::{Action, Refusal};
use throng_battle::rules::Stance;
use throng_battle::{AbilityId, Activity, Caster, Event};
use throng_math::{Vec2, vec2};

use crate::arena::{Arena, CENTRE, Role, assert_near, role, toward};
use crate::movement::go;

const EFFECTS: &str = "effects.cure.heal = 10
    effects.mark = { seconds = 30, changes = [{ key = 'armour', add = 1 }] }
    projectiles.bolt = { flight = 'curved', speed = 10 }";

/// Role 0 is a mage at the centre. Its ability is `spell`.
fn mage(spell: &str, more: &str, others: &[Role]) -> (Arena, AbilityId) {
    let text = format!("{EFFECTS}\n[units.mage]\nabilities.spell = {{ {spell} }}\n{more}");
    let arena = Arena::new(&text, &[&[role("mage", 0, CENTRE)], others].concat());
    let id = arena.battle.ability("spell").unwrap();
    (arena, id)
}

/// The tick of each use, and the role that it was on.
fn uses(arena: &Arena) -> Vec<(u64, Option<usize>)> {
    let used = |(tick, event): &(u64, Event)| match *event {
        Event::Used { target, .. } => {
            Some((*tick, arena.ids.iter().position(|&id| Some(id) == target)))
        }
        _ => None,
    };
    arena.events.iter().filter_map(used).collect()
}

fn targets(arena: &Arena) -> Vec<usize> {
    uses(arena).into_iter().filter_map(|(_, role)| role).collect()
}

fn marked(arena: &Arena) -> Vec<usize> {
    (0..arena.ids.len()).filter(|&role| arena.stacks(role, "mark") > 0).collect()
}

#[test]
fn an_order_is_refused_until_the_cooldown_is_over_and_the_cost_can_be_paid() {
    let energy = "energy = { most = 100, start = 0.7, regeneration = 5 }";
    let (mut arena, spell) =
        mage("damage = 9, cost = 30, cooldown = 1", energy, &[("dummy", 1, 105.0, 100.0)]);
    for _ in 0..110 {
        arena.tell(0, Action::UseOn(spell, arena.ids[1])).run(1);
    }
    // The third use needs 20 more than the 70 of the start, which takes 4 s. The fourth needs 6 s more.
    assert_eq!(arena.hits(1), [0, 10, 40, 100].map(|tick| (tick, 9.0)));
    assert_eq!(arena.refusals(), vec![Refusal::NotReady; 106]);
    let energy =
        |arena: &Arena| arena.battle.runner().world().get::<Caster>(arena.ids[0]).unwrap().energy();
    assert_eq!(energy(&arena), 70.0 + 11.0 * 5.0 - 4.0 * 30.0);
    assert_eq!(energy(arena.run(300)), 100.0);
}

#[test]
fn an_order_is_refused_for_a_target_that_the_ability_cannot_have() {
    let others = [
        ("dummy", 0, 103.0, 100.0),
        ("dummy", 1, 97.0, 100.0),
        ("porter", 1, 100.0, 103.0),
        ("dummy", 1, 9.0, 9.0),
    ];
    let (yes, no) = (true, false);
    // On nothing, on a point, on an ally, on an enemy, on one of another type, and on one in fog.
    for (target, expected) in [
        ("self", [yes, no, no, no, no, no]),
        ("ally", [no, no, yes, no, no, no]),
        ("enemy", [no, no, no, yes, no, no]),
        ("point", [no, yes, no, yes, no, no]),
    ] {
        let keys = format!(
            "target = '{target}', only = ['dummy'], effects = ['mark'], radius = 1, cooldown = 0"
        );
        let (mut arena, spell) = mage(&keys, "[fog]", &others);
        let mut actions = vec![Action::Use(spell), Action::UseAt(spell, CENTRE)];
        actions.extend(arena.ids[1..].iter().map(|&id| Action::UseOn(spell, id)));
        for (action, is_allowed) in actions.into_iter().zip(expected) {
            arena.events.clear();
            arena.tell(0, action).run(1);
            let refusals = if is_allowed { vec![] } else { vec![Refusal::NoTarget] };
            assert_eq!(
                (arena.refusals(), uses(&arena).len()),
                (refusals, is_allowed.into()),
                "{target}: {action:?}"
            );
        }
    }
}

#[test]
fn an_order_is_refused_for_a_point_at_nan_or_units_that_lack_the_ability() {
    let keys = "target = 'point', damage = { normal = 1, radius = 1 }, cooldown = 1";
    let (mut arena, spell) = mage(keys, "", &[("dummy", 0, 103.0, 100.0)]);
    arena.tell(0, Action::UseAt(spell, Vec2::NAN)).tell(1, Action::UseAt(spell, CENTRE)).run(1);
    assert_eq!(
        (arena.refusals(), uses(&arena)),
        (vec![Refusal::Malformed, Refusal::NotReady], vec![])
    );
}

#[test]
fn effects_go_to_the_target_and_to_those_of_its_side_within_the_radius() {
    let others = [
        ("dummy", 0, 103.0, 100.0),
        ("porter", 0, 106.0, 100.0),
        ("dummy", 1, 100.0, 103.0),
        ("porter", 1, 100.0, 107.3),
        ("dummy", 1, 95.5, 103.0),
    ];
    type Order = fn(AbilityId, &Arena) -> Action;
    let cases: [(&str, Order, &[usize]); 6] = [
        ("target = 'self'", |spell, _| Action::Use(spell), &[0, 1]),
        ("target = 'self', only = ['dummy']", |spell, _| Action::Use(spell), &[1]),
        ("target = 'ally'", |spell, it| Action::UseOn(spell, it.ids[2]), &[1, 2]),
        ("target = 'enemy'", |spell, it| Action::UseOn(spell, it.ids[3]), &[3, 4]),
        ("target = 'enemy', only = ['dummy']", |spell, it| Action::UseOn(spell, it.ids[3]), &[3]),
        ("target = 'point'", |spell, _| Action::UseAt(spell, vec2(98.0, 101.0)), &[3, 5]),
    ];
    for (keys, order, expected) in cases {
        let (mut arena, spell) =
            mage(&format!("{keys}, effects = ['mark'], radius = 4, cooldown = 9"), "", &others);
        arena.tell(0, order(spell, &arena)).run(2);
        assert_eq!(marked(&arena), expected, "{keys}");
    }
}

#[test]
fn an_ability_on_a_point_deals_its_blast_and_spawns_there() {
    let keys = "target = 'point', cooldown = 9, spawn = [{ unit = 'porter' }], \
        damage = { normal = 40, radius = 4, falloff = 'linear' }";
    let (mut arena, spell) = mage(keys, "", &[("dummy", 1, 100.0, 110.4)]);
    let point = vec2(100.0, 108.0);
    // The blast is on the ground, and the lowest ball of the dummy's body has its centre 0.4 m up.
    let gap = vec2(2.4, 0.4).length() - 0.4;
    assert_near(
        arena.tell(0, Action::UseAt(spell, point)).run(2).lost(1),
        40.0 * (1.0 - gap / 4.0),
        1e-3,
    );
    let mut porters = Vec::new();
    arena.battle.for_each_unit(|it| {
        porters.extend((it.kind == "porter").then_some((it.team.0, it.position)))
    });
    assert_eq!(porters, [(0, point)]);
}

#[test]
fn a_projectile_carries_the_damage_and_the_effects_of_an_ability() {
    for (keys, damage) in [("damage = 9, ", 9.0), ("", 0.0)] {
        let keys = format!("{keys}projectile = 'bolt', effects = ['mark'], cooldown = 9");
        let (mut arena, spell) = mage(&keys, "", &[("dummy", 1, 92.0, 100.0)]);
        assert_eq!(marked(arena.tell(0, Action::UseOn(spell, arena.ids[1])).run(8)), []);
        assert_eq!((marked(arena.run(1)), arena.hits(1)), (vec![1], vec![(7, damage)]));
    }
}

#[test]
fn a_unit_out_of_range_drops_its_orders_walks_there_and_stops() {
    for (degrees, distance, range) in [(20.0, 40.0, 10.0), (170.0, 25.0, 0.5), (260.0, 70.0, 30.0)]
    {
        let there = CENTRE + toward(degrees) * distance;
        let keys = format!("damage = 9, range = {range}, cooldown = 9");
        let (mut arena, spell) = mage(&keys, "", &[role("dummy", 1, there)]);
        arena.tell(0, go(vec2(9.0, 9.0)));
        arena.tell(0, Action::UseOn(spell, arena.ids[1]));
        let tick = arena.until(|it| !it.hits(1).is_empty());
        assert_near(0.1 * tick as f32, (distance - range - 0.8) / 3.0 + 0.2, 0.3);
        assert_near(arena.run(100).at(0).distance(there), range + 0.8 - 0.25, 0.3);
        assert_eq!((arena.unit(0).activity, uses(&arena).len()), (Activity::IDLE, 1));
    }
}

#[test]
fn a_walk_to_use_an_ability_follows_its_target_round_a_wall() {
    let wall = "[[obstacles]]\narea = [110, 90, 111, 110]\n[units.snail]\nspeed = 1";
    let (mut arena, spell) =
        mage("damage = 9, range = 3, cooldown = 9", wall, &[("snail", 1, 125.0, 100.0)]);
    arena.tell(1, go(vec2(125.0, 190.0)));
    arena.tell(0, Action::UseOn(spell, arena.ids[1]));
    // It walks 15 m to the wall's end, and then under 25 m.
    assert!(arena.until(|it| !it.hits(1).is_empty()) < 140);
}

#[test]
fn a_walk_to_use_an_ability_ends_with_a_new_order_or_the_death_of_its_target() {
    for is_killed in [false, true] {
        let (mut arena, spell) =
            mage("damage = 9, cooldown = 9", "", &[("dummy", 1, 140.0, 100.0)]);
        arena.tell(0, Action::UseOn(spell, arena.ids[1])).run(20);
        match is_killed {
            true => arena.strike(1, Vec2::X, "percent = 100"),
            false => arena.tell(0, Action::Hold),
        };
        assert_near(arena.run(150).at(0).x, 106.0, 0.7);
        assert_eq!(uses(&arena), []);
    }
}

#[test]
fn an_automatic_attack_goes_to_the_nearest_enemy_in_view_unless_fire_is_held() {
    let others = [("dummy", 1, 104.0, 100.0), ("dummy", 1, 100.0, 93.0), ("dummy", 1, 91.0, 100.0)];
    let wall = "[[obstacles]]\narea = [102, 98, 103, 102]";
    for (more, expected) in [("", 1), (wall, 2)] {
        let (mut arena, _) = mage("damage = 9, cooldown = 2, automatic = true", more, &others);
        let first = arena.until(|it| !uses(it).is_empty());
        arena.run(40).tell(0, Action::Stance(Stance::HoldFire)).run(60);
        assert!(first < 8);
        assert_eq!(uses(&arena), [0, 20, 40].map(|ticks| (first + ticks, Some(expected))));
    }
    assert_eq!(uses(mage("damage = 9, cooldown = 2", "", &others).0.run(40)), []);
}

#[test]
fn an_automatic_curse_goes_to_each_enemy_in_range_once() {
    let others = [("dummy", 1, 108.0, 100.0), ("dummy", 1, 100.0, 96.0), ("dummy", 1, 89.0, 100.0)];
    let (mut arena, _) = mage("effects = ['mark'], cooldown = 1, automatic = true", "", &others);
    assert_eq!(targets(arena.run(80)), [2, 1]);
}

#[test]
fn an_automatic_cure_goes_to_the_ally_with_the_least_share_of_health() {
    let others =
        [("dummy", 0, 103.0, 100.0), ("porter", 0, 100.0, 108.0), ("porter", 1, 98.0, 100.0)];
    let keys = "target = 'ally', effects = ['cure'], cooldown = 1, automatic = true";
    let (mut arena, _) = mage(keys, "", &others);
    assert_eq!(uses(arena.run(20)), []);
    for (role, damage) in [(1, 30), (2, 12), (3, 90)] {
        arena.strike(role, Vec2::X, &format!("normal = {damage}"));
    }
    // The porter lacks 12%, and then 2%. The dummy lacks 3%, 2% and 1%; the nearer wins a tie.
    assert_eq!(targets(arena.run(100)), [2, 1, 1, 2, 1]);
}

#[test]
fn an_automatic_blessing_waits_for_a_fight() {
    for (target, expected) in [("self", vec![0]), ("ally", vec![0, 1])] {
        let keys =
            format!("target = '{target}', effects = ['mark'], cooldown = 1, automatic = true");
        let others =
            [("spearman", 0, 103.0, 100.0), ("porter", 0, 98.0, 100.0), ("dummy", 1, 9.0, 9.0)];
        let (mut arena, _) =
            mage(&keys, "attack = { range = 9, damage = 1, cooldown = 1 }", &others);
        assert_eq!(uses(arena.run(30)), []);
        assert_eq!(targets(arena.put(3, vec2(104.5, 100.0)).run(60)), expected);
    }
}

#[test]
fn a_stunned_unit_uses_no_ability() {
    let more = "[effects.daze]\nstun = true\nseconds = 3";
    let (mut arena, _) =
        mage("damage = 9, cooldown = 9, automatic = true", more, &[("dummy", 1, 104.0, 100.0)]);
    assert!((30..38).contains(&arena.affect(0, "daze").until(|it| !uses(it).is_empty())));
}

#[test]
fn a_scenario_can_order_an_ability_and_a_stance() {
    let orders = "[[orders]]\ntick = 3\nteam = 0\naction = 'use'\nability = 'spell'\nto = [90, 100]
        [[orders]]\ntick = 4\nteam = 0\naction = 'stance'\nstance = 'defensive'";
    let others = [("dummy", 1, 103.0, 100.0), ("dummy", 1, 93.0, 100.0)];
    let (mut arena, _) = mage("damage = 9, cooldown = 9", orders, &others);
    assert_eq!((uses(arena.run(9)), arena.unit(0).stance), (vec![(3, Some(2))], Stance::Defensive));
}
