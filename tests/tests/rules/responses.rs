//! What units do when they are shot at by an enemy that they will not find.

use throng_battle::Activity;
use throng_battle::orders::Action;
use throng_battle::rules::{Formation, Stance};
use throng_math::{Vec2, max, vec2};

use crate::arena::{Arena, CENTRE, Role, assert_near, ranks, role, toward};
use crate::movement::go;

/// One blow of a guard kills a sniper. A guard sees 10 m.
const TYPES: &str = "
    [projectiles.arrow]
    speed = 40
    [units.sniper]
    health = 10
    attack = { range = 45, damage = 1, projectile = 'arrow', cooldown = 2 }
    [units.guard]
    health = 1000
    attack = { range = 1, damage = 10, cooldown = 1 }
";

/// Role 0 is the shooter, and role 1 is nearest to it. The units of team 0 have no orders.
fn ambush(more: &str, roles: &[Role]) -> Arena {
    let mut arena = Arena::new(&format!("{more}\n{TYPES}"), roles);
    arena.tell_team(0, Action::Stop);
    arena
}

fn until_hit(arena: &mut Arena) -> u64 {
    arena.until(|it| !it.hits(1).is_empty())
}

#[test]
fn a_unit_that_is_shot_from_beyond_its_sight_runs_at_the_shooter_and_then_goes_home() {
    for (degrees, distance, speed, radius) in [
        (0.0, 20.0, 3.0, 0.4),
        (115.0, 44.0, 7.0, 0.9),
        (200.0, 30.0, 1.5, 0.25),
        (270.0, 40.0, 12.0, 2.0),
    ] {
        let runner =
            format!("[units.runner]\nextends = 'guard'\nspeed = {speed}\nradius = {radius}");
        let there = CENTRE + toward(degrees) * distance;
        let mut arena = ambush(&runner, &[role("sniper", 1, there), role("runner", 0, CENTRE)]);
        let hit = until_hit(&mut arena);
        let seconds = 0.1 * (arena.until(|it| it.is_dead(0)) - hit) as f32;
        // It loses half the time that it takes to reach its speed, at 20 m/s².
        assert_near(seconds, (distance - 1.4 - radius) / speed + speed / 40.0 + 0.1, 0.3);

        arena.run((10.0 * (distance / speed + 6.0)) as u64);
        assert_near(arena.at(1).distance(CENTRE), 0.0, 0.6);
        assert_eq!(arena.unit(1).activity, Activity::IDLE);
    }
}

#[test]
fn allies_within_twelve_metres_respond_too() {
    for degrees in [30.0, 180.0, 290.0] {
        let way = toward(degrees);
        let roles = [
            role("sniper", 1, CENTRE + way * 45.0),
            role("guard", 0, CENTRE),
            role("guard", 0, CENTRE - way * 12.2),
            role("guard", 2, CENTRE - way.rotate(toward(50.0)) * 8.0),
            role("guard", 0, CENTRE - way.rotate(toward(-50.0)) * 12.7),
        ];
        let mut arena = ambush("alliances = [[0, 2]]", &roles);
        until_hit(arena.tell_team(2, Action::Stop));
        arena.run(10);
        let has_moved = |at: usize| arena.at(at).distance(vec2(roles[at].2, roles[at].3)) > 2.0;
        assert_eq!([1, 2, 3, 4].map(has_moved), [true, true, true, false], "{degrees}");
    }
}

#[test]
fn each_unit_of_a_block_goes_back_to_its_own_post() {
    for (degrees, width, count) in [(0.0, 6, 24), (130.0, 3, 9), (250.0, 10, 60)] {
        let way = toward(degrees);
        let mut roles = vec![role("sniper", 1, CENTRE + way * 30.0)];
        roles.extend(ranks(("guard", 0, CENTRE), -way, [width, count], 1.5));
        let mut arena = ambush("", &roles);
        arena.until(|it| it.is_dead(0));
        arena.run(300);
        for (at, &(.., x, y)) in roles.iter().enumerate().skip(1) {
            assert_near(arena.at(at).distance(vec2(x, y)), 0.0, 1.0);
        }
    }
}

#[test]
fn only_an_aggressive_unit_that_is_free_to_fight_responds() {
    let aside = CENTRE + vec2(0.0, 15.0);
    for (action, responds) in [
        (Action::Stance(Stance::Aggressive), true),
        (Action::Stance(Stance::Defensive), false),
        (Action::Stance(Stance::HoldFire), false),
        (Action::Hold, false),
        (go(aside), false),
        (Action::AttackMove(aside, Formation::Loose), true),
        (Action::Patrol(aside), true),
    ] {
        let mut arena = ambush("", &[("sniper", 1, 70.0, 100.0), role("guard", 0, CENTRE)]);
        // A plain move of 15 m takes 5 s.
        arena.tell(1, action).run(45);
        assert!(!arena.hits(1).is_empty());
        assert_eq!(arena.at(1).x < 99.0, responds, "{action:?}");
    }
}

#[test]
fn a_march_goes_on_after_a_response() {
    let goal = vec2(100.0, 170.0);
    let mut arena = ambush("", &[("sniper", 1, 130.0, 100.0), role("guard", 0, CENTRE)]);
    arena.tell(1, Action::AttackMove(goal, Formation::Loose)).until(|it| it.is_dead(0));
    let seconds = arena.at(1).distance(goal) / 3.0;
    assert_near(arena.run((10.0 * seconds) as u64 + 40).at(1).distance(goal), 0.0, 0.5);
}

#[test]
fn a_unit_that_cannot_harm_the_shooter_runs_twenty_metres_from_it() {
    let hawk = "[units.hawk]\nextends = 'sniper'\naltitude = 8";
    for (shooter, victim, degrees) in [("sniper", "dummy", 40.0), ("hawk", "guard", 230.0)] {
        let way = toward(degrees);
        let roles = [role(shooter, 1, CENTRE + way * 40.0), role(victim, 0, CENTRE)];
        assert_near(ambush(hawk, &roles).run(200).at(1).distance(CENTRE - way * 20.0), 0.0, 0.6);
    }
}

#[test]
fn a_shooter_in_fog_or_behind_a_wall_draws_a_response_from_within_sight() {
    let mortar = "[projectiles.shell]\nspeed = 20\nlob = true
        [units.mortar]\nhealth = 10\ntargeting.line_of_sight = false\nvision = 60
        attack = { range = 45, damage = 1, projectile = 'shell', cooldown = 2 }
        [units.lookout]\nextends = 'guard'\nsight = 40\nvision = 2";
    for hindrance in ["fog.cell = 1", "obstacles = [{ area = [110, 94, 111, 106] }]"] {
        let roles = [("mortar", 1, 120.0, 100.0), role("lookout", 0, CENTRE)];
        let mut arena = ambush(&format!("{hindrance}\n{mortar}"), &roles);
        let hit = until_hit(&mut arena);
        assert_eq!(arena.at(1), CENTRE, "{hindrance}");
        // The way round the wall takes 80 ticks, and a search at its end up to 8 more.
        let ticks = arena.until(|it| it.is_dead(0)) - hit;
        assert!(ticks < 100, "{ticks} with {hindrance}");
    }
}

#[test]
fn a_shooter_that_keeps_its_distance_draws_a_unit_no_farther_than_its_leash_and_that_sight() {
    for leash in [5.0, 30.0] {
        let more = format!(
            "[units.sentry]\nextends = 'guard'\nleash = {leash}\n[units.rider]
            attack = {{ range = 25, damage = 1, cooldown = 1, on_the_move = true }}"
        );
        let post = vec2(20.0, 100.0);
        let mut arena = ambush(&more, &[("rider", 1, 40.0, 100.0), role("sentry", 0, post)]);
        arena.tell(0, go(post + Vec2::X * 170.0));
        let farthest = (0..600).map(|_| arena.run(1).at(1).distance(post)).fold(0.0, max);
        // It takes a new goal each time that the shooter has gone 12 m from the last.
        assert!((leash + 25.0 - 15.0..=leash + 25.0).contains(&farthest), "{leash}: {farthest}");
        assert_near(arena.at(1).distance(post), 0.0, 0.6);
    }
}
