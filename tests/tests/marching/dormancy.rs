//! A tick skips the units that nothing disturbs. They must still behave as any other.

use throng_battle::orders::{Action, Selection};
use throng_battle::rules::{Area, Damage, Formation};
use throng_battle::{Battle, Elevation, Heading, Hits, Obstacles, Position, Simd, Spawns};
use throng_ecs::Entity;
use throng_math::{Vec2, Vec3, vec2};
use throng_sim::Snapshot;
use throng_tests::on_threads;

use crate::plain::{FRAMES, Plain, assert_near, each, gaps, mean, size};

const STANDING: &str = "{ unit = 'archer', team = 0, count = 900, area = <20, 80, 60, 120> }";
const MARCHING: &str = "{ unit = 'man', team = 0, count = 900, area = <10, 82, 46, 118>, goal = <170, 100>, formation = 'block' }";

fn dormant(plain: &Plain) -> usize {
    let count = |tag| plain.battle.runner().world().query::<Entity>().with_named(tag).count();
    count("battle::Resting") + count("battle::Carried")
}

/// Plays a case in each frame, from when most of its units are dormant.
fn once_dormant(text: &str, check: impl Fn(&mut Plain)) {
    each(text, |plain| {
        plain.within(15, |it| dormant(it) > 700);
        check(plain);
    });
}

fn least_distance(these: &[Vec2], those: &[Vec2]) -> f32 {
    these
        .iter()
        .flat_map(|one| those.iter().map(|other| one.distance(*other)))
        .min_by(f32::total_cmp)
        .unwrap()
}

fn step(plain: &mut Plain, ticks: u32) {
    (0..ticks).for_each(|_| _ = plain.battle.step(&mut ()));
}

#[test]
fn queries_find_them_and_blasts_hurt_them() {
    for army in [STANDING, MARCHING] {
        once_dormant(&format!("armies = [{army}]"), |plain| {
            let centre = mean(&plain.places(""));
            let is_caught = |at: Vec2| at.distance(centre) <= 6.4;
            let caught = plain.places("").into_iter().filter(|&at| is_caught(at)).count();
            let point = plain.frame.point(centre.x, centre.y).extend(1.0);
            assert!(caught > 50);
            assert_eq!(plain.battle.battlefield().sphere(point, 6.0).len(), caught);

            let mut damage = Damage::normal(5.0);
            damage.radius = 6.0;
            plain.battle.runner().world().resource_mut::<Hits>().blast(
                None,
                point,
                Vec3::X,
                damage,
            );
            step(plain, 1);
            assert_eq!(plain.units(0, "").iter().filter(|it| it.lost > 0.0).count(), caught);
        });
    }
}

#[test]
fn an_aura_and_shots_from_afar_reach_them() {
    let text = format!(
        "effects.pride = {{ changes = [{{ key = 'health', add = 50 }}] }}
        units.captain = {{ auras = [{{ radius = 500, effect = 'pride' }}] }}
        projectiles.shell = {{ flight = 'static', radius = 2, lifespan = 1, damage = 7 }}
        units.mine = {{ lifespan = 8, loot = [{{ projectile = 'shell', count = 400, spread = 160 }}] }}
        armies = [{STANDING},
            {{ unit = 'captain', team = 0, count = 1, area = <20, 20, 20, 20>, waves = {{ start = 5 }} }},
            {{ unit = 'mine', team = 1, count = 1, area = <160, 100, 160, 100> }}]"
    );
    once_dormant(&text, |plain| {
        assert!(dormant(plain.run(16)) > 700);
        let mut proud = 0;
        plain.battle.for_each_unit(|it| {
            proud += usize::from(it.kind == "archer" && it.full_health == 150.0)
        });
        assert_eq!(proud, 900);
        assert!(plain.units(0, "archer").iter().any(|it| it.lost > 0.0));
    });
}

#[test]
fn they_obey_an_order_within_two_ticks() {
    once_dormant(&format!("armies = [{STANDING}]"), |plain| {
        let before = mean(&plain.places(""));
        plain.give(
            Selection::all(),
            Action::Move(plain.frame.point(180.0, 100.0), Formation::Loose),
        );
        step(plain, 2);
        assert_eq!(dormant(plain), 0);
        assert!(mean(&plain.places("")).x > before.x);
    });
}

#[test]
fn they_shoot_an_enemy_as_it_comes_into_range() {
    let text = format!(
        "units.runner = {{ speed = 9, health = 1e6 }}
        armies = [{STANDING}, {{ unit = 'runner', team = 1, count = 1, area = <195, 100, 195, 100>, goal = <60, 100> }}]"
    );
    once_dormant(&text, |plain| {
        while plain.units(1, "")[0].lost == 0.0 {
            step(plain, 1);
        }
        // It comes into range at about 90.5, and runs 4.8 m between two searches.
        assert!(plain.units(1, "")[0].at.x > 84.0, "{:?}", plain.units(1, ""));
    });
}

#[test]
fn friends_who_walk_through_them_wake_only_those_near_and_leave_them_at_their_posts() {
    let text = format!(
        "armies = [{STANDING}, {{ unit = 'porter', team = 0, count = 12, area = <100, 98, 104, 102>, goal = <5, 100> }}]"
    );
    once_dormant(&text, |plain| {
        let (posts, mut fewest) = (plain.places("archer"), usize::MAX);
        for _ in 0..50 {
            fewest = fewest.min(dormant(plain.run(1)));
            assert!(least_distance(&plain.places("porter"), &plain.places("archer")) > 0.3);
        }
        assert_eq!(plain.share("porter", |at| at.x < 12.0), 1.0);
        assert!(
            (256..850).contains(&fewest) && dormant(plain) >= 900,
            "{fewest}, {}",
            dormant(plain)
        );
        plain
            .places("archer")
            .into_iter()
            .zip(posts)
            .for_each(|(at, post)| assert_near(at, post, 1.0));
    });
}

#[test]
fn a_game_can_move_and_steer_them() {
    once_dormant(&format!("armies = [{STANDING}]"), |plain| {
        let units = plain.units(0, "");
        let world = plain.battle.runner_mut().world_mut();
        let onto = world.get::<Position>(units[1].id).unwrap().0 + 0.1;
        world.get_mut::<Position>(units[500].id).unwrap().0 = onto;
        world.get_mut::<Heading>(units[800].id).unwrap().0 = Vec2::X;
        let before = dormant(plain);
        step(plain, 1);
        assert_eq!(dormant(plain), before - 2);
        assert!(gaps(&plain.run(3).places(""))[0] > 0.7);
    });
}

#[test]
fn a_regiment_that_is_carried_keeps_its_pace_and_its_shape() {
    once_dormant(&format!("armies = [{MARCHING}]"), |plain| {
        let before = plain.places("");
        let after = plain.run(15).places("");
        assert_eq!(dormant(plain), 900);
        assert_near(mean(&after) - mean(&before), vec2(15.0 * 3.0, 0.0), 1.0);
        assert_near(size(&after), size(&before), 0.3);
        assert_near(mean(&plain.run(30).places("")), vec2(170.0, 100.0), 0.3);
    });
}

#[test]
fn none_is_carried_into_a_wall_that_rises_before_it() {
    once_dormant(&format!("armies = [{MARCHING}]"), |plain| {
        let places = plain.places("");
        let front =
            2.0 * (0.5 * places.iter().map(|at| at.x).max_by(f32::total_cmp).unwrap()).ceil() + 2.0;
        let (one, other) = (plain.frame.point(front, 0.0), plain.frame.point(front + 2.0, 200.0));
        let wall = Area { low: one.min(other), high: one.max(other) };
        plain.battle.runner().world().resource_mut::<Obstacles>().add(wall, 255);
        for tick in 0..60 {
            step(plain, 1);
            let through = Vec::from_iter(plain.places("").into_iter().filter(|at| at.x >= front));
            assert!(through.is_empty(), "past {front} in tick {tick}: {through:?}");
        }
    });
}

#[test]
fn regiments_whose_ways_cross_are_awake_when_they_meet() {
    let other = "{ unit = 'porter', team = 0, count = 900, area = <82, 5, 118, 41>, goal = <100, 175>, formation = 'block' }";
    once_dormant(&format!("armies = [{MARCHING}, {other}]"), |plain| {
        plain.within(30, |it| least_distance(&it.places("man"), &it.places("porter")) < 0.9);
        assert_eq!(dormant(plain), 0);
    });
}

#[test]
fn a_save_and_the_threads_change_no_hash() {
    let text = format!(
        "armies = [{MARCHING}, {{ unit = 'archer', team = 1, count = 900, area = <150, 80, 190, 120> }}]"
    );
    let mut plain = Plain::new(FRAMES[1], &text);
    plain.within(15, |it| dormant(it) > 1500);
    let snapshot = Snapshot::of(plain.battle.runner().world()).unwrap();
    let play = |battle: &mut Battle| Vec::from_iter((0..450).map(|_| battle.step(&mut ())));
    let resumed = on_threads(3, || {
        play(&mut Battle::resume(snapshot, Simd::OFF, throng_tests::always_parallel).unwrap().0)
    });
    assert_eq!(resumed, play(&mut plain.battle));
    assert!(plain.units(0, "").iter().any(|it| it.lost > 0.0), "the test must reach the fighting");
}

#[test]
fn they_wake_for_a_unit_that_spawns_among_them() {
    let late = "{ unit = 'tough', team = 1, count = 1, area = <40, 100, 40, 100>, waves = { start = 16.1 } }";
    once_dormant(&format!("armies = [{STANDING}, {late}]"), |plain| {
        while plain.units(1, "").is_empty() {
            assert!(dormant(plain) > 700);
            step(plain, 1);
        }
        assert_eq!(dormant(plain), 0);
    });
}

#[test]
fn one_that_becomes_a_flier_wakes_and_rises() {
    once_dormant(&format!("units.bird = {{ altitude = 12 }}\narmies = [{STANDING}]"), |plain| {
        let (unit, before) = (plain.units(0, "")[0].id, dormant(plain));
        let world = plain.battle.runner().world();
        let bird = plain.battle.kind("bird").unwrap();
        world.resource_mut::<Spawns>().change_type(unit, bird);
        step(plain, 1);
        assert_eq!(dormant(plain), before - 1);
        assert_eq!(plain.battle.runner().world().get::<Elevation>(unit).unwrap().z(), 12.0);
    });
}
