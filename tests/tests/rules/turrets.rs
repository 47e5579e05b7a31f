//! Turrets, which turn and choose their targets apart from the body.

use throng_battle::Turrets;
use throng_battle::orders::Action;
use throng_battle::rules::Stance;
use throng_math::{Vec2, vec2};

use crate::arena::{Arena, CENTRE, assert_near, role, toward};
use crate::movement::go;

fn tank(keys: &str) -> String {
    format!(
        "[units.tank]\nturn_rate = 30\nattack = {{ range = 20, damage = 1, cooldown = 1, {keys} }}"
    )
}

/// In the frame of role 0.
fn turret_facing(arena: &Arena) -> Vec2 {
    arena.battle.runner().world().get::<Turrets>(arena.ids[0]).unwrap().all()[0].facing
}

#[test]
fn a_turret_turns_at_its_own_rate_while_the_body_keeps_its_facing() {
    for (rate, body, enemy) in [(45.0, 0.0, 90.0), (100.0, 70.0, -95.0), (20.0, 200.0, 151.0_f32)] {
        let roles = [role("tank", 0, CENTRE), role("dummy", 1, CENTRE + toward(enemy) * 15.0)];
        let mut arena = Arena::new(&tank(&format!("turret.turn_rate = {rate}")), &roles);
        let tick = arena.face(0, toward(body)).until(|it| !it.hits(1).is_empty());
        // It shoots in the tick whose turn brings it within 8 degrees.
        assert_eq!(tick + 1, (((enemy - body).abs() - 8.0) / (0.1 * rate)).ceil() as u64, "{rate}");
        assert_near(arena.run(10).unit(0).facing.distance(toward(body)), 0.0, 1e-4);
        assert_near(turret_facing(&arena).distance(toward(enemy - body)), 0.0, 1e-3);

        arena.strike(1, Vec2::X, "percent = 100").run(40);
        assert_near(turret_facing(&arena).distance(Vec2::X), 0.0, 1e-3);
    }
}

#[test]
fn each_turret_and_the_body_have_targets_of_their_own() {
    let text = "[units.bat]\naltitude = 4\n[units.ship]\nattacks = [
        { range = 2, damage = 1, cooldown = 1 },
        { range = 20, least_range = 5, damage = 2, cooldown = 0.5, turret.turn_rate = 1e4 },
        { range = 20, damage = 4, cooldown = 2, turret.turn_rate = 1e4, targets = { ground = false, air = true } },
    ]";
    let roles = [
        role("ship", 0, CENTRE),
        ("dummy", 1, 102.0, 100.0),
        ("dummy", 1, 85.0, 100.0),
        ("bat", 1, 100.0, 110.0),
    ];
    let mut arena = Arena::new(text, &roles);
    arena.run(60);
    assert_eq!([1, 2, 3].map(|role| arena.lost(role)), [6.0, 24.0, 12.0]);
}

#[test]
fn a_turret_shoots_during_a_plain_move_and_does_not_slow_it() {
    let roles = [("tank", 0, 90.0, 100.0), ("dummy", 1, 100.0, 90.0)];
    let [armed, empty] = ["", ", ammunition = 0"].map(|keys| {
        let mut arena = Arena::new(&tank(&format!("turret.turn_rate = 1e4{keys}")), &roles);
        arena.tell(0, go(vec2(150.0, 100.0))).run(60);
        (arena.at(0), arena.hits(1).len())
    });
    assert_eq!((armed.0, armed.1, empty.1), (empty.0, 6, 0));
    assert_near(armed.0.x, 90.0 + 6.0 * 3.0, 0.3);
}

#[test]
fn a_unit_with_only_a_turret_closes_on_its_enemy_and_spends_its_ammunition() {
    let roles = [role("tank", 0, CENTRE), ("dummy", 1, 140.0, 100.0)];
    let mut arena = Arena::new(&tank("turret = {}, ammunition = 3"), &roles);
    arena.tell(0, Action::Seek).until(|it| it.hits(1).len() == 2);
    // It sees no farther than it shoots, and walks 2.4 m between two searches.
    assert_near(arena.at(0).x, 140.0 - 20.8 + 1.3, 1.3);
    assert_eq!(arena.run(60).lost(1), 3.0);
}

#[test]
fn a_turret_obeys_the_stance_and_an_ordered_attack() {
    let roles = [role("tank", 0, CENTRE), ("dummy", 1, 105.0, 100.0), ("dummy", 1, 115.0, 100.0)];
    let mut arena = Arena::new(&tank("turret = {}"), &roles);
    arena.face(0, Vec2::X).run(15).tell(0, Action::Stance(Stance::HoldFire)).run(30);
    assert_eq!([arena.lost(1), arena.lost(2)], [2.0, 0.0]);
    arena.tell(0, Action::Attack(arena.ids[2])).run(30);
    assert_eq!([arena.lost(1), arena.lost(2)], [2.0, 3.0]);
}
