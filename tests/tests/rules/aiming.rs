//! A shot is taken only if it can land. An archer's eye is 1.35 m up, and a target's middle 0.9 m.

use throng_battle::orders::Action;

use crate::arena::{Arena, CENTRE, assert_near, role, toward};

const GRAVITY: f32 = 10.0;

fn archer(shot: &str) -> String {
    format!(
        "gravity = {GRAVITY}\n[projectiles.shot]\n{shot}\n[units.archer]\nsight = 90\nleash = 200
        targeting.line_of_sight = false
        attack = {{ range = 60, damage = 10, cooldown = 20, projectile = 'shot' }}"
    )
}

/// The seconds that a shot takes to get this far across and 0.45 m down, by the low arc and by the high one.
fn flight_times(speed: f32, across: f32) -> [f32; 2] {
    let square = speed * speed;
    let root = (square * square - GRAVITY * (GRAVITY * across * across - 0.9 * square)).sqrt();
    [-root, root].map(|root| {
        let slope = (square + root) / (GRAVITY * across);
        across * (1.0 + slope * slope).sqrt() / speed
    })
}

#[test]
fn a_shot_takes_the_high_arc_only_when_a_wall_is_in_the_way_of_the_low_one() {
    // The wall is from 3 to 4 m away, on each side of the archer.
    let walls = [[96, 96, 97, 104], [103, 96, 104, 104], [96, 96, 104, 97], [96, 103, 104, 104]];
    let walls = walls.map(|area| format!("[[obstacles]]\narea = {area:?}\n")).concat();
    for (speed, across, degrees) in [(25.0, 20.0, 0.0), (18.0, 24.0, 100.0), (35.0, 55.0, 215.0)] {
        let [low, high] = flight_times(speed, across);
        for (height, seconds) in [(1.0, Some(low)), (4.0, Some(high)), (70.0, None)] {
            let mut arena = Arena::on(
                &format!("size = [200, 200]\nwall_height = {height}"),
                &format!("{}\n{walls}", archer(&format!("speed = {speed}"))),
                &[role("archer", 0, CENTRE), role("dummy", 1, CENTRE + toward(degrees) * across)],
            );
            arena.run(100);
            let count = usize::from(seconds.is_some());
            assert_eq!(
                [arena.attacks(0).len(), arena.hits(1).len()],
                [count; 2],
                "{speed}, {height}"
            );
            if let Some(seconds) = seconds {
                assert_near(0.1 * arena.hits(1)[0].0 as f32, seconds - 0.08, 0.12);
            }
        }
    }
}

#[test]
fn a_lob_that_would_outlive_its_projectile_takes_the_low_arc() {
    let [low, high] = flight_times(30.0, 40.0);
    for (lifespan, seconds) in [(high + 0.5, high), (high - 0.5, low)] {
        let text = archer(&format!("speed = 30\nlob = true\nlifespan = {lifespan}"));
        let mut arena = Arena::new(&text, &[role("archer", 0, CENTRE), ("dummy", 1, 100.0, 60.0)]);
        assert_near(0.1 * arena.until(|it| !it.hits(1).is_empty()) as f32, seconds - 0.08, 0.12);
    }
}

#[test]
fn a_shooter_walks_just_near_enough_to_a_target_that_is_high_or_far() {
    for (speed, altitude, degrees) in
        [(24.0, 11.0, 0.0), (20.0, 17.0, 140.0), (28.0, 30.0, 260.0), (15.0, 0.0, 45.0)]
    {
        let text =
            format!("{}\n[units.kite]\naltitude = {altitude}", archer(&format!("speed = {speed}")));
        let there = CENTRE + toward(degrees) * 58.0;
        // The farthest that a shot can get across while it rises this much.
        let (throw, rise) = (speed * speed / GRAVITY, altitude - 0.45);
        let farthest = f32::sqrt(throw * (throw - 2.0 * rise));
        let start = || Arena::new(&text, &[role("archer", 0, CENTRE), role("kite", 1, there)]);
        assert_eq!(start().run(30).attacks(0), [], "one that holds does not shoot");

        for action in [Action::Stop, Action::Seek, Action::Attack(start().ids[1])] {
            let mut arena = start();
            arena.tell(0, action).until(|it| !it.attacks(0).is_empty());
            assert_near(arena.at(0).distance(there) / farthest, 0.95, 0.05);
            assert_eq!(arena.run(60).hits(1).len(), 1, "{speed}, {action:?}");
        }
    }
}

#[test]
fn nobody_goes_after_a_flyer_that_is_above_the_top_of_its_shots() {
    // A shot at 20 m/s rises 20 m.
    let text = format!("{}\n[units.kite]\naltitude = 21", archer("speed = 20"));
    let mut arena = Arena::new(&text, &[role("archer", 0, CENTRE), ("kite", 1, 110.0, 100.0)]);
    arena.tell(0, Action::Stop).run(50);
    assert_eq!((arena.attacks(0), arena.at(0)), (vec![], CENTRE));
}

#[test]
fn a_shooter_walks_nearer_than_its_projectile_flies_in_its_lifespan() {
    for flight in ["curved", "homing"] {
        let text = archer(&format!("flight = '{flight}'\nspeed = 10\nlifespan = 2"));
        let mut arena = Arena::new(&text, &[role("archer", 0, CENTRE), ("dummy", 1, 60.0, 100.0)]);
        arena.tell(0, Action::Stop).until(|it| !it.attacks(0).is_empty());
        assert_near(arena.at(0).x - 60.0, 17.5, 2.5);
        assert_eq!(arena.run(25).hits(1).len(), 1, "{flight}");
    }
}
