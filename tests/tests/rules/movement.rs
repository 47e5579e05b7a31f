//! Acceleration, turning, flying, heights and slopes.

use throng_battle::orders::Action;
use throng_battle::rules::Formation;
use throng_battle::{Cause, Event};
use throng_math::{Vec2, atan2, vec2};

use crate::arena::{Arena, assert_near};

/// A grey PNG of 100 x 100 pixels.
pub fn picture(grey: impl Fn(u32, u32) -> u8) -> tempfile::NamedTempFile {
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    let pixels: Vec<u8> = (0..10_000).map(|at| grey(at % 100, at / 100)).collect();
    png::Encoder::new(&file, 100, 100).write_header().unwrap().write_image_data(&pixels).unwrap();
    file
}

/// A map whose grey is its height in tenths of a metre.
pub fn relief(file: &tempfile::NamedTempFile, more: &str) -> String {
    format!("heights = {{ file = '{}', high = 25.5 }}\n{more}", file.path().display())
}

pub fn go(to: Vec2) -> Action {
    Action::Move(to, Formation::Loose)
}

#[test]
fn a_unit_speeds_up_and_brakes_at_its_rates_and_stops_on_its_goal() {
    let cart = "[units.cart]\nspeed = 8\nacceleration = 2\nbraking = 4";
    let mut arena = Arena::new(cart, &[("cart", 0, 20.0, 100.0)]);
    arena.tell(0, go(vec2(120.0, 100.0)));
    let mut speeds = vec![0.0];
    while speeds.len() < 300 {
        speeds.push(arena.run(1).unit(0).velocity.length());
        assert!(arena.at(0).x < 120.05);
    }
    (1..=40).for_each(|tick| assert_near(speeds[tick], 0.2 * tick as f32, 1e-3));
    assert!(speeds.windows(2).all(|pair| pair[0] - pair[1] < 0.401));
    // 4 s and 16 m to get up to speed, 2 s and 8 m to stop, and 76 m between.
    assert_near(
        0.1 * speeds.iter().rposition(|&speed| speed > 0.3).unwrap() as f32,
        4.0 + 9.5 + 2.0,
        0.3,
    );
    assert_near(arena.at(0).x, 120.0, 0.05);
}

#[test]
fn a_unit_turns_no_faster_than_its_rate_and_still_arrives() {
    let mut arena = Arena::new("[units.ship]\nturn_rate = 30", &[("ship", 0, 20.0, 100.0)]);
    arena.tell(0, go(vec2(18.0, 106.0)));
    let first = arena.unit(0).facing;
    for tick in 1..=30 {
        let facing = arena.run(1).unit(0).facing;
        assert_near(
            atan2(first.perp_dot(facing), first.dot(facing)).to_degrees(),
            3.0 * tick as f32,
            0.01,
        );
    }
    assert_near(arena.run(200).at(0).distance(vec2(18.0, 106.0)), 0.0, 0.3);
}

#[test]
fn a_flyer_goes_straight_over_walls_and_walkers_at_its_altitude() {
    let text = "[units.crow]\naltitude = 15\n[[obstacles]]\narea = [50, 0, 55, 200]";
    let mut arena = Arena::on(
        "size = [200, 200]\nhills = {}",
        text,
        &[("crow", 0, 20.0, 100.0), ("dummy", 0, 40.0, 100.0)],
    );
    arena.tell(0, go(vec2(80.0, 100.0)));
    for _ in 0..220 {
        let crow = arena.run(1).unit(0);
        assert_near(crow.z, arena.battle.battlefield().height_at(crow.position) + 15.0, 1e-4);
        assert_near(crow.position.y, 100.0, 0.01);
    }
    assert!(arena.at(0).x > 79.9 && arena.at(1) == vec2(40.0, 100.0));
}

#[test]
fn seeking_flyers_find_an_enemy_across_the_map() {
    let text =
        "[units.hawk]\naltitude = 5\nspeed = 9\nattack = { range = 2, damage = 999, cooldown = 1 }";
    let mut arena = Arena::new(text, &[("hawk", 0, 10.0, 10.0), ("porter", 1, 190.0, 10.0)]);
    assert_near(
        0.1 * arena.tell(0, Action::Seek).until(|it| it.is_dead(1)) as f32,
        177.2 / 9.0,
        0.6,
    );
}

#[test]
fn a_heavy_unit_pushes_a_light_one_and_not_the_reverse() {
    let text =
        "[units.light]\nmass = 10\navoids = false\n[units.heavy]\nmass = 1000\navoids = false
        [[obstacles]]\narea = [0, 49, 200, 50]\n[[obstacles]]\narea = [0, 51, 200, 52]";
    let pushed = |mover, stander| {
        let mut arena = Arena::new(text, &[(mover, 0, 20.0, 50.5), (stander, 1, 22.0, 50.5)]);
        arena.tell(0, go(vec2(150.0, 50.5))).run(100).at(1).x - 22.0
    };
    let (by_heavy, by_light) = (pushed("heavy", "light"), pushed("light", "heavy"));
    assert!(by_heavy > 5.0 && by_light < 0.5, "{by_heavy}, {by_light}");
}

#[test]
fn a_walker_keeps_to_the_ground_and_goes_round_a_slope_past_the_limit() {
    // A plateau 6 m high. Its side is a slope of 56 degrees, but for a ramp of 17 at the far end.
    let file = picture(|x, y| if y < 85 { 15 * x.clamp(48, 52) - 15 * 48 } else { 3 * x.clamp(40, 60) - 120 } as u8);
    for (limit, is_direct) in [(45, false), (60, true)] {
        let mut arena = Arena::on(
            &relief(&file, &format!("max_slope = {limit}\nclimb = 0")),
            "",
            &[("porter", 0, 20.0, 20.0)],
        );
        arena.tell(0, go(vec2(80.0, 20.0)));
        let tick = arena.until(|it| {
            assert!(!it.battle.is_solid(it.at(0)));
            it.at(0).distance(vec2(80.0, 20.0)) < 0.5
        });
        assert!(if is_direct { tick < 210 } else { tick > 450 }, "{limit}: {tick}");
        assert_near(arena.unit(0).z, 6.0, 1e-3);
    }
}

#[test]
fn a_hill_hides_an_enemy() {
    let text = "[units.sniper]\nattack = { range = 90, damage = 1, cooldown = 9 }";
    for (top, hits) in [(13, 1), (14, 0)] {
        let file = picture(|x, _| if x == 50 { top } else { 0 });
        let mut arena = Arena::on(
            &relief(&file, ""),
            text,
            &[("sniper", 0, 20.0, 20.0), ("dummy", 1, 80.0, 31.0)],
        );
        assert_eq!(arena.run(5).hits(1).len(), hits, "their eyes are 1.35 m up");
    }
}

#[test]
fn a_unit_knocked_off_a_cliff_falls_and_dies_below_the_kill_height() {
    let file = picture(|x, _| if x < 50 { 250 } else { 0 });
    let mut arena =
        Arena::on(&relief(&file, ""), "gravity = 10\nkill_height = 6", &[("dummy", 0, 48.0, 20.0)]);
    arena.tell(0, go(vec2(80.0, 20.0))).run(50);
    assert!(arena.at(0).x < 49.0, "it does not walk off");
    // 19 m take 1.95 s, and it dies in the tick after.
    assert_eq!(arena.strike(0, Vec2::X, "knockback = 4").until(|it| it.is_dead(0)), 50 + 20);
    assert!(matches!(arena.events.last(), Some((_, Event::Died { cause: Cause::Depth, .. }))));
}
