//! Chases: catching one that flees, the leash, stances, and enemies that cannot be reached.

use throng_battle::Activity;
use throng_battle::orders::{Action, Selection, UnitOrder};
use throng_battle::rules::{Formation, Stance};
use throng_math::{max, vec2};

use crate::arena::{Arena, CENTRE, assert_near, ranks, role, toward};
use crate::movement::go;

const AGGRESSIVE: Action = Action::Stance(Stance::Aggressive);
const DEFENSIVE: Action = Action::Stance(Stance::Defensive);
const HOLD_FIRE: Action = Action::Stance(Stance::HoldFire);

/// The hits in 30 s on a quarry that flees from 3 m beyond the hunter's range. Each attack takes 2 s in all.
fn hits_on_quarry(hunter: &str, (range, weapon): (f32, &str), speed: f32, degrees: f32) -> usize {
    let text = format!(
        "projectiles.arrow.speed = 40\n[units.quarry]\nhealth = 1e6\nspeed = {speed}\n[units.hunter]\n{hunter}
        attack = {{ range = {range}, damage = 1, aim = 0.4, wind_up = 0.6, cooldown = 1, {weapon} }}"
    );
    let (way, middle) = (toward(degrees), vec2(200.0, 200.0));
    let start = middle - way * 150.0;
    let roles = [role("hunter", 0, start - way * (range + 3.8)), role("quarry", 1, start)];
    let mut arena = Arena::on("size = [100, 100]\ncell = 4", &text, &roles);
    arena.face(0, way).tell(1, go(middle + way * 190.0));
    arena.tell(0, Action::Attack(arena.ids[1])).run(300).hits(1).len()
}

#[test]
fn a_faster_unit_hits_one_that_flees_at_its_full_rate() {
    for weapon in [(1.0, "leeway = 1"), (0.5, "leeway = 0"), (25.0, "projectile = 'arrow'")] {
        for (speed, flight, degrees) in [(6.0, 3.0, 0.0), (2.0, 1.0, 130.0), (12.0, 9.0, 250.0)] {
            let hits = hits_on_quarry(&format!("speed = {speed}"), weapon, flight, degrees);
            let first = 3.0 / (speed - flight) + 1.0;
            assert_near(hits as f32, (30.0 - first) / 2.0, 1.5);
        }
    }
}

#[test]
fn a_unit_that_is_slow_to_gain_speed_and_has_no_leeway_still_hits_one_that_flees() {
    for weapon in
        [(1.0, "leeway = 1"), (1.0, "leeway = 0"), (20.0, "leeway = 0, projectile = 'arrow'")]
    {
        for (acceleration, braking, degrees) in
            [(1.5, 3.0, 20.0), (1.0, 40.0, 160.0), (4.0, 2.0, 280.0)]
        {
            let hunter = format!("speed = 7\nacceleration = {acceleration}\nbraking = {braking}");
            let hits = hits_on_quarry(&hunter, weapon, 3.0, degrees);
            // It gains 3 m on the quarry within 7 s. After that, at least two attacks in three must land.
            assert!(hits >= 8, "{hits} hits with {weapon:?}, {acceleration}, {braking}");
        }
    }
}

#[test]
fn a_slower_unit_never_hits_one_that_flees() {
    assert_eq!(hits_on_quarry("speed = 2.9", (1.0, "leeway = 1"), 3.0, 0.0), 0);
}

#[test]
fn a_unit_chases_only_an_enemy_that_it_can_reach_within_its_leash() {
    let text =
        "[units.hound]\nsight = 50\nleash = 24\nattack = { range = 2, damage = 1, cooldown = 1 }";
    for (stance, leash) in [(AGGRESSIVE, 24.0), (DEFENSIVE, 6.0)] {
        for (excess, degrees) in [(-0.2, 70.0), (0.2, 70.0), (-0.2, 190.0), (0.2, 315.0)] {
            let there = CENTRE + toward(degrees) * (leash + 2.8 + excess);
            let mut arena = Arena::new(text, &[role("hound", 0, CENTRE), role("dummy", 1, there)]);
            arena.tell(0, Action::Stop).tell(0, stance).run(100);
            assert_eq!(arena.hits(1).is_empty(), excess > 0.0, "{stance:?}, {excess}");
            assert_eq!(arena.at(0) == CENTRE, excess > 0.0);
        }
    }
}

/// A hound, and a hare of the same speed that runs from 5 m ahead of it.
fn coursing(keys: &str, speed: f32, degrees: f32) -> Arena {
    let text = format!(
        "[units.hare]\nspeed = {speed}\n[units.hound]\nspeed = {speed}\n{keys}
        attack = {{ range = 1, damage = 1, cooldown = 1 }}"
    );
    let way = toward(degrees);
    let mut arena =
        Arena::new(&text, &[role("hound", 0, CENTRE), role("hare", 1, CENTRE + way * 5.0)]);
    arena.tell(1, go(CENTRE + way * 95.0));
    arena
}

#[test]
fn a_chase_ends_at_the_leash_and_the_unit_walks_back_to_its_post() {
    for (keys, stance, leash, speed, degrees) in [
        ("", AGGRESSIVE, 30.0, 3.0, 0.0),
        ("sight = 25", AGGRESSIVE, 45.0, 8.0, 110.0),
        ("leash = 12", AGGRESSIVE, 12.0, 1.5, 200.0),
        ("leash = 60", DEFENSIVE, 15.0, 5.0, 300.0),
    ] {
        let mut arena = coursing(keys, speed, degrees);
        arena.tell(0, Action::Stop).tell(0, stance);
        let farthest = (0..300).map(|_| arena.run(1).at(0).distance(CENTRE)).fold(0.0, max);
        // It stops when the hare is out of its reach of 1.8 m from the end of the leash, and then brakes.
        assert_near(farthest, leash + 1.8 - 5.0 + speed * speed / 80.0, 0.1 * speed + 0.1);
        assert_near(arena.at(0).distance(CENTRE), 0.0, 0.1);
        assert_eq!(arena.unit(0).activity, Activity::IDLE);
    }
}

#[test]
fn a_seek_and_an_ordered_attack_have_no_leash() {
    for is_ordered in [false, true] {
        let mut arena = coursing("leash = 5", 12.0, 45.0);
        let action = if is_ordered { Action::Attack(arena.ids[1]) } else { Action::Seek };
        arena.tell(0, DEFENSIVE).tell(0, action).until(|it| !it.hits(1).is_empty());
        assert!(arena.at(0).distance(CENTRE) > 85.0);
    }
}

#[test]
fn bait_draws_a_march_no_farther_than_the_leash_from_its_way() {
    for (count, speed, leash, side) in [(12, 3.0, 30.0, 1.0), (40, 6.0, 15.0, -1.0)] {
        let text = format!(
            "[units.scout]\nhealth = 1e6\nspeed = {speed}\n[units.pike]\nextends = 'spearman'\nspeed = {speed}\nleash = {leash}"
        );
        let goal = vec2(120.0, 100.0);
        let mut roles = vec![("scout", 1, 40.0, 100.0 + 7.0 * side)];
        roles.extend(ranks(("pike", 0, vec2(20.0, 100.0)), toward(180.0), [4, count], 1.0));
        let mut arena = Arena::new(&text, &roles);
        arena.tell_team(0, Action::AttackMove(goal, Formation::Loose));
        arena.until(|it| (1..=count).any(|role| it.target(role).is_some()));
        arena.tell(0, go(vec2(40.0, 100.0 + 95.0 * side)));
        let mut farthest = 0.0;
        for _ in 0..70 {
            arena.run(10).battle.for_each_unit(|unit| {
                if unit.kind == "pike" {
                    farthest = max(farthest, (unit.position.y - 100.0).abs());
                }
            });
        }
        assert!((0.3 * leash..leash + 3.0).contains(&farthest), "{farthest} of {leash}");
        assert!((1..=count).all(|role| arena.at(role).distance(goal) < 6.0));
    }
}

#[test]
fn a_unit_that_holds_its_fire_attacks_only_the_target_of_an_order() {
    let roles =
        [role("spearman", 0, CENTRE), ("dummy", 1, 101.5, 100.0), ("porter", 1, 100.0, 120.0)];
    let mut arena = Arena::new("", &roles);
    arena.tell(0, HOLD_FIRE).tell(0, Action::Stop).run(30);
    assert_eq!((arena.unit(0).stance, arena.attacks(0)), (Stance::HoldFire, vec![]));
    arena.tell(0, Action::Attack(arena.ids[2])).until(|it| it.is_dead(2));
    assert_eq!(arena.put(1, arena.at(0) + vec2(1.5, 0.0)).run(30).hits(1), []);
    let tick = arena.tick();
    assert_eq!(arena.tell(0, AGGRESSIVE).run(1).hits(1), [(tick, 12.0)]);
}

#[test]
fn a_new_stance_ends_a_fight_and_keeps_the_orders() {
    let (roles, goal) =
        ([role("spearman", 0, CENTRE), ("dummy", 1, 105.0, 101.0)], vec2(130.0, 100.0));
    let mut arena = Arena::new("", &roles);
    arena.tell(0, Action::AttackMove(goal, Formation::Loose)).until(|it| it.hits(1).len() == 2);
    arena.tell(0, HOLD_FIRE).run(120);
    assert_eq!(arena.hits(1).len(), 2);
    assert_near(arena.at(0).distance(goal), 0.0, 0.5);
}

#[test]
fn an_army_takes_its_own_stance_before_that_of_its_type() {
    let army = |x: u32, keys: &str| {
        format!("[[armies]]\nunit = 'monk'\nteam = 0\ncount = 1\narea = [{x}, 9, {x}, 9]\n{keys}\n")
    };
    let text =
        ["units.monk.stance = 'hold-fire'\n", &army(9, ""), &army(19, "stance = 'defensive'")];
    let arena = Arena::new(&text.concat(), &[]);
    assert_eq!([0, 1].map(|role| arena.unit(role).stance), [Stance::HoldFire, Stance::Defensive]);
}

/// Spearmen, from role 2 on, are told to attack role 0 in a closed keep, and then to go back. Role 1 is a raider.
fn siege_of_keep(count: usize, degrees: f32) -> Arena {
    let text =
        "obstacles = [{ area = [94, 94, 106, 106] }, { area = [97, 97, 103, 103], cost = 1 }]
        [units.raider]\nhealth = 24\nattack = { range = 1, damage = 1, cooldown = 1 }";
    let start = CENTRE + toward(degrees) * 24.0;
    let mut roles = vec![role("dummy", 1, CENTRE), ("raider", 1, 5.0, 5.0)];
    roles.extend(ranks(("spearman", 0, start), toward(degrees), [5, count], 1.0));
    let mut arena = Arena::new(text, &roles);
    arena.tell_team(0, Action::Attack(arena.ids[0]));
    arena.give(0, UnitOrder::new(Selection::all(), go(start)).queued());
    arena
}

#[test]
fn an_attack_on_an_enemy_that_cannot_be_reached_ends_after_about_ten_seconds() {
    for (count, degrees) in [(1, 0.0), (10, 120.0), (30, 225.0)] {
        let mut arena = siege_of_keep(count, degrees);
        let mut place = arena.at(2);
        while arena.run(10).at(2).distance(place) > 0.5 {
            place = arena.at(2);
        }
        let arrival = arena.tick() - 10;
        assert!(place.distance(CENTRE) < 11.0, "{place}");
        let departure = arena.until(|it| it.at(2).distance(place) > 5.0);
        // Those 5 m take 2 s, or more behind a crowd.
        assert!((90..160).contains(&(departure - arrival)), "{count}: {arrival} to {departure}");
    }
}

#[test]
fn units_that_cannot_reach_their_target_defend_themselves() {
    for (count, degrees) in [(1, 90.0), (5, 200.0)] {
        let mut arena = siege_of_keep(count, degrees);
        let behind = arena.run(85).at(2) + toward(degrees) * 1.5;
        // Two blows kill the raider. The first follows a search, and the second a cooldown.
        assert!(arena.put(1, behind).run(8 + 12 + 1).is_dead(1), "{count}");
    }
}

#[test]
fn a_unit_has_its_post_where_an_ordered_attack_has_ended() {
    let roles = [role("spearman", 0, CENTRE), ("porter", 1, 140.0, 100.0), ("porter", 1, 9.0, 9.0)];
    let mut arena = Arena::new("", &roles);
    arena.tell(0, Action::Attack(arena.ids[1])).until(|it| it.is_dead(1));
    let post = arena.at(0);
    assert_eq!(arena.run(50).at(0), post);
    arena.put(2, post + vec2(0.0, 9.0)).until(|it| it.is_dead(2));
    assert_near(arena.run(40).at(0).distance(post), 0.0, 0.1);
}
