//! Projectiles. An archer's eye is 1.35 m up, and a target's middle 0.9 m.

use throng_battle::orders::Action;
use throng_battle::rules::Formation;
use throng_battle::{Event, Position};
use throng_math::{Vec3, atan2, vec2, vec3};

use crate::arena::{Arena, Role, assert_near};

/// An archer at (20, 100), which shoots once, in tick 0.
fn range(shot: &str, more: &str, others: &[Role]) -> Arena {
    let archer = "[units.archer]\ntargeting.line_of_sight = false
        attack = { range = 170, damage = 10, cooldown = 999, projectile = 'shot' }";
    let text = format!("gravity = 10\n{more}\n{archer}\n[projectiles.shot]\n{shot}");
    Arena::new(&text, &[&[("archer", 0, 20.0, 100.0)], others].concat())
}

/// As `range`, but by an ability, which is used whether or not its shot can land.
fn blind_range(shot: &str, more: &str, target: Role) -> Arena {
    let archer = "[units.archer]\ntargeting.line_of_sight = false
        abilities.loose = { range = 170, damage = 10, cooldown = 999, projectile = 'shot', automatic = true }";
    let text = format!("gravity = 10\n{more}\n{archer}\n[projectiles.shot]\n{shot}");
    Arena::new(&text, &[("archer", 0, 20.0, 100.0), target])
}

fn impact(arena: &mut Arena) -> (u64, Vec3) {
    let place = |(_, event): &(u64, Event)| {
        if let Event::Impact { position, .. } = event { Some(*position) } else { None }
    };
    let tick = arena.until(|it| it.events.iter().find_map(place).is_some());
    (tick, arena.events.iter().find_map(place).unwrap())
}

#[test]
fn a_ballistic_shot_takes_the_textbook_angle_and_time() {
    let (speed, gravity, across, up): (f64, f64, f64, f64) = (40.0, 10.0, 100.0, -0.45);
    let root = (speed * speed * speed * speed
        - gravity * (gravity * across * across + 2.0 * up * speed * speed))
        .sqrt();
    for (lob, sign) in [(false, -1.0), (true, 1.0)] {
        let slope = (speed * speed + sign * root) / (gravity * across);
        let forward = speed / (1.0 + slope * slope).sqrt();
        let mut arena =
            range(&format!("speed = 40\nlob = {lob}"), "", &[("dummy", 1, 120.0, 100.0)]);
        for tick in 1..=20 {
            let seconds = 0.1 * f64::from(tick);
            let expected = [
                20.0 + forward * seconds,
                100.0,
                1.35 + (forward * slope - 5.0 * seconds) * seconds,
            ];
            assert_near(
                arena.run(1).shots()[0].1.distance(expected.map(|it| it as f32).into()),
                0.0,
                2e-3,
            );
        }
        let tick = impact(&mut arena).0;
        assert_near(0.1 * (tick as f32 + 0.5), (across / forward) as f32, 0.075);
        assert_eq!(arena.hits(1), [(tick, 10.0)]);
    }
}

#[test]
fn a_ballistic_shot_at_too_far_a_target_goes_at_45_degrees_and_falls_short() {
    let mut arena = blind_range("speed = 20", "", ("dummy", 1, 120.0, 100.0));
    let rise = 200.0_f32.sqrt();
    let seconds = (rise + (rise * rise + 20.0 * 1.35).sqrt()) / 10.0;
    assert_near(impact(&mut arena).1.distance(vec3(20.0 + rise * seconds, 100.0, 0.0)), 0.0, 0.03);
    assert!(arena.hits(1).is_empty() && arena.shots().is_empty());
}

#[test]
fn a_curved_shot_is_off_the_line_by_its_arc_and_bend_half_way() {
    let mut arena = range(
        "flight = 'curved'\nspeed = 20\narc = 7\nbend = -3",
        "",
        &[("dummy", 1, 60.0, 100.0)],
    );
    assert_near(arena.run(10).shots()[0].1.distance(vec3(40.0, 97.0, 1.125 + 7.0)), 0.0, 0.01);
    assert_eq!(arena.run(15).hits(1), [(19, 10.0)]);
}

#[test]
fn a_moving_target_is_hit_by_leading_or_homing_and_missed_otherwise() {
    for (shot, hits) in [
        ("speed = 40", 1),
        ("speed = 40\nleads = false", 0),
        ("flight = 'curved'\nleads = false", 0),
        ("flight = 'homing'\nleads = false\nturn_rate = 90", 1),
        ("flight = 'homing'\nleads = false\nturn_rate = 0", 0),
    ] {
        // It is out of range at first, and at full speed when it is shot at.
        let mut arena = range(shot, "", &[("dummy", 1, 100.0, 100.0)]);
        arena.tell(0, Action::Move(vec2(20.0, 100.0), Formation::Loose));
        arena.tell(1, Action::Move(vec2(100.0, 190.0), Formation::Loose)).run(80);
        assert_eq!((arena.battle.tallies()[0].attacks, arena.hits(1).len()), (1, hits), "{shot}");
    }
}

#[test]
fn a_homing_shot_turns_no_faster_than_its_rate() {
    let mut arena =
        range("flight = 'homing'\nspeed = 10\nturn_rate = 50", "", &[("dummy", 1, 60.0, 100.0)]);
    let target = arena.run(1).ids[1];
    arena.battle.runner_mut().world_mut().get_mut::<Position>(target).unwrap().0 =
        vec2(20.0, 190.0);
    for tick in 1..10 {
        let velocity = arena.run(1).shots()[0].2;
        assert_near(atan2(velocity.y, velocity.x).to_degrees(), 5.0 * tick as f32, 0.02);
        assert_near(velocity.length(), 10.0, 1e-4);
    }
}

#[test]
fn the_fastest_shot_tunnels_through_neither_a_small_unit_nor_a_thin_wall() {
    let (shot, mite) =
        ("flight = 'curved'\nspeed = 10000\nradius = 0", "[units.mite]\nradius = 0.05");
    assert_eq!(range(shot, mite, &[("mite", 1, 187.3, 111.1)]).run(1).hits(1), [(0, 10.0)]);

    let mut arena =
        blind_range(shot, "[[obstacles]]\narea = [90, 0, 91, 200]", ("dummy", 1, 180.0, 100.0));
    assert_near(impact(&mut arena).1.x, 90.0, 0.02);
    assert!(arena.hits(1).is_empty());
    let mut over = range(
        "speed = 45\nlob = true",
        "[[obstacles]]\narea = [90, 0, 91, 200]",
        &[("dummy", 1, 180.0, 100.0)],
    );
    assert_eq!(over.run(100).hits(1).len(), 1);
}

#[test]
fn the_fastest_unit_does_not_step_over_a_shot_that_it_runs_at() {
    let bolt = "[units.bolt]\nspeed = 100\nacceleration = 1e6\nbraking = 1e6\navoids = false";
    for x in 160..180 {
        let mut arena = range(
            "flight = 'curved'\nspeed = 20\nleads = false",
            bolt,
            &[("bolt", 1, x as f32, 100.0)],
        );
        assert_eq!(
            arena.tell(1, Action::Move(vec2(22.0, 100.0), Formation::Loose)).run(30).hits(1).len(),
            1
        );
    }
}

#[test]
fn a_shot_passes_through_as_many_as_its_penetration_hitting_each_once() {
    let file = [(1, 40.0), (0, 41.0), (1, 42.0), (1, 44.0), (1, 46.0)]
        .map(|(team, x)| ("dummy", team, x, 100.0));
    for (keys, expected) in [
        ("speed = 2", [1, 0, 0, 0, 0]),
        ("speed = 2\npenetration = 2", [1, 0, 1, 1, 0]),
        ("speed = 900\npenetration = 2", [1, 0, 1, 1, 0]),
        (
            "speed = 900\npenetration = 2\ndamage = { normal = 1, friendly_fire = true }",
            [1, 1, 1, 0, 0],
        ),
    ] {
        let mut arena = range(&format!("flight = 'curved'\n{keys}"), "", &file);
        arena.run(149);
        assert_eq!([1, 2, 3, 4, 5].map(|role| arena.hits(role).len()), expected, "{keys}");
    }
}

#[test]
fn a_shot_with_a_radius_goes_off_on_the_ground_or_bursts_at_its_lifespan() {
    let target = ("dummy", 1, 64.0, 100.0);
    for (keys, hits) in [
        ("speed = 20", 1),
        ("speed = 20\nlifespan = 2.8", 0),
        ("speed = 20\nlifespan = 2.8\nbursts = true", 1),
    ] {
        let mut arena =
            blind_range(&format!("{keys}\ndamage = {{ fire = 9, radius = 6 }}"), "", target);
        assert_eq!(arena.run(40).hits(1).len(), hits, "{keys}");
    }
}

#[test]
fn a_static_shot_lies_where_it_was_aimed_until_it_is_trodden_on() {
    let mine = "[projectiles.mine]\nflight = 'static'\nradius = 1\nlifespan = 60\ndamage = 33";
    let mut arena = blind_range(
        "speed = 20\non_removal = [{ projectile = 'mine' }]",
        mine,
        ("dummy", 1, 80.0, 100.0),
    );
    let place = impact(&mut arena).1;
    assert_near(arena.run(50).shots()[0].1.distance(place.with_z(1.0)), 0.0, 0.02);
    arena
        .tell(1, Action::Move(vec2(30.0, 100.0), Formation::Loose))
        .until(|it| !it.hits(1).is_empty());
    assert_near(arena.at(1).x - place.x, 1.4 - 0.15, 0.16);
    assert!(arena.hits(1)[0].1 == 33.0 && arena.shots().is_empty());
}

#[test]
fn things_are_spawned_on_birth_on_each_hit_and_on_removal() {
    let shot = "flight = 'curved'\npenetration = 1\non_birth = [{ item = 'shell' }]
        on_hit = [{ unit = 'porter', count = 2 }]\non_removal = [{ projectile = 'spark', count = 3, spread = 5 }]";
    let more = "[items.shell]\n[projectiles.spark]\nflight = 'static'\nradius = 0\ndamage = 0";
    let mut arena = range(shot, more, &[("dummy", 1, 40.0, 100.0), ("dummy", 1, 50.0, 100.0)]);
    arena.run(30);
    let (mut heaps, mut porters) = (Vec::new(), Vec::new());
    arena.battle.for_each_loot(|heap| heaps.push(heap.position));
    arena.battle.for_each_unit(|unit| {
        porters.extend((unit.kind == "porter").then_some((unit.team.0, unit.position.x > 45.0)))
    });
    porters.sort();
    assert_eq!(
        (heaps, porters),
        (vec![vec2(20.0, 100.0)], vec![(0, false), (0, false), (0, true), (0, true)])
    );
    assert_eq!(
        arena.events.iter().filter(|(_, event)| matches!(event, Event::Spawned { .. })).count(),
        4
    );
    let sparks = arena.shots();
    assert!(
        sparks.len() == 3
            && sparks.iter().all(|it| it.1.distance(vec3(49.55, 100.0, 0.0)) < 5.1)
            && sparks[0].1 != sparks[1].1
    );
}

#[test]
fn what_a_hit_spawns_spares_that_victim_and_can_home_on_the_next() {
    let arc = "[projectiles.arc]\nflight = 'homing'\nturn_rate = 9000";
    let others = [("dummy", 1, 40.0, 100.0), ("dummy", 1, 44.0, 108.0)];
    let mut arena =
        range("flight = 'curved'\non_hit = [{ projectile = 'arc', count = 3 }]", arc, &others);
    arena.run(30);
    assert_eq!([1, 2].map(|role| arena.hits(role).len()), [1, 3]);
}
