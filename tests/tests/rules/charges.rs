//! Charges, and bracing against them.

use throng_battle::orders::Action;

use throng_math::Vec2;

use crate::arena::{Arena, CENTRE, ranks, role, toward};
use crate::movement::go;

/// A horse rides from this many degrees and metres at a unit that faces +x. Its blows deal 10, and its charge 50.
fn ride(horse: &str, victim: &str, degrees: f32, distance: f32) -> Arena {
    let text = format!(
        "effects.daze.stun = true\n[units.victim]\nhealth = 1000\n{victim}
        [units.horse]\nhealth = 1000\nsight = 60\ncharge = {{ damage = 50, speed = 6 }}\n{horse}
        attack = {{ range = 1, damage = 10, wind_up = 0.3, cooldown = 1 }}"
    );
    let roles = [role("horse", 0, CENTRE + toward(degrees) * distance), role("victim", 1, CENTRE)];
    let mut arena = Arena::new(&text, &roles);
    arena.face(1, toward(0.0));
    arena.tell(0, Action::Attack(arena.ids[1]));
    arena
}

fn first_two_blows(arena: &mut Arena) -> [f32; 2] {
    arena.until(|it| it.hits(1).len() == 2);
    [0, 1].map(|at| arena.hits(1)[at].1)
}

#[test]
fn a_charge_adds_to_the_first_blow_of_a_unit_that_comes_fast_enough() {
    for (horse, distance, first) in [
        ("speed = 6", 20.0, 60.0),
        ("speed = 14", 35.0, 60.0),
        ("speed = 5.9", 20.0, 10.0),
        // At 2 m/s², it takes 9 m to reach 6 m/s.
        ("speed = 9\nacceleration = 2", 1.8 + 10.0, 60.0),
        ("speed = 9\nacceleration = 2", 1.8 + 7.5, 10.0),
        ("speed = 9", 1.5, 10.0),
    ] {
        for degrees in [0.0, 100.0, 225.0] {
            let blows = first_two_blows(&mut ride(horse, "", degrees, distance));
            assert_eq!(blows, [first, 10.0], "{horse}, {distance}, {degrees}");
        }
    }
}

#[test]
fn a_charge_counts_before_armour() {
    assert_eq!(first_two_blows(&mut ride("speed = 8", "armour = 8", 0.0, 20.0)), [52.0, 2.0]);
}

#[test]
fn the_speed_at_which_the_target_flees_comes_off_a_charge() {
    for (flight, first) in [(2.5, 60.0), (3.5, 10.0)] {
        let mut arena = ride("speed = 9", &format!("speed = {flight}"), 180.0, 20.0);
        arena.tell(1, go(CENTRE + toward(0.0) * 90.0));
        assert_eq!(first_two_blows(&mut arena), [first, 10.0], "{flight}");
    }
}

const PIKE: &str = "brace = { damage = 35, angle = 100 }";

#[test]
fn a_unit_that_faces_a_charge_takes_none_of_it_and_strikes_the_charger() {
    for (degrees, is_braced) in [(0.0, true), (-47.0, true), (53.0, false), (180.0, false)] {
        let mut arena = ride("speed = 8\narmour = 5", PIKE, degrees, 20.0);
        let [first, _] = first_two_blows(&mut arena);
        let expected = if is_braced { (10.0, 35.0 - 5.0) } else { (60.0, 0.0) };
        assert_eq!((first, arena.lost(0)), expected, "{degrees}");
    }
}

#[test]
fn nobody_braces_on_the_move_when_stunned_or_against_a_walk() {
    let [mut walking, mut stunned] = [(); 2].map(|()| ride("speed = 8", PIKE, 0.0, 30.0));
    walking.tell(1, go(CENTRE + toward(0.0) * 90.0));
    stunned.affect(1, "daze");
    for (mut arena, first) in
        [(walking, 60.0), (stunned, 60.0), (ride("speed = 3", PIKE, 0.0, 9.0), 10.0)]
    {
        arena.until(|it| !it.hits(1).is_empty());
        assert_eq!((arena.lost(1), arena.lost(0)), (first, 0.0));
    }
}

#[test]
fn the_blow_of_a_charge_stops_the_charger() {
    let mut arena = ride("speed = 10\nbraking = 2", "", 140.0, 30.0);
    arena.until(|it| !it.hits(1).is_empty());
    assert_eq!(arena.unit(0).velocity, Vec2::ZERO);
}

/// How far a block of horse has pushed a wall of foot, 10 s after the first blow.
fn shove(speed: f32, degrees: f32) -> f32 {
    let text = format!(
        "[units.foot]\nhealth = 1e6\nmass = 80
        [units.horse]\nradius = 0.7\nmass = 600\nspeed = {speed}\nacceleration = 4\nsight = 20
        attack = {{ range = 1, damage = 1, cooldown = 1 }}"
    );
    let way = toward(degrees);
    let mut roles = ranks(("foot", 1, CENTRE), way, [31, 124], 1.1);
    roles.extend(ranks(("horse", 0, CENTRE - way * 12.0), -way, [9, 36], 1.6));
    let mut arena = Arena::new(&text, &roles);
    arena.tell_team(0, Action::Seek).until(|it| !it.hits(15).is_empty());
    (arena.run(100).at(15) - CENTRE).dot(way)
}

#[test]
fn fast_units_in_a_queue_shove_no_harder_than_slow_ones() {
    for degrees in [0.0, 215.0] {
        let [slow, fast] = [1.5, 12.0].map(|speed| shove(speed, degrees));
        assert!(fast < slow + 2.0, "{fast} m and {slow} m");
    }
}
