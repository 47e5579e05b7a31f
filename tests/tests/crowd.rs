//! Crowds in a real battle: spawning, walls, pressure and arrival.

mod field;

use field::{among_walls, army, farthest, on_open_ground, positions, start};
use throng_battle::{Outcome, Position, Simd};
use throng_math::{Vec2, vec2};
use throng_tests::{Survey, built_in, finish, run};

/// The radius of a disc that holds this many units of the default size, packed in squares.
fn disc(count: u32) -> f32 {
    0.8 * (count as f32 / std::f32::consts::PI).sqrt()
}

#[test]
fn an_army_starts_in_its_area_or_spreads_round_one_too_small() {
    let roomy = on_open_ground(100, &army("porter", 0, 777, [10.0, 20.0, 50.0, 45.0], ""));
    assert!(
        positions(&roomy)
            .iter()
            .all(|at| (10.0..50.0).contains(&at.x) && (20.0..45.0).contains(&at.y))
    );
    assert_eq!(Survey::of(&roomy).worst_overlap, 0.0);

    let two_on_a_point = [0, 1].map(|team| army("porter", team, 2500, [50.0; 4], "")).concat();
    let cramped = on_open_ground(100, &two_on_a_point);
    assert_eq!((cramped.alive(), Survey::of(&cramped).worst_overlap), (5000, 0.0));
    assert!(farthest(&cramped, vec2(50.0, 50.0)) < 1.1 * disc(5000));
}

#[test]
fn thousands_moved_onto_one_point_spread_out() {
    let mut battle = on_open_ground(100, &army("porter", 0, 2000, [0.0, 0.0, 99.0, 99.0], ""));
    battle.runner().world().query::<&mut Position>().iter().for_each(|at| at.0 = vec2(50.0, 50.0));
    run(&mut battle, 3000);
    assert!(Survey::of(&battle).is_orderly(), "{:?}", Survey::of(&battle));
}

#[test]
fn units_spawned_in_a_wall_or_off_the_map_go_to_the_nearest_free_ground() {
    let block = |x, y| (10..30).contains(&x) && (10..30).contains(&y);
    for (spawn, nearest) in
        [(vec2(12.0, 20.0), vec2(9.6, 20.0)), (vec2(90.0, -50.0), vec2(39.6, 0.4))]
    {
        let mut battle =
            among_walls(40, block, &army("porter", 0, 1, [spawn.x, spawn.y, spawn.x, spawn.y], ""));
        assert!(farthest(&battle, nearest) < 1.0, "{:?}", positions(&battle));

        battle.runner().world().query::<&mut Position>().iter().for_each(|at| at.0 = spawn);
        run(&mut battle, 1);
        assert!(farthest(&battle, nearest) < 0.5 && Survey::of(&battle).in_walls == 0);
    }
    let buried = among_walls(40, block, &army("porter", 0, 300, [12.0, 12.0, 28.0, 28.0], ""));
    assert!(Survey::of(&buried).is_orderly() && buried.alive() == 300);
}

#[test]
fn nobody_in_a_pressing_crowd_gets_through_a_wall_one_cell_thick() {
    let chargers = "[units.bull]\nspeed = 30\nradius = 0.3\nmass = 5000\n";
    let press = |unit, count| army(unit, 0, count, [1.0, 1.0, 29.0, 29.0], "[70, 70]");
    for slope in [0, 1] {
        let text = [chargers, &press("porter", 1500), &press("bull", 100)].concat();
        let mut battle = among_walls(80, |x, y| x + slope * y == 70, &text);
        for _ in 0..500 {
            battle.step(&mut ());
            assert!(positions(&battle).iter().all(|at| at.x as u32 + slope * (at.y as u32) < 70));
        }
        assert!(
            positions(&battle).iter().any(|at| at.x + slope as f32 * at.y > 69.0),
            "they press"
        );
    }
}

#[test]
fn ten_thousand_sent_to_one_point_settle_round_it_and_stop_jostling() {
    let mut battle =
        on_open_ground(300, &army("porter", 0, 10_000, [10.0, 10.0, 130.0, 130.0], "[200, 200]"));
    finish(&mut battle);
    assert!(battle.outcome() == Some(Outcome::Stalemate) && battle.runner().tick() < 4500);
    let (before, goal) = (positions(&battle), vec2(200.0, 200.0));
    assert!((before.iter().sum::<Vec2>() / 1e4).distance(goal) < 2.0);
    assert!(farthest(&battle, goal) < 1.15 * disc(10_000));
    assert!(Survey::of(&battle).is_orderly());
    run(&mut battle, 15);
    // In a second, a walking unit covers 3 m.
    assert!(before.iter().zip(positions(&battle)).all(|(from, to)| from.distance(to) < 0.03));
}

#[test]
fn a_lone_unit_walks_at_its_speed_and_stops_on_its_goal() {
    let mut battle = on_open_ground(100, &army("porter", 0, 1, [10.0; 4], "[70, 90]"));
    run(&mut battle, 15);
    let from = positions(&battle)[0];
    run(&mut battle, 150);
    assert!((positions(&battle)[0] - from).distance(vec2(18.0, 24.0)) < 0.02);
    finish(&mut battle);
    assert!(farthest(&battle, vec2(70.0, 90.0)) < 0.2);
}

#[test]
fn an_army_finds_its_way_through_rooms() {
    let map = "[map]\nsize = [100, 100]\nrooms = { size = 20, door = 2 }\n";
    let mut battle =
        start(&(map.to_owned() + &army("porter", 0, 200, [2.0, 2.0, 18.0, 18.0], "[90, 90]")));
    finish(&mut battle);
    assert!(farthest(&battle, vec2(90.0, 90.0)) < 1.5 * disc(200));
}

#[test]
fn a_goal_that_is_sealed_off_draws_units_as_near_as_they_can_get() {
    let keep = |x: u32, y: u32| x.abs_diff(30).max(y.abs_diff(30)) == 8;
    let mut battle = among_walls(60, keep, &army("porter", 0, 1, [5.0; 4], "[35.5, 30.5]"));
    finish(&mut battle);
    assert!(farthest(&battle, vec2(39.4, 30.5)) < 0.6);
}

#[test]
fn a_deep_melee_among_walls_stays_orderly_with_either_method() {
    for method in ["jacobi", "gauss-seidel"] {
        let mut battle = start(&[
            &format!("contacts.method = '{method}'\n[map]\nsize = [80, 50]\ncell = 2\nboulders.cover = 0.06\n"),
            &*army("spearman", 0, 3000, [5.0, 10.0, 65.0, 90.0], "[150, 50]"),
            &army("spearman", 1, 3000, [95.0, 10.0, 155.0, 90.0], "[10, 50]"),
        ].concat());
        for _ in 0..60 {
            run(&mut battle, 15);
            let survey = Survey::of(&battle);
            assert!(survey.is_orderly(), "{method}: {survey:?}");
        }
        assert!(battle.deaths() > 300);
    }
}

#[test]
fn giants_do_not_crush_a_crowd() {
    for radius in [1.0, 2.0] {
        let giant = format!("[units.giant]\nradius = {radius}\nspeed = 5\n");
        let porters = army("porter", 0, 2000, [10.0, 30.0, 60.0, 90.0], "[150, 60]");
        let giants = army("giant", 1, 200, [90.0, 30.0, 155.0, 90.0], "[10, 60]");
        let mut battle = on_open_ground(160, &[giant, porters, giants].concat());
        for _ in 0..20 {
            run(&mut battle, 30);
            assert!(Survey::of(&battle).is_orderly(), "{radius}: {:?}", Survey::of(&battle));
        }
    }
}

#[test]
fn an_army_that_overflows_its_area_stays_on_its_own_side_of_a_wall() {
    let battle =
        among_walls(80, |x, _| x == 40, &army("porter", 0, 500, [30.0, 10.0, 38.0, 20.0], ""));
    assert!(battle.alive() == 500 && positions(&battle).iter().all(|at| at.x < 40.0));
}

#[test]
fn clash_is_as_demanding_as_a_benchmark_must_be() {
    let mut battle = built_in("clash", 100_000, Simd::detect());
    run(&mut battle, 50);
    while battle.runner().tick() < 400 {
        run(&mut battle, 50);
        let survey = Survey::of(&battle);
        assert!(survey.is_a_clash(), "{survey:?}");
    }
}
